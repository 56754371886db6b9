import json
import re
from contextlib import aclosing

import pytest
from a2a import types as a2a
from a2a.utils import errors
from google.protobuf.json_format import ParseDict

from fixtures import locked_pdf
from tests.support.a2a import INTERFACES, Clients, message, rpc, send
from tests.support.receiver import receiving

State = a2a.TaskState
HELLO = {"messageId": "1", "role": "ROLE_USER", "parts": [{"text": "Hello"}]}


@pytest.mark.parametrize("interface", INTERFACES)
async def test_the_official_client_sends_streams_lists_cancels_and_gets_a_push(start_hub, interface):
    async with receiving() as receiver, aclosing(Clients(interface)) as connect:
        hub = await start_hub(webhook_hosts=receiver.host)
        sender, recipient = await connect(hub.alpha, polling=True), await connect(hub.beta)
        push = {"url": receiver.url(), "token": "a token"}
        task = await send(sender, message("Please review.", to="agent.beta", task_push_notification_config=push))
        await receiver.gets(1)
        if connect.version == "1.0":
            (waiting,) = (await recipient.list_tasks(a2a.ListTasksRequest(status=State.TASK_STATE_SUBMITTED))).tasks
            assert (waiting.id, waiting.metadata["fromAgent"]) == (task.id, "agent.alpha")

        async def reply(client, text, state=None):
            return (await send(client, message(text, task_id=task.id, state=state))).status.state

        streaming = await connect(hub.alpha, streaming=True)
        stream = streaming.subscribe(a2a.SubscribeToTaskRequest(id=task.id))
        assert (await anext(stream)).task.id == task.id
        # The recipient's client asks to wait, and is not kept waiting for itself.
        assert await reply(recipient, "Mine.", "accepted") == State.TASK_STATE_WORKING
        assert (await hub.alpha.get(f"/v1/tasks/{task.id}"))["state"] == "accepted"
        await reply(recipient, "Reading.")
        assert (await hub.alpha.get(f"/v1/tasks/{task.id}"))["state"] == "working"
        assert await reply(recipient, "Which branch?", "input-required") == State.TASK_STATE_INPUT_REQUIRED
        said = [event.status_update.status.message.parts[0].text async for event in stream]
        assert said == ["Mine.", "Reading.", "Which branch?"]
        assert await reply(recipient, "Or which tag?") == State.TASK_STATE_INPUT_REQUIRED
        assert await reply(sender, "main") == State.TASK_STATE_WORKING
        with pytest.raises(errors.InvalidParamsError, match="taskState must be"):
            await reply(recipient, "Done.", "done")
        assert await reply(recipient, "Approved.", "TASK_STATE_COMPLETED") == State.TASK_STATE_COMPLETED

        last = (await receiver.gets(7))[-1]
        assert last.headers["X-A2A-Notification-Token"] == "a token"
        if connect.version == "1.0":
            assert ParseDict(last.json, a2a.StreamResponse()).task.artifacts[0].parts[0].text == "Approved."
        else:
            assert (last.json["kind"], last.json["status"]["state"]) == ("task", "completed")

        made = await sender.create_task_push_notification_config(
            a2a.TaskPushNotificationConfig(task_id=task.id, id="second", url=receiver.url("/second"))
        )
        which = {"task_id": task.id, "id": "second"}
        assert await sender.get_task_push_notification_config(a2a.GetTaskPushNotificationConfigRequest(**which)) == made
        await sender.delete_task_push_notification_config(a2a.DeleteTaskPushNotificationConfigRequest(**which))
        left = await sender.list_task_push_notification_configs(
            a2a.ListTaskPushNotificationConfigsRequest(task_id=task.id)
        )
        assert [config.url for config in left.configs] == [receiver.url()]

        stream = streaming.send_message(message("And this.", to="agent.beta"))
        task = (await anext(stream)).task
        await sender.cancel_task(a2a.CancelTaskRequest(id=task.id))
        assert [event.status_update.status.state async for event in stream] == [State.TASK_STATE_CANCELED]
        with pytest.raises(errors.TaskNotCancelableError):
            await sender.cancel_task(a2a.CancelTaskRequest(id=task.id))
        task = await send(sender, message("And a third.", to="agent.beta"))
        assert await reply(recipient, "No time.", "failed") == State.TASK_STATE_FAILED
        with pytest.raises(errors.TaskNotFoundError):
            await (await connect(hub.gamma)).get_task(a2a.GetTaskRequest(id=task.id))


async def test_each_binding_refuses_in_its_own_form(start_hub):
    async def refusal(agent, method, path, body=None, headers=None, **query):
        reply = await agent.send(method, f"/a2a/{path}", body, headers, **query)
        error = reply.json["error"]
        assert (error["code"], reply.headers["Content-Type"]) == (reply.status, "application/json")
        assert error["status"].isupper() and error["message"]
        return reply.status, error["details"][0]["reason"]

    hub = await start_hub(max_streams=1)
    alpha, plain = hub.alpha, {"Content-Type": "text/plain"}
    ended = (await alpha.ok("POST", "/a2a/message:send", {"message": HELLO}))["task"]["id"]
    assert await refusal(hub.anonymous, "GET", "tasks") == (401, "AUTH_REQUIRED")
    assert (await refusal(await hub.agent("reader", "memory.read"), "GET", "tasks"))[0] == 403
    assert await refusal(hub.beta, "GET", f"tasks/{ended}") == (404, "TASK_NOT_FOUND")
    assert await refusal(alpha, "POST", f"tasks/{ended}:cancel") == (409, "TASK_NOT_CANCELABLE")
    assert await refusal(alpha, "GET", f"tasks/{ended}:subscribe") == (400, "UNSUPPORTED_OPERATION")
    assert await refusal(alpha, "GET", "extendedAgentCard") == (400, "UNSUPPORTED_OPERATION")
    assert await refusal(alpha, "POST", "tasks/t/pushNotificationConfigs") == (400, "PUSH_NOTIFICATION_NOT_SUPPORTED")
    assert await refusal(alpha, "POST", "message:send", b"{}", plain) == (415, "CONTENT_TYPE_NOT_SUPPORTED")
    assert (await refusal(alpha, "POST", "message:send", b" " * (2 << 20)))[0] == 413
    for version in ("99.0", "1.1", "0.3", ""):
        assert await refusal(alpha, "GET", "tasks", None, {"A2A-Version": version}) == (400, "VERSION_NOT_SUPPORTED")
    assert await refusal(alpha, "GET", "tasks", **{"A2A-Version": "2.0"}) == (400, "VERSION_NOT_SUPPORTED")
    odd_messages = [3, HELLO | {"parts": [{"text": ""}]}, HELLO | {"role": []}, HELLO | {"metadata": 1}]
    for body in (b"{", b"[]", {}, {"message": HELLO, "configuration": 3}, *({"message": it} for it in odd_messages)):
        for path in ("message:send", "message:stream"):
            assert (await refusal(alpha, "POST", path, body))[0] == 400, body
    for name in ("status", "pageSize", "pageToken", "historyLength", "statusTimestampAfter", "includeArtifacts"):
        for value in ("submitted", "-1", "9" * 400, "\u0663\0"):
            assert (await refusal(alpha, "GET", "tasks", **{name: value}))[0] == 400, (name, value)

    task = (await alpha.ok("POST", "/v1/tasks", {"toAgent": "agent.beta"}))["task"]["taskId"]
    async with alpha.request("POST", f"/a2a/tasks/{task}:subscribe") as held:
        assert held.content_type == "text/event-stream"
        assert await refusal(alpha, "POST", "message:stream", {"message": HELLO}) == (429, "RATE_LIMITED")
    own = await alpha.send("GET", f"/a2a/tasks/{ended}", None, {"Accept": "application/a2a+json"}, historyLength=0)
    assert (own.headers["Content-Type"], "history" in own.json) == ("application/a2a+json", False)

    wrong = (await alpha.ok("POST", "/a2a/", b"{}", plain))["error"]
    assert (wrong["code"], wrong["data"][0]["reason"]) == (-32005, "CONTENT_TYPE_NOT_SUPPORTED")
    assert (await rpc(alpha, "ListTasks", status="submitted"))["error"]["code"] == -32602
    pushed = await rpc(alpha, "SendMessage", message=HELLO, configuration={"taskPushNotificationConfig": {"url": "a"}})
    assert pushed["error"]["code"] == -32003
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    assert (await alpha.send("POST", "/mcp/", ping, {"Accept": "application/json, text/event-stream"})).status == 200

    card = await hub.anonymous.send("GET", "/.well-known/agent-card.json")
    assert (card.headers["Cache-Control"], card.json["capabilities"]["pushNotifications"]) == ("max-age=300", False)
    assert (card.json["url"], card.json["preferredTransport"]) == (f"{hub.url}/a2a", "JSONRPC")
    again = await hub.anonymous.send(
        "GET", "/.well-known/agent-card.json", None, {"If-None-Match": card.headers["ETag"]}
    )
    assert again.status == 304


async def test_media_types_in_and_out(hub):
    def file(media_type, data=b"A walnut.", name="nut.txt"):
        return a2a.Part(raw=data, media_type=media_type, filename=name)

    def kinds(task):
        return [[part.WhichOneof("content") for part in result.parts] for result in task.artifacts]

    async with aclosing(Clients("HTTP+JSON 1.0")) as connect:
        client = await connect(hub.alpha)
        for refused in (
            message(file("text/plain"), file("audio/mpeg")),
            message(file("text/plain"), accepted_output_modes=["image/png"]),
        ):
            with pytest.raises(errors.ContentTypeNotSupportedError):
                await send(client, refused)
        assert (await hub.alpha.get("/v1/artifacts"))["artifacts"] == (await hub.alpha.get("/v1/tasks"))["tasks"] == []

        for media_type in ("", "application/octet-stream", "Text/X-Python; charset=utf-8", "application/json"):
            assert (await send(client, message(file(media_type)))).artifacts[0].parts[0].text == "A walnut."
        for modes, expected in (
            (["*/*"], [["text", "url"], ["text", "data"]]),
            (["text/*"], [["text", "url"], ["text"]]),
            (["image/png", "application/json"], [["data"], ["data"]]),
        ):
            task = await send(client, message(file(""), "walnut", accepted_output_modes=modes))
            assert kinds(task) == kinds(await client.get_task(a2a.GetTaskRequest(id=task.id))) == expected
        assert task.artifacts[0].parts[0].data.struct_value["text"] == "A walnut."

        # The conformance kit holds the hub's own data to the protocol's spelling too.
        await hub.alpha.note("Hello.")
        replies = json.dumps(
            [
                await rpc(hub.alpha, "SendMessage", message=HELLO),
                await hub.alpha.get("/a2a/tasks", includeArtifacts="true"),
            ]
        )
        assert "Hello." in replies
        assert (
            re.findall(r'"[a-z]+_[a-z_]+":|"(?:state|role)": [^"]|"(?:timestamp|\w+edAt)": "[^"]*[^Z"]"', replies) == []
        )

        failed = await send(client, message(file(""), file("application/pdf", locked_pdf("Secret."), "locked.pdf")))
        cause = failed.status.message.parts[0].text
        assert "locked.pdf" in cause and "nut.txt" not in cause
        assert "locked.pdf" not in json.dumps(await hub.alpha.get(f"/v1/tasks/{failed.id}/events", cursor="1"))

        relayed = message(file("audio/mpeg"), to="agent.beta", accepted_output_modes=["image/png"])
        task = await send(await connect(hub.alpha, polling=True), relayed)
        assert (task.history[0].parts[0].raw, *task.metadata["acceptedOutputModes"]) == (b"A walnut.", "image/png")
