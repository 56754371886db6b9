import json
import sqlite3
import uuid
from contextlib import closing

import pytest

from hub.coordination import traces
from tests.support.hubs import eventually, sha256


async def send(agent, to, parent=None, **fields):
    request = {"toAgent": f"agent.{to}", "parentTaskId": parent, **fields}
    return (await agent.ok("POST", "/v1/tasks", request))["task"]["taskId"]


async def traced(agent, task_id):
    """Its edges and its nodes without their kinds, and whether it is truncated."""
    reply = await agent.get(f"/v1/tasks/{task_id}/trace")
    nodes = {node["id"].partition(":")[2] for node in reply["nodes"]}
    edges = {(it["source"].partition(":")[2], it["type"], it["target"].partition(":")[2]) for it in reply["edges"]}
    assert len(edges) == len(reply["edges"]) and all({source, target} <= nodes for source, _, target in edges)
    assert all(("state" in node) == node["id"].startswith("task:") for node in reply["nodes"])
    return edges, nodes, reply["truncated"]


@pytest.mark.stores("embedded", "postgres+s3")
async def test_a_trace_holds_what_its_caller_may_read(idle_hub):
    alpha, beta, gamma = idle_hub.alpha, idle_hub.beta, idle_hub.gamma
    files = [(await alpha.upload(name, derive=False, readers=["agent.beta"]))["artifactId"] for name in "abc"]
    secret = (await alpha.upload("secret", derive=False))["artifactId"]
    others = ["https://example.org/art_1", {"artifactId": 7}, "art_\0", f"art_{uuid.uuid4().hex}"]
    references = [files[0], f"artifact:{files[1]}", {"artifactId": files[2]}, files[0], secret, *others]
    root = await send(alpha, "beta", artifactRefs=references, correlation="\0")
    child, sibling = await send(beta, "gamma", root), await send(beta, "alpha", root)
    grandchild = await send(gamma, "alpha", child)
    note = await gamma.note(taskId=child, visibility="direct:agent.beta")
    private = await gamma.note(taskId=child, visibility="private")
    await gamma.note(relations=[{"type": "produced_by", "target": f"task:{root}"}])
    await beta.note(relations=[{"type": "references", "target": f"task:{root}"}])

    used = {(root, "uses", file) for file in files}
    assert (await traced(beta, child))[0] == {(root, "spawned", child), (child, "produced", note), *used}
    assert (await traced(alpha, root))[0] == {(root, "spawned", sibling), (root, "uses", secret), *used}
    assert await traced(alpha, grandchild) == (set(), {grandchild}, False)
    assert (await traced(gamma, grandchild))[1] == {child, grandchild, note, private}
    everything = {root, child, sibling, grandchild, note, private, secret, *files}
    assert (await traced(idle_hub.operator, root))[1:] == (everything, False)
    assert (await traced(await idle_hub.agent("agent.beta", "task.read"), child))[1] == {root, child}
    assert (await gamma.send("GET", f"/v1/tasks/{root}/trace")).error == (404, "NOT_FOUND")
    blind = await idle_hub.agent("agent.beta", "task.write")
    assert (await blind.send("GET", f"/v1/tasks/{root}/trace")).error == (403, "SCOPE_DENIED")

    await gamma.ok("DELETE", f"/v2/memory/notes/{note}")
    await alpha.ok("DELETE", f"/v1/artifacts/{files[0]}")
    await alpha.share({"artifactId": files[1]}, "private", readers=[])
    assert (await traced(beta, child))[1] == {root, child, files[2]}


async def test_a_parent_is_shown_only_to_those_who_may_read_it(start_hub):
    hub = await start_hub(task_log_intents="review")
    root = await send(hub.alpha, "beta")
    for stranger, parent in ((hub.gamma, root), (hub.operator, root), (hub.beta, "task_1")):
        refused = await stranger.send("POST", "/v1/tasks", {"toAgent": "agent.beta", "parentTaskId": parent})
        assert refused.field == "parentTaskId"
    request = {"toAgent": "agent.gamma", "parentTaskId": root, "idempotencyKey": "1", "intent": "review"}
    child = (await hub.beta.ok("POST", "/v1/tasks", request))["task"]
    route = f"/v1/tasks/{child['taskId']}"
    assert child["parentTaskId"] == root
    assert (await hub.beta.ok("POST", "/v1/tasks", request)) == {"inserted": False, "task": child}
    assert (await hub.beta.send("POST", "/v1/tasks", request | {"parentTaskId": None})).status == 409
    blind = await hub.agent("agent.beta", "task.write")
    assert "parentTaskId" not in (await blind.ok("POST", "/v1/tasks", request))["task"]

    for agent, is_told in ((hub.beta, True), (hub.gamma, False)):
        replies = [await agent.get(path) for path in (route, "/v1/tasks", "/v2/memory/wakeup")]
        replies.append(await agent.ok("POST", f"{route}/events", {}))
        assert [f'"parentTaskId": "{root}"' in json.dumps(reply) for reply in replies] == [is_told] * 4
    await hub.beta.ok("POST", f"{route}/cancel")
    (log,) = await eventually(hub.gamma.unread)
    assert (await traced(hub.gamma, child["taskId"]))[0] == {(child["taskId"], "produced", log)}
    assert root not in json.dumps([await hub.gamma.get(path) for path in (f"{route}/events", "/v2/memory/inbox")])


async def test_a_task_without_a_parent_has_the_digest_that_older_hubs_stored(idle_hub):
    await send(idle_hub.alpha, "beta", idempotencyKey="1")
    with closing(sqlite3.connect(idle_hub.state / "catalog.sqlite")) as db:
        stored = db.execute("SELECT digest FROM tasks").fetchall()
    assert stored == [(sha256(b'{"idempotencyKey": "1", "toAgent": "agent.beta"}'),)]


async def test_only_what_the_caller_may_read_truncates_a_trace(idle_hub, monkeypatch):
    alpha, beta = idle_hub.alpha, idle_hub.beta
    monkeypatch.setattr(traces, "MAX_NODES", 4)
    secrets = [(await beta.upload(name, derive=False))["artifactId"] for name in "abcde"]
    chain = [await send(alpha, "beta", artifactRefs=secrets)]
    for _ in range(5):
        await send(beta, "gamma", chain[0])
        await beta.note(taskId=chain[0], visibility="private")
    for _ in range(3):
        chain.append(await send(alpha, "beta", chain[-1]))
    assert (await traced(alpha, chain[0]))[1:] == (set(chain), False)
    chain += [await send(alpha, "beta", chain[-1])]
    assert (await traced(alpha, chain[0]))[1:] == (set(chain[:4]), True)
    assert (await traced(alpha, chain[4]))[1:] == (set(chain[1:]), True)
    assert (await traced(alpha, chain[2]))[1:] == (set(chain[:4]), True)

    monkeypatch.setattr(traces, "MAX_NODES", 100)
    assert (await traced(alpha, chain[0]))[2] is False
    monkeypatch.setattr(traces, "_TASKS_AT_ONCE", 1)
    monkeypatch.setattr(traces, "_REFERENCE_CHARACTERS", 100)
    assert (await traced(alpha, chain[0]))[1:] == (set(chain), True)
