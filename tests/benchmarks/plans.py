"""How long a plan of 1,000 steps and a trace of 1,000 tasks take over HTTP: `python -m tests.benchmarks.plans`.

Each step depends on the three before it. The files are shared through a collection and a group, which is the longest
way through the access rule.
"""

import asyncio
import json
import random
import tempfile
import time
from pathlib import Path

from sheaf import Client
from sheaf.models import TaskRequest
from tests.benchmarks.peers.bench import figure, latencies, target
from tests.benchmarks.peers.hubs import running

_STEPS, _FILES, _AGENTS, _ROUNDS = 1000, 256, 20, 15


def _timed(hub, caller, name, method, path, body=None):
    seconds, before = [], hub.cpu_seconds()[0]
    for _ in range(_ROUNDS):
        began = time.perf_counter()
        response, content = caller.exchange(method, path, body)
        seconds.append(time.perf_counter() - began)
        assert response.status == 200, content
    median, _ = latencies(name, seconds)
    figure("  the hub's CPU", f"{(hub.cpu_seconds()[0] - before) / _ROUNDS * 1000:.0f} ms")
    return median, json.loads(content)


async def main(folder):
    with running(folder, workers=0) as hub:
        caller, agents = hub.caller("agent.alpha"), [f"agent.{number}" for number in range(_AGENTS)]
        for agent in agents:
            hub.caller(agent)
        hub.operator().call("PUT", "/v1/groups/team", {"members": agents})
        room = caller.call("POST", "/v1/collections", {"name": "room", "readers": ["group:team"]})["collectionId"]
        files, task_id, chance = [], None, random.Random(0)
        async with Client(hub.url, caller.token) as client:
            for number in range(_FILES):
                sent = await client.upload(b"%d" % number, filename=f"{number}.bin", collection_id=room, derive=False)
                files.append(sent.artifact_id)
            for _ in range(_STEPS):
                task_id = (await client.create_task(TaskRequest(to_agent=agents[0], parent_task_id=task_id))).task_id
        for references in (0, 4, 64):
            steps = [
                {"id": f"step {it}", "toAgent": agents[it % _AGENTS], "artifactRefs": chance.sample(files, references)}
                | {"dependsOn": [f"step {before}" for before in range(max(it - 3, 0), it)]}
                for it in range(_STEPS)
            ]
            name, body = f"a plan with {references} references a step", json.dumps({"steps": steps}).encode()
            median, verdict = _timed(hub, caller, name, "POST", "/v1/plans/validate", body)
            assert verdict["valid"] and len(verdict["order"]) == _STEPS
            target("median", median, most=100, unit=" ms")
        _, trace = _timed(hub, caller, "a trace of a chain of tasks", "GET", f"/v1/tasks/{task_id}/trace")
        assert len(trace["nodes"]) == _STEPS


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))
