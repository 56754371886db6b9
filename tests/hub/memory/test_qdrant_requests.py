"""What is sent to a Qdrant server."""

import asyncio
from contextlib import closing

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from hub.memory.search.entries import Narrowing
from hub.memory.semantic.moving import agree
from hub.memory.semantic.store import Point, Store


@pytest.mark.parametrize(
    ("url", "used"),
    [
        ("https://127.0.0.1", "https://127.0.0.1"),
        ("https://127.0.0.1/qdrant", "https://127.0.0.1/qdrant"),
        ("https://127.0.0.1:6333", "https://127.0.0.1:6333"),
        ("http://127.0.0.1", "http://127.0.0.1:6333"),
        ("http://127.0.0.1:80", "http://127.0.0.1:80"),
    ],
)
def test_only_plain_http_defaults_to_qdrants_own_port(url, used):
    # Nothing is sent until the store is used.
    with closing(Store(url, "catalog", None)) as store:
        assert store._client._client.rest_uri == used


@pytest.mark.filterwarnings("error:Local mode")
async def test_a_copy_is_compared_by_exact_searches(tmp_path):
    vector, payload, narrowing = [1.0, 0.0], {"labels": ["a"]}, Narrowing([["a"]])

    async def miss_unless_exact(request):
        exact = (await request.json()).get("params", {}).get("exact")
        points = [{"id": 1, "version": 0, "score": 1.0, "payload": payload}] if exact else []
        return web.json_response({"result": {"points": points}, "status": "ok", "time": 0})

    async with RawTestServer(miss_unless_exact, host="127.0.0.1") as server:
        url = f"http://127.0.0.1:{server.port}"
        with closing(Store(str(tmp_path), "catalog", None)) as old, closing(Store(url, "catalog", None)) as new:
            old.reset(2)
            old.put([Point("00000000-0000-0000-0000-000000000001", vector, payload)])
            assert await asyncio.to_thread(new.nearest, vector, narrowing, 10, -1) == []
            assert await asyncio.to_thread(agree, old, new, vector, narrowing)
