"""The one client for model servers, a module for each of their formats, and the Codex sign-in."""
