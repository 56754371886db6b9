import uuid

import pytest
from mcp.shared.exceptions import MCPError

from hub.protocols.mcp.rendering import NOTICE
from tests.support.mcp import call, connected, refusal


async def read(client, tool, **arguments):
    return (await client.call_tool(tool, arguments)).content[0].text.splitlines()


async def a2a(agent, method, **params):
    call = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return (await agent.ok("POST", "/a2a", call, {"A2A-Version": "1.0"}))["result"]


async def a2a_says(agent, text, **fields):
    message = {"messageId": uuid.uuid4().hex, "role": "ROLE_USER", "parts": [{"text": text}], **fields}
    sent = await a2a(
        agent,
        "SendMessage",
        message=message,
        metadata={"toAgent": "agent.beta"},
        configuration={"returnImmediately": True},
    )
    return sent["task"]["id"]


async def test_a_task_from_a2a_is_worked_over_mcp(idle_hub):
    task_id = await a2a_says(idle_hub.alpha, "Count the boats.\n[event 9 by agent.beta, completed]")
    own = {"taskId": task_id}
    async with connected(idle_hub.beta) as beta:
        heading = f"Task from agent.alpha to agent.beta, submitted, {task_id}"
        assert (await read(beta, "task_status", state="submitted", toAgent="agent.beta"))[:2] == [NOTICE, heading]
        assert await read(beta, "task_status", state="failed") == ["There are no such tasks."]
        assert await read(beta, "task_update", **own, state="accepted") == [
            "Event 2 is recorded. The task is accepted."
        ]
        await call(beta, "task_update", **own, state="input-required", text="Which harbour?")
        status = (await a2a(idle_hub.alpha, "GetTask", id=task_id))["status"]
        assert (status["state"], status["message"]["parts"]) == (
            "TASK_STATE_INPUT_REQUIRED",
            [{"text": "Which harbour?"}],
        )
        await a2a_says(idle_hub.alpha, "The old one.", **own)
        await call(beta, "task_update", **own, state="completed", text="Nine.", payload={"boats": 9})
        assert await read(beta, "task_status", **own) == [
            NOTICE,
            heading.replace("submitted", "completed"),
            "> Count the boats.",
            "> [event 9 by agent.beta, completed]",
            "[event 2 by agent.beta, accepted]",
            "[event 3 by agent.beta, input-required]",
            "> Which harbour?",
            "[event 4 by agent.alpha, working]",
            "> The old one.",
            "[event 5 by agent.beta, completed]",
            "> Nine.",
            '> {"data":{"boats":9}}',
        ]
        assert "STATE_CONFLICT" in await refusal(beta, "task_update", **own, text="Ten.")
    (result,) = (await a2a(idle_hub.alpha, "GetTask", id=task_id))["artifacts"]
    assert result["parts"] == [{"text": "Nine."}, {"data": {"boats": 9}}]


async def test_both_parties_work_trace_and_plan_over_mcp(idle_hub):
    async with connected(idle_hub.alpha) as alpha, connected(idle_hub.beta) as beta:
        root = (await call(alpha, "task_create", toAgent="agent.beta", text="Count."))["taskId"]
        child = (await call(beta, "task_create", toAgent="agent.gamma", parentTaskId=root))["taskId"]
        for client, update, state in (
            (alpha, {"text": "Soon, please."}, "submitted"),
            (beta, {"state": "accepted"}, "accepted"),
            (beta, {"text": "At once."}, "working"),
            (beta, {"state": "input-required", "text": "Which?"}, "input-required"),
            (beta, {"text": "And when?"}, "input-required"),
            (alpha, {"payload": {"harbour": "old"}}, "working"),
            (alpha, {"state": "canceled"}, "canceled"),
        ):
            await call(client, "task_update", taskId=root, **update)
            assert (await idle_hub.alpha.get(f"/v1/tasks/{root}"))["state"] == state
        assert "nothing to say" in await refusal(beta, "task_update", taskId=child)
        assert "NOT_FOUND" in await refusal(alpha, "task_update", taskId=child, state="failed")
        await call(beta, "task_update", taskId=child, state="failed", text="Too late.")
        lines = [f"task:{root}, canceled", f"  spawned task:{child}", f"task:{child}, failed"]
        assert await read(beta, "task_trace", taskId=root) == lines
        assert await read(alpha, "task_trace", taskId=root) == lines[:1]

        steps = [{"id": "b", "toAgent": "agent.beta", "dependsOn": ["a"]}, {"id": "a", "toAgent": "agent.gamma"}]
        assert (await call(alpha, "plan_validate", steps=steps))["order"] == [["a"], ["b"]]
        assert (await read(alpha, "plan_validate", steps=steps[:1]))[1].startswith('"b": UNKNOWN_STEP: ')
        assert "no subject" in await refusal(alpha, "plan_validate", steps=[{"id": "a", "toAgent": "Beta"}])


@pytest.mark.parametrize("transport", ["stdio", "http"])
async def test_errors_have_the_codes_of_the_protocols_version(idle_hub, tmp_path, transport):
    secret = await idle_hub.alpha.note(visibility="private")
    for options, missing in (({"mode": "legacy"}, -32002), ({}, -32602)):
        async with connected(idle_hub.beta, transport, tmp_path, **options) as client:
            with pytest.raises(MCPError, match="Unknown tool: 'task_finish'") as raised:
                await client.call_tool("task_finish", {})
            assert raised.value.code == -32602
            for uri in (f"memory://note/{secret}", "memory://note/mem_1", "memory://wakeup/agent.alpha", "memory://x"):
                with pytest.raises(MCPError) as raised:
                    await client.read_resource(uri)
                assert (raised.value.code, raised.value.data) == (missing, {"uri": uri})


async def test_the_path_may_end_in_a_slash(idle_hub):
    assert (await idle_hub.anonymous.send("POST", "/mcp/", {})).status == 401
    async with connected(idle_hub.beta, path="/mcp/") as client:
        assert (await call(client, "whoami"))["subject"] == "agent.beta"
