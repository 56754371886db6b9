import asyncio
import json
import os
import random
from contextlib import closing

import pytest

from hub.memory.folder import Folder
from hub.memory.search.indexer import Indexer
from hub.operations.retention import SCHEDULE, GarbageCollector
from ingest.blobs import DiskBlobs
from ingest.catalog import Catalog
from ingest.uploads.service import Uploads
from sheaf.models import GcRequest
from tests.support.hubs import eventually, files_holding, findings, sha256
from tests.support.processes import sheaf


async def gc(hub, **request):
    return await hub.operator.ok("POST", "/v1/operations/gc", request)


async def trashed(agent, *things):
    for thing in things:
        await agent.ok("DELETE", f"/v1/artifacts/{thing}" if thing.startswith("art_") else f"/v2/memory/notes/{thing}")


async def test_each_principal_lists_its_own_trash(idle_hub):
    artifact_id = (await idle_hub.alpha.upload("A memo.", filename="memo.txt", visibility="shared"))["artifactId"]
    await trashed(idle_hub.alpha, artifact_id, await idle_hub.alpha.note(title="Minutes"))
    first = await idle_hub.alpha.get("/v1/trash", limit=1)
    items = first["items"] + (await idle_hub.alpha.get("/v1/trash", cursor=first["nextCursor"]))["items"]
    assert [(item["kind"], item["name"]) for item in items] == [("note", "Minutes"), ("artifact", "memo.txt")]
    assert (await idle_hub.beta.get("/v1/trash"))["items"] == (await idle_hub.operator.get("/v1/trash"))["items"] == []
    for item in items:
        assert (await idle_hub.beta.send("DELETE", f"/v1/trash/{item['id']}")).status == 404


async def test_what_has_expired_is_erased_with_all_of_its_text(hub):
    kept = await hub.alpha.ingest("A walnut that stays.")
    job = await hub.alpha.ingest("A walnut from zzqxjkv.", filename="zzqxjkv.txt")
    note_id = await hub.alpha.note("Also zzqxjkv.", project="zzqxjkv")
    await hub.alpha.note("A walnut beside it in the index.")
    await hub.alpha.search("zzqxjkv")
    upload = await hub.alpha.begin(b"zzqxjkv" * 2, 7)
    await hub.alpha.ok("PUT", f"{upload}/0", b"zzqxjkv")
    await trashed(hub.alpha, job["artifactId"], note_id)
    assert (await hub.alpha.send("POST", "/v1/operations/gc")).status == 403
    assert (await gc(hub))["artifacts"] == []
    hub.clock.advance(days=31)
    planned = await gc(hub, dryRun=True)
    assert (planned["artifacts"], planned["notes"], planned["uploads"]) == ([job["artifactId"]], [note_id], 1)
    assert len((await hub.alpha.get("/v1/trash"))["items"]) == 2
    assert await gc(hub) == planned | {"dryRun": False}
    assert files_holding(hub.state, b"zzqxjkv") == []
    assert hub.services[Indexer]._index._index.searcher().doc_freq("words", "zzqxjkv") == 0
    assert (await hub.alpha.send("POST", f"/v1/artifacts/{job['artifactId']}/restore")).status == 404
    assert len(await hub.alpha.search("walnut")) == 2 and await hub.alpha.texts(kept)
    assert findings(hub.state) == []


async def test_a_blob_stays_while_anyone_has_it(idle_hub):
    mine, theirs = [(await agent.upload("The same bytes."))["artifactId"] for agent in (idle_hub.alpha, idle_hub.beta)]
    await trashed(idle_hub.alpha, mine)
    assert (await gc(idle_hub, olderThanDays=0))["blobs"] == []
    assert (await idle_hub.beta.send("GET", f"/v1/artifacts/{theirs}/content")).body == b"The same bytes."


@pytest.mark.stores("embedded", "postgres+s3")
async def test_collecting_is_safe_beside_uploads_of_the_same_bytes(idle_hub):
    async def upload_and_trash(agent):
        for _ in range(15):
            artifact_id = (await agent.upload(data))["artifactId"]
            assert (await agent.send("GET", f"/v1/artifacts/{artifact_id}/content")).body == data
            await trashed(agent, artifact_id)

    data, erased = os.urandom(1000), 0
    uploading = asyncio.gather(upload_and_trash(idle_hub.alpha), upload_and_trash(idle_hub.beta))
    while not uploading.done():
        erased += len((await gc(idle_hub, olderThanDays=0))["artifacts"])
    await uploading
    assert erased and findings(idle_hub.state) == []


async def test_a_blob_is_not_taken_from_an_upload_that_is_landing(idle_hub, monkeypatch):
    def adopt_and_collect(*arguments):
        adopt(*arguments)
        idle_hub.services[GarbageCollector].collect(SCHEDULE, GcRequest(older_than_days=0))

    await trashed(idle_hub.alpha, (await idle_hub.alpha.upload("The same bytes."))["artifactId"])
    adopt = DiskBlobs.adopt
    monkeypatch.setattr(idle_hub.services[Uploads], "sweep", lambda: None)
    monkeypatch.setattr(DiskBlobs, "adopt", adopt_and_collect)
    await idle_hub.beta.upload("The same bytes.")
    assert (findings(idle_hub.state), (await idle_hub.alpha.get("/v1/trash"))["items"]) == ([], [])


async def test_erasing_stops_a_job_that_is_running(start_hub, tmp_path):
    async def running():
        return (tmp_path / "never.pid").exists()

    hub = await start_hub(workers=1, scripted=True)
    artifact_id = (await hub.alpha.upload(f"wait {tmp_path}/never\n"))["artifactId"]
    await eventually(running)
    assert (await hub.alpha.send("DELETE", f"/v1/trash/{artifact_id}")).status == 404
    await trashed(hub.alpha, artifact_id)
    await hub.alpha.ok("DELETE", f"/v1/trash/{artifact_id}")
    assert (await hub.alpha.ingest("say next\n"))["status"] == "completed"


@pytest.mark.stores("embedded", "postgres+s3")
async def test_a_note_is_kept_until_each_recipient_has_acknowledged_it(idle_hub):
    alpha, everyone = idle_hub.alpha, ["agent.beta", "agent.gamma"]
    read = await alpha.note(about=everyone)
    await idle_hub.gamma.ack_all(consumerId="any")
    unread = await alpha.note(about=everyone)
    await idle_hub.beta.ack_all()
    await trashed(alpha, read, unread)
    report = await gc(idle_hub, olderThanDays=0)
    assert (report["notes"], report["keptNotes"]) == ([read], [unread])
    assert (await alpha.send("DELETE", f"/v1/trash/{unread}")).error == (409, "STATE_CONFLICT")
    assert (await alpha.send("DELETE", f"/v1/trash/{unread}", force="true")).error == (403, "SCOPE_DENIED")
    assert (await gc(idle_hub, olderThanDays=0, force=True))["notes"] == [unread]
    later = await alpha.note(about=everyone)
    assert await idle_hub.beta.unread() == idle_hub.note_files() == [later]


@pytest.mark.stores("embedded", "postgres+s3")
async def test_a_backup_puts_the_removal_of_blobs_off(idle_hub):
    await trashed(idle_hub.alpha, (await idle_hub.alpha.upload("A memo."))["artifactId"])
    with idle_hub.stores.blobs_pin.holding():
        assert (await gc(idle_hub, olderThanDays=0))["blobs"] == []
    assert findings(idle_hub.state) == [("unremoved", "blob", sha256(b"A memo."))]
    assert (await gc(idle_hub))["blobs"] == [sha256(b"A memo.")]
    assert idle_hub.stored("blobs") == []


async def test_the_hub_collects_on_a_schedule(start_hub):
    async def emptied():
        return not (await hub.alpha.get("/v1/trash"))["items"]

    hub = await start_hub(trash_days=0, gc_hours=0.0001)
    await trashed(hub.alpha, await hub.alpha.note())
    await eventually(emptied)


def test_the_commands_with_a_hub_and_without(hub_process, tmp_path):
    (tmp_path / "memo.txt").write_text("A memo.")
    hub_process.start()
    artifact_id = sheaf("upload", tmp_path / "memo.txt").stdout.split()[0]
    sheaf("rm", "memo.txt")
    assert "memo.txt" in sheaf("trash").stdout
    sheaf("trash", "restore", artifact_id)
    sheaf("rm", artifact_id)
    assert "Would erase 1 artifact, 0 notes, 0 uploads, 1 blob" in sheaf("gc", "--dry-run", "--older-than", "0").stdout
    hub_process.stop()
    assert json.loads(sheaf("gc", "--older-than", "0", "--json").stdout)["artifacts"] == [artifact_id]
    assert "Nothing is missing" in sheaf("check", "--deep").stdout


async def test_erasing_side_by_side_removes_every_blob(idle_hub):
    made = [(await idle_hub.alpha.upload(f"Memo {number}"))["artifactId"] for number in range(8)]
    await trashed(idle_hub.alpha, *made)
    await asyncio.gather(*(idle_hub.alpha.ok("DELETE", f"/v1/trash/{artifact_id}") for artifact_id in made))
    assert files_holding(idle_hub.state, b"Memo ") == []


async def test_erasing_neither_takes_new_writing_nor_lets_a_copy_bring_a_note_back(idle_hub):
    folder, scan = idle_hub.state / "notes", idle_hub.services[Folder].scan
    by_hand = "---\ntype: note\ntitle: To do\nvisibility: shared\n---\n{}"
    written = await idle_hub.alpha.note("A quince.")
    (folder / "copy.md").write_text(idle_hub.note_file(written).read_text())
    (folder / "todo.md").write_text(by_hand.format("A pear."))
    scan()
    await trashed(idle_hub.operator, written, *await idle_hub.beta.found("pear"))
    (folder / "todo.md").write_text(by_hand.format("A medlar."))
    scan()
    assert len((await gc(idle_hub, olderThanDays=0))["notes"]) == 2
    (folder / "copy.md").touch()
    scan()
    assert [len(await idle_hub.beta.found(word)) for word in ("quince", "pear", "medlar")] == [0, 0, 1]


def test_rewriting_the_catalog_drops_the_copies_that_moving_rows_leave(tmp_path):
    chance = random.Random(1)
    with closing(Catalog(tmp_path / "catalog")) as catalog:
        with catalog.write() as db:
            db.exec_driver_sql("CREATE TABLE names (id TEXT PRIMARY KEY, name TEXT, more TEXT)")
            for number in range(4000):
                db.exec_driver_sql("INSERT INTO names VALUES (?, ?, '')", (number, "zzqxjkv" if number % 2 else "kept"))
                grown = ("y" * chance.randrange(100), chance.randint(max(number - 300, 0), number))
                db.exec_driver_sql("UPDATE names SET more = ? WHERE id = ?", grown)
            db.exec_driver_sql("DELETE FROM names WHERE name != 'kept'")
        catalog.rewrite(most_bytes=1 << 30)
        assert files_holding(tmp_path, b"zzqxjkv") == []
