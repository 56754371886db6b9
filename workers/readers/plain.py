"""Plain text, cut into pages."""

from collections.abc import Iterator
from pathlib import Path

import charset_normalizer

from workers.document import Bounds, Fault, OcrSetup, Outline, Reading, Unreadable
from workers.readers.characters import clean

PAGE_CHARACTERS = 4000


class PlainDocument:
    def __init__(self, path: Path, bounds: Bounds) -> None:
        with path.open("rb") as file:
            data = file.read(bounds.document_bytes)
            cut = bool(file.read(1))
        match = charset_normalizer.from_bytes(data).best()
        if match is None:
            raise Unreadable(Fault.MALFORMED_DOCUMENT, "The file is not text in a known encoding. Save it as UTF-8.")
        self._pages = list(_paginate(clean(str(match))))
        self.outline = Outline(page_count=len(self._pages), cut=cut)

    def read(self, page: int) -> Reading:
        return Reading(page=page, text=self._pages[page - 1])

    def recognise(self, page: int, setup: OcrSetup, force: bool) -> Reading:
        return self.read(page)

    def close(self) -> None:
        self._pages.clear()


def _paginate(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > PAGE_CHARACTERS:
        end = start + PAGE_CHARACTERS
        for mark in ("\n\n", "\n", " "):
            if (found := text.rfind(mark, start + PAGE_CHARACTERS // 2, end)) >= 0:
                end = found + len(mark)
                break
        yield text[start:end]
        start = end
    yield text[start:]
