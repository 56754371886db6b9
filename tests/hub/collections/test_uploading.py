"""Uploads into a collection, and the versions that they make."""

import asyncio
import errno
import json
import unicodedata
from urllib.parse import quote

import pytest

from ingest.blobs import DiskBlobs
from ingest.uploads.service import Uploads
from tests.hub.collections.support import listed, make_collection, post, route, set_group, versions
from tests.support import tus
from tests.support.hubs import findings, sha256

PATH = "Verträge/2024/Lease, 100%.txt"
DECOMPOSED = unicodedata.normalize("NFD", PATH)
METADATA, TAGS = {"party": "Müller", "year": 2024, "share": 0.5, "signed": True}, ["final, really", "für Recht"]


async def in_chunks(agent, data, fields):
    return await agent.upload(data, **fields)


async def inline(agent, data, fields):
    return (await post(agent, data, **fields)).json


async def raw(agent, data, fields):
    headers = {
        "X-Artifact-Collection-Id": fields["collectionId"],
        "X-Artifact-Path": quote(fields["path"]),
        "X-Artifact-Metadata": quote(json.dumps(fields["metadata"])),
        "X-Artifact-Tags": ",".join(map(quote, fields["tags"])),
    }
    return await agent.ok("PUT", "/v1/artifacts/raw", data, headers)


async def ticket_for(agent, fields):
    return (await agent.ok("POST", "/v1/tickets", fields))["url"].removeprefix(agent.hub.url)


async def by_ticket(agent, data, fields):
    return await agent.hub.anonymous.ok("PUT", await ticket_for(agent, fields), data)


def as_text(fields):
    return {name: value if isinstance(value, str) else json.dumps(value) for name, value in fields.items()}


async def by_tus(agent, data, fields):
    reply = await tus.patch(agent, await tus.create(agent, len(data), **as_text(fields)), 0, data)
    return await agent.get(f"/v1/artifacts/{reply.headers['X-Artifact-Id']}")


async def by_tus_in_parts(agent, data, fields):
    reply = await tus.join(agent, [await tus.send_part(agent, it) for it in (data[:3], data[3:])], **as_text(fields))
    return await agent.get(f"/v1/artifacts/{reply.headers['X-Artifact-Id']}")


WAYS = (in_chunks, inline, raw, by_ticket, by_tus, by_tus_in_parts)


@pytest.mark.stores("embedded", "postgres+s3")
async def test_every_way_of_uploading_makes_the_next_version(idle_hub):
    room, before = await make_collection(idle_hub.alpha, writers=["agent.beta"]), None
    fields = {"collectionId": room, "path": DECOMPOSED, "metadata": METADATA, "tags": TAGS}
    for version, way in enumerate(WAYS, 1):
        manifest = await way(idle_hub.beta, data := f"Sent {way.__name__}.".encode(), fields)
        expected = fields | {"path": PATH, "filename": "Lease, 100%.txt", "version": version, "sha256": sha256(data)}
        expected |= {"owner": "agent.alpha", "createdBy": "agent.beta"}
        assert {name: manifest[name] for name in expected} == expected
        assert not before or (await idle_hub.alpha.get(route(before)))["supersededBy"] == manifest["artifactId"]
        before = await way(idle_hub.beta, data, fields | {"path": PATH, "metadata": {}, "tags": ["ignored"]})
        assert [before[name] for name in ("artifactId", "metadata", "tags")] == [manifest["artifactId"], METADATA, TAGS]
    assert await versions(idle_hub.alpha, before) == [6, 5, 4, 3, 2, 1]
    assert await listed(idle_hub.alpha, path=DECOMPOSED) == await listed(idle_hub.alpha, path="Verträge/") == [PATH]


async def test_what_a_version_takes_from_the_one_before(idle_hub):
    alpha, place = idle_hub.alpha, {"collectionId": await make_collection(idle_hub.alpha), "filename": "policy.txt"}
    first = await alpha.upload("One.", readers=["agent.beta"], metadata={"year": 1}, tags=["draft"], **place)
    second = await alpha.upload("Two.", visibility="shared", tags=[], **place)
    kept = [second[name] for name in ("path", "visibility", "readers", "metadata", "tags")]
    assert kept == ["policy.txt", "private", ["agent.beta"], {"year": 1}, []]
    # Only the current version's bytes need not be sent.
    for data, missing in ((b"Two.", []), (b"One.", [[0, 0]])):
        assert (await alpha.get(await alpha.begin(data, 4, **place)))["missingChunks"] == missing
    assert (await alpha.upload("One.", **place))["version"] == 3
    await alpha.ok("DELETE", route(first))
    anew = await alpha.upload("One.", **place)
    assert [anew[name] for name in ("version", "readers", "metadata")] == [1, [], {}]
    assert (await alpha.send("POST", f"{route(second)}/restore")).error == (409, "STATE_CONFLICT")


async def test_bad_places_and_too_much_are_refused(idle_hub):
    alpha, room = idle_hub.alpha, await make_collection(idle_hub.alpha)
    most = {"path": "é" * 1024, "metadata": {f"k{n}": n for n in range(32)}, "tags": list(map(str, range(32)))}
    manifest = await alpha.upload("A memo.", collectionId=room, **most)
    bad = [{"path": path} for path in ("", "/a", "a/", "a//b", "../a", "a/../b", "./a", "a\0", "é" * 1025, "\ud800")]
    bad += [{"metadata": it} for it in ({"a.b": 1}, {"": 1}, {"a": None}, {"a": [1]}, {"a": 2**60}, {"a": "\0"}, [])]
    bad += [{"metadata": most["metadata"] | {"more": 1}}, {"tags": [*most["tags"], "more"]}, {"tags": [""]}]
    for fields in bad:
        sent = await post(alpha, "Another.", **{"collectionId": room, "path": "a"} | fields)
        assert (sent.status, (await alpha.send("PATCH", route(manifest), fields)).status) == (400, 400), fields
    for fields in ({"path": "a"}, {"collectionId": room}, {"collectionId": room, "filename": ".."}):
        assert (await post(alpha, "Another.", **fields)).field == "path"
        assert (await alpha.send("POST", "/v1/tickets", fields)).field == "path"
    for header, value in (
        ("Path", "%ff"),
        ("Path", "a"),
        ("Metadata", "{"),
        ("Metadata", '{"a":NaN}'),
        ("Tags", "%00"),
    ):
        assert (
            await alpha.send("PUT", "/v1/artifacts/raw", b"Another.", {f"X-Artifact-{header}": value})
        ).status == 400
    for values in ({"metadata": "{"}, {"tags": "[1]"}, {"collectionId": room, "path": "../a"}):
        assert (await tus.post(alpha, Upload_Length=1, Upload_Metadata=tus.metadata(**values))).status == 400
    for name, body in (("Legal", []), ("legal", ["group:sales"]), ("legal", list(map(str, range(10_001))))):
        assert (await idle_hub.operator.send("PUT", f"/v1/groups/{name}", {"members": body})).status == 400
    assert await listed(alpha) == [most["path"]] and idle_hub.stored("staging") == []


async def test_a_name_in_either_unicode_form_is_one_collection(idle_hub):
    room = await make_collection(idle_hub.alpha, "Büro")
    other_form = unicodedata.normalize("NFD", "Büro")
    assert (await idle_hub.alpha.send("POST", "/v1/collections", {"name": other_form})).status == 409
    (found,) = (await idle_hub.alpha.get("/v1/collections", name=other_form))["collections"]
    assert found["collectionId"] == room


async def test_every_grant_on_a_collection_needs_the_share_scope(idle_hub):
    modest = await idle_hub.agent("agent.alpha", "artifact.read", "artifact.write")
    room = await make_collection(idle_hub.alpha, visibility="shared", readers=["agent.beta"])
    for path, body in (
        ("", {"name": "Other", "readers": ["agent.beta"]}),
        (f"/{room}/readers", {"add": ["agent.gamma"]}),
        (f"/{room}/writers", {"add": ["agent.beta"]}),
    ):
        assert (await modest.send("POST", f"/v1/collections{path}", body)).error == (403, "SCOPE_DENIED")
    assert (await modest.ok("POST", f"/v1/collections/{room}/policy", {"visibility": "private"}))["readers"] == []


async def test_a_writer_who_is_removed_completes_nothing_and_is_shown_nothing(idle_hub):
    await set_group(idle_hub, "legal", "agent.beta")
    beta, room = idle_hub.beta, await make_collection(idle_hub.alpha, writers=["group:legal"])
    done, begun = [await beta.begin(b"A memo.", 7, collectionId=room, path=path) for path in ("done", "begun")]
    for upload in (done, begun):
        await beta.ok("PUT", f"{upload}/0", b"A memo.")
    assert [(await beta.ok("POST", f"{done}/commit"))["replayed"] for _ in range(2)] == [False, True]
    ticket = await ticket_for(beta, {"collectionId": room, "path": "ticket"})
    appended, part = await tus.create(beta, 1, collectionId=room, path="tus"), await tus.send_part(beta, b"x")
    await set_group(idle_hub, "legal")
    refused = [await beta.send("POST", f"{upload}/commit") for upload in (done, begun)]
    refused += [await idle_hub.anonymous.send("PUT", ticket, b"x"), await tus.patch(beta, appended, 0, b"x")]
    refused += [await tus.join(beta, [part], collectionId=room, path="joined")]
    # Nor can they tell whether a path holds certain bytes.
    again = {"sizeBytes": 7, "sha256": sha256(b"A memo."), "collectionId": room, "path": "done"}
    refused += [await beta.send("POST", "/v1/artifacts/chunks", again)]
    assert [reply.status for reply in refused] == [404] * 6
    idle_hub.services[Uploads].sweep()
    assert await listed(idle_hub.alpha) == ["done"]
    await set_group(idle_hub, "legal", "agent.beta")
    assert (await beta.ok("POST", f"{begun}/commit"))["artifact"]["path"] == "begun"


@pytest.mark.parametrize("meanwhile", ["nothing", "a newer version", "the path is trashed", "the writer leaves"])
async def test_an_interrupted_commit_is_settled_only_if_it_undoes_nothing(idle_hub, monkeypatch, meanwhile):
    def failing(*_):
        raise OSError(errno.EIO, "The disk failed.")

    alpha, beta = idle_hub.alpha, idle_hub.beta
    place = {"collectionId": await make_collection(alpha, writers=["agent.beta"]), "path": "policy.txt"}
    first = await alpha.upload("First.", **place)
    await beta.ok("PUT", f"{(upload := await beta.begin(b'Stalled.', 8, **place))}/0", b"Stalled.")
    with monkeypatch.context() as broken:
        broken.setattr(DiskBlobs, "adopt", failing)
        assert (await beta.send("POST", f"{upload}/commit")).status >= 500
    if "newer" in meanwhile:
        await alpha.upload("Newer.", **place)
    if "trashed" in meanwhile:
        await alpha.ok("DELETE", route(first))
    if "leaves" in meanwhile:
        await alpha.ok("POST", f"/v1/collections/{place['collectionId']}/policy", {"visibility": "private"})
    idle_hub.services[Uploads].sweep()
    current = {"nothing": [b"Stalled."], "a newer version": [b"Newer."], "the writer leaves": [b"First."]}
    assert await listed(alpha, "sha256") == list(map(sha256, current.get(meanwhile, [])))
    assert idle_hub.stored("staging") == [] and findings(idle_hub.state) == []


@pytest.mark.stores("embedded", "postgres")
async def test_uploads_that_meet_at_one_path_are_numbered_in_turn(start_hub):
    hub = await start_hub(quota="1MB")
    await set_group(hub, "legal", "agent.beta")
    room = await make_collection(hub.alpha, writers=["group:legal"])
    fields = {"collectionId": room, "path": "policy.txt", "metadata": {}, "tags": ["policy"]}
    first = await hub.alpha.upload("First.", **fields)

    async def meddle():
        for name in ("add", "remove") * 2:
            for thing in (route(first), f"/v1/collections/{room}"):
                await hub.alpha.ok("POST", f"{thing}/readers", {name: ["group:legal"]})
            await hub.beta.ok("PATCH", route(first), {"tags": [name]})
            await set_group(hub, "legal", "agent.beta", name)

    senders = [(way, agent) for way in WAYS for agent in (hub.alpha, hub.beta)]
    await asyncio.gather(meddle(), *(way(agent, b"Text %d." % n, fields) for n, (way, agent) in enumerate(senders)))
    assert await versions(hub.alpha, first) == list(range(13, 0, -1))
    newest_first = await versions(hub.alpha, first, "artifactId")
    assert await versions(hub.alpha, first, "supersededBy") == [None, *newest_first[:-1]]
    same = await asyncio.gather(*(post(agent, "Same.", **fields | {"path": "new"}) for _, agent in senders))
    assert sorted(reply.status for reply in same) == [200] * 11 + [201]


async def test_a_writers_upload_counts_against_the_owners_quota(start_hub):
    hub = await start_hub(quota=100)
    place = {"collectionId": await make_collection(hub.alpha, writers=["agent.beta"]), "path": "a"}
    await hub.beta.upload("b" * 90)
    await hub.beta.upload("1" * 40, **place)
    pending = await hub.beta.begin(b"2" * 40, 40, **place)
    assert (await post(hub.alpha, "a" * 40)).error[1] == "QUOTA_EXCEEDED"
    await hub.beta.ok("PUT", f"{pending}/0", b"2" * 40)
    await hub.beta.ok("POST", f"{pending}/commit")
    # Earlier versions count too, and a repeat does not.
    assert (await post(hub.beta, "3" * 40, **place)).error[1] == "QUOTA_EXCEEDED"
    assert (await post(hub.beta, "2" * 40, **place)).status == 200
    assert (await post(hub.beta, "b" * 10)).status == 201
