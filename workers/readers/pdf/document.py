"""A PDF, page by page."""

from contextlib import closing
from pathlib import Path

import pypdfium2 as pdfium

from workers.document import Bounds, Fault, OcrSetup, Outline, Reading, Unreadable
from workers.readers.characters import clean


class PdfDocument:
    def __init__(self, path: Path, bounds: Bounds) -> None:
        self._bounds = bounds
        try:
            self._pdf = pdfium.PdfDocument(path)
        except pdfium.PdfiumError as error:
            if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
                raise Unreadable(Fault.PASSWORD_REQUIRED, "The PDF needs a password. Upload a copy without.") from error
            raise Unreadable(Fault.MALFORMED_DOCUMENT, "The PDF is damaged. Export it again.") from error
        self.outline = Outline(page_count=len(self._pdf), title=clean(self._pdf.get_metadata_value("Title")) or None)

    def read(self, page: int) -> Reading:
        with closing(self._pdf[page - 1]) as sheet:
            text = clean(sheet.get_textpage().get_text_range())
            return Reading(page=page, text=text, needs_ocr=not text.strip() and any(sheet.get_objects()))

    def recognise(self, page: int, setup: OcrSetup, force: bool) -> Reading:
        from workers.ocr.basic import recognise

        with closing(self._pdf[page - 1]) as sheet:
            width, height = sheet.get_size()
            scale = min(200 / 72, (self._bounds.rendered_pixels / width / height) ** 0.5)
            return recognise(page, sheet.render(scale, grayscale=True).to_pil(), setup)

    def close(self) -> None:
        self._pdf.close()
