"""The parsers. Only a sandboxed process imports them."""

from pathlib import Path
from typing import Protocol

from workers.document import Bounds, Kind, OcrSetup, Outline, Reading
from workers.protocol import Picture, Sketch


class Document(Protocol):
    """An open document. Any method may raise `Unreadable`."""

    outline: Outline

    def read(self, page: int, ocr_off: bool = False) -> Reading:
        """The first pass: quick, without OCR. It says whether the page needs more."""

    def recognise(self, page: int, setup: OcrSetup, force: bool) -> Reading:
        """The whole page, with OCR. With `force`, the picture is trusted over any text layer."""

    def draw(self, sketch: Sketch) -> Picture:
        """A page that exists, upright. Only words that a reading of it would serve are marked."""

    def close(self) -> None: ...


def open_document(path: Path, kind: Kind, bounds: Bounds) -> Document:
    """Open a blob. Readers are imported on first use, so that a worker loads only what its documents need."""
    if kind is Kind.TEXT:
        from workers.readers.plain import PlainDocument

        return PlainDocument(path, bounds)
    if kind is Kind.IMAGE:
        from workers.readers.image import ImageDocument

        return ImageDocument(path, bounds)
    from workers.readers.pdf.document import PdfDocument

    return PdfDocument(path, bounds)
