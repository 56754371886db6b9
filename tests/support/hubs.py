"""A hub in the test's own process, and agents that talk to it over HTTP."""

import asyncio
import hashlib
import json
import subprocess
import uuid
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import aiohttp

from hub.operations.check import Check
from hub.runtime.server import listening
from hub.runtime.settings import Settings
from hub.runtime.wiring import open_hub
from hub.storage.state import State
from hub.storage.stores import open_stores
from ingest.blobs import name_of
from sheaf import Client


def sha256(data):
    return hashlib.sha256(data).hexdigest()


async def eventually(condition, seconds=60):
    async with asyncio.timeout(seconds):
        while not (result := await condition()):
            await asyncio.sleep(0.05)
    return result


def findings(folder, deep=True):
    """What `sheaf check` would name."""
    with open_stores(Settings(), State(folder)) as stores:
        return [(found.problem, found.kind, found.name) for found in Check(stores, deep).run()]


def files_holding(folder, word):
    """By another process: closing a file here would drop the locks that SQLite holds on it."""
    found = subprocess.run(["grep", "-rlaF", word, folder], capture_output=True, text=True, check=False)
    return [Path(path).name for path in found.stdout.splitlines()]


class Clock:
    """Real time, which a test can push forward."""

    def __init__(self):
        self._ahead = timedelta()

    def __call__(self):
        return datetime.now(UTC) + self._ahead

    def advance(self, **amount):
        self._ahead += timedelta(**amount)


@dataclass
class Reply:
    status: int
    headers: object
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def error(self):
        return self.status, self.json["error"]["code"] if self.status >= 400 else None

    @property
    def field(self):
        assert self.error == (400, "INVALID_REQUEST"), self.body
        return self.json["error"]["details"]["fieldPath"]


class Agent:
    def __init__(self, hub, token):
        self.hub, self.token = hub, token

    def client(self, **options):
        return Client(self.hub.url, self.token, **options)

    def request(self, method, path, /, body=None, headers=None, **query):
        headers = {**({"Authorization": f"Bearer {self.token}"} if self.token else {}), **(headers or {})}
        content = {"json": body} if isinstance(body, dict) else {"data": body}
        return self.hub.session.request(method, self.hub.url + path, headers=headers, params=query, **content)

    async def send(self, method, path, /, body=None, headers=None, **query):
        async with self.request(method, path, body, headers, **query) as response:
            return Reply(response.status, response.headers, await response.read())

    async def ok(self, method, path, /, body=None, headers=None, **query):
        reply = await self.send(method, path, body, headers, **query)
        assert reply.status < 300, reply.body
        return reply.json if reply.body else None

    async def get(self, path, /, **query):
        return await self.ok("GET", path, **query)

    async def begin(self, data, chunk_size, **fields):
        request = {"sizeBytes": len(data), "sha256": sha256(data), "chunkSize": chunk_size, **fields}
        return "/v1/artifacts/chunks/" + (await self.ok("POST", "/v1/artifacts/chunks", request))["uploadId"]

    async def upload(self, data, **fields):
        data = data.encode() if isinstance(data, str) else data
        upload = await self.begin(data, max(len(data), 1), **fields)
        if (await self.get(upload))["missingChunks"]:
            await self.ok("PUT", f"{upload}/0", data)
        return (await self.ok("POST", f"{upload}/commit"))["artifact"]

    async def finish(self, job):
        return await self.get(f"/v1/derivations/{job['jobId']}", wait=200)

    async def ingest(self, data, **fields):
        """Upload, and give the job once it has ended."""
        return await self.finish((await self.upload(data, **fields))["derivation"])

    async def text(self, job, **query):
        return await self.get(f"/v1/artifacts/{job['artifactId']}/text", **query)

    async def texts(self, job):
        return [page["text"] for page in (await self.text(job, maxChars=1_000_000))["pages"]]

    async def derive(self, job, wait=200, **options):
        return await self.ok("POST", f"/v1/artifacts/{job['artifactId']}/derive", options, wait=wait)

    async def share(self, job, visibility, **fields):
        return await self.ok("POST", f"/v1/artifacts/{job['artifactId']}/policy", {"visibility": visibility, **fields})

    async def search(self, q, **query):
        return (await self.get("/v2/memory/search", q=q, **query))["items"]

    async def found(self, q, **query):
        return [hit["id"] for hit in await self.search(q, **query)]

    async def try_note(self, body="A body.", key=None, **fields):
        note = {"type": "note", "title": "A note", "visibility": "shared", "body": body, **fields}
        return await self.send("POST", "/v2/memory/notes", note, {"Idempotency-Key": key or uuid.uuid4().hex})

    async def note(self, body="A body.", **fields):
        reply = await self.try_note(body, **fields)
        assert reply.status < 300, reply.body
        return reply.json["id"]

    async def unread(self, **query):
        return [item["note"]["id"] for item in (await self.get("/v2/memory/inbox", **query))["items"]]

    async def ack_all(self, **query):
        page = await self.get("/v2/memory/inbox", **query)
        return await self.ok(
            "POST", "/v2/memory/inbox/ack", {"cursor": page["cursor"], "consumerId": page["consumerId"]}
        )


class TestHub:
    __test__ = False

    def __init__(self, state):
        self.state, self.clock = state, Clock()
        self.session = aiohttp.ClientSession(auto_decompress=False)
        self._settings, self._running, self.operator = {"port": 0, "rate_limit": "off", "workers": 0}, None, None

    async def start(self, **settings):
        """Settings last until they are given again. `scripted=True` runs the readers of `scripted_child`."""
        self._settings |= settings
        started, self._stop = asyncio.get_running_loop().create_future(), asyncio.Event()
        self._running = asyncio.create_task(self._run(started))
        await asyncio.wait([started, self._running], return_when=asyncio.FIRST_COMPLETED)
        if not started.done():
            running, self._running = self._running, None
            running.result()
        self.anonymous = Agent(self, None)
        await eventually(self.is_ready)
        if self.operator is None:
            self.operator = Agent(self, (self.state / "operator.token").read_text().strip())
            self.alpha, self.beta, self.gamma = [
                await self.agent(f"agent.{name}") for name in ("alpha", "beta", "gamma")
            ]

    async def stop(self):
        if running := self._running:
            self._running = None
            self._stop.set()
            await running

    async def restart(self, **settings):
        await self.stop()
        await self.start(**settings)

    async def close(self):
        await self.session.close()
        await self.stop()

    async def agent(self, subject, *scopes, **fields):
        request = {"subject": subject, **({"scopes": scopes} if scopes else {}), **fields}
        return Agent(self, (await self.operator.ok("POST", "/v1/tokens", request))["token"])

    def note_file(self, note_id):
        return self.state / "notes" / note_id[4:6] / f"{note_id}.md"

    def note_files(self):
        return sorted(Path(name).stem for name in self.stored("notes"))

    def stored(self, folder):
        """The names of the files and the objects in `blobs`, `notes` or `staging`."""
        bucket = self.stores.bucket
        objects = [Path(key) for key, _ in bucket.list(folder)] if bucket else []
        return [path.name for path in (*objects, *filter(Path.is_file, (self.state / folder).rglob("*")))]

    def spoil(self, digest, data):
        if bucket := self.stores.bucket:
            bucket.put(name_of(digest), data)
        else:
            (self.state / name_of(digest)).write_bytes(data)

    async def is_ready(self):
        return (await self.anonymous.send("GET", "/readyz")).status == 200

    async def _run(self, started):
        settings = dict(self._settings)
        scripted = settings.pop("scripted", False)
        module = "tests.support.scripted_child" if scripted else "workers.child"
        # Scripts signal to their tests through files.
        settings.setdefault("confine_workers", not scripted)
        with open_hub(Settings(state=self.state, **settings), self.clock, module) as hub:
            self.services, self.stores = hub.services, hub.stores
            async with listening(hub) as self.url:
                started.set_result(None)
                await self._stop.wait()


@asynccontextmanager
async def hearing(agent):
    """Gives a function that returns the agent's next events, up to the first of a type."""

    async def until(kind):
        events = []
        while not events or events[-1]["type"] != kind:
            line = await asyncio.wait_for(response.content.readline(), 60)
            assert line, f"the stream ended after {events}"
            events += [json.loads(line.removeprefix(b"data: "))] if line.startswith(b"data: ") else []
        return events

    async with agent.request("GET", "/v1/events") as response:
        until.response = response
        yield until
