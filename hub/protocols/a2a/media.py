"""The media types that the hub takes in a message to itself, and those in which it answers."""

from collections.abc import Iterable

from workers.formats import PLAIN_TEXT, READERS

TEXT, DATA, ANY_FILE = PLAIN_TEXT, "application/json", "application/octet-stream"
READ_TYPES = sorted({name for reader in READERS.values() for name in reader.media_types})

# Text of any kind is read as plain text. Office formats have many names, and one reader tells them apart.
_READ_BEGINNINGS = (
    "text/",
    "message/",
    "application/vnd.openxmlformats-officedocument.",
    "application/vnd.ms-word.",
    "application/vnd.ms-excel.",
    "application/vnd.ms-powerpoint.",
)
_READ_ENDINGS = ("json", "jsonl", "xml", "yaml", "toml", "/javascript", "/sql", "/x-sh")
_OTHER_NAMES = ("image/jpg", "application/x-pdf", "application/csv", "application/x-zip-compressed")
# Clients of version 0.3 often name a part's kind, and plain text passes for Markdown.
_MODES = {"text": TEXT, "text/markdown": TEXT, "data": DATA, "json": DATA, "file": "*/*"}


def _bare(media_type: str) -> str:
    return media_type.partition(";")[0].strip().lower()


def may_be_read(declared: str) -> bool:
    name = _bare(declared)
    known = ("", ANY_FILE, *_OTHER_NAMES, *map(str.lower, READ_TYPES))
    return name in known or name.startswith(_READ_BEGINNINGS) or name.endswith(_READ_ENDINGS)


def accepts(modes: Iterable[str], media_type: str) -> bool:
    """A sender who names no output mode takes any."""
    named, name = {_MODES.get(mode, mode) for mode in map(_bare, modes)}, _bare(media_type)
    return not named or not named.isdisjoint({name, f"{name.partition('/')[0]}/*", "*/*"})
