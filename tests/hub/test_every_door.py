"""No route and no tool shows anything of a document once it is revoked. A new one is walked unasked."""

import base64
import json
import os

from hub.web.app import ROUTES
from tests.hub.collections.support import make_collection, set_group
from tests.support.mcp import connected

TEXT, NAME = "The walnut harvest in Zeppelinheim.", "orchard-ledger.txt"
SCOPES = [
    "artifact.read",
    "artifact.write",
    "artifact.share",
    "memory.read",
    "memory.write",
    "memory.admin",
    "task.read",
    "task.write",
]


def fitting(schema, known):
    """A request with every required field, and another for each optional one that is known."""
    required = {name: known.get(name, "x") for name in schema.get("required", ())}
    # Or a stream would never end.
    required |= {"seconds": 0} if "seconds" in schema.get("properties", ()) else {}
    return [required, *(required | {name: known[name]} for name in schema.get("properties", ()) if name in known)]


async def ask_everything(agent, known, task_ids, only_reading):
    answers = {}
    for task_id in task_ids:
        known = known | {"task_id": task_id, "taskId": task_id}
        for route in ROUTES:
            if only_reading and route.method != "GET":
                continue
            query, body = (
                route.hints[part].model_json_schema() if part in route.hints else {} for part in ("query", "body")
            )
            path = route.path.format_map({name: known.get(name, "1") for name in route.hints})
            for wanted in fitting(query, known):
                content = fitting(body, known)[0] if body else None
                reply = await agent.send(route.method, path, content, {"Tus-Resumable": "1.0.0"}, **wanted)
                answers[route.method, path, str(wanted)] = f"{reply.headers} {reply.body.decode(errors='replace')}"
        for method, params in (
            ("GetTask", {"id": task_id}),
            ("tasks/get", {"id": task_id}),
            ("ListTasks", {"includeArtifacts": True}),
        ):
            call = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
            answers[method, task_id] = json.dumps((await agent.ok("POST", "/a2a", call))["result"])
        answers["HTTP+JSON", task_id] = json.dumps(await agent.get(f"/a2a/tasks/{task_id}"))
        async with connected(agent) as client:
            for tool in (await client.list_tools()).tools:
                for arguments in (
                    fitting(tool.input_schema, known) if tool.annotations.read_only_hint or not only_reading else ()
                ):
                    answers[tool.name, str(arguments)] = (
                        await client.call_tool(tool.name, arguments)
                    ).model_dump_json()
            answers["wakeup"] = (await client.read_resource("memory://wakeup/agent.beta")).model_dump_json()
    return answers


def telling(answers, secrets):
    told = {asked: [secret for secret in secrets if secret in answer] for asked, answer in answers.items()}
    return {asked: found for asked, found in told.items() if found}


async def a2a_task(agent, *parts, **metadata):
    params = {"message": {"messageId": os.urandom(4).hex(), "role": "user", "parts": parts}, "metadata": metadata}
    return (await agent.ok("POST", "/a2a", {"jsonrpc": "2.0", "id": 1, "method": "message/send", "params": params}))[
        "result"
    ]["id"]


async def test_nothing_of_a_revoked_document_is_shown_anywhere(hub):
    beta = await hub.agent("agent.beta", *SCOPES)
    data = base64.b64encode(f"{TEXT}\n{'Filler. ' * 33_000}".encode()).decode()
    tasks = [await a2a_task(hub.alpha, {"raw": data, "filename": NAME}, toAgent="agent.beta")]
    (manifest,) = (await beta.get("/v1/artifacts"))["artifacts"]
    job = await beta.finish(manifest["derivation"])
    artifact_id, note_id = job["artifactId"], job["noteId"]
    tasks += [await a2a_task(beta, {"url": f"artifact:{artifact_id}"}), await a2a_task(beta, {"text": "walnut"})]
    await hub.alpha.note(about=["agent.beta"], relations=[{"type": "references", "target": f"artifact:{artifact_id}"}])
    known = {
        "artifact_id": artifact_id,
        "artifactId": artifact_id,
        "job_id": job["jobId"],
        "note_id": note_id,
        "id": note_id,
    }
    known |= {"q": "walnut", "node": f"artifact:{artifact_id}", "hops": 2, "page": 1, "visibility": "private"}
    secrets = ["Zeppelinheim", NAME, artifact_id, job["jobId"], manifest["sha256"], *job["noteIds"]]

    assert len(telling(await ask_everything(beta, known, tasks, only_reading=True), secrets)) > 40
    await hub.alpha.share(job, "private")
    assert telling(await ask_everything(beta, known, tasks, only_reading=False), secrets) == {}


async def test_one_who_leaves_a_group_and_keeps_one_artifact_learns_nothing_else_of_its_collection(hub):
    beta = await hub.agent("agent.beta", *SCOPES)
    await set_group(hub, "legal", "agent.beta")
    room = await make_collection(hub.alpha, "Takeover", readers=["agent.confidant"], writers=["group:legal"])
    place = {
        "collectionId": room,
        "path": f"papers/{NAME}",
        "tags": ["red", "hushed"],
        "metadata": {"bid": "sealed-bid"},
    }
    old = await hub.alpha.ingest(f"A draft. {TEXT}", **place)
    job = await hub.alpha.ingest(TEXT, **place)
    kept = await hub.alpha.ingest("A walnut.", collectionId=room, path="papers/kept.txt", readers=["agent.beta"])
    binned = await hub.alpha.upload("Binned.", collectionId=room, path="papers/binned.txt")
    await beta.ok("DELETE", f"/v1/artifacts/{binned['artifactId']}")
    tasks = [await a2a_task(beta, {"url": f"artifact:{job['artifactId']}"})]
    secrets = ["Takeover", "confidant", "group:legal", "Zeppelinheim", NAME, "hushed", "sealed-bid", "binned.txt"]
    secrets += [it[name] for it in (old, job) for name in ("artifactId", "jobId", "noteId")]

    async def told_about(it, only_reading):
        known = dict.fromkeys(("artifact_id", "artifactId", "parentId"), it["artifactId"])
        known |= dict.fromkeys(("collection_id", "collectionId", "collection"), room)
        known |= {"job_id": it["jobId"], "note_id": it["noteId"], "id": it["noteId"], "name": "legal", "q": "walnut"}
        known |= {"path": "papers", "tag": "red", "includeSuperseded": "true", "page": 1, "visibility": "private"}
        known |= {"node": f"artifact:{it['artifactId']}", "hops": 2}
        return telling(await ask_everything(beta, known, tasks, only_reading), secrets)

    assert set().union(*(await told_about(job, only_reading=True)).values()) == set(secrets)
    await set_group(hub, "legal")
    assert await beta.found("walnut") == [kept["noteId"]]
    assert await told_about(job, only_reading=False) == await told_about(kept, only_reading=False) == {}
