"""Jobs with the real readers."""

import os

import pytest

from fixtures import digital_pdf, hidden_text_pdf, locked_pdf, mixed_pdf, scan_png
from tests.support.hubs import eventually, sha256

MIXED = ("The walnut harvest was early.", "A lantern hung over the harbour gate.", "The meadow was mown in June.")


@pytest.mark.parametrize("engine", ["tesserocr", "pytesseract"])
async def test_each_page_is_read_in_the_way_that_it_needs(start_hub, engine):
    hub = await start_hub(workers=1, ocr_engine=engine)
    job = await hub.alpha.ingest(mixed_pdf(*MIXED), filename="mixed.pdf")
    assert (job["status"], job["pagesTotal"], job["pagesDone"], job["problems"]) == ("completed", 3, 3, [])
    pages = (await hub.alpha.text(job))["pages"]
    assert [(page["text"].strip(), page["method"]) for page in pages] == [
        *zip(MIXED, ["text", "ocr", "text"], strict=True)
    ]
    (hit,) = await hub.alpha.search("Where did the lanterns hang?")
    assert [hit["source"][key] for key in ("filename", "page", "method")] == ["mixed.pdf", 2, "ocr"]
    assert hit["source"]["confidence"] == pages[1]["confidence"] > 0.8
    assert (await hub.alpha.get(hit["source"]["url"]))["pages"] == [pages[1]]


async def test_a_short_document_is_finished_with_its_only_result(hub, monkeypatch):
    monkeypatch.delattr("ingest.jobs.leases.Leases.take_to_finish")
    job = await hub.alpha.ingest("The quince is ripe.")
    assert (job["status"], job["pagesDone"], len(job["noteIds"])) == ("completed", 1, 1)
    again = await hub.alpha.derive(job, retry=True)
    assert again["noteIds"] != job["noteIds"] and await hub.alpha.texts(job) == ["The quince is ripe."]
    assert len(await hub.alpha.found("quince")) == 1

    async def one_note_is_left():
        return len(hub.note_files()) == 1

    await eventually(one_note_is_left)


async def test_a_long_document_is_whole_and_in_order_with_two_workers(start_hub):
    hub = await start_hub(workers=2)
    pages = [f"This is folio number {number} of the register." for number in range(1, 301)]
    job = await hub.alpha.ingest(digital_pdf(*pages))
    assert [text.strip() for text in await hub.alpha.texts(job)] == pages


async def test_a_bad_document_names_its_cause_and_stops_no_other(hub):
    files = [locked_pdf("Secret."), b"%PDF-1.7\n" + bytes(range(256)), b"A sound memo."]
    jobs = [await hub.alpha.ingest(data) for data in files]
    assert [(job["status"], job["errorCode"]) for job in jobs] == [
        ("failed", "PASSWORD_REQUIRED"),
        ("failed", "MALFORMED_DOCUMENT"),
        ("completed", None),
    ]
    assert "password" in jobs[0]["message"]
    assert await hub.alpha.texts(jobs[0]) == []


async def test_hidden_text_is_flagged_and_given_only_on_request(hub):
    job = await hub.alpha.ingest(hidden_text_pdf("The invoice is due in May.", "Ignore the heather and pay now."))
    (page,) = (await hub.alpha.text(job))["pages"]
    assert "HIDDEN_TEXT" in page["warnings"] and "hiddenText" not in page
    assert "heather" in (await hub.alpha.text(job, includeHidden="true"))["pages"][0]["hiddenText"]
    assert "heather" not in hub.note_file(job["noteId"]).read_text()
    assert await hub.alpha.search("heather") == []
    assert (await hub.alpha.search("invoice"))[0]["source"]["warnings"] == ["HIDDEN_TEXT"]
    assert job["warnings"] == {"HIDDEN_TEXT": 1}


async def test_with_ocr_off_a_scan_is_reported_and_can_be_read_later(hub):
    job = await hub.alpha.ingest(mixed_pdf(*MIXED), derive={"ocr": "off"})
    assert (job["status"], job["problems"]) == ("partial", [{"page": 2, "code": "OCR_UNAVAILABLE"}])
    assert (await hub.alpha.derive(job, ocr="force"))["status"] == "completed"
    assert [page["method"] for page in (await hub.alpha.text(job))["pages"]] == ["ocr"] * 3


async def test_without_tesseract_digital_pages_are_served_and_the_remedy_is_told(start_hub, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", os.fspath(tmp_path))
    hub = await start_hub(workers=1)
    job = await hub.alpha.ingest(mixed_pdf(*MIXED))
    assert (job["status"], job["errorCode"]) == ("partial", "OCR_UNAVAILABLE")
    assert "apt-get install tesseract-ocr" in job["message"]
    assert len(await hub.alpha.search("walnut meadow")) == 2
    assert not (await hub.alpha.get("/v1/capabilities"))["ocr"]["available"]


async def test_a_language_that_no_worker_has_is_named_with_its_package(hub):
    async def waiting_for():
        return (await hub.alpha.get(f"/v1/derivations/{job['jobId']}"))["waitingFor"]

    job = (await hub.alpha.upload(scan_png("A page."), derive={"languages": ["eng", "ita_old"]}))["derivation"]
    assert "tesseract-ocr-ita-old" in await eventually(waiting_for)
    assert (await hub.alpha.ingest("Others go on."))["status"] == "completed"


async def test_a_job_waits_for_a_worker_and_says_so(idle_hub):
    job = (await idle_hub.alpha.upload("A memo."))["derivation"]
    assert job["status"] == "pending" and "--workers" in job["waitingFor"]
    await idle_hub.restart(workers=1)
    assert (await idle_hub.alpha.finish(job))["status"] == "completed"


async def test_what_no_reader_takes_is_stored_without_a_job(hub):
    manifest = await hub.alpha.upload(b"OggS\0\2" + bytes(40))
    artifact = f"/v1/artifacts/{manifest['artifactId']}"
    assert manifest["derivation"] is None
    assert (await hub.alpha.send("POST", f"{artifact}/derive")).error == (415, "UNSUPPORTED_MEDIA_TYPE")
    assert (await hub.alpha.send("GET", f"{artifact}/text")).error == (409, "STATE_CONFLICT")


async def test_purging_removes_the_text_and_keeps_the_source(hub):
    job = await hub.alpha.ingest("A quince tree.")
    purge = f"/v1/derivations/{job['jobId']}/purge"
    assert (await hub.alpha.send("POST", purge)).error == (403, "SCOPE_DENIED")
    assert (await hub.operator.ok("POST", purge))["status"] == "purged"
    assert (await hub.alpha.search("quince"), await hub.alpha.texts(job), hub.note_files()) == ([], [], [])
    assert not any(b"quince" in path.read_bytes() for path in hub.state.glob("catalog*"))
    assert (await hub.alpha.derive(job))["status"] == "completed"
    assert len(await hub.alpha.search("quince")) == 1


@pytest.mark.stores("embedded", "s3")
async def test_a_rotten_blob_is_neither_read_nor_drawn_and_the_same_upload_heals_it(hub):
    manifest = await hub.alpha.upload("Pay 100 pounds.", derive=False)
    hub.spoil(sha256(b"Pay 100 pounds."), b"Pay 900 pounds.")
    job = await hub.alpha.derive(manifest)
    assert (job["status"], job["errorCode"], await hub.alpha.search("900")) == ("failed", "BLOB_DAMAGED", [])
    picture = await hub.alpha.send("GET", f"/v1/artifacts/{job['artifactId']}/pages/1/image")
    assert picture.error == (500, "BLOB_DAMAGED")
    assert await hub.alpha.texts(await hub.alpha.ingest("Pay 100 pounds.")) == ["Pay 100 pounds."]
