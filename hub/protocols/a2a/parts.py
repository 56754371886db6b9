"""Checking a message's parts as they were sent. The SDK would take one of two contents, and drop the other unsaid."""

import base64
from typing import Any

MAX_INLINE_BYTES = 262_144
MAX_PARTS = 64
MAX_DEPTH = 28


class BadPart(Exception):
    pass


def _check_base64(text: object, where: str) -> str:
    # Protobuf's JSON allows the URL-safe alphabet and no padding. The SDK's 0.3 reader would skip those letters.
    standard = "".join(text.split()).replace("-", "+").replace("_", "/") if isinstance(text, str) else "!"
    standard += "=" * (-len(standard) % 4)
    try:
        base64.b64decode(standard, validate=True)
    except ValueError:
        raise BadPart(f"The bytes of {where} are not base64.") from None
    return standard


def _checked(part: object, where: str, is_legacy: bool) -> dict[str, Any]:
    if not isinstance(part, dict):
        raise BadPart(f"{where} must be an object.")
    flat = dict(part)
    contents = [name for name in ("text", "raw", "url", "data") if flat.get(name) is not None]
    if isinstance(file := flat.pop("file", None), dict):
        renamed = {"bytes": "raw", "uri": "url", "name": "filename", "mimeType": "mediaType"}
        given = {new: file[old] for old, new in renamed.items() if file.get(old) is not None}
        contents += [name for name in ("raw", "url") if name in given]
        flat |= given
    if len(contents) != 1:
        raise BadPart(
            f"{where} must have exactly one of text, raw, url and data. In version 0.3 a file has bytes or uri."
        )
    if "raw" in contents:
        flat["raw"] = _check_base64(flat["raw"], where)
    if is_legacy and contents[0] in ("raw", "url"):
        file = {"bytes" if "raw" in contents else "uri": flat[contents[0]]}
        file |= {"name": flat.get("filename"), "mimeType": flat.get("mediaType")}
        return {"kind": "file", "file": file, "metadata": flat.get("metadata")}
    return flat


def fits_protobuf(value: object, depth: int = 0) -> bool:
    """Protobuf nests 100 messages deep, of which a level of JSON takes three, and holds every number as a double."""
    if isinstance(value, dict | list):
        members = value.values() if isinstance(value, dict) else value
        return depth < MAX_DEPTH and all(fits_protobuf(member, depth + 1) for member in members)
    return not isinstance(value, int) or abs(value) < 10**308


def is_legacy(call: object) -> bool:
    """Version 0.3 has a slash in each method's name."""
    return isinstance(call, dict) and "/" in str(call.get("method"))


def check_parts(call: dict[str, Any]) -> dict[str, Any]:
    """The call, with its parts in the form of its own version."""
    params = call.get("params")
    message = params.get("message") if isinstance(params, dict) else None
    if not (isinstance(message, dict) and isinstance(parts := message.get("parts"), list)):
        return call
    if not fits_protobuf(params):
        raise BadPart(f"A message nests {MAX_DEPTH} levels deep at most, and its numbers must fit a double.")
    if not 0 < len(parts) <= MAX_PARTS:
        raise BadPart(f"A message has from 1 to {MAX_PARTS} parts.")
    message["parts"] = [_checked(part, f"parts[{index}]", is_legacy(call)) for index, part in enumerate(parts)]
    return call
