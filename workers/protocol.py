"""What passes between a sandboxed process and its parent: one line of validated JSON for each message."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from workers.document import Bounds, Fault, Kind, OcrSetup, Outline, PageWarning, Reading

_LONGEST_NAME = 256
# A note fences a page with a longer run of backticks than the page holds, twice, and must still fit its size limit.
_UNFENCEABLE = "`" * 20_000


class Assignment(BaseModel):
    """A unit of work. `last` may lie past the end of the document."""

    path: Path
    kind: Kind
    first: int
    last: int
    # Without this, it is a first pass.
    ocr: OcrSetup | None = None
    force_ocr: bool = False
    bounds: Bounds
    # No further page is begun after this long, so that other documents get their turn.
    seconds: float = 1.5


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


class Refused(BaseModel):
    """The document cannot be opened, and trying again will not help."""

    message: Literal["refused"] = "refused"
    fault: Fault
    reason: str = Field(max_length=1000)


class Broke(BaseModel):
    """The process failed in a way that no reader foresaw, and is of no further use."""

    message: Literal["broke"] = "broke"
    fault: Fault
    where: str = Field(max_length=300)


Message = Ready | Opened | PageRead | Finished | Refused | Broke
MESSAGE: TypeAdapter[Message] = TypeAdapter(Annotated[Message, Field(discriminator="message")])


@dataclass
class Outcome:
    """How far an assignment got. The readings are of consecutive pages from its first."""

    outline: Outline | None = None
    readings: list[Reading] = field(default_factory=list)
    refusal: Refused | None = None
    # What ended the process while it was on the next page, or while it opened the document.
    crash: Fault | None = None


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
