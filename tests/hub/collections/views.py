"""Asking every route that shows anything, and holding its answers against the model."""

from collections import Counter
from contextlib import aclosing

from hub.events.streams import Streams
from tests.hub.collections.support import post


def ids(things):
    return Counter(thing.id for thing in things)


def acl_in(reply):
    return reply["visibility"], set(reply["readers"]), set(reply.get("writers", ()))


def is_within(path, folder):
    return f"{path}/".startswith(f"{folder}/")


def fits(file, filters):
    family, tags = file.family, file.outermost.tags
    tests = {
        "collectionId": lambda wanted: family.collection and family.collection.id == wanted,
        "path": lambda wanted: is_within(family.path, wanted),
        "tag": lambda wanted: wanted in tags,
        "meta.count.from": lambda wanted: len(tags) >= wanted,
        "includeSuperseded": lambda _: True,
    }
    return all(tests[name](wanted) for name, wanted in filters.items())


class View:
    """What one subject is shown."""

    def __init__(self, world, who, agent):
        self.world, self.who, self.agent = world, who, agent
        self.readable = [file for file in world.files if world.reads(who, file.family)]

    async def _listed(self, path, items, key, /, **query):
        return Counter(item[key] for item in (await self.agent.get(path, limit=100, **query))[items])

    async def check_finding(self, filters):
        fitting, all_versions = [it for it in self.readable if fits(it, filters)], "includeSuperseded" in filters
        expected = [it for it in fitting if not it.parent and (all_versions or not it.later)]
        assert await self._listed("/v1/artifacts", "artifacts", "artifactId", **filters) == ids(expected), filters
        hits = await self.agent.search("walnut", limit=100, **filters)
        assert {hit["source"]["artifactId"]: hit["source"].get("supersededBy") for hit in hits} == {
            it.id: it.later[0].id if it.later else None
            for it in fitting
            if it.note_id and (all_versions or it.is_searched)
        }, filters

    async def check_lists(self):
        jobs, notes = (
            Counter(filter(None, (getattr(it, key) for it in self.readable))) for key in ("job_id", "note_id")
        )
        assert await self._listed("/v1/derivations", "jobs", "jobId") == jobs
        assert await self._listed("/v2/memory/notes", "items", "id") == notes
        assert await self._listed("/v2/memory/timeline", "items", "id") == notes
        collections = [it for it in self.world.collections if self.world.reads_collection(self.who, it)]
        assert await self._listed("/v1/collections", "collections", "collectionId") == ids(collections)

    async def check_trash(self):
        def is_theirs(thing):
            return thing.trashed_by and not thing.erased and self.who in (thing.owner, thing.trashed_by)

        trash, world = await self.agent.get("/v1/trash", limit=100), self.world
        files = [it.versions[-1] for it in world.families if is_theirs(it) and world.restores(self.who, it)]
        assert Counter(item["id"] for item in trash["items"]) == ids(files)
        assert Counter(item["id"] for item in trash["collections"]) == ids(filter(is_theirs, world.collections))

    async def check_events(self, token_id, cursor):
        """As a stream that has fallen behind would hear them now."""
        world, who, streams, heard = self.world, self.who, self.agent.hub.services[Streams], set()
        streams.cursor_after(None)
        async with aclosing(streams.follow(token_id, cursor)) as batches:
            for event in (await anext(batches)).values():
                heard |= set() if event.upload_id else {event.artifact_id, event.job_id, event.collection_id}
        files = [it for it in world.files if world.reads(who, it.family) or world.restores(who, it.family)]
        collections = [it for it in world.collections if world.reads_collection(who, it) or world.manages(who, it)]
        known = {*ids(files), *(it.job_id for it in files), *(it.id for it in collections if not it.erased)}
        assert heard - {None} == known - {None}

    async def check_collection(self, collection):
        world, path = self.world, f"/v1/collections/{collection.id}"
        reply, readers = await self.agent.send("GET", path), await self.agent.send("GET", f"{path}/readers")
        if not world.reads_collection(self.who, collection):
            assert (reply.status, readers.status) == (404, 404)
            return
        held = [it.versions[-1] for it in world.families if it.collection is collection and it.is_live]
        assert reply.json["counts"] == {"artifacts": len(held), "unread": sum(not it.job_id for it in held)}
        assert acl_in(reply.json) == tuple(vars(collection.acl).values())
        self._check_readers(readers, collection, collection=collection)

    async def check_file(self, file):
        family, path = file.family, f"/v1/artifacts/{file.id}"
        paths = {name: f"{path}/{name}" for name in ("content", "versions", "readers")} | {"manifest": path}
        paths |= {"job": f"/v1/derivations/{file.job_id}"} if file.job_id else {}
        paths |= {"text": f"{path}/text", "note": f"/v2/memory/notes/{file.note_id}"} if file.note_id else {}
        replies = {name: await self.agent.send("GET", path) for name, path in paths.items()}
        inside = await self._listed("/v1/artifacts", "artifacts", "artifactId", parentId=file.id)
        assert inside == ids(it for it in self.readable if it.parent is file)
        if file not in self.readable:
            assert {name: reply.status for name, reply in replies.items()} == dict.fromkeys(paths, 404)
            return
        self._check_readers(replies.pop("readers"), family, artifact=family, collection=family.collection)
        assert {name: reply.status for name, reply in replies.items()} == dict.fromkeys(replies, 200)
        assert replies["content"].body == file.data
        assert not file.note_id or replies["text"].json["pages"][0]["text"] == file.data.decode()
        shown, manifest = replies["versions"].json["artifacts"], replies["manifest"].json
        assert [it["artifactId"] for it in shown] == list(ids([file] if file.parent else family.versions[::-1]))
        assert (manifest["owner"], *acl_in(manifest)) == (family.owner, *vars(family.acl).values())
        assert manifest["version"] == len(family.versions) - len(file.later)
        assert manifest.get("supersededBy") == (file.later[0].id if file.later else None)
        assert file.parent or (manifest.get("path"), manifest["tags"]) == (family.path, file.tags)

    async def check_refusals(self, file, collection):
        """They try what they may not do, which changes nothing."""
        world, who = self.world, self.who
        if refusal := world.refusal(who, file, world.changes(who, file.family)):
            assert (await self.agent.send("DELETE", f"/v1/artifacts/{file.id}")).status == refusal
        if refusal := world.collection_refusal(who, collection, world.writes_collection(who, collection)):
            assert (await post(self.agent, "Refused.", collectionId=collection.id, path="refused")).status == refusal

    def _check_readers(self, reply, thing, **holders):
        assert reply.status == (200 if self.world.manages(self.who, thing) else 403)
        if reply.status == 200:
            shown = {(it["on"], it["to"]): set(it.get("members", ())) for it in reply.json["grants"]}
            granted = [(on, name) for on, holder in holders.items() if holder for name in holder.acl.names]
            assert shown == {(on, name): self.world.groups.get(name, set()) for on, name in granted}
