"""What each agent does, and what it then counts on."""

import asyncio
import hashlib
import itertools
import os
import random
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

from hub.sync import sync_folder
from sheaf import Client, ErrorCode, SheafError
from sheaf.models import NoteRequest
from tests.benchmarks.soak.samples import MAKERS

AGENTS = ["agent.0", "agent.1", "agent.2"]
# Each agent keeps this many uploads and synced files, so that the store can level off.
_KEPT, _SYNCED = 60, 15


@dataclass
class Stored:
    id: str
    sha256: str
    word: str | None
    shared: bool = False


class Ledger:
    def __init__(self):
        self.tally, self.wrongs, self.numbers = Counter(), [], itertools.count(1_000_000)
        self.clients: dict[str, Client] = {}

    def expect(self, holds, kind, what):
        if not holds:
            self.wrongs.append(f"{kind}: {what}")
            print(self.wrongs[-1], flush=True)

    def line(self):
        word = str(next(self.numbers))
        return word, f"The register of the harbour lists vessel {word} with its cargo."


class Agent:
    """It has a collection that its own group reads. Only it changes them, so it knows who may read what."""

    def __init__(self, name, folder, ledger, operator, others_files):
        self.name, self.folder, self.ledger, self.operator = name, folder, ledger, operator
        self.client, self.rng, self.others_files = ledger.clients[name], random.Random(name), others_files
        self.stored, self.synced, self.members, self.notes = [], {}, [], {}

    async def begin(self):
        self.folder.mkdir()
        await self.operator.set_group(self.name, [])
        self.collection = await self.client.create_collection("room", readers=f"group:{self.name}")

    async def step(self):
        (step,) = self.rng.choices([self.upload, self.share, self.note, self.sync, self.regroup], [10, 8, 6, 3, 4])
        await step()
        self.ledger.tally[step.__name__] += 1

    async def upload(self):
        word, line = self.ledger.line()
        if is_made := not self.others_files or self.rng.random() < 0.8:
            kind = self.rng.choice(list(MAKERS))
            name, data = f"register.{kind}", await asyncio.to_thread(MAKERS[kind], line)
        else:
            name, data = f"{word}-{(path := self.rng.choice(self.others_files)).name}", path.read_bytes()
        manifest = await self.client.upload(data, filename=name, chunk_size=500_000)
        if manifest.derivation:
            job = await self.client.wait(manifest.derivation.job_id)
            self.ledger.expect(job.status == "completed" or not is_made, "lost", f"{name}: {job.status}, {job.message}")
        findable = word if is_made and manifest.derivation else None
        self.stored.append(Stored(manifest.artifact_id, hashlib.sha256(data).hexdigest(), findable))
        if len(self.stored) > _KEPT:
            await self.verify(leaving := self.stored.pop(0))
            await self.surely(self.client.trash, leaving.id)

    async def share(self):
        if self.stored:
            stored = self.rng.choice(self.stored)
            stored.shared = not stored.shared
            await self.client.share(stored.id, "shared" if stored.shared else "private")
            await self.look_for(stored.word, AGENTS if stored.shared else [self.name])

    async def sync(self):
        """A file is written or removed. Its old text must go from search, as its new text comes."""
        path = f"{self.rng.randrange(3)}/{self.rng.randrange(_SYNCED // 3)}.txt"
        (file := self.folder / path).parent.mkdir(exist_ok=True)
        old = self.synced.pop(path, None)
        if old and self.synced and self.rng.random() < 0.3:
            file.unlink()
        else:
            self.synced[path], line = self.ledger.line()
            file.write_text(line)
        while (summary := await self.try_to_sync()) is None or summary.failed:
            await asyncio.sleep(1)
        for manifest in summary.manifests.values():
            if not manifest.derivation.status.ended:
                await self.client.wait(manifest.derivation.job_id)
        self.ledger.expect(summary.manifests.keys() == self.synced.keys(), "lost", f"a path of {self.name}")
        await self.look_for(old, [])
        await self.look_for(self.synced.get(path), [self.name, *self.members])

    async def try_to_sync(self):
        with suppress(SheafError):
            return await sync_folder(self.client, self.folder, "room", delete=True)

    async def regroup(self):
        self.members = [other for other in AGENTS if self.rng.random() < 0.5]
        await self.operator.set_group(self.name, self.members)
        if self.synced:
            await self.look_for(self.rng.choice(list(self.synced.values())), [self.name, *self.members])

    async def note(self):
        """To the next agent, whose inbox nobody else fills."""
        recipient, body = AGENTS[AGENTS.index(self.name) - 1], os.urandom(300).hex()
        request = NoteRequest(type="handoff", title="Over", body=body, visibility=f"direct:{recipient}")
        self.notes[(await self.client.write_note(request)).id] = body
        if len(self.notes) >= 20:
            await self.deliver()

    async def deliver(self):
        recipient = self.ledger.clients[AGENTS[AGENTS.index(self.name) - 1]]
        page = await recipient.inbox()
        delivered = {item.note.id: item.note.body for item in page.items}
        self.ledger.expect(delivered == self.notes, "lost", f"{len(delivered)} notes came, of {len(self.notes)}")
        await recipient.ack(page)
        while self.notes:
            await self.surely(self.client.trash_note, self.notes.popitem()[0])

    async def surely(self, trash, identifier):
        """The client does not repeat this by itself after a kill."""
        while True:
            try:
                return await trash(identifier)
            except SheafError as error:
                if error.code == ErrorCode.NOT_FOUND:
                    return None
                await asyncio.sleep(1)

    async def look_for(self, word, readers):
        for reader in AGENTS if word else ():
            hits = (await self.ledger.clients[reader].search(word, mode="keyword")).items
            found, may = any(word in hit.snippet for hit in hits), reader in readers
            self.ledger.expect(found == may, "lost" if may else "leaked", f"{word} of {self.name} for {reader}")
            self.ledger.tally["searches"] += 1

    async def verify(self, stored):
        copy = self.folder.with_name(f"{self.name}.copy")
        self.ledger.expect((await self.client.download(stored.id, copy)).sha256 == stored.sha256, "lost", stored.id)
        await self.look_for(stored.word, AGENTS if stored.shared else [self.name])

    async def reckon(self):
        for stored in self.stored:
            await self.verify(stored)
        for word in self.synced.values():
            await self.look_for(word, [self.name, *self.members])
        await self.deliver()
