"""A2A and MCP, through their official SDKs. Both are thin doors onto the same operations and the same gate."""
