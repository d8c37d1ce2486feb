"""REST and MCP: thin surfaces over the gateway."""
