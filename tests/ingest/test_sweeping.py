import errno

import pytest
from sqlalchemy import select

from hub.auth.tables import tickets
from hub.auth.tickets import Tickets
from ingest.artifacts import Artifacts
from ingest.outage import outage
from ingest.uploads.service import Uploads
from ingest.uploads.tables import uploads
from tests.support import tus


async def test_the_names_of_ended_uploads_and_tickets_leave_the_catalog(idle_hub):
    def rows():
        with idle_hub.stores.catalog.read() as db:
            return str([db.execute(select(table)).all() for table in (uploads, tickets)])

    alpha = idle_hub.alpha
    canceled = await alpha.begin(b"abc", 3, filename="walnut")
    assert (await alpha.ok("POST", f"{canceled}/cancel"))["filename"] == "walnut"
    assert "walnut" not in rows()
    await tus.create(alpha, 3, filename="almond")
    await alpha.ok("POST", "/v1/tickets", {"filename": "cashew"})
    traces = ("almond", tus.metadata(filename="almond"), "cashew")
    assert all(trace in rows() for trace in traces)
    idle_hub.clock.advance(hours=25)
    idle_hub.services[Uploads].sweep()
    idle_hub.services[Tickets].sweep()
    assert not any(trace in rows() for trace in traces)


async def test_one_bad_upload_stops_neither_a_sweep_nor_a_start(idle_hub, monkeypatch):
    def create_unless_bad(db, upload, media, before):
        if upload.artifact_fields.filename in bad:
            raise OSError(errno.EIO, "Input/output error")
        return create(db, upload, media, before)

    alpha, create, bad = idle_hub.alpha, idle_hub.services[Artifacts].create, set("abcd")
    monkeypatch.setattr(idle_hub.services[Artifacts], "create", create_unless_bad)
    for name in "abcd":
        assert (await tus.patch(alpha, await tus.create(alpha, 1, filename=name), 0, name.encode())).status == 500
    stuck = idle_hub.state / "staging" / (await tus.create(alpha, 1)).rpartition("/")[2]
    stuck.unlink()
    stuck.mkdir()
    bad -= {"b", "d"}
    idle_hub.clock.advance(hours=25)
    await idle_hub.operator.ok("POST", "/v1/operations/gc")
    assert {each["filename"] for each in (await alpha.get("/v1/artifacts"))["artifacts"]} == {"b", "d"}
    (stray := stuck.with_name("stray")).touch()
    await idle_hub.restart()
    assert not stray.exists()


@pytest.mark.stores("postgres+s3")
async def test_a_bucket_that_refuses_to_delete_fails_no_commit_cancel_or_sweep(idle_hub, monkeypatch):
    def refuse(keys):
        raise outage("object store", "AccessDenied")

    alpha = idle_hub.alpha
    with monkeypatch.context() as patch:
        patch.setattr(idle_hub.stores.bucket, "delete", refuse)
        for end in ("commit", "cancel"):
            upload = await alpha.begin(b"abc", 3, filename=end)
            await alpha.ok("PUT", f"{upload}/0", b"abc")
            assert [(await alpha.send("POST", f"{upload}/{end}")).status for _ in range(2)] == [200, 200]
        idle_hub.services[Uploads].sweep()
    assert len(idle_hub.stored("staging")) == 2
    idle_hub.services[Uploads].sweep()
    assert idle_hub.stored("staging") == []
