"""MCP. Its tools are a client of the HTTP API, on either transport, so they can show nothing that it would not."""
