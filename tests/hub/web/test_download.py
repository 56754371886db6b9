import pytest
from aiohttp import ClientPayloadError

from tests.support.hubs import sha256

pytestmark = pytest.mark.stores("embedded", "postgres+s3")

DATA = bytes(range(256)) * 10_000


@pytest.fixture
async def fetch(idle_hub):
    manifest = await idle_hub.alpha.upload(DATA, filename='../Größe "報告"\r\nX-Evil: 1.html')

    async def fetch(method="GET", **headers):
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        return await idle_hub.alpha.send(method, f"/v1/artifacts/{manifest['artifactId']}/content", None, named)

    return fetch


async def test_a_download_is_an_attachment_whatever_its_name(fetch):
    reply = await fetch()
    assert (reply.body, reply.headers["X-Content-Type-Options"]) == (DATA, "nosniff")
    assert reply.headers["Content-Disposition"].startswith('attachment; filename=".._Gr__e ______X-Evil_ 1.html"; ')
    assert "Gr%C3%B6%C3%9Fe" in reply.headers["Content-Disposition"] and "X-Evil" not in reply.headers


async def test_ranges(fetch):
    for wanted, part in (("10-19", DATA[10:20]), ("5-", DATA[5:]), ("-7", DATA[-7:]), ("2559990-9999999", DATA[-10:])):
        reply = await fetch(Range=f"bytes={wanted}")
        assert (reply.status, reply.body) == (206, part)
    assert (await fetch(Range="bytes=10-19")).headers["Content-Range"] == f"bytes 10-19/{len(DATA)}"
    assert (await fetch(Range=f"bytes={len(DATA)}-")).error == (416, "RANGE_NOT_SATISFIABLE")
    assert (await fetch(Range="bytes=0-1,5-6")).body == (await fetch(Range="bytes=0-1", If_Range='"old"')).body == DATA


async def test_the_digest_is_the_etag(fetch):
    head = await fetch("HEAD")
    assert (head.headers["ETag"], head.headers["Content-Length"], head.body) == (
        f'"{sha256(DATA)}"',
        str(len(DATA)),
        b"",
    )
    assert (await fetch(If_None_Match=head.headers["ETag"])).status == 304


async def test_a_download_that_finds_rot_breaks_off_and_the_same_upload_heals_it(idle_hub, fetch):
    idle_hub.spoil(sha256(DATA), DATA[::-1])
    with pytest.raises(ClientPayloadError):
        await fetch()
    assert (await fetch(Range="bytes=0-1")).error == (500, "BLOB_DAMAGED")
    await idle_hub.beta.upload(DATA)
    assert (await fetch()).body == DATA
