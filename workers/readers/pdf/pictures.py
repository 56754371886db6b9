"""The part of a page that is not text: whether it holds print, and what that says."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from enum import Enum, auto
from functools import cached_property

from workers.document import Bounds, OcrSetup
from workers.ocr.ink import find_faint_print, find_print, purity
from workers.ocr.layout import Box
from workers.ocr.recognition import Recognition, find_turn, recognise
from workers.ocr.views import SMALLEST_LINE
from workers.readers.pdf.annotations import Annotations
from workers.readers.pdf.canvas import Canvas
from workers.readers.pdf.geometry import meeting
from workers.readers.pdf.layer import Token
from workers.readers.pdf.scanner_layer import Fit, fit_to_print
from workers.readers.pdf.spans import Span
from workers.readers.pdf.survey import Survey

# Pixels to a point. Tesseract reads 200 dpi as well as 300.
_OCR_SCALE = 200 / 72
# Shares of the page: what is more than a logo, and what is the page itself.
_NOTABLE, _WHOLE = 0.03, 0.6
# The share of a page's height that a header or a footer takes, and the least height of print in points.
_MARGIN, _THINNEST_LINE = 0.1, 6
# A few words, as a count of letters and as the segments of their outlines; and a paragraph.
_SOME_LETTERS, _SOME_SEGMENTS, _MANY_LETTERS = 20, 400, 200


class Content(Enum):
    NOTHING = auto()
    # A photograph, a chart or a drawing. It may have a few labels, of which OCR would make little.
    FIGURE = auto()
    PRINT = auto()


class Pictures:
    def __init__(self, survey: Survey, canvas: Canvas, annotations: Annotations, bounds: Bounds) -> None:
        self._survey, self._canvas, self._annotations, self._bounds = survey, canvas, annotations, bounds
        self._images = [picture for picture in survey.pictures if picture not in canvas.oversized]
        self._share = sum(image.box.area for image in self._images) / survey.frame.area

    @property
    def has_marks(self) -> bool:
        """Whether there is more than a few rules and boxes."""
        drawn = len(self._survey.objects) - len(self._survey.spans)
        return bool(self._images or self._survey.curves or self._annotations.stamps) or drawn > 20

    @cached_property
    def is_scan(self) -> bool:
        """Images fill the page, and any text keeps to the margins, as a stamp does."""
        if self._share < _WHOLE:
            return False
        frame = self._survey.frame
        middle = frame.grown(-0.2 * min(frame.width, frame.height))
        return not meeting(self._survey.spans.boxes, middle).any()

    def glance(self, ocr_off: bool) -> Content:
        """Look at notable images and outlines, to tell a scanned insert from a photograph or a drawing.

        With `ocr_off` neither will be read, so only what may be a whole scanned page is worth the look.
        """
        boxes = list(self._annotations.stamps)
        if self._share >= _NOTABLE:
            boxes += [image.box for image in self._images]
        else:
            boxes += [image.box for image in self._images if self._may_be_a_line(image.box)]
        if self._survey.segments >= _SOME_SEGMENTS:
            boxes += self._survey.curves
        if not boxes:
            return Content.NOTHING
        if ocr_off and self._share < _WHOLE:
            return Content.FIGURE
        picture = self._canvas.ground.under(Box.around(boxes).grown(4))
        if self._share >= _WHOLE:
            # Either a scan with a stamp across it, or the backdrop of a slide.
            return Content.PRINT if find_faint_print(picture).letters >= _SOME_LETTERS else Content.FIGURE
        found = find_print(picture)
        if found.letters >= _MANY_LETTERS or (found.letters >= _SOME_LETTERS and purity(picture, found) >= 0.6):
            return Content.PRINT
        return Content.FIGURE if found.letters >= _SOME_LETTERS or self._share >= _NOTABLE else Content.NOTHING

    def _may_be_a_line(self, box: Box) -> bool:
        """A pasted line of print is too small to be notable. Unlike a letterhead, it lies in the body of the page."""
        margin = _MARGIN * self._survey.frame.height
        in_body = margin < box.top and box.bottom < self._survey.frame.height - margin
        return in_body and box.height >= _THINNEST_LINE and box.width >= 4 * box.height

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
        return Box.around(self._survey.curves) if self._survey.curves else None

    def fit(self, tokens: Sequence[Token]) -> Fit:
        return fit_to_print(tokens, *self._canvas.ground)

    def turn(self, setup: OcrSetup) -> int:
        """What stands the print upright, in degrees anticlockwise."""
        scale = self._canvas.affordable(max(_OCR_SCALE, 1600 / max(self._survey.frame)))
        return find_turn(self._canvas.render(scale, self._survey.spans), setup, self._bounds.rendered_pixels)

    def recognise(self, without: Iterable[Span], setup: OcrSetup) -> tuple[Recognition, bool]:
        """Read the page without these spans. Boxes come back in points. Also says whether it had to be scaled down."""
        without = list(without)
        # Rendering beyond the resolution of a scan adds nothing to it.
        finest = max(image.resolution for image in self._images) if self._share >= _WHOLE else 2 * _OCR_SCALE
        if len(without) < len(self._survey.spans) or self._survey.curves:
            finest = max(finest, _OCR_SCALE)
        wanted = min(finest, max(_OCR_SCALE, 1600 / max(self._survey.frame)))
        picture = self._canvas.render(scale := self._canvas.affordable(wanted), without)
        if scale == wanted < 0.9 * finest and (find_print(picture).line_height or SMALLEST_LINE) < SMALLEST_LINE:
            wanted = min(finest, 2 * wanted)
            picture = self._canvas.render(scale := self._canvas.affordable(wanted), without)
        result = recognise(picture, setup, self._bounds.rendered_pixels)
        return replace(result, transcript=result.transcript.moved(lambda box: box.scaled(1 / scale))), scale < wanted
