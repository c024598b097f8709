"""The HTTP routes. Each decodes a request, calls one rule below, and encodes the answer."""
