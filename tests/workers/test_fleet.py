"""Real `sheaf worker` processes, with Redis as their broker."""

import asyncio
import base64
import json
from contextlib import closing
from pathlib import Path

import pytest
from kombu.exceptions import OperationalError
from redis import Redis

from fixtures import mixed_pdf
from ingest.jobs.leases import Leases
from tests.support import servers
from tests.support.hubs import Agent, eventually, sha256
from tests.support.processes import is_alive, sheaf, until
from tests.support.scripts import reached, script
from workers.fleet.broker import connect, queue_for
from workers.tesseract import find_tesseract


@pytest.fixture
async def hub(start_hub, redis):
    return await start_hub(broker_url=redis.url)


async def joined(hub, *workers):
    async def all_known():
        fleet = (await hub.operator.get("/v1/operations/diagnostics"))["fleet"]
        assert all(worker.process.poll() is None for worker in workers), [one.log.read_text() for one in workers]
        return {worker.name for worker in workers} <= {member["name"] for member in fleet}

    await eventually(all_known)


async def status(hub, manifest):
    return await hub.alpha.get(f"/v1/derivations/{manifest['derivation']['jobId']}")


@pytest.mark.spawned
async def test_a_worker_that_knows_only_the_broker_reads_a_scan(hub, start_worker):
    manifest = await hub.alpha.upload(mixed_pdf("The walnut harvest.", "The quince harvest.", "The end."))
    assert "sheaf worker" in manifest["derivation"]["waitingFor"]
    worker = start_worker()
    job = await hub.alpha.finish(manifest["derivation"])
    pages = (await hub.alpha.text(job))["pages"]
    assert (job["status"], [page["method"] for page in pages]) == ("completed", ["text", "ocr", "text"])
    assert "quince" in pages[1]["text"]
    assert (await hub.alpha.get("/v1/capabilities"))["workers"] == 1
    assert worker.name in (await asyncio.to_thread(sheaf, "jobs")).stdout
    family = worker.family()
    assert await asyncio.to_thread(worker.stop) == 0
    until(lambda: not any(map(is_alive, family)))
    assert [path.name for path in worker.state.rglob("*") if path.is_file()] == ["lock"]
    assert "unit_" not in worker.log.read_text() and "Traceback" not in worker.log.read_text()


async def test_a_unit_goes_to_a_worker_that_has_its_language(hub, start_worker, tmp_path):
    (tmp_path / "tessdata").mkdir()
    (tmp_path / "tessdata" / "dzo.traineddata").symlink_to(Path(find_tesseract().tessdata, "eng.traineddata"))
    await joined(hub, start_worker(scripted=True))
    manifest = await hub.alpha.upload(script("scan pid", "say digital", "scan pid"), derive={"languages": ["dzo"]})

    async def stalled():
        return (await status(hub, manifest))["waitingFor"]

    assert "tesseract-ocr-dzo" in await eventually(stalled)
    able = start_worker(scripted=True, TESSDATA_PREFIX=str(tmp_path / "tessdata"))
    first, second, third = await hub.alpha.texts(await hub.alpha.finish(manifest["derivation"]))
    assert second == "digital" and {int(first), int(third)} <= {process.pid for process in able.family()}


async def test_local_workers_and_the_fleet_share_a_job(start_hub, redis, start_worker, tmp_path):
    hub = await start_hub(broker_url=redis.url, workers=1, scripted=True)
    await joined(hub, worker := start_worker(scripted=True))
    gates = [tmp_path / f"gate-{page}" for page in range(3)]
    manifest = await hub.alpha.upload(script(*(f"scan wait {gate}" for gate in gates)))

    async def two_at_once():
        pids = [path.read_text() for path in tmp_path.glob("gate-*.pid")]
        return len(pids) == 2 and all(pids) and pids

    remote = {str(process.pid) for process in worker.family()}
    assert sorted(pid in remote for pid in await eventually(two_at_once)) == [False, True]
    for gate in gates:
        gate.touch()
    assert await hub.alpha.texts(await hub.alpha.finish(manifest["derivation"])) == ["waited"] * 3


async def test_a_dead_workers_unit_runs_elsewhere_and_its_copies_are_cleared(hub, start_worker, tmp_path):
    doomed, gate = start_worker("machine", scripted=True), tmp_path / "gate"
    manifest = await hub.alpha.upload(script("say one", f"scan wait {gate}", "scan say three"))
    sandbox = await reached(gate)
    copies = list(doomed.state.rglob(manifest["sha256"]))
    doomed.stop(kill=True)
    await asyncio.to_thread(until, lambda: not is_alive(sandbox))
    gate.touch()
    await joined(hub, start_worker("machine", scripted=True))
    assert copies and not any(path.exists() for path in copies)
    hub.clock.advance(seconds=21)
    job = await hub.alpha.finish(manifest["derivation"])
    assert (job["status"], await hub.alpha.texts(job)) == ("completed", ["one", "waited", "three"])


async def test_a_broker_that_restarts_empty_loses_no_job(hub, redis, start_worker, tmp_path):
    start_worker(scripted=True)
    gate = tmp_path / "gate"
    manifest = await hub.alpha.upload(script(f"scan wait {gate}", *(f"scan say {page}" for page in range(2, 6))))
    await reached(gate)
    redis.stop()
    meanwhile = await hub.alpha.upload(script("say meanwhile"))
    await asyncio.to_thread(redis.start)
    gate.touch()

    async def first_page_is_done():
        return (await status(hub, manifest))["pagesDone"]

    await eventually(first_page_is_done)
    # The lease of the unit that the broker has lost runs out.
    hub.clock.advance(seconds=21)
    assert await hub.alpha.texts(await hub.alpha.finish(meanwhile["derivation"])) == ["meanwhile"]
    assert await hub.alpha.texts(await hub.alpha.finish(manifest["derivation"])) == ["waited", "2", "3", "4", "5"]


async def test_canceling_stops_the_work_and_a_bad_page_or_blob_costs_only_itself(hub, start_worker, tmp_path):
    spoilt = await hub.alpha.upload(script("say sound"))
    (hub.state / "blobs" / spoilt["sha256"][:2] / spoilt["sha256"]).write_text(script("say wrong"))
    start_worker(scripted=True)
    assert "damaged" in (await hub.alpha.finish(spoilt["derivation"]))["message"]
    manifest = await hub.alpha.upload(script(f"wait {tmp_path / 'never'}"))
    sandbox = await reached(tmp_path / "never")
    await hub.alpha.ok("POST", f"/v1/derivations/{manifest['derivation']['jobId']}/cancel")
    await asyncio.to_thread(until, lambda: not is_alive(sandbox))
    job = await hub.alpha.ingest(script("say one", "crash", "say three"))
    assert (job["problems"], await hub.alpha.texts(job)) == (
        [{"page": 2, "code": "WORKER_CRASHED"}],
        ["one", "", "three"],
    )


def report(*texts, first=1):
    readings = [{"number": page, "text": text} for page, text in enumerate(texts, first)]
    return {"info": {"page_count": len(texts)}, "pages": readings}


async def test_a_token_reaches_one_blob_and_reports_one_attempt(idle_hub):
    hub, data = idle_hub, b"The source."
    manifest = await hub.alpha.upload(data)

    def take():
        ((_, token),) = hub.services[Leases].take("queue", ["eng"], 5)
        return Agent(hub, token)

    late = take()
    assert sha256((await late.send("GET", "/v1/unit/blob")).body) == manifest["sha256"]
    assert (await late.send("GET", f"/v1/artifacts/{manifest['artifactId']}/content")).status == 401
    assert (await hub.operator.send("GET", "/v1/unit/blob")).status == 401
    await late.ok("PUT", "/v1/unit/lease", reading="true")
    hub.clock.advance(seconds=21)

    async def queued_again():
        return (await hub.operator.get("/v1/operations/diagnostics"))["counts"]["unitsWaiting"]

    await eventually(queued_again)
    current = take()
    for method, path in (("PUT", "lease"), ("GET", "blob"), ("PUT", "result")):
        assert (await late.send(method, f"/v1/unit/{path}", report("late"))).status == 401
    for wrong in ({}, report("second", first=2), {"pages": [{"number": 1}]}, {"info": {"page_count": "x"}}):
        assert (await current.send("PUT", "/v1/unit/result", wrong)).status == 400
    replies = await asyncio.gather(*(current.send("PUT", "/v1/unit/result", report("é" * 150_000)) for _ in range(4)))
    assert 204 in {reply.status for reply in replies} <= {204, 401}
    job = await hub.alpha.finish(manifest["derivation"])
    assert (job["pagesDone"], job["errorCode"], await hub.alpha.texts(job)) == (1, "TEXT_LIMIT", ["é" * 100_000])


async def test_the_broker_holds_little_and_nothing_of_a_document(hub, redis, start_worker, tmp_path):
    start_worker(scripted=True)
    await hub.alpha.upload(script(f"scan wait {tmp_path / 'gate'}"))
    await reached(tmp_path / "gate")
    for number in range(4):
        await hub.alpha.upload(script(f"say ledger {number}"), filename="ledger.txt")
    with Redis.from_url(redis.url) as broker:
        queue = queue_for(find_tesseract().languages)
        (message,) = await asyncio.to_thread(until, lambda: broker.lrange(queue, 0, -1))
    assert b"ledger" not in message + base64.b64decode(json.loads(message)["body"])
    counts = (await hub.operator.get("/v1/operations/diagnostics"))["counts"]
    assert (counts["unitsWaiting"], counts["unitsRunning"], counts["workerSlots"]) == (3, 2, 1)


def test_a_worker_without_a_broker_says_what_it_needs():
    assert "SHEAF_BROKER_URL" in sheaf("worker", status=1).stderr


async def test_a_worker_that_cannot_get_the_blob_costs_no_page(idle_hub):
    hub = idle_hub
    manifest = await hub.alpha.upload("The source.")

    async def offered():
        return hub.services[Leases].take("queue", ["eng"], 1)

    for _ in range(3):
        ((_, token),) = await eventually(offered)
        await Agent(hub, token).ok("PUT", "/v1/unit/lease")
        hub.clock.advance(seconds=21)
    ((lease, token),) = await eventually(offered)
    await Agent(hub, token).ok("PUT", "/v1/unit/result", report("The source."))
    assert (lease.failures, (await hub.alpha.finish(manifest["derivation"]))["status"]) == (0, "completed")


def test_the_certificate_of_a_broker_is_verified(tmp_path):
    def reach(url):
        with connect(url).connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)

    with closing(servers.Redis(servers.write_certificate(tmp_path / "redis.pem"))) as redis:
        reach(redis.start().url)
        with pytest.raises(OperationalError, match="CERTIFICATE_VERIFY_FAILED"):
            reach(redis.url.partition("?")[0])
