"""Text that a person looking at the page does not see.

The page's objects raise a suspicion, and only then is it rendered, with and without the suspects, to settle it.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from PIL import ImageChops, ImageStat

from workers.ocr.layout import Box
from workers.readers.pdf.canvas import Canvas
from workers.readers.pdf.layer import Layer, Token, box_of
from workers.readers.pdf.survey import Colour, Shape, Span, Survey

_PAPER: Colour = (255, 255, 255, 255)
# Differences of colour, out of 255: what nobody notices, and what is worth a look.
_UNNOTICED, _FAINT = 20, 40
_BANDS = 64
# With more shapes than this at its height, as on a map, rendering a span is quicker than reasoning about it.
_CROWD = 300
# Suspects that lie this many points apart are rendered separately.
_APART, _MOST_GROUPS = 30, 8


def find_unseen(survey: Survey, layer: Layer, canvas: Canvas, trust_pictures: bool) -> set[Token]:
    """With `trust_pictures`, dark text on a picture is taken to show, which spares decoding a stamped scan."""
    scene = _Scene(survey, canvas, trust_pictures)
    never = {span.order for span in survey.spans if span.out_of_sight or span.colour[3] == 0}
    suspects = {span.order: span for span in scene.in_question() if span.order not in never and scene.is_suspect(span)}
    if not never and not suspects:
        return set()
    unseen = {token for token in layer.tokens if token.span.order in never}
    candidates = [token for token in layer.tokens if token.span.order in suspects]
    if _has_letters(candidates):
        blank = {token: cause for group in _groups(candidates) for token, cause in scene.blank(group, suspects).items()}
        shown = {token.span.order for token in candidates if token not in blank}
        # The end of a line that runs out of its cell, or off the page, is an accident. It stays with the rest.
        unseen |= {token for token, cause in blank.items() if cause or token.span.order not in shown}
    if not _has_letters(unseen):
        return set()
    # Of text that is drawn twice PDFium keeps the first, which may be only the shadow.
    accounted = {token.span.order for token in layer.tokens}.union(never, suspects)
    twins = [span.box for span in survey.spans if span.order not in accounted and span.box.area]
    return {token for token in unseen if not any(_coincide(token.span.box, twin) for twin in twins)}


def _groups(tokens: Sequence[Token]) -> list[list[Token]]:
    """Tokens by their height on the page, so that the pictures between them need not be rendered."""
    groups: list[list[Token]] = []
    bottom = -math.inf
    for token in sorted(tokens, key=lambda token: token.span.box.top):
        if token.span.box.top > bottom + _APART and len(groups) < _MOST_GROUPS:
            groups.append([])
        groups[-1].append(token)
        bottom = max(bottom, token.span.box.bottom)
    return groups


def _coincide(one: Box, other: Box) -> bool:
    return one.meets(other) and min(one.share_in(other), other.share_in(one)) > 0.6


def _has_letters(tokens: Iterable[Token]) -> bool:
    return any(character.isalnum() for token in tokens for character in token.text)


class _Scene:
    def __init__(self, survey: Survey, canvas: Canvas, trust_pictures: bool) -> None:
        self._survey, self._canvas, self._trust_pictures = survey, canvas, trust_pictures
        self._band_height = survey.frame.height / _BANDS
        self._bands: defaultdict[float, list[Shape]] = defaultdict(list)
        for shape in survey.shapes:
            box = shape.box.within(survey.frame)
            for band in range(int(box.top // self._band_height), int(box.bottom // self._band_height) + 1):
                self._bands[band].append(shape)

    def _band(self, box: Box) -> Sequence[Shape]:
        return self._bands.get((box.top + box.bottom) / 2 // self._band_height, ())

    def in_question(self) -> list[Span]:
        """A quick look, which clears dark type on bare paper."""
        spans = self._survey.spans
        pale = {colour for colour in {span.colour for span in spans} if _blends(colour, _PAPER)}
        return [
            span for span in spans if span.uncertain or span.colour in pale or (self._bands and self._band(span.box))
        ]

    def is_suspect(self, span: Span) -> bool:
        blends_in = _blends(span.colour, _PAPER)
        if len(shapes := self._band(span.box)) > _CROWD:
            return bool(span.box.area)
        shapes = shapes and [shape for shape in shapes if shape.box.meets(span.box)]
        if not (shapes or blends_in or span.uncertain) or not span.box.area:
            return False
        for shape in shapes:
            if shape.order > span.order:
                if _covers(shape, span.box):
                    return True
            elif shape.colour is None:
                blends_in = blends_in or not self._trust_pictures
            elif shape.solid and span.box.share_in(shape.box) > 0.9:
                blends_in = _blends(span.colour, shape.colour)
            else:
                blends_in = blends_in or _blends(span.colour, shape.colour)
        if blends_in and not span.uncertain and any(shape.colour is None for shape in shapes):
            return not self._stands_out(span)
        return blends_in or span.uncertain

    def _stands_out(self, span: Span) -> bool:
        """Whether the span is darker or lighter than all of the picture under it."""
        red, green, blue, opacity = span.colour
        shade = 0.3 * red + 0.59 * green + 0.11 * blue
        shades = self._canvas.ground.under(span.box).tobytes()
        return bool(shades) and max(min(shades) - shade, shade - max(shades)) * opacity / 255 >= _FAINT

    def blank(self, candidates: Sequence[Token], suspects: Mapping[int, Span]) -> dict[Token, bool]:
        """The tokens that change nothing in the picture, each with whether its colour or a cover explains that."""
        area = box_of(candidates).grown(2).within(self._survey.frame)
        if not area.area:
            return dict.fromkeys(candidates, False)
        scale = self._canvas.affordable(1.5, area)
        # Other text is left out, or white letters laid over it would show. A lone glyph stays: it may be a ground.
        near = [span for span in self._survey.spans if span.box.meets(area)]
        others = [s for s in near if s.order not in suspects and s.box.width > 2 * s.box.height]
        doubted = [span for span in near if span.order in suspects]
        ground = self._canvas.render(scale, [*others, *doubted], area, grey=False, rough=True)
        drawn = self._canvas.render(scale, others, area, grey=False, rough=True)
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
            under = ground.crop(pixels)
            if max(ImageChops.difference(under, drawn.crop(pixels)).tobytes(), default=0) > _UNNOTICED:
                continue
            red, green, blue = map(round, ImageStat.Stat(under).median)
            covered = any(shape.order > token.span.order and shape.box.meets(box) for shape in self._band(box))
            explained = covered or _blends(token.span.colour, (red, green, blue, 255))
            # Otherwise this machine may merely lack the font.
            if explained or token.span.uncertain:
                blank[token] = explained
        return blank


def _covers(shape: Shape, box: Box) -> bool:
    """Whether the shape lies over at least a short word's worth of this box."""
    overlap = box.within(shape.box)
    thickness = min(box.width, box.height)
    return overlap.area > 0.5 * min(box.area, 2 * thickness**2) and min(overlap.width, overlap.height) > thickness / 2


@lru_cache(maxsize=256)
def _blends(colour: Colour, ground: Colour) -> bool:
    return max(abs(one - other) for one, other in zip(colour[:3], ground, strict=False)) * colour[3] / 255 < _FAINT
