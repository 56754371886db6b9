"""Listing and search, with filters and among versions."""

import pytest

from tests.hub.collections.support import listed, make_collection, route, zipped
from tests.hub.memory.test_semantic import CAR, QUESTION, embedded

FILES = {
    "a/one.txt": {"year": 2024, "signed": True, "code": "10", "day": "2024-03-01"},
    "a/b/two.txt": {"year": 999, "signed": False, "code": "9", "day": "2023-12-31"},
    "a.txt": {"year": "2024", "signed": "true", "code": 9.5},
    "ab/%_.csv": {"signed": 1},
}
ONE, TWO, BESIDE, ODD = FILES


async def found(agent, q="walnut", **query):
    return sorted(
        hit["source"]["path"] if hit.get("source") else hit["title"] for hit in await agent.search(q, **query)
    )


@pytest.mark.stores("embedded", "postgres")
async def test_listing_and_search_take_the_same_filters(hub):
    room = await make_collection(hub.alpha, readers=["agent.beta"])
    for path, metadata in FILES.items():
        await hub.alpha.ingest("A walnut.", collectionId=room, path=path, metadata=metadata, tags=[path[:3]])
    # What they may not read fits the filters too.
    await hub.gamma.ingest("A walnut.", collectionId=await make_collection(hub.gamma), path=ONE, metadata=FILES[ONE])
    (second,) = await listed(hub.beta, "createdAt", path=TWO)
    for filters, expected in (
        ({"collectionId": room}, FILES),
        ({"collectionId": "col_absent"}, []),
        ({"path": "a"}, [ONE, TWO]),
        ({"path": "a/one"}, []),
        ({"path": "A"}, []),
        ({"path": "ab/%_.csv"}, [ODD]),
        ({"mediaType": "text/csv"}, [ODD]),
        ({"tag": "a/b"}, [TWO]),
        ({"meta.year": "2024"}, [ONE, BESIDE]),
        ({"meta.year": "2024.0"}, [ONE]),
        ({"meta.year.from": "1000"}, [ONE, BESIDE]),
        ({"meta.year.from": "999", "meta.year.to": "999"}, [TWO]),
        ({"meta.code.from": "9"}, [TWO, BESIDE]),
        ({"meta.signed": "true"}, [ONE, BESIDE]),
        ({"meta.signed": "false"}, [TWO]),
        ({"meta.signed": "1"}, [ODD]),
        ({"meta.signed.from": "true", "path": "a"}, [ONE]),
        ({"meta.day.from": "2024-01-01", "meta.day.to": "2024-12-31"}, [ONE]),
        ({"meta.signed": "true", "meta.code": "10", "tag": "a/o"}, [ONE]),
        ({"meta.absent.to": "z"}, []),
        ({"createdFrom": second}, [TWO, BESIDE, ODD]),
        ({"createdTo": second}, [ONE, TWO]),
    ):
        assert await listed(hub.beta, **filters) == await found(hub.beta, **filters) == sorted(expected), filters
    for bad in ({"meta.": "1"}, {"meta.a.b": "1"}, {"meta.a": "\0"}, {"path": "../a"}, {"createdTo": "soon"}):
        assert (await hub.beta.send("GET", "/v1/artifacts", **bad)).status == 400, bad
    await hub.alpha.upload("Not read.", collectionId=room, path="unread", derive=False)
    assert await listed(hub.beta, status="unread") == ["unread"]
    assert await listed(hub.beta, status="completed") == sorted(FILES)


async def test_a_tag_finds_notes_and_documents_however_many_have_it(hub, monkeypatch):
    room = await make_collection(hub.alpha, readers=["agent.beta"])
    jobs = [await hub.alpha.ingest("A walnut, in passing.", collectionId=room, path=it, tags=["red"]) for it in "abc"]
    for number in range(12):
        await hub.alpha.note("Walnut, walnut.", tags=["blue"], title=f"Blue {number}")
    await hub.alpha.ingest("Walnut, walnut.", collectionId=room, path="untagged")
    await hub.alpha.ingest(zipped(inner="A walnut."), collectionId=room, path="d.zip", tags=["red"])
    await hub.alpha.note("A walnut.", tags=["red"], title="Red note")
    for few in (500, 2):
        monkeypatch.setattr("hub.memory.search.service.FEW_ARTIFACTS", few)
        assert await found(hub.beta, tag="red") == ["Red note", "a", "b", "c", "inner.txt"]
        assert await found(hub.beta, tag="red", collectionId=room) == ["a", "b", "c", "inner.txt"]
        assert await found(hub.gamma, tag="red") == ["Red note"]
    changed = await hub.alpha.ok("PATCH", route(jobs[0]), {"tags": ["green"], "path": "moved"})
    assert (await found(hub.beta, tag="green"), changed["derivation"]["jobId"]) == (["moved"], jobs[0]["jobId"])
    assert "moved" not in await found(hub.beta, tag="red")


@pytest.mark.parametrize("new", [b"A new walnut.", zipped(inner="A new walnut.")], ids=["text", "archive"])
async def test_the_old_version_is_searched_until_the_new_one_has_text(hub, new):
    async def hits(**query):
        sources = [hit["source"] for hit in await hub.alpha.search("walnut", **query)]
        return sorted((source["version"], source.get("supersededBy")) for source in sources)

    place = {"collectionId": await make_collection(hub.alpha), "path": "policy"}
    old = await hub.alpha.ingest("An old walnut.", **place)
    manifest = await hub.alpha.upload(new, derive=False, **place)
    superseded = (1, manifest["artifactId"])
    assert (await hits(), await listed(hub.alpha, "version")) == ([superseded], [2])
    await hub.alpha.derive(manifest)
    assert await hits() == [(2, None)]
    assert await hits(includeSuperseded="true") == [superseded, (2, None)]
    assert await hits(artifactId=old["artifactId"]) == [superseded]


async def test_search_by_meaning_keeps_to_the_filters_and_to_the_collections_readers(start_hub, monkeypatch):
    pytest.importorskip("fastembed")
    hub = await start_hub(workers=1, semantic=True)
    room = await make_collection(hub.alpha, readers=["agent.beta"])
    for path, tag in (("a/one", "red"), ("a/two", "blue"), ("three", "red")):
        await hub.alpha.ingest(CAR, collectionId=room, path=path, tags=[tag])
    await hub.alpha.note(CAR, tags=["red"], title="Red note")
    await embedded(hub)
    for few in (500, 1):
        monkeypatch.setattr("hub.memory.search.service.FEW_ARTIFACTS", few)
        assert await found(hub.beta, QUESTION, tag="red") == ["Red note", "a/one", "three"]
        assert await found(hub.beta, QUESTION, collectionId=room, path="a") == ["a/one", "a/two"]
    await hub.alpha.ok("POST", f"/v1/collections/{room}/readers", {"remove": ["agent.beta"]})
    assert await found(hub.beta, QUESTION) == ["Red note"]
