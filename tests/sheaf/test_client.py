import asyncio
import os
from urllib.parse import urlsplit

import pytest
from aiohttp import web

import sheaf
from fixtures import digital_pdf
from hub.operations.meters import Meters
from sheaf import Client, ErrorCode, SheafError
from sheaf.models import DeriveOptions, NoteRequest, PolicyRequest, TaskRequest
from tests.support.hubs import eventually, sha256

DATA = os.urandom(600_000)


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "data.bin").write_bytes(DATA)
    return path


@pytest.fixture
async def cut_every(idle_hub):
    """Makes a proxy that breaks a connection off once it has carried so many bytes."""
    servers = []

    async def make(size):
        async def carry(reader, writer):
            left = size
            while left > 0 and (data := await reader.read(min(left, 65_536))):
                writer.write(data)
                left -= len(data)
                await writer.drain()

        async def serve(reader, writer):
            hub_reader, hub_writer = await asyncio.open_connection("127.0.0.1", urlsplit(idle_hub.url).port)
            ways = [asyncio.create_task(carry(reader, hub_writer)), asyncio.create_task(carry(hub_reader, writer))]
            await asyncio.wait(ways, return_when=asyncio.FIRST_COMPLETED)
            for way, end in zip(ways, (hub_writer, writer), strict=True):
                way.cancel()
                end.close()
            await asyncio.gather(*ways, return_exceptions=True)

        servers.append(await asyncio.start_server(serve, "127.0.0.1", 0))
        return f"http://127.0.0.1:{servers[-1].sockets[0].getsockname()[1]}"

    yield make
    for server in servers:
        server.close()


def test_the_public_names():
    assert sheaf.__all__ == ["Client", "ErrorCode", "SheafError", "__version__", "models", "verify_event"]
    assert all(hasattr(sheaf.models, name) for name in sheaf.models.__all__)
    starred = {}
    exec("from sheaf.models import *", starred)
    assert {"Hit", "Manifest", "TaskState"} < starred.keys() - {"__builtins__"} == set(sheaf.models.__all__)
    assert {*sheaf.models.__all__, "notes"} < set(dir(sheaf.models))
    assert not any(hasattr(sheaf.models, name) for name in ("SearchQuery", "no.such", ""))


async def test_the_main_job(hub, tmp_path):
    (path := tmp_path / "memo.txt").write_text("The quince harvest was early.")
    async with hub.alpha.client() as alpha, hub.beta.client() as beta:
        manifest = await alpha.upload(path, readers=["agent.beta"])
        assert (await alpha.wait(manifest.derivation.job_id)).status == "completed"
        (hit,) = (await beta.search("When was the harvest?")).items
        assert [page.text async for page in beta.pages(hit.source.artifact_id)] == [path.read_text()]
        await alpha.share(manifest.artifact_id, "private")
        with pytest.raises(SheafError) as raised:
            await beta.text(manifest.artifact_id)
    assert (raised.value.code, raised.value.status, raised.value.retryable) == (ErrorCode.NOT_FOUND, 404, False)


async def test_a_hand_off(idle_hub):
    async with idle_hub.alpha.client() as alpha, idle_hub.beta.client() as beta:
        note = NoteRequest(type="handoff", title="Gateway", body="Over.", visibility="direct:agent.beta", project="gw")
        receipt = await alpha.write_note(note)
        assert (await beta.wakeup()).next_action == "read-inbox"
        page = await beta.inbox("cli")
        assert [item.note for item in page.items] == [await beta.note(receipt.id)]
        assert [await beta.ack(page), await beta.ack(page)] == [True, False]
        assert (await alpha.lifecycle(receipt.id)).facts.deliveries[0].acknowledged_by == ["cli"]
        assert [item.id async for item in beta.timeline(pair=("agent.alpha", "agent.beta"))] == [receipt.id]
        assert [edge.note_id for edge in (await beta.graph("project:gw")).edges] == [receipt.id]


async def test_a_bare_string_is_one_item(idle_hub, tmp_path):
    (path := tmp_path / "memo.txt").write_text("The quince harvest was early.")
    async with idle_hub.alpha.client() as alpha, idle_hub.operator.client() as operator:
        manifest = await alpha.upload(path, readers="agent.gamma", derive=DeriveOptions(languages="fra"))
        assert (manifest.readers, manifest.derivation.languages) == (["agent.gamma"], ["fra"])
        assert (await alpha.share(manifest.artifact_id, "private", readers="agent.beta")).readers == ["agent.beta"]
        assert (await alpha.share(manifest.artifact_id, "private", readers="")).readers == []
        await alpha.cancel(manifest.derivation.job_id)
        assert (await alpha.derive(manifest.artifact_id, languages="eng")).languages == ["eng"]
        assert (await operator.create_token("agent.delta", "artifact.read")).scopes == ["artifact.read"]

        lists = {
            "participants": "agent.beta",
            "about": "agent.gamma",
            "tags": "a, b",
            "artifacts": manifest.artifact_id,
        }
        receipt = await alpha.write_note(NoteRequest(type="note", title="T", body="B.", visibility="private", **lists))
        assert (await alpha.note(receipt.id)).model_dump(include=set(lists)) == {name: [lists[name]] for name in lists}
        assert [item.id async for item in alpha.timeline(pair="agent.alpha,agent.beta")] == [receipt.id]
        with pytest.raises(ValueError, match="pair"):
            await anext(alpha.timeline(pair="ab"))
    assert PolicyRequest(visibility="private", readers="agent.beta").readers == ["agent.beta"]
    for name in ("artifact_refs", "artifactRefs"):
        assert TaskRequest(to_agent="agent.beta", **{name: "art_1"}).artifact_refs == ["art_1"]
    on_the_wire = {"visibility": "private", "readers": "agent.beta"}
    assert (await idle_hub.alpha.send("POST", f"/v1/artifacts/{manifest.artifact_id}/policy", on_the_wire)).field


async def test_a_page_is_named_by_a_number_or_a_string(hub):
    artifact_id = (await hub.alpha.ingest(digital_pdf("The first page.", "The second.", "The third.")))["artifactId"]
    async with hub.alpha.client() as alpha:
        for number in (2, "2"):
            assert [page.text for page in (await alpha.text(artifact_id, number)).pages] == ["The second."]
            assert [page.text async for page in alpha.pages(artifact_id, number)] == ["The second."]
            assert (await alpha.page_image(artifact_id, number, highlight="second", width=200)).marks == 1


async def test_transfers_outlast_connections_that_keep_breaking(idle_hub, cut_every, file, tmp_path):
    async with Client(await cut_every(250_000), idle_hub.alpha.token) as client:
        manifest = await client.upload(file, chunk_size=100_000, parallel=2)
        await client.download(manifest.artifact_id, tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == DATA


async def test_an_upload_goes_on_when_the_local_hub_comes_back_on_another_port(idle_hub, file):
    begun = asyncio.Event()
    async with Client(state=idle_hub.state) as client:
        upload = asyncio.create_task(
            client.upload(file, chunk_size=3000, progress=lambda sent, _: sent and begun.set())
        )
        await begun.wait()
        await idle_hub.restart()
        assert (await upload).sha256 == sha256(DATA)


async def test_a_file_that_changes_under_way_is_refused_and_can_be_sent_again(idle_hub, file):
    async with idle_hub.alpha.client() as client:
        with pytest.raises(SheafError, match="changed while"):
            await client.upload(file, progress=lambda *_: file.write_bytes(DATA[::-1]))
        assert (await client.upload(file)).sha256 == sha256(DATA[::-1])


async def test_a_file_with_the_longest_name_is_downloaded(idle_hub, file, tmp_path):
    async with idle_hub.alpha.client(patience=0) as client:
        manifest = await client.upload(file, filename="𠮷" * 1024)
        await client.download(manifest.artifact_id, tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == DATA


async def test_a_rotten_download_is_not_saved(idle_hub, file, tmp_path):
    async with idle_hub.alpha.client() as client:
        manifest = await client.upload(file)
        next((idle_hub.state / "blobs").rglob(manifest.sha256)).write_bytes(DATA[::-1])
        with pytest.raises(SheafError, match="damaged"):
            await client.download(manifest.artifact_id, file)
    assert (file.read_bytes(), sorted(path.name for path in tmp_path.iterdir())) == (DATA, ["data.bin", "state"])


async def test_the_rate_limit_is_waited_out(start_hub):
    async def one_was_refused():
        await asyncio.gather(*(client.capabilities() for _ in range(6)))
        return hub.services[Meters].registry.get_sample_value("sheaf_request_failures_total", {"code": "RATE_LIMITED"})

    hub = await start_hub(rate_limit="4/second")
    async with hub.alpha.client() as client:
        await eventually(one_was_refused)


async def test_the_operator_token_goes_to_no_other_address(idle_hub, aiohttp_server, monkeypatch):
    async def record(request):
        seen.append(request.headers["Authorization"])
        raise web.HTTPFound(idle_hub.url)

    seen, app = [], web.Application()
    app.router.add_get("/{any:.*}", record)
    monkeypatch.setenv("SHEAF_URL", str((await aiohttp_server(app)).make_url("")))
    with pytest.raises(SheafError, match="SHEAF_TOKEN"):
        Client()
    async with Client(token="mine") as client:
        with pytest.raises(SheafError, match="not a Sheaf hub"):
            await client.capabilities()
    assert seen == ["Bearer mine"]
