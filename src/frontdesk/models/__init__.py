"""The one client for the Responses API, and the Codex backend's sign-in."""
