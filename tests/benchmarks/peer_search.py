"""How long a search over three peers takes: `python -m tests.benchmarks.peer_search`.

First the peers are real hubs. Then they are servers that answer after 200, 400 and 600 ms, and then one never answers.
"""

import asyncio
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from aiohttp import web

from sheaf import Client
from sheaf.models import NoteRequest
from tests.benchmarks.peers.bench import latencies, target
from tests.benchmarks.peers.hubs import running
from tests.support.receiver import receiving

_DELAYS, _NOTES, _SEARCH = {"a": 0.2, "b": 0.4, "c": 0.6}, 20, "/v2/memory/search"


async def _late(seconds, _):
    await asyncio.sleep(seconds)
    return web.json_response({"items": []})


async def _times(client, count, peers, failing=0):
    seconds = []
    for _ in range(count):
        began = time.perf_counter()
        found = await client.search("tide", peers=peers)
        seconds.append(time.perf_counter() - began)
        assert len(found.degraded) == failing, found.degraded
    return seconds


async def _fill(hub):
    async with Client(state=hub.state) as client:
        for number in range(_NOTES):
            await client.write_note(NoteRequest(type="note", title=f"{number}", visibility="shared", body="The tide."))


async def main(here, others):
    async with receiving() as receiver, Client(state=here.state) as operator:
        for hub in (here, *others):
            await _fill(hub)
        for name, hub in zip(_DELAYS, others, strict=True):
            await operator.set_peer(name, hub.url, hub.caller("hub.here").token, "agent.alpha")
        async with Client(here.url, here.caller("agent.alpha").token) as client:
            for name, peers in (("no peer", ()), ("one real peer", "a"), ("three real peers", "all")):
                latencies(name, await _times(client, 30, peers))
            for name, seconds in _DELAYS.items():
                receiver.statuses[f"/{name}{_SEARCH}"] = partial(_late, seconds)
                await operator.set_peer(name, receiver.url(f"/{name}"), "unused", "agent.alpha")
            latencies("peers that take 200, 400 and 600 ms", await _times(client, 8, "all"))
            receiver.statuses[f"/c{_SEARCH}"] = None
            target("with one that never answers", max(await _times(client, 3, "all", failing=1)), most=3, unit=" s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        first, *rest = (stack.enter_context(running(Path(scratch, name), workers=0)) for name in ("here", *_DELAYS))
        asyncio.run(main(first, rest))
