"""Pictures of a page, with chosen objects left out."""

from __future__ import annotations

import math
from collections.abc import Iterable

import pypdfium2 as pdfium
from PIL import Image
from pypdfium2 import raw

from workers.document import Bounds
from workers.ocr.layout import Box
from workers.readers.pdf import bindings as c
from workers.readers.pdf.survey import Span, Survey

# Tesseract's coordinates have 16 bits.
_LONGEST_SIDE = 32_000


class Canvas:
    def __init__(self, page: pdfium.PdfPage, survey: Survey, bounds: Bounds) -> None:
        self._page = page
        self._survey = survey
        self._most_pixels = bounds.rendered_pixels
        self.oversized = [picture for picture in survey.pictures if picture.pixels > bounds.source_pixels]
        for picture in self.oversized:
            c.set_active(picture.handle, 0)

    def affordable(self, scale: float, area: Box | None = None) -> float:
        """This scale, or the largest at which the area fits the bounds."""
        area = area or self._survey.frame
        return min(scale, math.sqrt(self._most_pixels / area.area), _LONGEST_SIDE / max(area.width, area.height))

    def render(self, scale: float, without: Iterable[Span], area: Box | None = None, grey: bool = True) -> Image.Image:
        frame = self._survey.frame.scaled(scale)
        left, top, right, bottom = map(round, area.scaled(scale) if area else frame)
        bitmap = pdfium.PdfBitmap.new_native(
            max(1, right - left), max(1, bottom - top), raw.FPDFBitmap_Gray if grey else raw.FPDFBitmap_BGR
        )
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, bitmap.width, bitmap.height)
        handles = [span.handle for span in without]
        for handle in handles:
            c.set_active(handle, 0)
        size = round(frame.width), round(frame.height)
        raw.FPDF_RenderPageBitmap(bitmap, self._page, -left, -top, *size, 0, raw.FPDF_ANNOT)
        for handle in handles:
            c.set_active(handle, 1)
        picture: Image.Image = bitmap.to_pil().copy()
        bitmap.close()
        return picture

    def has_damaged_picture(self) -> bool:
        """PDFium draws nothing for an image that it cannot decode, and does not say so."""
        for picture in self._survey.pictures:
            if picture not in self.oversized:
                bitmap = c.image_bitmap(picture.handle)
                if not bitmap:
                    return True
                c.destroy_bitmap(bitmap)
        return False
