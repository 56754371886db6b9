"""Text that a person looking at the page does not see.

The page's objects raise a suspicion, and only then is it rendered, with and without the suspects, to settle it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

from PIL import Image, ImageChops, ImageStat

from workers.ocr.layout import Box
from workers.readers.pdf.canvas import Canvas
from workers.readers.pdf.layer import Token
from workers.readers.pdf.survey import Colour, Shape, Span, Survey

_PAPER: Colour = (255, 255, 255, 255)
# Differences of colour, out of 255: what nobody notices, and what is worth a look.
_UNNOTICED, _FAINT = 20, 40
_BANDS = 64


class Suspicions:
    def __init__(self, survey: Survey, trust_pictures: bool) -> None:
        """With `trust_pictures`, dark text on a picture is taken to show, which spares decoding a stamped scan."""
        self._survey = survey
        self._trust_pictures = trust_pictures
        self._band_height = survey.frame.height / _BANDS
        self._bands: defaultdict[float, list[Shape]] = defaultdict(list)
        for shape in survey.shapes:
            box = shape.box.within(survey.frame)
            for band in range(int(box.top // self._band_height), int(box.bottom // self._band_height) + 1):
                self._bands[band].append(shape)
        self._suspects = [span for span in survey.spans if self._is_suspect(span) and not _never_shows(span)]

    def __bool__(self) -> bool:
        return bool(self._suspects) or any(map(_never_shows, self._survey.spans))

    def _near(self, box: Box) -> Iterable[Shape]:
        shapes = self._bands.get((box.top + box.bottom) / 2 // self._band_height)
        return [shape for shape in shapes if shape.box.meets(box)] if shapes else ()

    def _is_suspect(self, span: Span) -> bool:
        if not span.box.area:
            return False
        blends_in = _contrast(span.colour, _PAPER) < _FAINT
        for shape in self._near(span.box):
            if shape.order > span.order:
                if _covers(shape, span.box):
                    return True
            elif shape.colour is None:
                blends_in = blends_in or not self._trust_pictures
            elif shape.solid and span.box.share_in(shape.box) > 0.9:
                blends_in = _contrast(span.colour, shape.colour) < _FAINT
            else:
                blends_in = blends_in or _contrast(span.colour, shape.colour) < _FAINT
        return blends_in or span.uncertain

    def settle(self, tokens: Sequence[Token], canvas: Canvas) -> set[Token]:
        """The tokens that do not show."""
        unseen = {token for token in tokens if _never_shows(token.span)}
        suspects = {span.order for span in self._suspects}
        candidates = [token for token in tokens if token.span.order in suspects]
        if candidates:
            blank = self._blank(candidates, canvas)
            shown = {token.span.order for token in candidates if token not in blank}
            # The end of a line that runs out of its cell, or off the page, is an accident. It stays with the rest.
            unseen |= {token for token, cause in blank.items() if cause or token.span.order not in shown}
        return unseen

    def _blank(self, candidates: Sequence[Token], canvas: Canvas) -> dict[Token, bool]:
        """The tokens that change nothing in the picture, each with whether its colour or a cover explains that."""
        area = Box.around(token.box for token in candidates).grown(2).within(self._survey.frame)
        if not area.area:
            return dict.fromkeys(candidates, False)
        scale = canvas.affordable(2, area)
        suspects = {span.order for span in self._suspects}
        # Other text is left out, or white letters laid over it would show. A lone glyph stays: it may be a ground.
        others = [s for s in self._survey.spans if s.order not in suspects and s.box.width > 2 * s.box.height]
        ground = canvas.render(scale, [*others, *self._suspects], area, grey=False)
        change = ImageChops.difference(ground, canvas.render(scale, others, area, grey=False))
        blank = {}
        for token in candidates:
            # The middle of the word, clear of the lines above and below, and of the edge of whatever covers it.
            box = token.box.within(token.span.box) if token.box.meets(token.span.box) else token.box
            box = box.grown(-0.15 * min(box.width, box.height)).within(area)
            if not box.area:
                blank[token] = False
                continue
            pixels = Box(box.left - area.left, box.top - area.top, box.right - area.left, box.bottom - area.top)
            pixels = pixels.scaled(scale).grown(0.5)
            if _strongest(change.crop(pixels)) > _UNNOTICED:
                continue
            red, green, blue = map(round, ImageStat.Stat(ground.crop(pixels)).median)
            covered = any(shape.order > token.span.order for shape in self._near(box))
            explained = covered or _contrast(token.span.colour, (red, green, blue, 255)) < _FAINT
            # Otherwise this machine may merely lack the font.
            if explained or token.span.uncertain:
                blank[token] = explained
        return blank


def _never_shows(span: Span) -> bool:
    return span.out_of_sight or span.colour[3] == 0


def _covers(shape: Shape, box: Box) -> bool:
    """Whether the shape lies over at least a short word's worth of this box."""
    overlap = box.within(shape.box)
    thickness = min(box.width, box.height)
    return overlap.area > 0.5 * min(box.area, 2 * thickness**2) and min(overlap.width, overlap.height) > thickness / 2


def _contrast(colour: Colour, ground: Colour) -> float:
    return max(abs(colour[0] - ground[0]), abs(colour[1] - ground[1]), abs(colour[2] - ground[2])) * colour[3] / 255


def _strongest(change: Image.Image) -> int:
    return max(change.tobytes(), default=0)
