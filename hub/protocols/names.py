"""From what a person or an agent calls an artifact or a collection to its id. The command line and MCP share it."""

import re
import unicodedata
from collections.abc import AsyncIterator

from pydantic import ValidationError

from sheaf import Client, ErrorCode, SheafError
from sheaf.models import Collection, Filters, Manifest

_ARTIFACT_ID, _COLLECTION_ID = re.compile(r"art_[^./]*"), re.compile("col_[0-9a-f]{32}")
_MOST_LISTED = 10


async def own_collection(client: Client, name: str) -> Collection | None:
    """A name means the caller's own, so that nobody can slip theirs in its place by sharing it."""
    found = [collection async for collection in client.collections(name)]
    subject = (await client.capabilities()).principal.subject if found else None
    return next((collection for collection in found if collection.owner == subject), None)


async def collection_id(client: Client, name: str) -> str:
    if _COLLECTION_ID.fullmatch(name):
        return name
    if own := await own_collection(client, name):
        return own.collection_id
    others = [f"{it.collection_id} (of {it.owner})" async for it in client.collections(name)][:_MOST_LISTED]
    advice = f" Another owner's is named by its id: {', '.join(others)}." if others else ""
    raise SheafError(ErrorCode.NOT_FOUND, f"You have no collection named {name}.{advice}")


async def artifact_id(client: Client, name: str) -> str:
    """An id, a filename, a path, or a collection's name or id with `/` and a path. It must fit exactly one."""
    if _ARTIFACT_ID.fullmatch(name):
        return name
    found = {manifest.artifact_id: manifest async for manifest in _called(client, name)}
    if not found:
        raise SheafError(ErrorCode.NOT_FOUND, f"No artifact that you may read is named {name}.")
    if len(found) > 1:
        lines = [_told_apart(manifest) for manifest in list(found.values())[:_MOST_LISTED]]
        message = f"{len(found)} artifacts are named {name}. Give the id or the path of one:"
        raise SheafError(ErrorCode.INVALID_REQUEST, "\n".join([message, *lines]))
    return next(iter(found))


async def _called(client: Client, name: str) -> AsyncIterator[Manifest]:
    for spelling in {name, *(unicodedata.normalize(form, name) for form in ("NFC", "NFD"))} - {""}:
        async for manifest in client.artifacts(filename=spelling):
            yield manifest
    first, _, rest = name.partition("/")
    try:
        places = [Filters(path=name)]
        if rest and _COLLECTION_ID.fullmatch(first):
            places.append(Filters(collection_id=first, path=rest))
        elif rest and (own := await own_collection(client, first)):
            places.append(Filters(collection_id=own.collection_id, path=rest))
    except ValidationError:
        return
    for place in places:
        async for manifest in client.artifacts(filters=place):
            # The filter takes a folder too, and only a file is meant.
            if manifest.path == place.path:
                yield manifest


def _told_apart(manifest: Manifest) -> str:
    place = f"{manifest.collection_id}/{manifest.path}" if manifest.collection_id else "in no collection"
    facts = f"{manifest.size_bytes:,} bytes, by {manifest.created_by} on {manifest.created_at:%Y-%m-%d %H:%M} UTC"
    return f"  {manifest.artifact_id}  {' '.join(place.split())}  ({facts})"
