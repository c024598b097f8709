"""The caller's slices as MCP tools. The SDK is an extra, and is imported on first use."""

from frontdesk.mcp.endpoint import McpEndpoint

__all__ = ["McpEndpoint"]
