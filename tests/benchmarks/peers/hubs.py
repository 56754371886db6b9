"""A real hub in a process of its own, and a lean caller, so that the clock measures the hub."""

import base64
import hashlib
import http.client
import json
import os
import re
import secrets
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

import psutil

from tests.support.processes import HubProcess, until

CORES = 2


def unseen(pdf):
    """The same pages in bytes that no hub has met, with their digest."""
    data = pdf + f"\n% {secrets.token_hex(16)}\n".encode()
    return data, hashlib.sha256(data).hexdigest()


class Caller:
    """One connection, for one thread."""

    def __init__(self, url, token=""):
        self.url, self.token = url, token
        self._connection = http.client.HTTPConnection(url.removeprefix("http://"), timeout=400)
        self._used = 0.0

    def exchange(self, method, path, body=None, headers=None):
        """`body` is bytes, or a stretch of a file as (file, offset, length), which the kernel sends by itself."""
        # A server closes a connection that has been idle.
        if time.monotonic() - self._used > 4:
            self._connection.close()
        headers = {"Authorization": f"Bearer {self.token}", **(headers or {})}
        if isinstance(body, tuple):
            self._connection.request(method, path, None, {**headers, "Content-Length": body[2]})
            self._connection.sock.sendfile(*body)
        else:
            self._connection.request(method, path, body, headers)
        response = self._connection.getresponse()
        content, self._used = response.read(), time.monotonic()
        return response, content

    def call(self, method, path, body=None, headers=None):
        response, content = self.exchange(
            method, path, json.dumps(body).encode() if isinstance(body, dict) else body, headers
        )
        assert response.status < 300, content
        return json.loads(content or "null")

    def get(self, path, /, **query):
        return self.call("GET", f"{path}?{urlencode(query)}")

    def search(self, q, **filters):
        return self.get("/v2/memory/search", q=q, **filters)["items"]

    def begin(self, size, digest, **fields):
        return self.call("POST", "/v1/artifacts/chunks", {"sizeBytes": size, "sha256": digest, **fields})

    def upload(self, data, digest, **fields):
        """In one chunk, unless the hub has it, or as the client sends a small file. Gives the manifest."""
        if len(data) <= 64 << 10:
            content = base64.b64encode(data).decode()
            return self.call("POST", "/v1/artifacts", {"contentBase64": content, "sha256": digest, **fields})
        upload = self.begin(len(data), digest, chunkSize=64 << 20, **fields)
        route = f"/v1/artifacts/chunks/{upload['uploadId']}"
        if upload["missingChunks"]:
            self.call("PUT", f"{route}/0", data)
        return self.call("POST", f"{route}/commit", {})["artifact"]

    def finish(self, manifest):
        """Wait until the job has ended, which is when its text is searchable."""
        while True:
            job = self.get(f"/v1/derivations/{manifest['derivation']['jobId']}", wait=300)
            if job["status"] not in ("pending", "running"):
                assert job["status"] in ("completed", "partial"), job
                return job

    def erase(self, artifact_id):
        self.call("DELETE", f"/v1/artifacts/{artifact_id}")
        self.call("DELETE", f"/v1/trash/{artifact_id}")

    def text(self, manifest):
        pages = self.get(f"/v1/artifacts/{manifest['artifactId']}/text", maxChars=1_000_000)["pages"]
        return "\n".join(page["text"] for page in pages)


class Hub(HubProcess):
    def operator(self):
        return Caller(self.url, (self.state / "operator.token").read_text().strip())

    def caller(self, subject):
        return Caller(self.url, self.operator().call("POST", "/v1/tokens", {"subject": subject})["token"])

    def cpu_seconds(self):
        """Of the hub, and of its workers."""
        own, *workers = (
            sum(process.cpu_times()[:4]) for process in (psutil.Process(self.process.pid), *self.workers())
        )
        return own, sum(workers)

    def megabytes(self):
        """Resident now, apart from the mapped files of the index."""
        index = str(self.state / "index")
        maps = psutil.Process(self.process.pid).memory_maps()
        return sum(mapping.rss for mapping in maps if not mapping.path.startswith(index)) / 1e6

    def peak_megabytes(self):
        """The kernel's high-water mark, in which the mapped files of the index count too."""
        return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[1]) * 1024 / 1e6


@contextmanager
def running(folder, workers=CORES, **settings):
    folder.mkdir(parents=True, exist_ok=True)
    hub = Hub(folder / "state")
    try:
        # As installed without extras. The tests' environment has `accurate`.
        environment = os.environ | {"SHEAF_SECOND_OPINION": "false"} | settings
        hub.start("--workers", str(workers), "--rate-limit", "off", env=environment)
        anyone = Caller(hub.url)
        until(lambda: time.sleep(0.2) or anyone.exchange("GET", "/readyz")[0].status == 200, 3600)
        yield hub
    finally:
        hub.stop()


@contextmanager
def scanning(owner, scan):
    """Every worker is busy with OCR from before the block until after it."""
    manifest = owner.upload(*unseen(scan))
    job = f"/v1/derivations/{manifest['derivation']['jobId']}"
    try:
        until(lambda: owner.get(job, wait=0.2)["pagesDone"] >= CORES, 300)
        yield
        assert owner.get(job)["status"] == "running", "The scan ended before the measurement did."
    finally:
        owner.erase(manifest["artifactId"])
