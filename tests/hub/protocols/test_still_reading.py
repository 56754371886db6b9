"""The client, the command line and MCP, on a document that is still being read."""

import asyncio
import json
import os

import pytest

from hub.memory.pages.text import Texts
from hub.protocols.still_reading import text_warning
from hub.web.parsing import invalid
from sheaf.models import JobStatus, Page, Text
from tests.support.mcp import call, connected
from tests.support.processes import sheaf
from tests.support.scripts import half_read


@pytest.fixture
async def hub(start_hub):
    return await start_hub(workers=1, scripted=True)


@pytest.fixture
async def job(hub, tmp_path):
    return await half_read(hub.alpha, tmp_path / "go")


@pytest.mark.parametrize(
    ("pages", "present", "next_page", "missing"),
    [
        ("1-", [], None, "1-50"),
        ("1-", [2, 3, 7, 9], None, "1, 4-6, 8, 10-50"),
        ("3-8", [3, 7], None, "4-6, 8"),
        ("48-999999999", [48], None, "49-50"),
        ("1-", [1], 9, "2-8"),
        ("4", [], None, "4"),
        ("4", [4], None, None),
        ("1-", range(2, 51, 2), None, ", ".join(map(str, range(1, 40, 2))) + " and more"),
    ],
)
def test_the_missing_pages_are_named(pages, present, next_page, missing):
    shown = [Page.model_construct(page=number) for number in present]
    text = Text.model_construct(status=JobStatus.RUNNING, page_count=50, next_page=next_page, pages=shown)
    named = f" Pages that are not there yet: {missing} (of 50)." if missing else ""
    assert text_warning(text, pages) == f"This document is still being read.{named}"


async def test_the_client_gives_the_pages_so_far_on_request(hub, job, monkeypatch):
    monkeypatch.setattr("hub.memory.pages.text._PAGES_A_REPLY", 1)
    artifact = job["artifactId"]
    async with hub.alpha.client() as client:
        assert (await client.text(artifact)).pages == (await client.search("quince")).items == []
        assert [page.text async for page in client.pages(artifact, include_running=True)] == ["quince", "medlar"]
        assert [text.status async for text in client.texts(artifact, include_running=True)] == ["running"] * 2
        assert (await client.search("quince", include_running=True)).items[0].source.running


async def test_the_command_line_says_what_is_missing(hub, job, tmp_path):
    def run(*arguments, status=0):
        environment = {**os.environ, "SHEAF_URL": hub.url, "SHEAF_TOKEN": hub.alpha.token}
        return asyncio.to_thread(sheaf, *arguments, status=status, env=environment)

    plain = await run("text", job["artifactId"], status=1)
    assert plain.stdout == "" and "--include-running" in plain.stderr
    part = await run("text", job["artifactId"], "--include-running", "--json")
    assert [page["text"] for page in json.loads(part.stdout)] == ["quince", "medlar"]
    assert "not there yet: 2 (of 3)" in part.stderr
    found = await run("search", "quince", "--include-running")
    assert "page 1 (ocr 0.90, still being read)" in found.stdout and "still being read" in found.stderr
    (tmp_path / "go").touch()
    await hub.alpha.finish(job)
    whole = await run("text", job["artifactId"], "--include-running")
    assert "waited" in whole.stdout and whole.stderr == ""


async def test_an_agent_is_told_not_to_conclude_too_soon(hub, job, tmp_path):
    own = {"artifactId": job["artifactId"]}
    async with connected(hub.alpha) as client:
        text = await call(client, "artifact_text", **own)
        assert (text["status"], [page["page"] for page in text["pages"]]) == ("running", [1, 3])
        assert "not there yet: 2 (of 3). Do not conclude" in text["warning"]
        found = await call(client, "memory_search", q="quince")
        assert found["items"][0]["source"]["running"] and "not searched" not in found["next"].lower()
        for within in ({}, own):
            found = await call(client, "memory_search", q="waited", **within)
            assert found["items"] == [] and "still being read" in found["warning"]
        for stranger in (hub.beta, await hub.agent("agent.alpha", "memory.read")):
            async with connected(stranger) as other:
                for within in ({}, own):
                    found = await call(other, "memory_search", q="quince", **within)
                    assert (found["items"], found["warning"]) == ([], None)
        (tmp_path / "go").touch()
        await hub.alpha.finish(job)
        assert (await call(client, "artifact_text", **own))["warning"] is None
        assert (await call(client, "memory_search", q="waited"))["warning"] is None


async def test_mcp_asks_an_older_hub_without_the_option(hub, monkeypatch):
    def as_released(principal, artifact_id, query):
        if "include_running" in query.model_fields_set:
            raise invalid("includeRunning", "Extra inputs are not permitted.")
        return read(principal, artifact_id, query)

    read, job = hub.services[Texts].read, await hub.alpha.ingest("say quince")
    monkeypatch.setattr(hub.services[Texts], "read", as_released)
    async with connected(hub.alpha) as client:
        assert (await call(client, "artifact_text", artifactId=job["artifactId"]))["pages"][0]["text"] == "quince"
