"""Nobody reads what they may not."""

import asyncio
from collections import Counter

import pytest

from hub.memory.search.indexer import Indexer
from ingest.catalog.outbox import topic
from tests.hub.collections.support import make_collection, set_group
from tests.support.hubs import eventually


async def sees(agent, job):
    """Whether the agent is shown the document. Every way of asking must agree."""
    artifact = f"/v1/artifacts/{job['artifactId']}"
    routes = [artifact, f"{artifact}/content", f"{artifact}/text", f"/v1/derivations/{job['jobId']}"]
    statuses = {(await agent.send("GET", path)).status for path in [*routes, f"/v2/memory/notes/{job['noteId']}"]}
    assert statuses in ({200}, {404})
    assert (
        bool(await agent.search("walnut")) == bool((await agent.get("/v1/artifacts"))["artifacts"]) == (200 in statuses)
    )
    return 200 in statuses


async def test_the_current_manifest_decides_in_both_directions(hub):
    job = await hub.alpha.ingest("The walnut harvest.")
    for visibility, readers, expected in (
        ("shared", [], [True, True]),
        ("direct:agent.beta", [], [True, False]),
        ("private", ["agent.gamma"], [False, True]),
        ("private", [], [False, False]),
    ):
        await hub.alpha.share(job, visibility, readers=readers)
        assert [await sees(hub.beta, job), await sees(hub.gamma, job)] == expected
        assert (await hub.alpha.get(f"/v2/memory/notes/{job['noteId']}"))["visibility"] == visibility
    assert "visibility: private" in hub.note_file(job["noteId"]).read_text()


@pytest.mark.stores("embedded", "postgres")
async def test_no_read_that_starts_after_a_revocation_gets_through(hub):
    async def by_visibility(granted):
        await hub.alpha.share(job, "shared" if granted else "private")

    async def by_group(granted):
        await set_group(hub, "legal", *["agent.beta"] * granted)

    async def by_collection(granted):
        await hub.alpha.ok("POST", f"/v1/collections/{room}/readers", {"add" if granted else "remove": ["agent.beta"]})

    await by_group(granted=False)
    room = await make_collection(hub.alpha, readers=["group:legal"])
    job = await hub.alpha.ingest("The walnut harvest.", collectionId=room, path="harvest.txt")
    artifact = f"/v1/artifacts/{job['artifactId']}"
    paths = [
        f"{artifact}/text",
        f"{artifact}/content",
        f"/v2/memory/notes/{job['noteId']}",
        "/v2/memory/search?q=walnut",
        f"/v1/artifacts?collectionId={room}",
    ]
    # An answer counts for a phase if it was both asked for and given within it.
    phases, answers = ["revoked"], Counter()

    async def read(path):
        while phases[-1] != "over":
            began = len(phases)
            reply = await hub.beta.send("GET", path)
            if began == len(phases):
                answers[phases[-1], path, b"harvest" in reply.body] += 1

    async def stay(phase, shown):
        async def each_has_read():
            return all(answers[phase, path, shown] > before[phase, path, shown] for path in paths)

        before = answers.copy()
        phases.append(phase)
        await eventually(each_has_read)

    async with asyncio.TaskGroup() as readers:
        for path in paths * 2:
            readers.create_task(read(path))
        for change in (by_visibility, by_group, by_collection) * 3:
            phases.append("changing")
            await change(granted=True)
            await stay("shared", shown=True)
            phases.append("changing")
            await change(granted=False)
            await stay("revoked", shown=False)
        phases.append("over")
    assert {(phase, shown) for phase, _, shown in +answers if phase != "changing"} == {
        ("shared", True),
        ("revoked", False),
    }


async def test_access_does_not_wait_for_the_index(hub, monkeypatch):
    private, shared = [await hub.alpha.ingest(f"A {word} walnut.", visibility=word) for word in ("private", "shared")]
    assert await hub.beta.found("walnut") == [shared["noteId"]]
    assert len(await hub.alpha.found("walnut")) == 2
    monkeypatch.setattr(hub.services[Indexer], "step", lambda *_: False)
    await hub.alpha.share(private, "shared")
    await hub.alpha.share(shared, "private")
    assert await hub.beta.found("walnut") == [private["noteId"]]


@pytest.mark.stores("embedded", "postgres+s3")
async def test_the_trash_takes_the_text_and_gives_it_back(hub):
    job = await hub.alpha.ingest("The walnut harvest.", visibility="shared")
    assert (await hub.beta.send("DELETE", f"/v1/artifacts/{job['artifactId']}")).error == (403, "SCOPE_DENIED")
    await hub.alpha.ok("DELETE", f"/v1/artifacts/{job['artifactId']}")
    assert [await sees(agent, job) for agent in (hub.alpha, hub.beta, hub.operator)] == [False] * 3
    assert (await hub.beta.send("POST", f"/v1/artifacts/{job['artifactId']}/restore")).status == 404
    await hub.alpha.ok("POST", f"/v1/artifacts/{job['artifactId']}/restore")
    assert await sees(hub.beta, job)


@pytest.mark.stores("embedded", "postgres+s3")
async def test_what_is_unreadable_looks_exactly_like_what_is_absent(hub):
    job = await hub.alpha.ingest("The walnut harvest.")
    for template, known in (
        ("/v1/artifacts/{}/text", job["artifactId"]),
        ("/v1/derivations/{}", job["jobId"]),
        ("/v2/memory/notes/{}", job["noteId"]),
        ("/v2/memory/notes/{}/lifecycle", job["noteId"]),
    ):
        one, other = [await hub.beta.send("GET", template.format(id_)) for id_ in (known, known[:4] + "0" * 32)]
        assert (one.status, one.json["error"]) == (404, other.json["error"])


@pytest.mark.parametrize(
    ("scopes", "expected"),
    [
        (["memory.read"], {"shared note"}),
        (["memory.read", "memory.admin"], {"shared note", "private note"}),
        (["memory.read", "artifact.read"], {"shared note", "shared file"}),
        (["memory.read", "artifact.read", "artifact.admin"], {"shared note", "shared file", "private file"}),
        (["hub.admin"], {"shared note", "private note", "shared file", "private file"}),
    ],
)
async def test_derived_text_needs_the_scopes_of_its_source(hub, scopes, expected):
    for visibility in ("private", "shared"):
        await hub.alpha.ingest("Walnut.", filename=f"{visibility} file", visibility=visibility)
        await hub.alpha.note("Walnut.", title=f"{visibility} note", visibility=visibility)
    agent = await hub.agent("agent.delta", *scopes)
    assert {hit["title"] for hit in await agent.search("walnut")} == expected
    assert {note["title"] for note in (await agent.get("/v2/memory/notes"))["items"]} == expected


async def test_granting_needs_the_share_scope_and_revoking_does_not(idle_hub):
    manifest = await idle_hub.alpha.upload("A memo.", readers=["agent.beta"])
    policy = f"/v1/artifacts/{manifest['artifactId']}/policy"
    modest = await idle_hub.agent("agent.alpha", "artifact.read", "artifact.write")
    assert (await modest.send("POST", policy, {"visibility": "shared"})).error == (403, "SCOPE_DENIED")
    assert (await modest.send("POST", "/v1/artifacts/chunks", {"sizeBytes": 1, "readers": ["x"]})).status == 403
    assert (await idle_hub.beta.send("POST", policy, {"visibility": "shared"})).error == (403, "SCOPE_DENIED")
    assert (await modest.share(manifest, "private"))["policyRevision"] == 2


async def test_a_revocation_reaches_one_who_is_waiting(idle_hub):
    job = (await idle_hub.alpha.upload("A memo.", visibility="shared"))["derivation"]
    waiting = asyncio.create_task(idle_hub.beta.send("GET", f"/v1/derivations/{job['jobId']}", wait=100))

    async def is_waiting():
        return topic("job.ended", job["jobId"]) in idle_hub.stores.catalog.outbox._signal._listeners

    await eventually(is_waiting)
    await idle_hub.alpha.share(job, "private")
    await idle_hub.alpha.ok("POST", f"/v1/derivations/{job['jobId']}/cancel")
    assert (await waiting).status == 404
