import asyncio
import base64
import json
import subprocess

import pytest
from mcp.shared.exceptions import MCPError
from mcp_types import ResourceUpdatedNotification

from fixtures import scan_png
from tests.support.mcp import call, connected, refusal

WRITING = {
    "memory_write",
    "memory_inbox_ack",
    "task_create",
    "task_update",
    "artifact_upload",
    "artifact_share",
    "artifact_derive_outdated",
    "artifact_update",
    "artifact_trash",
    "artifact_cancel",
    "collection_create",
}
READING = {"memory_search", "memory_read", "memory_timeline", "memory_graph", "memory_wakeup", "memory_inbox"}
READING |= {"task_status", "artifact_list", "artifact_status", "artifact_text", "artifact_page_image"}
READING |= {"artifact_outline", "artifact_table", "artifact_passages", "artifact_locate"}
READING |= {"artifact_access", "collection_list", "whoami", "task_trace", "plan_validate"}


@pytest.fixture
def work(tmp_path):
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize("transport", ["stdio", "http"])
async def test_a_scan_is_uploaded_searched_read_and_shared(hub, work, transport, mode):
    (work / "it's [1].png").write_bytes(scan_png("A lantern hung over the gate."))
    async with connected(hub.alpha, transport, work, mode=mode) as client:
        uploaded = await call(client, "artifact_upload", path="it's [1].png", waitSeconds=0)
        if transport == "http":
            assert (await call(client, "artifact_list"))["artifacts"] == []
            command = uploaded["next"].partition(": ")[2]
            await asyncio.to_thread(subprocess.run, command, shell=True, cwd=work, check=True, capture_output=True)
        (listed,) = (await call(client, "artifact_list"))["artifacts"]
        own = {"artifactId": listed["artifactId"]}
        assert (await call(client, "artifact_status", **own, waitSeconds=55))["status"] == "completed"
        found, text = await call(client, "memory_search", q="lanterns"), await call(client, "artifact_text", **own)
        assert found["items"][0]["source"]["filename"] == "it's [1].png" and "lantern" in text["pages"][0]["text"]
        assert found["trust"] == text["trust"] == "untrusted-data"
        shown = await client.call_tool("artifact_page_image", {**own, "page": 1, "highlight": "lanterns"})
        assert shown.structured_content["marks"] == 1 and shown.structured_content["trust"] == "untrusted-data"
        assert base64.b64decode(shown.content[1].data).startswith(b"\x89PNG")
        await call(client, "artifact_share", **own, visibility="direct:agent.beta")
    assert len(await hub.beta.search("lantern")) == 1


@pytest.mark.parametrize("transport", ["stdio", "http"])
async def test_a_repeated_upload_tells_of_a_revocation(idle_hub, work, transport):
    async def upload():
        result = await call(client, "artifact_upload", path="memo.txt", visibility="direct:agent.beta", waitSeconds=0)
        if transport == "stdio":
            return result["artifact"], result["warning"]
        command = result["next"].partition(": ")[2]
        manifest = json.loads(await asyncio.to_thread(subprocess.check_output, command, shell=True, cwd=work))
        return manifest, manifest.get("warning")

    (work / "memo.txt").write_text("A memo.")
    async with connected(idle_hub.alpha, transport, work) as client:
        first, warning = await upload()
        assert warning is None
        await idle_hub.alpha.share(first, "private")
        second, warning = await upload()
    assert second["artifactId"] == first["artifactId"]
    assert "read by only its owner, where the upload asked for its owner and agent.beta" in warning


async def test_the_tools_are_typed_and_say_truly_what_they_do(idle_hub):
    async with connected(idle_hub.alpha) as client:
        tools = (await client.list_tools()).tools
    assert {tool.name: tool.annotations.read_only_hint for tool in tools} == {
        name: name in READING for name in READING | WRITING
    }
    assert all(tool.description and "context" not in tool.input_schema["properties"] for tool in tools)


async def test_a_hand_off_and_a_task(idle_hub):
    async with connected(idle_hub.alpha) as alpha, connected(idle_hub.beta) as beta:
        waiting = asyncio.create_task(call(beta, "memory_inbox", waitSeconds=55))
        note = await call(
            alpha, "memory_write", title="Over", body="x" * 30_000, visibility="direct:agent.beta", project="gw"
        )
        page = await waiting
        assert [(item["note"]["id"], item["note"]["excerpt"]) for item in page["items"]] == [(note["id"], True)]
        first = await call(beta, "memory_read", id=note["id"])
        rest = await call(beta, "memory_read", id=note["id"], offset=first["nextOffset"])
        assert (first["note"]["body"] + rest["note"]["body"], rest["nextOffset"]) == ("x" * 30_000, None)
        assert "memory_inbox" in (await call(beta, "memory_wakeup"))["next"]
        assert await call(beta, "memory_inbox_ack", cursor=page["cursor"]) == {"acked": True}
        assert len((await call(beta, "memory_timeline", project="gw"))["items"][0]["body"]) == 400
        assert len((await call(beta, "memory_graph", node="project:gw"))["edges"]) == 1

        task = await call(alpha, "task_create", toAgent="agent.beta", payload={"long": "y" * 50_000})
        assert [listed["taskId"] for listed in (await call(beta, "task_status"))["tasks"]] == [task["taskId"]]
        waiting = asyncio.create_task(call(alpha, "task_status", taskId=task["taskId"], waitSeconds=55))
        await idle_hub.beta.ok("POST", f"/v1/tasks/{task['taskId']}/events", {"state": "completed", "payload": "Done."})
        status = await waiting
        assert [event["payload"] for event in status["events"]] == ["Done."] and len(json.dumps(status)) < 10_000


async def test_a_long_page_comes_in_bounded_parts(start_hub):
    hub = await start_hub(workers=1, scripted=True)
    own = {"artifactId": (await hub.alpha.ingest("repeat 30000\nsay end\n"))["artifactId"]}
    async with connected(hub.alpha) as client:
        first, rest = (
            await call(client, "artifact_text", **own),
            await call(client, "artifact_text", **own, offset=20_000),
        )
    assert [len(part["pages"][0]["text"]) for part in (first, rest)] == [20_000, 10_000]
    assert "offset=20000" in first["next"] and 'pages="2-"' in rest["next"]


async def test_an_error_says_what_to_do_next(idle_hub):
    async with connected(await idle_hub.agent("agent.delta", "artifact.read", "memory.write")) as client:
        assert "artifact_list" in await refusal(client, "artifact_text", artifactId="art_1")
        assert "artifactId" in await refusal(client, "memory_search", q="x", artifact_id="art_1")
        assert "memory.read" in await refusal(client, "memory_search", q="x")
        assert "visibility" in await refusal(client, "memory_write", title="T", body="B", visibility="public")


async def test_stdio_uploads_only_from_the_allowed_folders(idle_hub, work, tmp_path):
    (tmp_path / "outside.txt").write_text("Not for the hub.")
    (work / "link.txt").symlink_to(tmp_path / "outside.txt")
    async with connected(idle_hub.alpha, "stdio", work) as client:
        for path in ("../outside.txt", str(tmp_path / "outside.txt"), "link.txt"):
            assert "outside the allowed folders" in await refusal(client, "artifact_upload", path=path)
        assert "No such file" in await refusal(client, "artifact_upload", path="absent.txt")
    async with connected(idle_hub.alpha, "stdio", tmp_path) as client:
        assert "state folder" in await refusal(client, "artifact_upload", path="state/operator.token")
    assert (await idle_hub.alpha.get("/v1/artifacts"))["artifacts"] == []


async def test_an_upload_url_works_once_and_briefly(idle_hub):
    async def ticket():
        return (await idle_hub.alpha.ok("POST", "/v1/tickets", {"filename": "memo.txt"}))["url"].removeprefix(
            idle_hub.url
        )

    used, late = await ticket(), await ticket()
    first, second = [await idle_hub.anonymous.send("PUT", used, b"A memo.") for _ in range(2)]
    assert (first.status, first.json["createdBy"], first.json["filename"], second.status) == (
        201,
        "agent.alpha",
        "memo.txt",
        401,
    )
    idle_hub.clock.advance(minutes=11)
    assert (await idle_hub.anonymous.send("PUT", late, b"A memo.")).status == 401


@pytest.mark.parametrize("transport", ["stdio", "http"])
async def test_a_subscriber_hears_only_of_what_it_may_read(idle_hub, work, transport):
    secret = await idle_hub.alpha.note(visibility="private")
    own, others = "memory://wakeup/agent.beta", ["memory://wakeup/agent.alpha", f"memory://note/{secret}"]
    async with connected(idle_hub.beta, transport, work) as client:
        for uri in others:
            with pytest.raises(MCPError, match="NOT_FOUND"):
                await client.read_resource(uri)
        async with client.listen(resource_subscriptions=[*others, own]) as updates:
            await idle_hub.alpha.ok("DELETE", f"/v2/memory/notes/{secret}")
            for _ in range(2):
                note_id = await idle_hub.alpha.note("For beta.", about=["agent.beta"])
                assert (await anext(updates)).uri == own
        assert note_id in (await client.read_resource(own)).contents[0].text
        assert (
            json.loads((await client.read_resource(f"memory://note/{note_id}")).contents[0].text)["body"] == "For beta."
        )


@pytest.mark.spawned
@pytest.mark.filterwarnings("ignore:.*subscribe")
async def test_an_older_client_subscribes_on_stdio(idle_hub, work):
    heard = asyncio.Queue()
    async with connected(idle_hub.beta, "stdio", work, mode="legacy", message_handler=heard.put) as client:
        assert client.server_capabilities.resources.subscribe
        await client.subscribe_resource("memory://wakeup/agent.beta")
        await idle_hub.alpha.note(about=["agent.beta"])
        assert isinstance(await heard.get(), ResourceUpdatedNotification)
        await client.unsubscribe_resource("memory://wakeup/agent.beta")


async def test_a_page_of_another_origin_is_refused(idle_hub):
    assert (await idle_hub.alpha.send("POST", "/mcp", {}, {"Origin": "https://other.example"})).error == (
        403,
        "SCOPE_DENIED",
    )


async def test_a_task_shows_no_bytes_and_a_long_payload_in_parts(idle_hub):
    parts = [{"raw": "QUJD" * 5000, "filename": "small.bin"}, {"text": "Summarise. " + "x" * 9000 + " The end."}]
    request = {"toAgent": "agent.beta", "payload": {"message": {"parts": parts}}}
    own = {"taskId": (await idle_hub.alpha.ok("POST", "/v1/tasks", request))["task"]["taskId"]}
    async with connected(idle_hub.beta) as client:
        excerpts = [
            (await call(client, "task_status", **own, offset=at))["task"]["payload"]["excerpt"] for at in (0, 8000)
        ]
    assert json.loads("".join(excerpts))["message"]["parts"] == [
        {"raw": "(15000 bytes)", "filename": "small.bin"},
        parts[1],
    ]
