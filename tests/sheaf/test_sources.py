import gzip
import io
import os
import tracemalloc
from types import SimpleNamespace

import pytest

from sheaf import Client, ErrorCode, SheafError
from sheaf._sources import opened
from tests.support.hubs import sha256

DATA = os.urandom(200_000)


async def test_bytes_and_file_objects_are_uploaded(idle_hub, tmp_path):
    (tmp_path / "plain.bin").write_bytes(b"head" + DATA)
    (tmp_path / "packed.gz").write_bytes(gzip.compress(DATA))
    trickle = io.BytesIO(DATA)
    async with Client(idle_hub.url, idle_hub.alpha.token) as client:
        with (tmp_path / "plain.bin").open("rb") as plain, gzip.open(tmp_path / "packed.gz") as packed:
            plain.read(4)
            stream = SimpleNamespace(read=lambda size: trickle.read(min(size, 999)))
            sources = [DATA, memoryview(DATA), io.BytesIO(DATA), stream, packed]
            for number, source in enumerate(sources):
                manifest = await client.upload(source, filename=f"{number}.bin", chunk_size=50_000)
                assert manifest.sha256 == sha256(DATA)
            manifest = await client.upload(path=plain, chunk_size=50_000)
            assert (manifest.filename, manifest.sha256, plain.closed) == ("plain.bin", sha256(DATA), False)
        repeats = []
        for expected in ([], [1]):
            manifest = await client.upload(b"", on_unchanged=lambda: repeats.append(1))
            assert (manifest.filename, manifest.size_bytes, repeats) == (None, 0, expected)
        with pytest.raises(TypeError, match="rb"):
            await client.upload(io.StringIO("Text."))


async def test_an_endless_stream_is_not_held_in_memory_and_ends_at_the_limit():
    async def largest():
        return 48 << 20

    tracemalloc.start()
    try:
        with pytest.raises(SheafError) as refusal:
            async with opened(SimpleNamespace(read=bytes), largest):
                pass
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert refusal.value.code == ErrorCode.ARTIFACT_TOO_LARGE and peak < 24 << 20
