"""Writing a collection into a folder: each original, and its Markdown beside it."""

import asyncio
import unicodedata
from collections.abc import Callable
from pathlib import Path

from pydantic import Field

from hub.protocols import names
from hub.sync.digests import digest_of
from hub.sync.export_markdown import is_unedited, markdown_of
from hub.sync.export_names import Place, Places, plan
from hub.sync.parallel import for_each
from hub.sync.sending import FILES_AT_ONCE, current_versions
from hub.sync.summary import Remark, why_unread
from hub.sync.target import Target, open_target
from sheaf import Client
from sheaf.models import Manifest
from sheaf.models._base import Model


class Exported(Model):
    collection_id: str
    # These two name files in the folder, the Markdown among them.
    written: list[str] = Field(default_factory=list)
    unchanged: list[str] = Field(default_factory=list)
    # From the name that a file would have had, to the one that it has.
    renamed: dict[str, str] = Field(default_factory=dict)
    # These two name paths in the collection.
    unread: list[Remark] = Field(default_factory=list)
    failed: list[Remark] = Field(default_factory=list)


def _without_case(name: str) -> str:
    return unicodedata.normalize("NFD", name.upper().casefold())


async def export_collection(
    client: Client,
    collection: str,
    folder: Path,
    *,
    overwrite: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Exported:
    """Without `overwrite`, a file is replaced only if the hub holds its bytes too, or if it is unedited Markdown."""
    found = await client.collection(await names.collection_id(client, collection))
    stored = await current_versions(client, found.collection_id)
    result, done = Exported(collection_id=found.collection_id), 0

    async def export(path: str) -> None:
        nonlocal done
        try:
            await writer.write(path, stored[path], places[path])
        finally:
            done += 1
            if progress:
                progress(done, len(stored))

    with open_target(folder) as target:
        writer = _Writer(client, target, result, overwrite)
        places = plan(stored, _without_case if target.ignores_case else str)
        result.failed = await for_each(places, export, FILES_AT_ONCE)
    result.written.sort()
    result.unchanged.sort()
    result.unread.sort(key=lambda remark: remark.path)
    return result


class _Writer:
    def __init__(self, client: Client, target: Target, result: Exported, overwrite: bool) -> None:
        self._client = client
        self._target = target
        self._result = result
        self._overwrite = overwrite

    async def write(self, path: str, manifest: Manifest, places: Places) -> None:
        self._count(path, places.original, await self._write_original(manifest, places.original))
        found = await markdown_of(self._client, manifest)
        content, gap = found or (None, why_unread(manifest) or "It is still being read. Export again later.")
        if gap:
            self._result.unread.append(Remark.on(path, gap))
        is_new = await asyncio.to_thread(self._write_markdown, content, places.markdown)
        if content:
            self._count("/".join(places.original) + ".md", places.markdown, is_new)

    def _count(self, wanted: str, place: Place, is_new: bool) -> None:
        name = "/".join(place)
        (self._result.written if is_new else self._result.unchanged).append(name)
        if name != wanted:
            self._result.renamed[wanted] = name

    async def _write_original(self, manifest: Manifest, place: Place) -> bool:
        digest = await self._digest_at(place)
        if digest == manifest.sha256:
            return False
        if not await self._may_replace(manifest, place, digest):
            raise _in_the_way(place)
        staged = self._target.staged()
        try:
            await self._client.download(manifest.artifact_id, staged)
            # A download can take long enough for someone to save a file there.
            if not self._overwrite and await self._digest_at(place) != digest:
                raise _in_the_way(place)
            self._target.put(staged, place)
        finally:
            staged.unlink(missing_ok=True)
        return True

    async def _may_replace(self, manifest: Manifest, place: Place, digest: str | None) -> bool:
        if self._overwrite or not self._target.holds(place):
            return True
        return digest in {version.sha256 async for version in self._client.versions(manifest.artifact_id)}

    async def _digest_at(self, place: Place) -> str | None:
        if (file := self._target.open(place)) is None:
            return None
        with file:
            return await digest_of(file)

    def _write_markdown(self, content: bytes | None, place: Place) -> bool:
        before = b""
        if file := self._target.open(place):
            with file:
                before = file.read()
        if content == before:
            return False
        if content is None:
            # The text of an earlier version would pass for that of this one.
            if is_unedited(before):
                self._target.remove(place)
            return False
        if not (self._overwrite or is_unedited(before)) and self._target.holds(place):
            raise _in_the_way(place)
        staged = self._target.staged()
        staged.write_bytes(content)
        self._target.put(staged, place)
        return True


def _in_the_way(place: Place) -> ValueError:
    return ValueError(f"Another {place[-1]} is already there, and was kept. Move it away, or use --overwrite.")
