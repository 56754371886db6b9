import shutil
import sqlite3
from contextlib import closing

from tests.support.hubs import findings, sha256
from tests.support.processes import sheaf


async def test_each_fault_of_a_blob_is_named_and_the_same_upload_heals_it(idle_hub):
    contents = [b"sound", b"rotten", b"missing"]
    for data in contents:
        await idle_hub.alpha.upload(data, derive=False)
    await idle_hub.stop()
    sound, rotten, missing = (next((idle_hub.state / "blobs").rglob(sha256(data))) for data in contents)
    rotten.write_bytes(b"ROTTEN")
    missing.unlink()
    (orphan := sound.with_name(sound.name[:2] + "0" * 62)).write_bytes(b"orphan")
    shallow = [("missing", "blob", missing.name), ("orphaned", "blob", orphan.name)]
    assert sorted(findings(idle_hub.state, deep=False)) == shallow
    assert sorted(findings(idle_hub.state)) == [("corrupt", "blob", rotten.name), *shallow]
    report = sheaf("check", status=1).stdout
    assert rotten.name in report and sound.name not in report
    await idle_hub.start()
    for data in contents:
        await idle_hub.alpha.upload(data, derive=False)
    await idle_hub.operator.ok("POST", "/v1/operations/gc")
    assert findings(idle_hub.state) == []


async def test_each_fault_of_a_note_is_named(hub):
    lost, spoilt, edited = [await hub.alpha.note() for _ in range(3)]
    derived = (await hub.alpha.ingest("A memo."))["noteId"]
    await hub.stop()
    assert findings(hub.state) == []
    hub.note_file(lost).unlink()
    hub.note_file(spoilt).write_bytes(b"\xff")
    hub.note_file(edited).write_text(hub.note_file(edited).read_text() + "More.")
    text = hub.note_file(derived).read_text()
    (hub.state / "notes" / "stray.md").write_text(text.replace(derived, "mem_" + "1" * 32))
    hub.note_file(derived).write_text(text.partition("## Page")[0])
    expected = {("missing", "note", lost), ("orphaned", "note", "stray.md")}
    expected |= {("corrupt", "note", f"{note_id[4:6]}/{note_id}.md") for note_id in (spoilt, derived)}
    assert set(findings(hub.state, deep=False)) == expected
    await hub.start()
    assert set(findings(hub.state)) == expected
    await hub.alpha.ok("DELETE", f"/v2/memory/notes/{lost}")
    assert set(findings(hub.state)) == expected - {("missing", "note", lost)}


async def test_each_fault_of_the_index_is_named(idle_hub):
    orphaned, missing = [await idle_hub.alpha.note() for _ in range(2)]
    await idle_hub.alpha.ok("DELETE", f"/v2/memory/notes/{missing}")
    await idle_hub.alpha.search("body")
    await idle_hub.stop()
    with closing(sqlite3.connect(idle_hub.state / "catalog.sqlite")) as catalog, catalog:
        catalog.execute("UPDATE notes SET trashed_at = CASE WHEN trashed_at IS NULL THEN 1 END")
    assert sorted(findings(idle_hub.state)) == [("missing", "index", missing), ("orphaned", "index", orphaned)]
    for file in (idle_hub.state / "index").glob("*.term"):
        file.write_bytes(b"rot" + file.read_bytes()[3:])
    assert findings(idle_hub.state) == [("corrupt", "index", "index")]
    shutil.rmtree(idle_hub.state / "index")
    assert findings(idle_hub.state) == [("missing", "index", "index")]
    sheaf("reindex")
    assert findings(idle_hub.state) == []


async def test_a_damaged_catalog_and_a_wrong_folder_get_a_plain_message(idle_hub, tmp_path):
    await idle_hub.stop()
    (idle_hub.state / "catalog.sqlite").write_bytes(b"not a database" * 1000)
    assert "restore a backup" in sheaf("check", status=1).stderr
    assert "No hub has used" in sheaf("check", "--state", tmp_path / "elsewhere", status=1).stderr
    assert not (tmp_path / "elsewhere").exists()


async def test_a_hub_that_has_lost_its_catalog_does_not_start_a_new_one_over_its_blobs(idle_hub):
    await idle_hub.alpha.upload("A memo.")
    await idle_hub.stop()
    (idle_hub.state / "catalog.sqlite").unlink()
    assert "catalog is gone" in sheaf("serve", "--port", "0", status=1).stderr
