"""After any order of changes, by anyone, every route agrees with a plain model of who may read what."""

import asyncio
import copy
import itertools
import os
import random

import pytest
from hypothesis import Phase, note, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from hub.auth.tokens import Tokens
from hub.events.streams import Streams
from tests.hub.collections.model import Acl, Collection, Family, File, World
from tests.hub.collections.support import post, zipped
from tests.hub.collections.views import View
from tests.support.hubs import findings

ALPHA, BETA, GAMMA = SUBJECTS = ["agent.alpha", "agent.beta", "agent.gamma"]
GROUPS, PATHS = ["group:legal", "group:sales"], ["a/one", "a/two", "a.b", "ab/one"]
CONTENTS = {"text": b"A walnut.", "other": b"Another walnut.", "unread": b"A walnut that is not read."}
CONTENTS |= {"zip": zipped(inner="A walnut inside.")}
# For a longer search, raise it and give pytest --timeout=0.
EXAMPLES = int(os.environ.get("MACHINE_EXAMPLES", "2"))

# A number stands for a thing of the world, whatever is in it by then.
NUMBERS = range(60)
ACTORS, NAMES = ["owner", "owner", "owner", "admin", BETA, *SUBJECTS], [*GROUPS, *SUBJECTS]
VISIBILITIES, TAG_LISTS = ["private", "private", f"direct:{GAMMA}", "shared"], [[], ["red"], ["blue"], ["blue", "red"]]
NAME_SETS, MEMBER_SETS = (
    [set(some) for size in range(3) for some in itertools.combinations(names, size)] for names in (NAMES, SUBJECTS)
)
CHANGES = []


def change(weight=1, **choices):
    """In place of a rule for each. Hypothesis gives an example only a few of its rules, and would need hundreds."""

    def register(method):
        CHANGES.extend([(method, choices)] * weight)
        return method

    return register


def described(tags):
    return {"tags": tags, "metadata": {"count": len(tags)}}


def spelt(acl):
    return {"visibility": acl.visibility, "readers": sorted(acl.readers), "writers": sorted(acl.writers)}


def pick(things, number):
    return things[number % len(things)]


class AccessMachine(RuleBasedStateMachine):
    """It runs in a thread beside the hub's loop. One hub serves every example, and each erases what it made."""

    def __init__(self, hub, loop, admin):
        super().__init__()
        self.hub, self.loop, self.world = hub, loop, World(admin)
        self.agents = {ALPHA: hub.alpha, BETA: hub.beta, GAMMA: hub.gamma, admin: hub.operator}
        self.cursor, self.turns, self.touched = hub.services[Streams].cursor_after(None), itertools.count(), []

    def wait(self, work):
        return asyncio.run_coroutine_threadsafe(work, self.loop).result()

    def subject(self, actor, thing):
        return {"owner": thing.owner, "admin": self.world.admin}.get(actor, actor)

    def attempt(self, who, method, path, body, refusal, thing):
        """The reply, or None if the change was refused as the model says."""
        reply = self.wait(self.agents[who].send(method, path, body))
        assert reply.status == refusal if refusal else reply.status < 300, (refusal, reply.status, reply.body)
        self.touched += [] if refusal else [thing]
        return None if refusal else reply

    def bad_names(self, names):
        return 400 if self.world.names_an_unknown_group(names) else None

    @rule()
    def make_a_change(self):
        method, choices = self.random.choice(CHANGES)
        chosen = {name: copy.copy(self.random.choice(values)) for name, values in choices.items()}
        note(f"{method.__name__} {chosen}")
        method(self, **chosen)

    @initialize(seed=st.integers())
    def furnish(self, seed):
        self.random = random.Random(seed)
        self.set_group(GROUPS[0], {BETA})
        self.create_collection(ALPHA, "Room", "private", set(), {GROUPS[0]})
        self.create_collection(GAMMA, "Room", "private", {ALPHA}, set())
        self.upload("owner", 0, PATHS[0], "zip", ["red"], {GAMMA})
        self.upload(BETA, 0, PATHS[1], "text", ["blue"], set())
        self.upload(BETA, 0, PATHS[0], "other", None, set())

    def teardown(self):
        async def clear():
            for collection in self.world.collections:
                await operator.send("DELETE", f"/v1/collections/{collection.id}")
            for family in self.world.families:
                await operator.send("DELETE", f"/v1/artifacts/{family.versions[0].id}")
            for group in self.world.groups:
                await operator.ok("DELETE", f"/v1/groups/{group.removeprefix('group:')}")
            await operator.ok("POST", "/v1/operations/gc", {"olderThanDays": 0})

        operator = self.hub.operator
        self.wait(clear())

    # Groups

    @change(group=GROUPS, members=MEMBER_SETS)
    def set_group(self, group, members):
        path = f"/v1/groups/{group.removeprefix('group:')}"
        self.attempt(ALPHA, "PUT", path, {"members": SUBJECTS}, 403, None)
        self.attempt(self.world.admin, "PUT", path, {"members": sorted(members)}, None, None)
        self.world.groups[group] = members

    @change(group=GROUPS, member=[None, *SUBJECTS])
    def delete_group_or_toggle_member(self, group, member):
        path, members = f"/v1/groups/{group.removeprefix('group:')}", self.world.groups.get(group)
        if members is None:
            self.attempt(self.world.admin, "DELETE", path, None, 404, None)
        elif member:
            body = {"remove" if member in members else "add": [member]}
            self.attempt(self.world.admin, "POST", f"{path}/members", body, None, None)
            self.world.groups[group] = members ^ {member}
        else:
            self.attempt(self.world.admin, "DELETE", path, None, None, None)
            self.world.delete_group(group)

    # Collections

    @change(
        who=SUBJECTS,
        name=["Room", "Vault"],
        visibility=VISIBILITIES,
        readers=NAME_SETS,
        writers=NAME_SETS,
    )
    def create_collection(self, who, name, visibility, readers, writers):
        acl = Acl(visibility, readers, writers)
        refusal = 409 if self.world.has_name(who, name) else self.bad_names(acl.names)
        if reply := self.attempt(who, "POST", "/v1/collections", {"name": name, **spelt(acl)}, refusal, None):
            self.world.collections.append(Collection(reply.json["collectionId"], name, who, acl))

    def managing(self, actor, number, trashed_too=False):
        collection = pick(self.world.collections, number)
        who = self.subject(actor, collection)
        allowed = self.world.manages(who, collection) and (trashed_too or not collection.trashed_by)
        return who, collection, self.world.collection_refusal(who, collection, allowed)

    @change(actor=ACTORS, number=NUMBERS, visibility=VISIBILITIES, readers=NAME_SETS, writers=NAME_SETS)
    def set_collection_policy(self, actor, number, visibility, readers, writers):
        (who, collection, refusal), acl = self.managing(actor, number), Acl(visibility, readers, writers)
        path = f"/v1/collections/{collection.id}/policy"
        if self.attempt(who, "POST", path, spelt(acl), refusal or self.bad_names(acl.names), collection):
            collection.acl = acl

    @change(actor=ACTORS, number=NUMBERS, role=["readers", "writers"], name=NAMES)
    def toggle_collection_grant(self, actor, number, role, name):
        who, collection, refusal = self.managing(actor, number)
        self.toggle(who, f"/v1/collections/{collection.id}", collection.acl, role, name, refusal, collection)

    def toggle(self, who, path, acl, role, name, refusal, thing):
        has = name in getattr(acl, role)
        body = {"remove" if has else "add": [name]}
        if self.attempt(who, "POST", f"{path}/{role}", body, refusal or self.bad_names([name]), thing):
            if has and role == "readers":
                acl.remove(name)
            else:
                getattr(acl, role).symmetric_difference_update({name})

    @change(actor=ACTORS, number=NUMBERS)
    def trash_collection(self, actor, number):
        who, collection, refusal = self.managing(actor, number)
        if self.attempt(who, "DELETE", f"/v1/collections/{collection.id}", None, refusal, collection):
            collection.trashed_by = who

    @change(2, actor=ACTORS, erase=[False, False, True], number=NUMBERS)
    def restore_or_erase_collection(self, actor, number, erase):
        trashed = [n for n, it in enumerate(self.world.collections) if it.trashed_by and not it.erased]
        who, it, refusal = self.managing(actor, pick(trashed or [number], number), trashed_too=True)
        if erase:
            refusal = refusal or (None if it.trashed_by else 404)
            if self.attempt(who, "DELETE", f"/v1/trash/{it.id}", None, refusal, it):
                it.erased = True
        else:
            refusal = refusal or (409 if it.trashed_by and self.world.has_name(it.owner, it.name) else None)
            if self.attempt(who, "POST", f"/v1/collections/{it.id}/restore", None, refusal, it):
                it.trashed_by = None

    # Artifacts

    @change(
        2,
        actor=ACTORS,
        number=NUMBERS,
        path=PATHS,
        content=list(CONTENTS),
        tags=[None, None, *TAG_LISTS],
        readers=[set()] * 20 + NAME_SETS,
    )
    def upload(self, actor, number, path, content, tags, readers):
        world, collection = self.world, pick(self.world.collections, number)
        who, family = self.subject(actor, collection), world.at(collection, path)
        tags = tags if family else tags or []
        fields = {"collectionId": collection.id, "path": path, "readers": sorted(readers)}
        fields |= {} if tags is None else described(tags)
        reply = self.wait(post(self.agents[who], CONTENTS[content], derive=content != "unread", **fields))
        refusal = world.collection_refusal(who, collection, world.writes_collection(who, collection))
        refusal = refusal or (403 if readers and not world.manages(who, collection) else self.bad_names(readers))
        is_repeat = family and family.versions[-1].data == CONTENTS[content]
        assert reply.status == (refusal or (200 if is_repeat else 201)), reply.body
        if reply.status == 200:
            assert reply.json["artifactId"] == family.versions[-1].id
        elif reply.status == 201:
            assert reply.json["createdBy"] == who
            family = family or Family(collection.owner, collection, path, Acl(readers=set(readers)))
            self.add(family, reply.json, content, family.versions[-1].tags if tags is None else tags)

    @change(2, actor=ACTORS, number=NUMBERS, content=list(CONTENTS), tags=[None, None, *TAG_LISTS])
    def upload_at_a_known_path(self, actor, number, content, tags):
        family = pick([it for it in self.world.families if it.collection], number)
        self.upload(actor, self.world.collections.index(family.collection), family.path, content, tags, set())

    @change(who=SUBJECTS, content=["text", "zip"], name=NAMES)
    def upload_outside_any_collection(self, who, content, name):
        fields = {"filename": f"file-{len(self.world.files)}", "readers": [name], **described([])}
        reply = self.wait(post(self.agents[who], CONTENTS[content], **fields))
        assert reply.status == (self.bad_names([name]) or 201)
        if reply.status == 201:
            self.add(Family(who, None, None, Acl(readers={name})), reply.json, content, [])

    def add(self, family, manifest, content, tags):
        def known(manifest, data, **more):
            job = manifest["derivation"] and self.wait(self.hub.operator.finish(manifest["derivation"]))
            self.world.files.append(file := File(manifest["artifactId"], family, data, **more))
            if job:
                file.job_id, file.note_id = job["jobId"], job["noteId"]
            self.touched.append(file)
            return file

        family.versions.append(file := known(manifest, CONTENTS[content], tags=tags))
        if content == "zip":
            (inner,) = self.wait(self.hub.operator.get("/v1/artifacts", parentId=file.id))["artifacts"]
            known(inner, b"A walnut inside.", parent=file)

    def acting(self, actor, number, may, among=()):
        file = pick(among or self.world.files, number)
        who = self.subject(actor, file.family)
        return who, file, self.world.refusal(who, file, may(who, file.family))

    def shares(self, who, family):
        return family.is_live and self.world.manages(who, family)

    @change(actor=ACTORS, number=NUMBERS, visibility=VISIBILITIES, readers=NAME_SETS)
    def set_policy(self, actor, number, visibility, readers):
        who, file, refusal = self.acting(actor, number, self.shares)
        policy = {"visibility": visibility, "readers": sorted(readers)}
        if self.attempt(
            who, "POST", f"/v1/artifacts/{file.id}/policy", policy, refusal or self.bad_names(readers), file
        ):
            file.family.acl = Acl(visibility, readers)

    @change(actor=ACTORS, number=NUMBERS, name=NAMES)
    def toggle_reader(self, actor, number, name):
        who, file, refusal = self.acting(actor, number, self.shares)
        self.toggle(who, f"/v1/artifacts/{file.id}", file.family.acl, "readers", name, refusal, file)

    @change(actor=ACTORS, number=NUMBERS, path=PATHS, tags=TAG_LISTS)
    def move_and_tag(self, actor, number, path, tags):
        who, file, refusal = self.acting(actor, number, self.world.changes)
        is_taken = self.world.at(file.family.collection, path) not in (None, file.family)
        refusal = refusal or (400 if not file.family.collection else 409 if is_taken else None)
        if self.attempt(who, "PATCH", f"/v1/artifacts/{file.id}", {"path": path, **described(tags)}, refusal, file):
            file.family.path, file.tags = path, tags

    @change(2, actor=ACTORS, number=NUMBERS)
    def trash(self, actor, number):
        who, file, refusal = self.acting(actor, number, self.world.changes)
        if self.attempt(who, "DELETE", f"/v1/artifacts/{file.id}", None, refusal, file):
            file.family.trashed_by = who

    @property
    def in_trash(self):
        return [file for file in self.world.files if file.family.exists and not file.family.is_live]

    @change(2, actor=ACTORS, number=NUMBERS)
    def restore(self, actor, number):
        def may(who, family):
            return self.world.restores(who, family) or self.world.changes(who, family)

        who, file, refusal = self.acting(actor, number, may, self.in_trash)
        family = file.family
        is_taken = self.world.at(family.collection, family.path) not in (None, family)
        refusal = refusal or (409 if is_taken or (family.collection and family.collection.trashed_by) else None)
        if self.attempt(who, "POST", f"/v1/artifacts/{file.id}/restore", None, refusal, file):
            family.trashed_by = None

    @change(actor=ACTORS, number=NUMBERS)
    def erase(self, actor, number):
        def may(who, family):
            return family.exists and self.world.manages(who, family)

        who, file, refusal = self.acting(actor, number, may, self.in_trash)
        refusal = refusal or (None if file.family.trashed_by else 404)
        if self.attempt(who, "DELETE", f"/v1/trash/{file.id}", None, refusal, file):
            file.family.erased = True

    @invariant()
    def every_route_agrees_with_the_model(self):
        """Lists show the whole world. Routes of one thing are asked about what was changed, and the rest in turn."""
        if self.touched:
            self.wait(self.look(self.touched[-1], next(self.turns)))
            self.touched.clear()

    async def look(self, touched, turn):
        world = self.world
        file = touched if isinstance(touched, File) else pick(world.files, turn)
        collection = touched if isinstance(touched, Collection) else file.family.collection or world.collections[0]
        filters = [{"collectionId": collection.id}, {"path": "a"}, {"tag": "red"}, {"meta.count.from": 1}]
        filters += [{"collectionId": collection.id, "path": pick(PATHS, turn)}]
        for number, who in enumerate([*SUBJECTS, world.admin][: 3 if turn % 3 else 4], turn):
            view = View(world, who, self.agents[who])
            await view.check_finding({})
            await view.check_finding(pick(filters, number) | pick([{}, {"includeSuperseded": "true"}], number))
            await view.check_lists()
            await view.check_trash()
            await view.check_events(self.hub.services[Tokens].authenticate(view.agent.token).token_id, self.cursor)
            await view.check_collection(collection)
            await view.check_file(file)
            await view.check_refusals(file, collection)


@pytest.mark.stores("embedded", "postgres")
async def test_every_route_agrees_with_the_model_after_any_changes(hub):
    admin = (await hub.operator.get("/v1/capabilities"))["principal"]["subject"]
    loop = asyncio.get_running_loop()
    # Shrinking would take many minutes, and a failure prints its steps anyway.
    chosen = settings(max_examples=EXAMPLES, stateful_step_count=30, phases=[Phase.generate])
    await asyncio.to_thread(run_state_machine_as_test, lambda: AccessMachine(hub, loop, admin), settings=chosen)
    assert await asyncio.to_thread(findings, hub.state) == []
