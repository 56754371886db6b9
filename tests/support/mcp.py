"""The official MCP client, on either transport."""

import os
from contextlib import asynccontextmanager

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.support.processes import SHEAF


@asynccontextmanager
async def connected(agent, transport="http", folder=None, path="/mcp", **options):
    async with httpx2.AsyncClient(
        headers={"Authorization": f"Bearer {agent.token}"}, timeout=100, trust_env=False
    ) as pool:
        if transport == "http":
            server = streamable_http_client(f"{agent.hub.url}{path}", http_client=pool)
        else:
            environment = {**os.environ, "SHEAF_URL": agent.hub.url, "SHEAF_TOKEN": agent.token}
            server = StdioServerParameters(command=SHEAF, args=["mcp"], env=environment, cwd=folder)
        async with Client(server, **options) as client:
            yield client


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error, result.content
    return result.content[0].text
