"""The parsers. Only a sandboxed process imports them."""

from pathlib import Path
from typing import Protocol

from workers.document import Bounds, Kind, OcrSetup, Outline, Reading


class Document(Protocol):
    """An open document. Any method may raise `Unreadable`."""

    outline: Outline

    def read(self, page: int) -> Reading:
        """The first pass: quick, without OCR. It says whether the page needs more."""

    def recognise(self, page: int, setup: OcrSetup, force: bool) -> Reading:
        """The whole page, with OCR. With `force`, the picture is trusted over any text layer."""

    def close(self) -> None: ...


def open_document(path: Path, kind: Kind, bounds: Bounds) -> Document:
    raise NotImplementedError
