"""A note as a file: YAML front matter, then the body verbatim."""

import re
from datetime import UTC, datetime
from typing import Any, ClassVar

import yaml
from pydantic import ValidationError

from hub.auth.tokens import OPERATOR
from sheaf.models import Note, NoteOrigin
from sheaf.models.notes import MAX_BODY_BYTES, NOTE_SCHEMA

# What a file is read with while the catalog has yet to say which note it is.
NO_ID, NO_TIME = "mem_" + "0" * 32, datetime.min.replace(tzinfo=UTC)

_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|\Z)", re.DOTALL)
_NOT_IN_FRONT_MATTER = {"body", "role", "trust"}
_LISTS = ("tags", "about", "participants", "artifacts")
# Far more than a note needs. Without them a small file could cost far more to build and validate than to read.
_MOST_VALUES, _MOST_LEVELS, _MOST_TAGS_AND_ALIASES = 10_000, 64, 100
_LONGEST_NUMBER = 100
_OPENING = (
    yaml.BlockMappingStartToken,
    yaml.BlockSequenceStartToken,
    yaml.FlowMappingStartToken,
    yaml.FlowSequenceStartToken,
)
_CLOSING = (yaml.BlockEndToken, yaml.FlowMappingEndToken, yaml.FlowSequenceEndToken)


class InvalidNote(Exception):
    """The message names the cause, and quotes nothing of the file."""


class _Loader(yaml.CSafeLoader):
    """Every scalar but null is a string, so `title: no` and `project: 1.10` mean what they say."""

    yaml_implicit_resolvers: ClassVar[Any] = {  # type: ignore[misc]
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith(":null")]
        for first, resolvers in yaml.CSafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        # Else the last would win, and of two visibilities that may be the wider.
        if len(mapping) < len(node.value):
            raise InvalidNote(f"Its front matter gives a property twice, from line {node.start_mark.line + 2}.")
        return mapping

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        """Nothing is merged, since each line with `!!merge` could double the work."""

    def construct_short_int(self, node: yaml.ScalarNode) -> int:
        """`!!int 1:2:3` is in base 60, which takes quadratic time to read."""
        if len(self.construct_scalar(node)) > _LONGEST_NUMBER:
            raise InvalidNote(f"Its front matter has a number of more than {_LONGEST_NUMBER} digits. Remove `!!int`.")
        return self.construct_yaml_int(node)


_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.construct_short_int)


def _load(front: str) -> object:
    """The tokens are counted first, which stops at a limit before anything is built."""
    values = levels = references = 0
    for token in yaml.scan(front, _Loader):
        if isinstance(token, yaml.ScalarToken):
            values += 1
        elif isinstance(token, _OPENING):
            values, levels = values + 1, levels + 1
        elif isinstance(token, _CLOSING):
            levels = max(levels - 1, 0)
        elif isinstance(token, (yaml.TagToken, yaml.AliasToken)):
            references += 1
        elif isinstance(token, yaml.DirectiveToken) and token.name == "TAG":
            raise InvalidNote("Its front matter has a `%TAG` directive. Remove that line.")
        if values > _MOST_VALUES or levels > _MOST_LEVELS or references > _MOST_TAGS_AND_ALIASES:
            raise InvalidNote(
                f"Its front matter may have {_MOST_VALUES:,} values, {_MOST_LEVELS} levels, and "
                f"{_MOST_TAGS_AND_ALIASES} YAML tags and aliases at most. Move the rest into the body."
            )
    return yaml.load(front, _Loader)


class _Dumper(yaml.CSafeDumper):
    pass


# Only the double-quoted style keeps every line break and control character as it was, and on one line.
_Dumper.add_representer(
    str,
    lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, None if text.isprintable() else '"'),
)


def render(note: Note) -> bytes:
    fields = note.model_dump(mode="json", exclude=_NOT_IN_FRONT_MATTER, exclude_none=True)
    ordered = {"schema": NOTE_SCHEMA, "id": note.id} | {name: value for name, value in fields.items() if value != []}
    front = yaml.dump(ordered, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=1 << 20)
    return f"---\n{front}---\n{note.body}".encode()


def _is_origin(value: object) -> bool:
    """A person may have a property of that name, with a meaning of their own."""
    try:
        NoteOrigin.model_validate(value)
    except ValidationError:
        return False
    return True


def parse(data: bytes, note_id: str, recorded_at: datetime) -> Note:
    """A person need only give the type, title and visibility. The other arguments count where the file is silent."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InvalidNote("It is not UTF-8. Save it as UTF-8.") from None
    # The hub writes this line with LF. CRLF here is an editor's, and so no part of the body either.
    if text.partition("\n")[0].endswith("\r"):
        text = text.replace("\r\n", "\n")
    front = _FRONT_MATTER.match(text)
    if front is None:
        raise InvalidNote("It does not begin with front matter between two lines of `---`.")
    try:
        fields = _load(front[1] or "")
    except InvalidNote:
        raise
    except Exception as error:
        # Not only YAMLError: a value that does not fit its `!!tag` raises whatever its constructor happens to.
        mark = getattr(error, "problem_mark", None)
        raise InvalidNote("Its front matter is not YAML" + (f" (line {mark.line + 2})." if mark else ".")) from None
    if not isinstance(fields, dict):
        raise InvalidNote("Its front matter must give type, title and visibility.")
    body = text[front.end() :]
    if len(body.encode()) > MAX_BODY_BYTES:
        raise InvalidNote(f"Its body has more than {MAX_BODY_BYTES:,} bytes. Split it.")
    if fields.get("schema") not in (None, NOTE_SCHEMA):
        raise InvalidNote(f"Its schema is not {NOTE_SCHEMA}. If a newer Sheaf wrote it, upgrade this one.")
    defaults = {
        "id": note_id,
        "author": OPERATOR,
        "recordedAt": recorded_at,
        "source": {"kind": "filesystem"},
    }
    given = {name: value for name, value in fields.items() if value is not None and name not in _NOT_IN_FRONT_MATTER}
    # As Obsidian has them: one tag needs no list, and `source` is where a clipping came from.
    given |= {name: [given[name]] for name in _LISTS if isinstance(given.get(name), str)}
    if not isinstance(given.get("source"), dict):
        given.pop("source", None)
    if "origin" in given and not _is_origin(given["origin"]):
        del given["origin"]
    try:
        return Note.model_validate(defaults | given | {"body": body})
    except ValidationError as error:
        first = error.errors()[0]
        raise InvalidNote(f"In its front matter, {'.'.join(map(str, first['loc']))}: {first['msg']}.") from None
