"""Stores that commit 8987132 wrote, in catalog format 0002. `generate.py` made them, and says what they hold."""

import asyncio
import base64
import json
import os
import sqlite3
import subprocess
import sys
import tarfile
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import patch
from urllib.parse import parse_qsl

import psycopg
import pytest
from typer.testing import CliRunner

from hub.cli import make_app
from hub.memory.files import DiskNotes
from hub.runtime.settings import Settings
from hub.storage.stores import open_bucket
from ingest.jobs.leases import Leases
from tests.support import tus
from tests.support.hubs import Agent, TestHub, eventually, findings

STORES = Path(__file__).with_name("stores")
UPLOAD = b"0123456789abcdefghijklmnopqrst"
# The pages of each half-done job in the end. Those that say "today" had not been read, and no other may be.
PAGES = {
    "not begun": "today today today today",
    "ocr waiting": "earlier today today earlier",
    "some ocr done": "earlier earlier today earlier",
    "ocr failed": "earlier stamp today earlier",
    "with the fleet": "earlier earlier today earlier",
    "all read": "earlier earlier earlier earlier",
    "notes half written": "earlier earlier earlier earlier",
    "notes settled": "earlier earlier earlier earlier",
    "old notes left": "earlier earlier earlier earlier",
    "beside served text": "earlier today today earlier",
}


def content(spelt):
    return spelt["text"].encode() if "text" in spelt else base64.b64decode(spelt["base64"])


def connect(state):
    url = os.environ.get("SHEAF_DATABASE_URL")
    return closing(
        psycopg.connect(url, autocommit=True)
        if url
        else sqlite3.connect(state / "catalog.sqlite", isolation_level=None)
    )


def all_rows(state):
    with connect(state) as db:
        listing = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
        listing = (
            "SELECT name FROM sqlite_master WHERE type = 'table'" if isinstance(db, sqlite3.Connection) else listing
        )
        tables = [name for (name,) in db.execute(listing).fetchall()]
        return {name: sorted(map(repr, db.execute(f'SELECT * FROM "{name}"'))) for name in tables}


def sheaf(*arguments, status=0):
    """In this process, which is quicker, and so without setting up the log."""
    with patch("hub.runtime.logs.configure"):
        result = CliRunner().invoke(make_app(), list(map(str, arguments)))
    assert result.exit_code == status, (result.output, result.exception)
    return " ".join(result.output.split())


@pytest.fixture
def state(tmp_path):
    return tmp_path / "state"


@pytest.fixture
def released(stores, state):
    """Lays the store out as the released hub left it, and gives what that hub served."""
    facts, bucket = json.loads((STORES / f"{stores}.json").read_text()), open_bucket(Settings())
    for name, spelt in facts["files"].items():
        (state / name).parent.mkdir(parents=True, exist_ok=True)
        (state / name).write_bytes(content(spelt))
    stamps = {key.removeprefix("notes/"): bucket.put(key, content(spelt)) for key, spelt in facts["objects"].items()}
    with connect(state) as db:
        dump = (STORES / f"{stores}.sql").read_text()
        db.executescript(dump) if isinstance(db, sqlite3.Connection) else db.execute(dump)
    with connect(state) as db:
        # A copied file has a new stamp, and would be read again for that alone.
        for (path,) in db.execute("SELECT path FROM notes WHERE stamp != ''").fetchall():
            stamp = stamps[path] if bucket else DiskNotes(state / "notes").stamp(path)
            db.execute(f"UPDATE notes SET stamp = '{stamp}' WHERE path = '{path}'")
    return facts


@pytest.fixture
async def open_upgraded(state):
    hub = TestHub(state)

    async def start(facts):
        # Back to when the store was written, so that its uploads have not expired.
        hub.clock.advance(seconds=(datetime.fromisoformat(facts["now"]) - datetime.now(UTC)).total_seconds())
        await hub.start()
        for name, agent in facts["agents"].items():
            setattr(hub, name, Agent(hub, agent["token"]))
        return hub

    yield start
    await hub.close()


def assert_kept(old, new, where):
    """A reply may gain fields."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert_kept(value, new[key], f"{where} {key}")
    elif isinstance(old, list):
        assert len(new) == len(old), where
        for pair in zip(old, new, strict=True):
            assert_kept(*pair, where)
    else:
        assert new == old, where


async def assert_serves_the_same(hub, facts):
    for route, names, status, body in facts["replies"]:
        path, _, query = route.partition("?")
        for name in names:
            reply = await getattr(hub, name).send("GET", path, **dict(parse_qsl(query)))
            assert reply.status == status, (name, route)
            if status == 200:
                now = reply.body.hex()[:64] if path.endswith("/content") else reply.json
                # A page that a person typed in could only be found, and is now served too.
                if path.endswith("/text") and now["pages"] and now["pages"][-1]["text"] == "A typedin page.":
                    now["pages"].pop()
                assert_kept(body, now, f"{name} {route}")
    for name, earlier in facts["agents"].items():
        agent = getattr(hub, name)
        assert await agent.unread() == earlier["inbox"]
        for word, hits in earlier["search"].items():
            found = [[hit["id"], (hit.get("source") or {}).get("page") or 0] for hit in await agent.search(word)]
            assert sorted(found) == hits, (name, word)


async def assert_jobs_go_on(hub, facts):
    await hub.restart(workers=1, scripted=True)
    for name, begun in facts["jobs"].items():
        job = await hub.alpha.finish(begun)
        problems = [{"page": 2, "code": "TIMEOUT"}] if name == "ocr failed" else []
        assert (job["status"], job["pagesDone"], job["problems"]) == (
            "partial" if problems else "completed",
            4,
            problems,
        )
        pages = (await hub.alpha.text(job, includeHidden="true"))["pages"]
        assert " ".join(page["text"] for page in pages) == PAGES[name], name
        assert name == "not begun" or (pages[0]["label"], pages[0]["hiddenText"]) == ("i", "under it")
        assert len(await hub.alpha.found("earlier today stamp", artifactId=job["artifactId"])) == 4

    async def only_served_notes_are_left():
        jobs = (await hub.operator.get("/v1/derivations", limit=100))["jobs"]
        derived = {note for job in [*jobs, facts["documents"]["trashed.txt"]] for note in job["noteIds"]}
        # The four notes of agents, and one that a person wrote.
        return len(set(hub.note_files()) - derived) == 5

    await eventually(only_served_notes_are_left, 10)
    assert await asyncio.to_thread(findings, hub.state) == []


@pytest.mark.stores("embedded", "postgres+s3")
async def test_a_released_store_opens_whole(released, open_upgraded, monkeypatch):
    read, unit_of = set(), Leases.unit_of
    monkeypatch.setattr(Leases, "unit_of", lambda self, lease: read.add(lease.job.id) or unit_of(self, lease))
    hub = await open_upgraded(released)
    alpha, documents = hub.alpha, released["documents"]
    await assert_serves_the_same(hub, released)
    for name, word in [("private.pdf", "walnut"), ("scan.png", "harbour")]:
        picture = await alpha.send(
            "GET", f"/v1/artifacts/{documents[name]['artifactId']}/pages/1/image", highlight=word
        )
        assert picture.headers["X-Marks"] == "1"

    await alpha.ok("POST", f"/v1/artifacts/{documents['trashed.txt']['artifactId']}/restore")
    assert (await hub.beta.found("binned"), await hub.gamma.found("binned")) == (
        documents["trashed.txt"]["noteIds"],
        [],
    )
    await alpha.share(documents["both.txt"], "private")
    assert await hub.beta.found("walnut") == await hub.gamma.found("walnut") == []

    await assert_jobs_go_on(hub, released)
    assert read == {job["jobId"] for name, job in released["jobs"].items() if "today" in PAGES[name]}

    chunked, appended = released["uploads"]["chunked"], released["uploads"]["tus"]
    assert (await alpha.get(chunked))["missingChunks"] == [[0, 0], [2, 2]]
    assert await tus.offset_of(alpha, appended) == 10
    for index in (0, 2):
        await alpha.ok("PUT", f"{chunked}/{index}", UPLOAD[10 * index :][:10])
    assert (await alpha.ok("POST", f"{chunked}/commit"))["artifact"]["filename"] == "chunked.txt"
    assert await tus.stored(alpha, await tus.patch(alpha, appended, 10, UPLOAD[10:])) == UPLOAD


@pytest.mark.stores("embedded", "postgres+s3")
async def test_a_released_artifact_can_be_described_and_shared_with_a_group(released, open_upgraded):
    hub, job = await open_upgraded(released), released["documents"]["both.txt"]
    route, delta = f"/v1/artifacts/{job['artifactId']}", await hub.agent("agent.delta")
    before = await hub.alpha.get(route)
    assert (before["version"], before["metadata"], before["tags"]) == (1, {}, [])
    assert (await hub.alpha.get(f"{route}/versions"))["artifacts"] == [before]
    named = {before["visibility"].removeprefix("direct:"), *before["readers"]}
    assert {grant["to"] for grant in (await hub.alpha.get(f"{route}/readers"))["grants"]} == named
    await hub.alpha.ok("PATCH", route, {"filename": "renamed.txt", "tags": ["old"], "metadata": {"year": 2020}})
    assert (await hub.alpha.send("PATCH", route, {"path": "a"})).field == "path"
    await hub.operator.ok("PUT", "/v1/groups/legal", {"members": ["agent.delta"]})
    after = await hub.alpha.ok("POST", f"{route}/readers", {"add": ["group:legal"]})
    assert (after["visibility"], after["readers"]) == (before["visibility"], [*before["readers"], "group:legal"])
    assert after["policyRevision"] == before["policyRevision"] + 1
    assert (await delta.get("/v1/artifacts", tag="old", **{"meta.year.to": 2020}))["artifacts"] == [after]
    assert await delta.found("renamed", tag="old") == [job["noteId"]]


async def test_what_the_release_read_is_outdated_and_its_corrections_are_spared(open_upgraded):
    facts = json.loads((STORES / "embedded.json").read_text())
    await asyncio.to_thread(sheaf, "restore", STORES / "embedded.tar.xz")
    hub = await open_upgraded(facts)
    await hub.restart(workers=1)
    outcomes = {}
    for name in ("private.pdf", "both.txt", "purged.txt", "corrected.txt", "crlf.txt"):
        route = f"/v1/artifacts/{facts['documents'][name]['artifactId']}"
        before, reply = await hub.alpha.get(route), await hub.alpha.send("POST", f"{route}/derive-outdated")
        assert (before["derivation"]["readerVersion"], before["outdated"]) == (0, name != "purged.txt")
        if reply.status == 200:
            outcomes[name] = (await hub.alpha.finish(reply.json["derivation"]))["status"]
            assert not (await hub.alpha.get(route))["outdated"]
        else:
            outcomes[name] = reply.json["error"]["details"]["correctedPages"]
    assert list(outcomes.values()) == ["completed", "completed", "purged", [1, 2], [1, 2]]
    located = await hub.alpha.get(
        f"/v1/artifacts/{facts['documents']['private.pdf']['artifactId']}/locate", quote="walnut"
    )
    assert located["matches"][0]["boxes"]


@pytest.mark.stores("embedded", "postgres", "s3", "postgres+s3")
async def test_a_released_backup_is_restored_whole(stores, open_upgraded):
    facts = json.loads((STORES / "embedded.json").read_text())
    await asyncio.to_thread(sheaf, "restore", STORES / "embedded.tar.xz")
    hub = await open_upgraded(facts)
    await assert_serves_the_same(hub, facts)
    # Work that is left is in the catalog alone, and doing it in a bucket is slow.
    if "s3" in stores:
        assert await asyncio.to_thread(findings, hub.state) == []
    else:
        await assert_jobs_go_on(hub, facts)


@pytest.mark.stores("embedded", "postgres+s3")
async def test_a_kill_at_any_step_of_the_upgrade_loses_nothing(released, state, open_upgraded):
    def kill_after(*statements):
        subprocess.run([sys.executable, "-m", "tests.upgrade.dying", *statements], check=True, cwd=STORES.parents[2])

    before = all_rows(state)
    kill_after("CREATE TABLE appends", "DROP TABLE readers", "DROP TABLE units", "UPDATE drafts", "version_num='0007'")
    assert all_rows(state) == before
    # The catalog is upgraded, and the notes are being read.
    kill_after("INSERT INTO pages")
    await assert_serves_the_same(await open_upgraded(released), released)


async def test_pages_that_were_read_before_still_count_when_the_text_limit_cuts_their_job(released, open_upgraded):
    hub = await open_upgraded(released)
    await hub.restart(workers=1, scripted=True, max_text=30)
    job = await hub.alpha.finish(released["jobs"]["some ocr done"])
    assert (job["errorCode"], job["pagesDone"]) == ("TEXT_LIMIT", 3)


def test_checking_and_backing_up_leave_the_catalog_to_the_release(released, state, tmp_path):
    before = all_rows(state)
    # The erasure that was interrupted, and nothing else.
    found = json.loads(sheaf("check", "--deep", "--json", status=1))
    assert [(one["kind"], one["problem"]) for one in found] == [("blob", "unremoved"), ("note", "unremoved")]
    sheaf("backup", tmp_path / "backup.tar")
    assert all_rows(state) == before
    with tarfile.open(tmp_path / "backup.tar") as archive:
        (tmp_path / "catalog.sqlite").write_bytes(archive.extractfile("catalog.sqlite").read())
    assert all_rows(tmp_path) == before


@pytest.mark.stores("postgres+s3")
def test_no_command_upgrades_a_shared_catalog_under_a_released_hub(released, state, tmp_path):
    with connect(state) as db:
        db.execute(f"UPDATE hubs SET seen_at = {time.time_ns() // 1000}")
    before = all_rows(state)
    assert "Stop every hub first" in sheaf("reindex", status=1)
    assert "format 0002, of an older Sheaf" in sheaf("backup", tmp_path / "backup.tar", status=1)
    assert "not empty" in sheaf("restore", STORES / "embedded.tar.xz", "--state", tmp_path / "other", status=1)
    assert all_rows(state) == before
