"""What passes between a sandboxed process and its parent: one line of validated JSON for each message."""

import struct
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from workers.document import Bounds, Fault, Kind, OcrSetup, Outline, PageWarning, Reading

_LONGEST_NAME = 256
# A note fences a page with a longer run of backticks than the page holds, twice, and must still fit its size limit.
_UNFENCEABLE = "`" * 20_000
# A page of A4 at the greatest width fits. A longer one comes out narrower than was asked.
PICTURE_PIXELS, PICTURE_SIDE = 9_000_000, 16_000
_PNG_START, _PNG_END = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"\0\0\0\0IEND\xaeB`\x82"


class Assignment(BaseModel):
    """A unit of work. `last` may lie past the end of the document."""

    request: Literal["read"] = "read"
    path: Path
    kind: Kind
    first: int
    last: int
    # Without this, it is a first pass.
    ocr: OcrSetup | None = None
    force_ocr: bool = False
    # No OCR will follow this first pass. Pictures among real text then get `PICTURE_NOT_READ` without being looked at.
    ocr_off: bool = False
    bounds: Bounds
    # No further page is begun after this long, so that other documents get their turn.
    seconds: float = 1.5


class Sketch(BaseModel):
    """Asks for the picture of one page."""

    request: Literal["draw"] = "draw"
    path: Path
    kind: Kind
    page: int
    width: int = Field(ge=64, le=2400)
    # What to mark, spelt as in the page's text.
    words: list[str] = Field(default_factory=list)
    # Without this, a scan is neither marked nor turned.
    ocr: OcrSetup | None = None
    # The page's text was read with `Assignment.force_ocr`.
    force_ocr: bool = False
    bounds: Bounds


REQUEST: TypeAdapter[Assignment | Sketch] = TypeAdapter(Annotated[Assignment | Sketch, Field(discriminator="request")])


class Ready(BaseModel):
    message: Literal["ready"] = "ready"
    confined: list[Literal["files", "tcp", "signals"]]


class Opened(BaseModel):
    message: Literal["opened"] = "opened"
    outline: Outline


class PageRead(BaseModel):
    message: Literal["page"] = "page"
    reading: Reading


class Finished(BaseModel):
    message: Literal["finished"] = "finished"


class Drawn(BaseModel):
    """The PNG follows this line, as `size` bytes."""

    message: Literal["drawn"] = "drawn"
    size: int = Field(gt=0, le=4 * PICTURE_PIXELS)
    marks: int = Field(ge=0)


class NoSuchPage(BaseModel):
    message: Literal["no page"] = "no page"


class Refused(BaseModel):
    """The document cannot be opened or its page drawn, and trying again will not help."""

    message: Literal["refused"] = "refused"
    fault: Fault
    reason: str = Field(max_length=1000)


class Broke(BaseModel):
    """The process failed in a way that no reader foresaw, and is of no further use."""

    message: Literal["broke"] = "broke"
    fault: Fault
    where: str = Field(max_length=300)


Message = Ready | Opened | PageRead | Finished | Drawn | NoSuchPage | Refused | Broke
MESSAGE: TypeAdapter[Message] = TypeAdapter(Annotated[Message, Field(discriminator="message")])


@dataclass
class Outcome:
    """How far an assignment got. The readings are of consecutive pages from its first."""

    outline: Outline | None = None
    readings: list[Reading] = field(default_factory=list)
    refusal: Refused | None = None
    # What ended the process while it was on the next page, or while it opened the document.
    crash: Fault | None = None


@dataclass(frozen=True)
class Picture:
    png: bytes
    marks: int


def is_bounded_png(data: bytes) -> bool:
    """Whether these bytes begin and end as a PNG does, and state a size that is safe to show."""
    if not (data.startswith(_PNG_START) and data.endswith(_PNG_END)):
        return False
    width, height = struct.unpack_from(">II", data, len(_PNG_START))
    # Each side may have been rounded up.
    return all(0 < side <= PICTURE_SIDE for side in (width, height)) and (width - 1) * (height - 1) <= PICTURE_PIXELS


def _clip(text: str, size: int) -> str:
    start = text[:size]
    if (run := start.find(_UNFENCEABLE)) >= 0:
        start = start[: run + len(_UNFENCEABLE)]
    return start.encode(errors="replace")[:size].decode(errors="ignore")


def _name(text: str | None) -> str | None:
    return " ".join((text or "").replace("\0", "").split())[:_LONGEST_NAME] or None


def bounded_outline(outline: Outline) -> Outline:
    return outline.model_copy(update={"title": _name(outline.title), "page_count": min(outline.page_count, 2**31 - 1)})


def bounded(reading: Reading, bounds: Bounds) -> Reading:
    """Cut a page to its limit, and make it say so. The parent does this again, as it cannot trust the child."""
    text, hidden = _clip(reading.text, bounds.page_bytes), _clip(reading.hidden_text, bounds.page_bytes)
    warnings, fault = list(reading.warnings), reading.fault
    if len(text) < len(reading.text) or len(hidden) < len(reading.hidden_text):
        warnings.append(PageWarning.TRUNCATED)
        fault = fault or Fault.TEXT_LIMIT
    if not text.strip():
        warnings.append(PageWarning.NO_TEXT)
    changes = {"text": text, "hidden_text": hidden, "label": _name(reading.label), "fault": fault}
    return reading.model_copy(update={**changes, "warnings": list(dict.fromkeys(warnings))})
