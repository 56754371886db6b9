import asyncio
import base64
import hashlib
import io
import os
from urllib.parse import urlsplit

import pytest
from tusclient.client import TusClient

from fixtures import scan_png
from tests.support.hubs import eventually, sha256

TUS = {"Tus-Resumable": "1.0.0"}
DATA = os.urandom(300_000)


def metadata(**values):
    return ",".join(f"{key} {base64.b64encode(value.encode()).decode()}" for key, value in values.items())


async def create(agent, length=None, **values):
    headers = TUS | {
        "Upload-Length": str(len(DATA) if length is None else length),
        "Upload-Metadata": metadata(**values),
    }
    reply = await agent.send("POST", "/v1/tus", None, headers)
    assert reply.status == 201, reply.body
    return reply.headers["Location"]


async def patch(agent, upload, offset, body, method="PATCH", **more):
    headers = TUS | {"Upload-Offset": str(offset), "Content-Type": "application/offset+octet-stream"}
    return await agent.send(
        method, upload, body, headers | {name.replace("_", "-"): text for name, text in more.items()}
    )


async def head(agent, upload):
    return await agent.send("HEAD", upload, None, TUS)


async def stored(agent, reply):
    return (await agent.send("GET", f"/v1/artifacts/{reply.headers['X-Artifact-Id']}/content")).body


async def test_tuspy_is_interrupted_resumes_and_gets_the_text_of_a_scan(hub):
    scan = scan_png("A lantern hung over the harbour gate.")

    def upload(url=None, stop_at=None):
        client = TusClient(f"{hub.url}/v1/tus", {"Authorization": f"Bearer {hub.alpha.token}"})
        wishes = {"filename": "Tür.png", "sha256": sha256(scan), "visibility": "shared"}
        uploader = client.uploader(
            file_stream=io.BytesIO(scan), url=url, chunk_size=3001, metadata=wishes, upload_checksum=True
        )
        began_at = uploader.offset
        uploader.upload(stop_at)
        return urlsplit(uploader.url).path, began_at

    path, _ = await asyncio.to_thread(upload, stop_at=7000)
    await hub.restart()
    assert await asyncio.to_thread(upload, hub.url + path) == (path, 7000)
    manifest = await hub.beta.get("/v1/artifacts/" + (await head(hub.alpha, path)).headers["X-Artifact-Id"])
    assert (manifest["filename"], manifest["verified"]) == ("Tür.png", True)
    assert "lantern" in (await hub.beta.texts(await hub.beta.finish(manifest["derivation"])))[0]


async def test_one_patch_may_be_larger_than_any_chunk(idle_hub):
    data = os.urandom(1 << 20) * 70
    upload = await create(idle_hub.alpha, len(data), name="uppy.bin")
    reply = await patch(idle_hub.alpha, upload, 0, io.BytesIO(data))
    manifest = await idle_hub.alpha.get(f"/v1/artifacts/{reply.headers['X-Artifact-Id']}")
    assert (manifest["sha256"], manifest["filename"], manifest["verified"]) == (sha256(data), "uppy.bin", False)


@pytest.mark.stores("embedded", "postgres+s3")
async def test_what_came_before_a_stall_is_kept_and_the_stalled_writer_is_shut_out(idle_hub):
    async def stalling():
        yield DATA[:1234]
        await asyncio.Event().wait()

    async def some_is_kept():
        return int((await head(idle_hub.alpha, upload)).headers["Upload-Offset"])

    upload = await create(idle_hub.alpha)
    stalled = asyncio.create_task(patch(idle_hub.alpha, upload, 0, stalling()))
    assert await eventually(some_is_kept) == 1234
    assert (await stalled).status == 409
    reply = await patch(idle_hub.alpha, upload, 1234, DATA[1234:], "POST", X_HTTP_Method_Override="PATCH")
    assert await stored(idle_hub.alpha, reply) == DATA


@pytest.mark.stores("embedded", "postgres+s3")
async def test_a_refused_patch_changes_nothing(idle_hub):
    def checksum(algorithm, data):
        return {"Upload_Checksum": f"{algorithm} {base64.b64encode(hashlib.new(algorithm, data).digest()).decode()}"}

    alpha = idle_hub.alpha
    upload = await create(alpha, filename="a")
    assert (await patch(alpha, upload, 0, DATA[:10], **checksum("sha256", DATA[:10]))).status == 204
    for reply, status in (
        (await patch(alpha, upload, 0, DATA), 409),
        (await patch(alpha, upload, 10, bytes(99), **checksum("sha1", b"")), 460),
        (await patch(alpha, upload, 10, bytes(99), **checksum("md5", bytes(99))), 400),
        (await patch(alpha, upload, 10, DATA), 413),
        (await patch(alpha, upload, 10, b"x", Content_Type="text/plain"), 415),
        (await patch(alpha, upload, 10, b"x", Tus_Resumable="0.2.2"), 412),
        (await patch(idle_hub.beta, upload, 10, b"x"), 404),
        (await alpha.send("PUT", upload.replace("tus", "artifacts/chunks") + "/0", DATA), 409),
    ):
        assert (reply.status, "error" in reply.json) == (status, True)
    standing = (await head(alpha, upload)).headers
    assert [standing[name] for name in ("Upload-Offset", "Upload-Metadata", "Tus-Resumable")] == [
        "10",
        "filename YQ==",
        "1.0.0",
    ]
    assert await stored(alpha, await patch(alpha, upload, 10, DATA[10:])) == DATA


async def test_a_file_that_is_not_its_digest_never_enters_the_store(idle_hub):
    upload = await create(idle_hub.alpha, sha256=sha256(b"other"))
    assert (await patch(idle_hub.alpha, upload, 0, DATA)).error == (460, "CHECKSUM_MISMATCH")
    assert (await head(idle_hub.alpha, upload)).status == 404
    assert (await idle_hub.alpha.get("/v1/artifacts"))["artifacts"] == []


@pytest.mark.stores("embedded", "postgres+s3")
async def test_an_empty_file_termination_and_expiry(idle_hub):
    alpha = idle_hub.alpha
    assert await stored(alpha, await head(alpha, await create(alpha, 0))) == b""
    terminated, idle = await create(alpha), await create(alpha)
    assert (await alpha.send("DELETE", terminated, None, TUS)).status == 204
    assert (await head(alpha, idle)).headers["Upload-Expires"].endswith("GMT")
    idle_hub.clock.advance(hours=25)
    assert [(await head(alpha, upload)).status for upload in (terminated, idle)] == [404, 404]
    assert (await alpha.send("POST", "/v1/tus", None, TUS | {"Upload-Length": str(17 << 30)})).status == 413


async def test_only_listed_origins_get_cors(start_hub):
    hub = await start_hub(cors_origins="https://app.example/")
    asking = {"Access-Control-Request-Method": "PATCH", "Access-Control-Request-Headers": "authorization,upload-offset"}
    listed, other = [
        await hub.anonymous.send("OPTIONS", "/v1/tus/upl_1", None, asking | {"Origin": origin})
        for origin in ("https://app.example", "https://other.example")
    ]
    assert (listed.status, listed.headers["Access-Control-Allow-Origin"]) == (204, "https://app.example")
    assert "upload-offset" in listed.headers["Access-Control-Allow-Headers"]
    assert "Access-Control-Allow-Origin" not in other.headers
    options = await hub.anonymous.send("OPTIONS", "/v1/tus", None, {"Origin": "https://app.example"})
    assert options.headers["Tus-Extension"] == "creation,checksum,termination,expiration"
    assert "Upload-Offset" in options.headers["Access-Control-Expose-Headers"]


async def test_an_upload_whose_artifact_is_in_the_trash_is_not_taken_for_done(idle_hub):
    upload = await create(idle_hub.alpha)
    done = await patch(idle_hub.alpha, upload, 0, DATA)
    await idle_hub.alpha.ok("DELETE", f"/v1/artifacts/{done.headers['X-Artifact-Id']}")
    assert (await head(idle_hub.alpha, upload)).status == 404
