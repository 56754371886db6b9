"""Taking a large file."""

import asyncio
import base64
import hashlib
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from urllib.parse import urlsplit

from sheaf import Client
from tests.benchmarks.peers.bench import figure, ratios, target, timed
from tests.benchmarks.peers.hubs import Caller, running
from tests.benchmarks.peers.rivals import Missing, tus_server

CHUNK = 8 << 20
# As many as `sheaf.Client` has.
_SENDERS = 4


class Source:
    """A file of random bytes. Its digests are known beforehand, so that the sender takes no time from the server."""

    def __init__(self, path, chunks):
        self.path, self.size, self.digests, whole = path, chunks * CHUNK, [], hashlib.sha256()
        with path.open("wb") as file:
            for _ in range(chunks):
                file.write(chunk := os.urandom(CHUNK))
                whole.update(chunk)
                self.digests.append(hashlib.sha256(chunk).hexdigest())
            os.fsync(file.fileno())
        self.digest = whole.hexdigest()


def in_chunks(owner, source):
    """The seconds of the whole, and of the commit."""

    def send(first):
        sender = Caller(owner.url, owner.token)
        with source.path.open("rb") as file:
            for index in range(first, len(source.digests), _SENDERS):
                headers = {"X-Chunk-SHA256": source.digests[index]}
                sender.call("PUT", f"{route}/{index}", (file, index * CHUNK, CHUNK), headers)

    began = time.perf_counter()
    route = "/v1/artifacts/chunks/" + owner.begin(source.size, source.digest, chunkSize=CHUNK, derive=False)["uploadId"]
    with ThreadPoolExecutor(_SENDERS) as senders:
        list(senders.map(send, range(_SENDERS)))
    sent = time.perf_counter()
    manifest = owner.call("POST", f"{route}/commit", {})["artifact"]
    ended = time.perf_counter()
    assert manifest["verified"]
    owner.erase(manifest["artifactId"])
    return ended - began, ended - sent


def _by_tus(caller, root, source):
    """The seconds, and the last reply."""
    tus, digest = {"Tus-Resumable": "1.0.0"}, base64.b64encode(source.digest.encode()).decode()
    began = time.perf_counter()
    wishes = {**tus, "Upload-Length": source.size, "Upload-Metadata": f"sha256 {digest}"}
    route = urlsplit(caller.exchange("POST", root, None, wishes)[0].headers["Location"]).path
    with source.path.open("rb") as file:
        for offset in range(0, source.size, CHUNK):
            headers = {**tus, "Upload-Offset": offset, "Content-Type": "application/offset+octet-stream"}
            reply, content = caller.exchange("PATCH", route, (file, offset, CHUNK), headers)
            assert reply.status == 204, content
    return time.perf_counter() - began, reply


def _to_sheaf_by_tus(owner, source):
    seconds, reply = _by_tus(owner, "/v1/tus", source)
    owner.erase(reply.headers["X-Artifact-Id"])
    return (seconds,)


def _to_tus_server(url, folder, source):
    seconds, _ = _by_tus(Caller(url), "/files", source)
    # At once, or the kernel would write it out during the next contender's run.
    shutil.rmtree(folder)
    folder.mkdir()
    return (seconds,)


def _by_client(owner, source):
    async def send():
        async with Client(owner.url, owner.token) as client:
            return await client.upload(source.path, derive=False)

    began = time.perf_counter()
    manifest = asyncio.run(send())
    seconds = time.perf_counter() - began
    owner.erase(manifest.artifact_id)
    return (seconds,)


def _local_loop(copy, source):
    def loop():
        digest = hashlib.sha256()
        with source.path.open("rb") as file, copy.open("wb", buffering=0) as out:
            while chunk := file.read(CHUNK):
                digest.update(chunk)
                out.write(chunk)
                os.fsync(out.fileno())
        assert digest.hexdigest() == source.digest

    seconds = timed(loop)
    copy.unlink()
    return (seconds,)


def upload(bench):
    """1 GiB in chunks of 8 MiB. @tus/server neither hashes nor syncs."""
    source, store = Source(bench.scratch / "source", 128), bench.scratch / "tus"
    with running(bench.scratch) as hub, ExitStack() as servers:
        owner = hub.caller("agent.owner")
        in_chunks(owner, Source(bench.scratch / "warm-up", 8))
        contenders = {
            "Sheaf": partial(in_chunks, owner, source),
            "Sheaf through tus": partial(_to_sheaf_by_tus, owner, source),
            "sheaf.Client, which hashes too": partial(_by_client, owner, source),
            "a local loop": partial(_local_loop, bench.scratch / "copy", source),
        }
        try:
            url, version = servers.enter_context(tus_server(bench, store))
            figure("@tus/server's version", version)
            contenders["@tus/server"] = partial(_to_tus_server, url, store, source)
        except Missing as error:
            figure("@tus/server", f"missing: {error}")
        results = bench.race(contenders)
    for name, (seconds, *_) in results.items():
        figure(name, f"{source.size / 2**20 / seconds:.0f} MiB/s")
    ratios({name: run[0] for name, run in results.items()}, {"@tus/server": 1, "a local loop": 0.85})
    target("the commit", results["Sheaf"][1] * 1000, most=250, unit=" ms")
