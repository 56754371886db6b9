"""The order of the durable steps, which a kill cannot show, and a failing disk at each one of them."""

import base64
import errno
import itertools
import os
import re
from contextlib import contextmanager
from pathlib import Path

import pytest

from ingest.catalog import Catalog
from tests.support.hubs import findings, sha256

DATA = os.urandom(3000)
TUS = {"Tus-Resumable": "1.0.0"}


class Steps(list):
    """Records each step that changes the disk, and can make the Nth fail."""

    def __init__(self, monkeypatch, state):
        self.state, self.failing = state, None
        for name, kind in (
            ("pwrite", "write"),
            ("fsync", "sync"),
            ("replace", "rename"),
            ("link", "link"),
            ("unlink", "unlink"),
        ):
            monkeypatch.setattr(os, name, self._watched(getattr(os, name), kind))
        write = Catalog.write

        @contextmanager
        def watched_write(catalog):
            with write(catalog) as db:
                before = db.connection.dbapi_connection.total_changes
                yield db
                if db.connection.dbapi_connection.total_changes > before:
                    self._take("commit")

        monkeypatch.setattr(Catalog, "write", watched_write)

    def _watched(self, function, kind):
        def watched(*arguments, **options):
            subject = arguments[1 if kind in ("rename", "link") else 0]
            path = Path(f"/proc/self/fd/{subject}").readlink() if isinstance(subject, int) else Path(subject)
            place = re.sub(r"(upl|mem)_\w{32}|\w{64}", "*", str(path).removeprefix(f"{self.state}/"))
            if place.startswith(("staging", "blobs", "notes")) and (kind != "unlink" or path.exists()):
                self._take(f"{kind} {re.sub('/[0-9a-f]{2}(?=/|$)', '/xx', place)}")
            return function(*arguments, **options)

        return watched

    def _take(self, step):
        self.append(step)
        if self.failing and len(self) == self.failing[0]:
            raise OSError(self.failing[1], os.strerror(self.failing[1]))

    async def of(self, request):
        self.clear()
        await request
        return list(self)


@pytest.fixture
def steps(idle_hub, monkeypatch):
    if not Path("/proc/self/fd").exists():
        pytest.skip("needs /proc")
    return Steps(monkeypatch, idle_hub.state)


async def test_each_step_is_on_disk_before_the_next_relies_on_it(idle_hub, steps):
    alpha = idle_hub.alpha
    assert await steps.of(alpha.begin(DATA, 3000)) == ["sync staging", "commit"]
    upload = await alpha.begin(DATA, 3000)
    assert await steps.of(alpha.ok("PUT", f"{upload}/0", DATA)) == ["write staging/*", "sync staging/*", "commit"]
    assert await steps.of(alpha.ok("POST", f"{upload}/commit")) == [
        *("commit", "sync blobs", "link staging/*.link", "rename blobs/xx/*", "sync blobs/xx"),
        *("commit", "unlink staging/*"),
    ]
    assert await steps.of(inline(alpha.send, os.urandom(3000))) == [
        *("write staging/*", "sync staging/*", "commit"),
        *("sync blobs", "link staging/*.link", "rename blobs/xx/*", "sync blobs/xx", "commit", "unlink staging/*"),
    ]
    written = [
        "write notes/xx/.*.md.sheaf-tmp",
        "sync notes/xx/.*.md.sheaf-tmp",
        "rename notes/xx/*.md",
        "sync notes/xx",
    ]
    assert await steps.of(alpha.note(key="k")) == ["commit", "sync notes", *written, "commit"]
    note_id = await alpha.note(key="k")
    await alpha.ok("DELETE", f"/v2/memory/notes/{note_id}")
    erased = await steps.of(alpha.ok("DELETE", f"/v1/trash/{note_id}"))
    assert (erased[0], erased[-1], erased[erased.index("unlink notes/xx/*.md") + 1]) == (
        "commit",
        "commit",
        "sync notes/xx",
    )


async def in_chunks(send, data):
    upload = (
        await send("POST", "/v1/artifacts/chunks", {"sizeBytes": 3000, "sha256": sha256(data), "chunkSize": 1500})
    ).json
    for index in range(2):
        await send("PUT", f"/v1/artifacts/chunks/{upload['uploadId']}/{index}", data[index * 1500 :][:1500])
    return (await send("POST", f"/v1/artifacts/chunks/{upload['uploadId']}/commit")).json["artifact"]["artifactId"]


async def raw(send, data):
    return (await send("PUT", "/v1/artifacts/raw", data)).json["artifactId"]


async def inline(send, data):
    return (await send("POST", "/v1/artifacts", {"contentBase64": base64.b64encode(data).decode()})).json["artifactId"]


async def by_tus(send, data):
    upload = (await send("POST", "/v1/tus", None, TUS | {"Upload-Length": "3000"})).headers["Location"]
    while "X-Artifact-Id" not in (standing := (await send("HEAD", upload, None, TUS)).headers):
        headers = TUS | {"Upload-Offset": standing["Upload-Offset"], "Content-Type": "application/offset+octet-stream"}
        await send("PATCH", upload, data[int(standing["Upload-Offset"]) :], headers, again=False)
    return standing["X-Artifact-Id"]


@pytest.mark.parametrize(("number", "status"), [(errno.ENOSPC, 507), (errno.EIO, 500)])
@pytest.mark.parametrize("upload", [in_chunks, raw, inline, by_tus])
async def test_a_failure_at_any_write_is_no_success_and_a_retry_works(idle_hub, steps, upload, number, status):
    async def send(*request, again=True):
        reply = await idle_hub.alpha.send(*request)
        if reply.status >= 400:
            refusals.append(reply.status)
            reply = await idle_hub.alpha.send(*request) if again else reply
        return reply

    for position in itertools.count(1):
        data, refusals = os.urandom(3000), []
        steps.clear()
        steps.failing = (position, number)
        artifact_id = await upload(send, data)
        steps.failing = None
        assert (await idle_hub.alpha.send("GET", f"/v1/artifacts/{artifact_id}/content")).body == data
        if len(steps) < position:
            break
        assert refusals == [status]
    await idle_hub.restart()
    assert position > 8 and len((await idle_hub.alpha.get("/v1/artifacts"))["artifacts"]) == position
    assert findings(idle_hub.state) == []
