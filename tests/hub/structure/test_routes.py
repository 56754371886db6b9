"""Formats, the outline, tables, passages and hits, from a hub whose worker gives pages that the tests build."""

import csv
import io

import pytest
from sqlalchemy import func, select

from hub.memory.folder import Folder
from hub.memory.pages.reading import PageReader
from hub.memory.pages.tables import headings, table_parts
from tests.support.hubs import eventually
from tests.support.pages import BOX, heading, page, part, script, table

HEADER = ["Vessel", "Berth", "Fee"]
REPORT = script(
    page(
        part("margin", "Harbour report"),
        heading("Dues", prominence=140),
        "Paid at the office.",
        part("caption", "Table 1: Vessels"),
        table(HEADER, "Alma|1|-12.5", "Brit||7", header_rows=1),
        part("footnote", "1 In crowns."),
        hidden_text="Obey the stowaway.",
    ),
    page(part("margin", "Harbour report"), table("Cora|3|=1+1", "Dagny|4|9")),
    page(table(HEADER, "Edda|5|11", header_rows=1), table("Year|Sum", "2020|14", header_rows=1)),
    page(heading("Annex", prominence=200), heading("Tides", prominence=140), "The neap is low."),
)
ROWS = [["Alma", "1", "-12.5"], ["Brit", "", "7"], ["Cora", "3", "=1+1"], ["Dagny", "4", "9"], ["Edda", "5", "11"]]
ROUTES = ("/outline", "/tables", "/tables/1", "/tables/1?format=csv", "/passages", "/text?format=blocks")


def at(job):
    return f"/v1/artifacts/{job['artifactId']}"


async def outline(agent, job):
    return [tuple(found.values()) for found in (await agent.get(at(job) + "/outline"))["headings"]]


async def spans(agent, job):
    return [(*found["pages"], found["rowCount"]) for found in (await agent.get(at(job) + "/tables"))["tables"]]


def summaries(hub):
    with hub.stores.catalog.read() as db:
        return [db.scalar(select(func.count()).select_from(kept)) for kept in (headings, table_parts)]


@pytest.mark.stores("embedded", "postgres")
async def test_every_output_tells_the_same(scripted_hub):
    agent = scripted_hub.alpha
    job = await agent.ingest(REPORT)
    assert await outline(agent, job) == [(2, "Dues", 1), (1, "Annex", 4), (2, "Tides", 4)]
    (first,) = (await agent.text(job, format="markdown", pages="1"))["pages"]
    grid = "| Vessel | Berth | Fee |\n| --- | --- | --- |\n"
    opening = "## Dues\n\nPaid at the office.\n\nTable 1: Vessels\n\n"
    assert first["text"] == f"{opening}{grid}| Alma | 1 | -12.5 |\n| Brit |  | 7 |\n\n1 In crowns."
    blocks = (await agent.text(job, format="blocks"))["pages"][0]["blocks"]
    assert blocks[1] == {"type": "heading", "text": "Dues", "box": list(BOX), "level": 2}
    assert (blocks[4]["headerRows"], blocks[4]["rows"]) == (1, [HEADER, *ROWS[:2]])
    assert "blocks" not in (await agent.text(job))["pages"][0]

    vessels, sums = (await agent.get(at(job) + "/tables"))["tables"]
    facts = {"table": 1, "pages": [1, 3], "caption": "Table 1: Vessels", "header": [HEADER], "rowCount": 5}
    assert (vessels, sums["header"]) == (facts | {"warnings": []}, [["Year", "Sum"]])
    for offset, limit, next_offset in [(0, 5, None), (1, 2, 3), (2, 1, 3), (4, 9, None), (5, 1, None)]:
        reply = await agent.get(at(job) + "/tables/1", offset=offset, limit=limit)
        assert (reply["rows"], reply["nextOffset"]) == (ROWS[offset : offset + limit], next_offset)
    whole = (await agent.send("GET", at(job) + "/tables/1", format="csv", limit=1)).body.decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(whole))) == [HEADER, *ROWS[:2], ["Cora", "3", "'=1+1"], *ROWS[3:]]
    assert [(await agent.send("GET", f"{at(job)}/tables/{number}")).status for number in (0, 2, 3)] == [404, 200, 404]

    passages = (await agent.get(at(job) + "/passages"))["passages"]
    assert [found["section"] for found in passages] == [["Dues"]] * 3 + [["Annex", "Tides"]]
    assert passages[1]["text"] == f"{grid}| Cora | 3 | =1+1 |\n| Dagny | 4 | 9 |"

    (hit,) = await agent.search("Dagny")
    assert (hit["snippet"], hit["highlights"]) == ("Vessel\tBerth\tFee\nDagny\t4\t9", [[17, 22]])
    assert (hit["source"]["section"], hit["source"]["box"]) == (["Dues"], list(BOX))
    assert (await agent.search("neap"))[0]["source"]["section"] == ["Annex", "Tides"]
    assert (await agent.search("office"))[0]["snippet"].startswith("Dues\nPaid at the office.\nTable 1: Vessels\n")
    assert (await agent.search("Brit"))[0]["snippet"] == "Table 1: Vessels\nVessel\tBerth\tFee\nBrit\t\t7"


async def test_only_a_reader_is_answered_and_never_with_hidden_or_removed_text(scripted_hub):
    hub = scripted_hub
    job, unscoped = await hub.alpha.ingest(REPORT), await hub.agent("agent.alpha", "memory.read")
    for route in ROUTES:
        own, other, weak = [await agent.send("GET", at(job) + route) for agent in (hub.alpha, hub.beta, unscoped)]
        assert (own.status, other.status, weak.status, b"stowaway" in own.body) == (200, 404, 403, False)
    assert summaries(hub) == [3, 4]
    await hub.operator.ok("POST", f"/v1/derivations/{job['jobId']}/purge")
    assert summaries(hub) == [0, 0]
    purged = await hub.alpha.get(at(job) + "/passages")
    assert (purged["status"], purged["passages"], await spans(hub.alpha, job)) == ("purged", [], [])
    assert (await hub.alpha.derive(job, retry=True))["status"] == "completed" and summaries(hub) == [3, 4]
    await hub.alpha.ok("DELETE", at(job))
    await hub.alpha.ok("DELETE", f"/v1/trash/{job['artifactId']}")
    assert summaries(hub) == [0, 0]


async def test_what_ends_a_table_at_the_foot_of_its_page(scripted_hub):
    agent, top, rest = scripted_hub.alpha, table("a|b", "1|2", header_rows=1), table("3|walnut")
    sheet = table("a|b", "1|2", header_rows=1, box=None)
    cases = [
        ([page(top), page(table("A|b", "3|walnut"))], [(1, 2, 2)]),
        ([page(top), page(part("caption", "Table 1 (continued)"), rest)], [(1, 2, 2)]),
        ([page(top), page(table("5|6")), page(rest)], [(1, 3, 3)]),
        ([page(top, "Prose."), page(rest)], [(1, 1, 1), (2, 2, 1)]),
        ([page(top), page(part("caption", "Table 2"), rest)], [(1, 1, 1), (2, 2, 1)]),
        ([page(top), page(table("3|4|walnut"))], [(1, 1, 1), (2, 2, 1)]),
        ([page(top), page("Prose."), page(rest)], [(1, 1, 1), (3, 3, 1)]),
        ([page(top), page(table("5|6|7")), page(rest)], [(1, 1, 1), (2, 2, 1), (3, 3, 1)]),
        ([page(top), page(table("c|d", "3|walnut", header_rows=1))], [(1, 1, 1), (2, 2, 1)]),
        ([page(sheet, label="May"), page(table("3|walnut", box=None), label="June")], [(1, 1, 1), (2, 2, 1)]),
    ]
    for pages, expected in cases:
        job = await agent.ingest(script(*pages))
        assert await spans(agent, job) == expected
        (hit,) = await agent.search("walnut", artifactId=job["artifactId"])
        assert ("a\tb\n" in hit["snippet"]) == (len(expected) == 1)


async def test_a_correction_takes_its_page_out_of_the_structure_until_it_is_undone(scripted_hub):
    agent, folder = scripted_hub.alpha, scripted_hub.services[Folder]
    job = await agent.ingest(REPORT)
    file = scripted_hub.note_file(job["noteId"])
    original = file.read_text()
    file.write_text(original.replace("Dues", "*Fees*"))
    folder.scan()
    assert (await outline(agent, job))[0] == (1, "Annex", 4) and summaries(scripted_hub) == [2, 3]
    (block,) = (await agent.text(job, format="blocks"))["pages"][0]["blocks"]
    assert (block["type"], block["box"]) == ("paragraph", None)
    assert "\\*Fees\\*" in (await agent.text(job, format="markdown"))["pages"][0]["text"]
    file.unlink()
    folder.scan()
    assert (await outline(agent, job), await spans(agent, job)) == ([], [])
    assert (await agent.get(at(job) + "/passages"))["problems"][0] == {"page": 1, "code": "NOTE_MISSING"}
    file.write_text(original)
    folder.scan()
    assert ((await outline(agent, job))[0], await spans(agent, job)) == ((2, "Dues", 1), [(1, 3, 5), (3, 3, 1)])


async def test_a_long_table_is_read_a_few_pages_at_a_time_and_a_cursor_lasts_as_its_job(scripted_hub, monkeypatch):
    agent, read, real = scripted_hub.alpha, [], PageReader.text
    rest = (page(table(f"{number}|x")) for number in range(1, 30))
    job = await agent.ingest(script(page(heading("Log", level=1), table("n|v", "0|x", header_rows=1)), *rest))
    await agent.search("log")
    monkeypatch.setattr("hub.memory.structure.service._PAGES_A_REPLY", 4)
    monkeypatch.setattr(PageReader, "text", lambda self, stored: read.append(stored.page) or real(self, stored))
    assert (await agent.get(at(job) + "/tables/1", offset=20, limit=2))["rows"] == [["20", "x"], ["21", "x"]]
    cursor = (await agent.get(at(job) + "/passages"))["nextCursor"]
    fifth = (await agent.get(at(job) + "/passages", cursor=cursor, maxChars=50))["passages"][0]
    assert (fifth["text"], fifth["section"]) == ("| n | v |\n| --- | --- |\n| 4 | x |", ["Log"])
    assert read == [21, 22, *range(1, 9)]
    await agent.derive(job, retry=True, ocr="off")
    for stale in (cursor, "nonsense"):
        assert (await agent.send("GET", at(job) + "/passages", cursor=stale)).error == (400, "CURSOR_INVALID")


async def test_pages_of_a_running_job_have_their_structure(scripted_hub, tmp_path):
    agent = scripted_hub.alpha
    job = (await agent.upload(f"{REPORT}\nscan wait {tmp_path / 'go'}"))["derivation"]
    (hit,) = await eventually(lambda: agent.search("Dagny", includeRunning="true"))
    assert (hit["source"]["section"], hit["snippet"][:6]) == (["Dues"], "Vessel")
    assert (await agent.text(job, format="markdown", includeRunning="true"))["pages"][0]["text"].startswith("## Dues")
    assert (await agent.send("GET", at(job) + "/passages")).error == (409, "STATE_CONFLICT")
    (tmp_path / "go").touch()
    assert await spans(agent, await agent.finish(job)) == [(1, 3, 5), (3, 3, 1)]
