import asyncio
import base64
import json
import logging
import os
from contextlib import aclosing

import pytest
from a2a import types as a2a
from a2a.utils.errors import InvalidParamsError, TaskNotCancelableError, TaskNotFoundError

from fixtures import locked_pdf, scan_png
from hub.runtime import logs
from tests.support.a2a import Clients, message, rpc, send
from tests.support.hubs import eventually

State = a2a.TaskState


@pytest.fixture(params=["JSONRPC 1.0", "JSONRPC 0.3"])
async def connect(request, hub):
    async with aclosing(Clients(request.param)) as clients:
        yield clients


async def test_a_scan_comes_back_as_text_with_a_backlink(hub, connect):
    client = await connect(hub.alpha)
    task = await send(client, message(a2a.Part(raw=scan_png("A lantern hung over the gate."), filename="gate.png")))
    (result,) = task.artifacts
    page, backlink = result.parts
    assert (task.status.state, result.name) == (State.TASK_STATE_COMPLETED, "gate.png")
    assert "lantern" in page.text and (page.metadata["method"], page.metadata["trust"]) == ("ocr", "untrusted-data")
    assert backlink.url == f"{hub.url}/v1/artifacts/{result.artifact_id}/content"
    assert b"lantern" not in (await hub.alpha.send("GET", f"/v1/tasks/{task.id}/events")).body
    found = await send(client, message("Where is the lantern?"))
    assert found.artifacts[0].parts[0].text.startswith("gate.png, page 1: A lantern")


async def test_the_text_is_read_through_the_gate_each_time(hub, connect):
    job = await hub.alpha.ingest("The walnut harvest.", visibility="shared", filename="orchard.txt")
    await hub.alpha.note("Another walnut.")
    client = await connect(hub.beta)
    task = await send(client, message(a2a.Part(url=f"artifact:{job['artifactId']}"), "walnut"))
    assert str(task.artifacts).count("The walnut harvest.") == 3 and "Another" not in str(task)
    await hub.alpha.share(job, "private")
    later = str(await client.get_task(a2a.GetTaskRequest(id=task.id)))
    assert [word for word in ("harvest", "orchard", job["artifactId"], "Another") if word in later] == []


async def test_a_stream_ends_with_the_text_or_with_the_cause(hub, connect):
    client = await connect(hub.alpha, streaming=True)
    first, *_, result, last = [
        event async for event in client.send_message(message(a2a.Part(raw=scan_png("A lantern hung over the gate."))))
    ]
    assert (first.task.status.state, last.status_update.status.state) == (
        State.TASK_STATE_WORKING,
        State.TASK_STATE_COMPLETED,
    )
    assert "lantern" in result.artifact_update.artifact.parts[0].text
    task = await send(await connect(hub.alpha), message(a2a.Part(raw=locked_pdf("Secret."))))
    assert task.status.state == State.TASK_STATE_FAILED and "PASSWORD_REQUIRED" in task.status.message.parts[0].text
    assert b"PASSWORD" not in (await hub.alpha.send("GET", f"/v1/tasks/{task.id}/events")).body


async def test_a_message_to_a_peer_becomes_its_task(hub, connect):
    async def answer(state, payload):
        await hub.beta.ok("POST", f"/v1/tasks/{task.id}/events", {"state": state, "payload": payload})

    async def is_working():
        return (await hub.beta.get(f"/v1/tasks/{task.id}"))["state"] == "working"

    client, request = await connect(hub.alpha, polling=True), message("Please review.", to="agent.beta")
    task = await send(client, request)
    assert (await send(client, request)).id == task.id
    assert (await hub.beta.get(f"/v1/tasks/{task.id}"))["payload"]["message"]["parts"] == [{"text": "Please review."}]
    stream = (await connect(hub.alpha, streaming=True)).subscribe(a2a.SubscribeToTaskRequest(id=task.id))
    assert (await anext(stream)).task.status.state == State.TASK_STATE_SUBMITTED
    await answer("input-required", {"text": "Which branch?"})
    assert [event.status_update.status.message.parts[0].text async for event in stream] == ["Which branch?"]
    blocked = asyncio.create_task(send(await connect(hub.alpha), message("main", task_id=task.id)))
    await eventually(is_working)
    await answer("completed", {"approved": True})
    assert (await blocked).artifacts[0].parts[0].data.struct_value["approved"] is True
    history = (await client.get_task(a2a.GetTaskRequest(id=task.id, history_length=3))).history
    assert [entry.role for entry in history] == [a2a.Role.ROLE_AGENT, a2a.Role.ROLE_USER, a2a.Role.ROLE_AGENT]
    with pytest.raises(TaskNotCancelableError):
        await client.cancel_task(a2a.CancelTaskRequest(id=task.id))
    with pytest.raises(TaskNotFoundError):
        await (await connect(hub.gamma)).get_task(a2a.GetTaskRequest(id=task.id))


async def test_a_large_raw_part_becomes_an_artifact_that_the_peer_may_read(hub, connect):
    small, large = os.urandom(262_144), os.urandom(262_145)
    client = await connect(hub.alpha, polling=True)
    task = await send(client, message(a2a.Part(raw=small), a2a.Part(raw=large, filename="large.bin"), to="agent.beta"))
    inline, stored = (await (await connect(hub.beta)).get_task(a2a.GetTaskRequest(id=task.id))).history[0].parts
    route = stored.url.removeprefix(hub.url)
    assert (inline.raw, stored.filename, (await hub.beta.send("GET", route)).body) == (small, "large.bin", large)
    assert (await hub.beta.get(f"/v1/tasks/{task.id}"))["artifactRefs"] == [stored.metadata["artifactId"]]
    assert (await hub.gamma.send("GET", route)).status == 404
    assert (await client.cancel_task(a2a.CancelTaskRequest(id=task.id))).status.state == State.TASK_STATE_CANCELED


async def test_the_hub_fetches_no_url(hub, connect):
    visits = []
    async with await asyncio.start_server(lambda *visit: visits.append(visit), "127.0.0.1", 0) as bait:
        part = a2a.Part(url=f"http://127.0.0.1:{bait.sockets[0].getsockname()[1]}/file.pdf")
        client = await connect(hub.alpha, polling=True)
        with pytest.raises(InvalidParamsError, match="fetches no URL"):
            await send(client, message(part))
        assert (await send(client, message(part, to="agent.beta"))).history[0].parts[0].url == part.url
    assert visits == []


@pytest.mark.parametrize("connect", ["JSONRPC 1.0", "HTTP+JSON 1.0"], indirect=True)
async def test_tasks_are_listed_by_their_latest_move(hub, connect):
    client = await connect(hub.alpha, polling=True)
    made = [(await send(client, message("Work.", to="agent.beta"))).id for _ in range(3)]
    await hub.beta.ok("POST", f"/v1/tasks/{made[0]}/events", {"state": "accepted"})
    first = await client.list_tasks(a2a.ListTasksRequest(page_size=2))
    rest = await client.list_tasks(a2a.ListTasksRequest(page_token=first.next_page_token))
    assert ([task.id for task in (*first.tasks, *rest.tasks)], first.total_size) == ([made[0], made[2], made[1]], 3)
    working = await client.list_tasks(a2a.ListTasksRequest(status=State.TASK_STATE_WORKING))
    assert [task.id for task in working.tasks] == made[:1]
    assert (await (await connect(hub.gamma)).list_tasks(a2a.ListTasksRequest())).total_size == 0


@pytest.mark.parametrize(("method", "role"), [("message/send", "user"), ("SendMessage", "ROLE_USER")])
async def test_a_part_has_exactly_one_content(idle_hub, method, role):
    encoded = base64.b64encode(b"bytes").decode()
    for parts in (
        [],
        [{}],
        ["text"],
        [{"text": ""}],
        [{"text": "a", "data": {}}],
        [{"raw": "n?t"}],
        [{"file": {"bytes": encoded, "uri": "x"}}],
    ):
        reply = await rpc(idle_hub.alpha, method, message={"messageId": "m", "role": role, "parts": parts})
        assert reply["error"]["code"] == -32602
    assert (await idle_hub.alpha.get("/v1/tasks"))["tasks"] == []


async def test_json_rpc_errors_and_the_id_in_the_log(idle_hub, caplog):
    caplog.set_level(logging.INFO, "hub")
    caplog.handler.setFormatter(logs.Formatter(as_json=False))
    assert (await rpc(idle_hub.alpha, "tasks/unheard-of"))["error"]["code"] == -32601
    assert 'correlationId="call\\n7"' in caplog.text
    assert (await rpc(idle_hub.alpha, "tasks/pushNotificationConfig/list", id="t"))["error"]["code"] == -32003
    for body, code in ((b"{", -32700), (b"[]", -32600), (b'{"jsonrpc": "2.0", "id": 1}', -32600)):
        assert (await idle_hub.alpha.ok("POST", "/a2a", body))["error"]["code"] == code


async def test_a_task_of_the_hub_outlasts_a_restart(idle_hub):
    async def completed():
        task = (await rpc(idle_hub.alpha, "tasks/get", id=sent["id"]))["result"]
        return task["status"]["state"] == "completed" and task

    part = {"kind": "file", "file": {"bytes": base64.b64encode(b"A memo.").decode()}}
    body = {"messageId": "m", "role": "user", "parts": [part]}
    sent = (await rpc(idle_hub.alpha, "message/send", message=body, configuration={"blocking": False}))["result"]
    await idle_hub.restart(workers=1)
    assert (await eventually(completed))["artifacts"][0]["parts"][0]["text"] == "A memo."


async def test_a_repeated_message_changes_nothing(hub, connect):
    client, request = (
        await connect(hub.alpha, polling=True),
        message(a2a.Part(raw=os.urandom(300_000)), to="agent.beta"),
    )
    task = await send(client, request)
    await hub.alpha.share((await hub.alpha.get("/v1/artifacts"))["artifacts"][0], "private")
    follow_up = message("And more.", task_id=task.id)
    assert [(await send(client, again)).id for again in (request, follow_up, follow_up)] == [task.id] * 3
    assert (await hub.beta.get("/v1/artifacts"))["artifacts"] == []
    assert (await hub.beta.get(f"/v1/tasks/{task.id}"))["lastSequence"] == 2


async def test_no_payload_breaks_or_swells_the_recipients_list(idle_hub):
    deep = "core"
    for _ in range(40):
        deep = {"in": deep}
    for payload in (deep, 10**400, "first", "second"):
        task = (await idle_hub.alpha.ok("POST", "/v1/tasks", {"toAgent": "agent.beta", "payload": payload}))["task"]
        for letter in "xyz" if isinstance(payload, str) else "":
            await idle_hub.alpha.ok("POST", f"/v1/tasks/{task['taskId']}/events", {"payload": letter * 900_000})
    pages, token = [], ""
    while token or not pages:
        pages.append((await rpc(idle_hub.beta, "ListTasks", pageToken=token))["result"])
        token = pages[-1]["nextPageToken"]
    assert [len(page["tasks"]) for page in pages] == [1, 1, 2]
    (newest,) = pages[0]["tasks"]
    assert [entry["parts"][0]["text"][0] for entry in newest["history"]] == ["s", "y", "z"]
    assert "wholeHistory" in newest["metadata"] and "core" in pages[2]["tasks"][1]["history"][0]["parts"][0]["text"]
    refused = await rpc(idle_hub.alpha, "SendMessage", message={"parts": [{"data": deep}]})
    assert refused["error"]["code"] == -32602


async def test_a_stream_of_version_0_3_ends_on_an_update_that_says_final(idle_hub):
    async def last_frame(method, then=None, **params):
        async with idle_hub.alpha.request(
            "POST", "/a2a", {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        ) as stream:
            await stream.content.readuntil(b"\r\n\r\n")
            if then:
                await idle_hub.beta.ok("POST", f"/v1/tasks/{params['id']}/events", then)
            return json.loads((await stream.read()).split(b"data: ")[-1])["result"]

    task_id = (await idle_hub.alpha.ok("POST", "/v1/tasks", {"toAgent": "agent.beta"}))["task"]["taskId"]
    assert (await last_frame("tasks/resubscribe", {"state": "input-required"}, id=task_id))["final"]
    assert (
        await last_frame("message/stream", message={"messageId": "m", "role": "user", "parts": [{"text": "pear"}]})
    )["final"]


async def test_a_file_is_filed_and_a_search_is_narrowed(hub, connect):
    def file(text, **metadata):
        return a2a.Part(raw=text.encode(), filename="budget.txt", metadata=metadata)

    def request(*parts, to=None, **metadata):
        made = message(*parts, to=to)
        made.message.metadata.update(metadata)
        return made

    async def cited(**metadata):
        found = await send(client, request("budget", **metadata))
        return sorted(line.partition(", page 1")[0] for line in found.artifacts[0].parts[0].text.splitlines())

    client = await connect(hub.alpha)
    room = (await hub.alpha.ok("POST", "/v1/collections", {"name": "room"}))["collectionId"]
    parts = [file(f"A budget of {year}.", path=f"{year}/budget.txt", metadata={"year": year}) for year in (2024, 2025)]
    task = await send(client, request(*parts, collectionId=room, tags=["signed"]))
    filed = {result.metadata["path"]: result.artifact_id for result in task.artifacts}
    assert filed.keys() == {"2024/budget.txt", "2025/budget.txt"}
    manifest = await hub.alpha.get(f"/v1/artifacts/{filed['2024/budget.txt']}")
    assert (json.dumps(manifest["metadata"]), manifest["tags"]) == ('{"year": 2024}', ["signed"])
    await send(client, request(file("A better budget.", collectionId=room, path="2024/budget.txt")))
    await send(client, request(file("A loose budget.", path="/home/own/key")))
    assert await cited(path="the sender's own key") == ["2024/budget.txt", "2025/budget.txt", "budget.txt"]
    assert await cited(filters={"meta": {"year": 2025}}, includeRunning=True) == ["2025/budget.txt"]
    earlier = await cited(filters={"collectionId": room, "path": "2024", "includeSuperseded": True})
    assert earlier == ["2024/budget.txt", "2024/budget.txt (an earlier version)"]

    for refused in (
        request(file("One."), file("Two."), collectionId=room),
        request(file("One."), file("Two.", collectionId=room, path="../up")),
        request(file("One."), file("Two.", collectionId="col_" + "0" * 32)),
        request(file("One."), a2a.Part(raw=b"No name."), collectionId=room),
        request(file("One."), "budget", filters={"colection": room}),
    ):
        with pytest.raises((InvalidParamsError, TaskNotFoundError)):
            await send(client, refused)
    assert len((await hub.alpha.get("/v1/artifacts"))["artifacts"]) == 3

    for_peer = request(file("x" * 300_000, collectionId=room), to="agent.beta")
    await send(await connect(hub.alpha, polling=True), for_peer)
    assert [it["collectionId"] for it in (await hub.beta.get("/v1/artifacts"))["artifacts"]] == [None]
