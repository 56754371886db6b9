"""How soon a webhook arrives, alone and beside 100 dead receivers: `python -m tests.benchmarks.webhooks`.

Half of the dead ones never answer, and half answer 500. The time runs from the event's own `at`.
"""

import asyncio
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from sheaf import Client
from tests.benchmarks.peers.bench import latencies, target
from tests.benchmarks.peers.hubs import running
from tests.support.receiver import receiving

_EVENTS, _DEAD = 40, 100


async def _delays(client, receiver):
    delays = []
    for _ in range(_EVENTS):
        count = len(receiver.at()) + 1
        making = asyncio.create_task(client.create_collection(f"room {count}"))
        event = (await receiver.gets(count))[-1].json
        delays.append((datetime.now(UTC) - datetime.fromisoformat(event["at"])).total_seconds())
        await asyncio.gather(making, asyncio.sleep(0.25))
    return delays


async def main(folder):
    async with receiving() as receiver:
        with running(folder, SHEAF_WEBHOOK_HOSTS=receiver.host) as hub:
            async with Client(hub.url, hub.caller("agent.alpha").token) as client, Client(state=hub.state) as operator:
                await client.create_webhook(receiver.url())
                latencies("alone", await _delays(client, receiver))
                for number in range(_DEAD):
                    receiver.statuses[f"/{number}"] = 500 if number % 2 else None
                    await operator.create_webhook(receiver.url(f"/{number}"))
                _, tail = latencies(f"beside {_DEAD} dead receivers", await _delays(client, receiver))
                target("95th percentile", tail, most=200, unit=" ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))
