"""The part of a page that is not text: whether it holds print, and what that says.

NumPy and OCR are imported where they are needed, which a page of plain type never is.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from workers.document import Bounds, OcrSetup
from workers.ocr.layout import Box
from workers.readers.pdf.annotations import Annotations
from workers.readers.pdf.canvas import Canvas
from workers.readers.pdf.layer import Token
from workers.readers.pdf.survey import Span, Survey

if TYPE_CHECKING:
    from workers.ocr.recognition import Recognition
    from workers.readers.pdf.scanner_layer import Fit

# Pixels to a point. Tesseract reads 200 dpi as well as 300, and print can be told at half of that.
_OCR_SCALE, _GLANCE_SCALE = 200 / 72, 1.5
# Shares of the page: what is more than a logo, what is worth a warning, and what is the page itself.
_NOTABLE, _LARGE, _WHOLE = 0.03, 0.25, 0.6
# A sentence, as a count of letters and as the segments of their outlines.
_SOME_LETTERS, _SOME_SEGMENTS = 20, 400


class Pictures:
    def __init__(self, survey: Survey, canvas: Canvas, annotations: Annotations, bounds: Bounds) -> None:
        self._survey, self._canvas, self._annotations, self._bounds = survey, canvas, annotations, bounds
        self._images = [picture for picture in survey.pictures if picture not in canvas.oversized]
        self._share = sum(image.box.area for image in self._images) / survey.frame.area

    @property
    def is_large(self) -> bool:
        return self._share >= _LARGE

    @property
    def has_marks(self) -> bool:
        """Whether there is more than a few rules and boxes."""
        drawn = self._survey.objects - len(self._survey.spans)
        return bool(self._images or self._survey.curves or self._annotations.stamps) or drawn > 20

    @cached_property
    def is_scan(self) -> bool:
        """Images fill the page, and any text keeps to the margins, as a stamp does."""
        if self._share < _WHOLE:
            return False
        frame = self._survey.frame
        middle = frame.grown(-0.2 * min(frame.width, frame.height))
        return not any(span.box.meets(middle) for span in self._survey.spans)

    def hold_print(self) -> bool:
        """Glance at notable images and outlines, to tell a scanned insert from a photograph or a drawing."""
        boxes = list(self._annotations.stamps)
        if self._share >= _NOTABLE:
            boxes += [image.box for image in self._images]
        if sum(segments for _, segments in self._survey.curves) >= _SOME_SEGMENTS:
            boxes += [box for box, _ in self._survey.curves]
        if not boxes:
            return False
        from workers.ocr.ink import find_print

        area = Box.around(boxes).grown(4).within(self._survey.frame)
        with self._annotations.left_out():
            picture = self._canvas.render(self._glance_scale(area), self._survey.spans, area)
        return find_print(picture).letters >= _SOME_LETTERS

    def may_spell(self, token: Token) -> bool:
        """Whether this unseen token could be the transcript of an image or of outlines in its place."""
        span = token.span
        if span.out_of_sight:
            return False
        if span.colour[3] == 0 and self._outlines and token.box.meets(self._outlines):
            return True
        return any(token.box.meets(i.box) and (span.colour[3] == 0 or i.order > span.order) for i in self._images)

    @cached_property
    def _outlines(self) -> Box | None:
        return Box.around(box for box, _ in self._survey.curves) if self._survey.curves else None

    def fit(self, tokens: Sequence[Token]) -> Fit:
        from workers.readers.pdf.scanner_layer import fit_to_print

        scale = self._glance_scale(self._survey.frame)
        with self._annotations.left_out():
            return fit_to_print(tokens, self._canvas.render(scale, self._survey.spans), scale)

    def _glance_scale(self, area: Box) -> float:
        # A scan can be saved on a page of any size, so a very small or large page is looked at as if it were usual.
        side = max(self._survey.frame)
        return self._canvas.affordable(_GLANCE_SCALE * min(max(side, 700), 1600) / side, area)

    def recognise(self, without: Iterable[Span], setup: OcrSetup) -> tuple[Recognition, bool]:
        """Read the page without these spans. Boxes come back in points. Also says whether it had to be scaled down."""
        from workers.ocr.ink import find_print
        from workers.ocr.recognition import recognise
        from workers.ocr.views import SMALLEST_LINE

        without = list(without)
        # Rendering beyond the resolution of a scan adds nothing to it.
        finest = max(image.resolution for image in self._images) if self._share >= _WHOLE else 2 * _OCR_SCALE
        if len(without) < len(self._survey.spans) or self._survey.curves:
            finest = max(finest, _OCR_SCALE)
        wanted = min(finest, max(_OCR_SCALE, 1600 / max(self._survey.frame)))
        with self._annotations.left_out():
            picture = self._canvas.render(scale := self._canvas.affordable(wanted), without)
            found = find_print(picture)
            if scale == wanted < 0.9 * finest and (found.line_height or SMALLEST_LINE) < SMALLEST_LINE:
                wanted = min(finest, 2 * wanted)
                picture = self._canvas.render(scale := self._canvas.affordable(wanted), without)
        result = recognise(picture, setup, self._bounds.rendered_pixels)
        return replace(result, transcript=result.transcript.moved(lambda box: box.scaled(1 / scale))), scale < wanted
