"""Whatever is sent, repeated, taken back or interrupted, an upload is what a simple model says it is."""

import asyncio
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from hub.runtime.settings import Settings
from hub.runtime.wiring import open_hub
from ingest.access import Principal
from ingest.uploads.intake import Intake
from ingest.uploads.service import Uploads
from sheaf import SheafError
from sheaf.models import Scope, UploadRequest
from tests.support.hubs import Clock, sha256

SENDER = Principal("agent.alpha", frozenset({Scope.ARTIFACT_WRITE, Scope.ARTIFACT_READ}))


async def in_one_piece(data):
    yield data


class UploadMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder, self.runner, self.opened = tempfile.TemporaryDirectory(), asyncio.Runner(), ExitStack()
        self.clock = Clock()
        self.open()

    def open(self):
        self.hub = self.opened.enter_context(open_hub(Settings(state=Path(self.folder.name), workers=0), self.clock))

    def shut(self):
        self.runner.run(self.hub.services[Intake].close())
        self.opened.close()

    def teardown(self):
        self.shut()
        self.runner.close()
        self.folder.cleanup()

    def refused(self, code, action):
        with pytest.raises(SheafError) as raised:
            action()
        assert raised.value.code == code

    def send(self, index, body, digest=None):
        return self.runner.run(self.hub.services[Intake].chunk(SENDER, self.id, index, body, None, digest))

    @initialize(data=st.binary(max_size=12), step=st.integers(2, 5))
    def begin(self, data, step):
        request = UploadRequest(size_bytes=len(data), sha256=sha256(data), chunk_size=step, derive=False)
        self.id = self.hub.services[Uploads].begin(SENDER, request)[0].upload_id
        self.data, self.true = data, [data[start : start + step] for start in range(0, len(data), step)]
        self.held, self.status = {}, "pending"

    @rule(number=st.integers(0, 5), honest=st.sampled_from([True, True, True, False]))
    def put(self, number, honest):
        if not self.true:
            return
        index = number % len(self.true)
        chunk = self.true[index] if honest else bytes(byte ^ 1 for byte in self.true[index])
        if index not in self.held and self.status != "pending":
            self.refused("STATE_CONFLICT", lambda: self.send(index, in_one_piece(chunk)))
        elif self.held.get(index, chunk) != chunk:
            self.refused("ARTIFACT_CONFLICT", lambda: self.send(index, in_one_piece(chunk)))
        else:
            assert self.send(index, in_one_piece(chunk)).duplicate == (index in self.held)
            self.held[index] = chunk

    @rule()
    def put_the_rest(self):
        for index in set(range(len(self.true))) - set(self.held):
            self.put(index, honest=True)

    @rule(number=st.integers(0, 5), flaw=st.sampled_from(["short", "long", "digest", "broken off"]))
    def put_a_flawed_chunk(self, number, flaw):
        async def body():
            yield b"\xff" * (size + {"short": -1, "long": 1}.get(flaw, 0))
            if flaw == "broken off":
                raise SheafError("INVALID_REQUEST", "The body broke off.")

        if self.true:
            index = number % len(self.true)
            size = len(self.true[index])
            with pytest.raises(SheafError):
                self.send(index, body(), sha256(b"") if flaw == "digest" else None)

    @rule(number=st.integers(0, 5))
    def take_back(self, number):
        if self.status != "pending":
            self.refused("STATE_CONFLICT", lambda: self.hub.services[Uploads].forget(SENDER, self.id, 0))
        elif self.true:
            self.hub.services[Uploads].forget(SENDER, self.id, number % len(self.true))
            self.held.pop(number % len(self.true), None)

    @rule()
    def hash_ahead(self):
        while self.hub.services[Uploads].hash_ahead(self.id):
            pass

    @rule()
    def commit(self):
        def commit():
            return self.hub.services[Uploads].commit(SENDER, self.id, None)

        if self.status in ("canceled", "expired"):
            self.refused("STATE_CONFLICT", commit)
        elif len(self.held) < len(self.true):
            self.refused("CHUNKS_MISSING", commit)
        elif self.held != dict(enumerate(self.true)):
            self.refused("CHECKSUM_MISMATCH", commit)
        else:
            assert commit().replayed == (self.status == "completed")
            self.status = "completed"

    @rule(how=st.sampled_from(["restart"] * 6 + ["canceled", "expired"]))
    def interrupt(self, how):
        if how == "restart":
            self.shut()
            self.open()
        elif self.status == "pending":
            self.clock.advance(hours=25) if how == "expired" else self.hub.services[Uploads].cancel(SENDER, self.id)
            self.hub.services[Uploads].sweep()
            self.status, self.held = how, {}

    @invariant()
    def agrees_with_the_model(self):
        upload = self.hub.services[Uploads].get(SENDER, self.id)
        missing = {index for first, last in upload.missing_chunks for index in range(first, last + 1)}
        assert (upload.status, missing) == (self.status, set(range(len(self.true))) - set(self.held))

    @invariant()
    def nothing_unverified_is_in_the_store(self):
        blobs = [path.read_bytes() for path in self.hub.stores.state.blobs.rglob("*") if path.is_file()]
        assert blobs == ([self.data] if self.status == "completed" else [])
        assert len(list(self.hub.stores.state.staging.iterdir())) == (self.status == "pending")


TestUploadMachine = UploadMachine.TestCase
TestUploadMachine.settings = settings(max_examples=40, stateful_step_count=25)
