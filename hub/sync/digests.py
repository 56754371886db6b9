"""The digests of a folder's files, kept between runs. They say nothing of what a hub holds, and may be lost."""

import asyncio
import hashlib
import os
import tempfile
import time
from collections.abc import Container
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from pydantic import TypeAdapter

from hub.sync.folder import Stamp, why_skipped

_ENTRIES = TypeAdapter(dict[str, tuple[Stamp, str]])
_BLOCK = 1 << 20
_SAVE_SECONDS = 10
_SECOND_NS = 10**9


async def digest_of(file: BinaryIO) -> str:
    digest = hashlib.sha256()

    def take_block() -> bool:
        digest.update(block := file.read(_BLOCK))
        return len(block) == _BLOCK

    # Block by block, so that Ctrl-C need not wait for the end of a large file.
    while await asyncio.to_thread(take_block):
        pass
    return digest.hexdigest()


def _cache_file(root: Path) -> Path | None:
    home = Path(os.environ.get("XDG_CACHE_HOME", ""))
    try:
        home = home if home.is_absolute() else Path.home() / ".cache"
    except RuntimeError:
        return None
    file = Path(os.path.realpath(home), "sheaf", "sync", f"{hashlib.sha256(bytes(root)).hexdigest()}.json")
    would_be_sent = file.is_relative_to(root) and not why_skipped(file.relative_to(root).as_posix())
    return None if would_be_sent else file


def is_settled(stamp: Stamp, now_ns: int) -> bool:
    """File times move in ticks, of up to 2 s where they have no fraction. A write in the same tick leaves no trace."""
    tick = _SECOND_NS // 20 if stamp.ctime_ns % _SECOND_NS else 2 * _SECOND_NS
    return stamp.ctime_ns + tick < now_ns


class Digests:
    def __init__(self, root: Path, paths: Container[str], *, read_only: bool) -> None:
        file = _cache_file(root)
        self._file = None if read_only else file
        self._entries: dict[str, tuple[Stamp, str]] = {}
        self._is_saved, self._saved_at = True, time.monotonic()
        with suppress(OSError, ValueError):
            stored = _ENTRIES.validate_json(file.read_bytes()) if file else {}
            self._entries = {path: entry for path, entry in stored.items() if path in paths}

    def get(self, path: str, stamp: Stamp) -> str | None:
        entry = self._entries.get(path)
        return entry[1] if entry and entry[0] == stamp else None

    def put(self, path: str, stamp: Stamp, digest: str, read_from_ns: int) -> None:
        if is_settled(stamp, read_from_ns):
            self._entries[path], self._is_saved = (stamp, digest), False
        if time.monotonic() > self._saved_at + _SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        if self._file and not self._is_saved:
            with suppress(OSError):
                self._file.parent.mkdir(0o700, parents=True, exist_ok=True)
                descriptor, name = tempfile.mkstemp(dir=self._file.parent)
                try:
                    with open(descriptor, "wb") as partial:  # noqa: PTH123
                        partial.write(_ENTRIES.dump_json(self._entries))
                    Path(name).replace(self._file)
                finally:
                    Path(name).unlink(missing_ok=True)
        self._is_saved, self._saved_at = True, time.monotonic()
