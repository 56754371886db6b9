"""Read a picture once, and pay for further attempts only while the reading is poor."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from PIL import Image

from workers.document import OcrSetup
from workers.ocr import second_opinion
from workers.ocr.engines import Engine, Layout, engine_for
from workers.ocr.gleaning import glean, skips_a_line
from workers.ocr.ink import find_skew, is_blank
from workers.ocr.layout import untangle_columns
from workers.ocr.narrowing import read_narrowed
from workers.ocr.transcript import Line, Transcript
from workers.ocr.views import View, cleaned

# Tesseract's confidence is 0.86 or more on a book, 0.6 to 0.85 on a receipt, and under 0.5 on a page upside down.
_GOOD, _TRUSTED, _LEGIBLE = 0.86, 0.8, 0.6
# Tesseract passes over what it takes for a picture, and is confident of the rest. So the print is counted too.
_GOOD_COVERAGE, _TRUSTED_COVERAGE = 0.9, 0.7
_SOME_LETTERS = 20
_STEEPEST_SLOPE = 0.03


@dataclass(frozen=True)
class Recognition:
    # Its boxes are in the pixels of the picture that was given.
    transcript: Transcript
    doubtful: bool = False


@dataclass(frozen=True)
class _Attempt:
    view: View
    transcript: Transcript

    @cached_property
    def coverage(self) -> float:
        if self.view.found.letters < _SOME_LETTERS:
            return 1
        return self.view.found.share_under(word.box.scaled(1 / self.view.scale) for word in self.transcript.words)

    @property
    def good(self) -> bool:
        return self.transcript.confidence >= _GOOD and self.coverage >= _GOOD_COVERAGE

    @property
    def on_its_side(self) -> bool:
        """Tesseract reads some pages that lie on their side, but jumbles their lines."""
        return sum(line.box.height > line.box.width for line in self.transcript.lines) > len(self.transcript.lines) / 2

    @property
    def crooked(self) -> bool:
        """On a crooked page Tesseract is sure of its words, but breaks the lines and shuffles the parts."""
        ends = [(line.words[0].box, line.words[-1].box) for line in self.transcript.lines if len(line.words) > 2]
        rise = sum(last.top + last.bottom - first.top - first.bottom for first, last in ends)
        run = sum(abs(last.left + last.right - first.left - first.right) for first, last in ends)
        return abs(rise) > _STEEPEST_SLOPE * run

    def or_better(self, other: _Attempt, margin: float = 1) -> _Attempt:
        return other if other.transcript.merit > margin * self.transcript.merit else self


def recognise(picture: Image.Image, setup: OcrSetup, most_pixels: int) -> Recognition:
    """Read a picture of mode L, at a size of at most `most_pixels`."""
    if is_blank(picture):
        return Recognition(Transcript())
    engine = engine_for(setup)
    view = View.of(picture, most_pixels)
    best = _Attempt(view, read_narrowed(view, engine, setup.languages))
    if (not best.good or best.on_its_side or best.crooked) and (angle := _angle(best, picture, engine, most_pixels)):
        view = View.of(picture, most_pixels, angle)
        best = best.or_better(_Attempt(view, engine.read(view.picture, Layout.AUTOMATIC)), margin=0.95)
    if not best.good:
        block = engine.read(cleaned(best.view.picture), Layout.ONE_BLOCK)
        best = best.or_better(_Attempt(best.view, _in_columns(block)), margin=1.02)
    if not best.good and setup.second_opinion:
        other = second_opinion.improve(best.view.picture, best.transcript, setup.languages)
        best = _Attempt(best.view, _in_columns(other)) if other else best
    if best.transcript.confidence >= _LEGIBLE:
        best = _Attempt(best.view, glean(best.view, best.transcript, engine))
    return _conclude(best)


def find_turn(picture: Image.Image, setup: OcrSetup, most_pixels: int) -> int:
    """The quarter turn, in degrees anticlockwise, that stands the print upright. Only a sample is read."""
    view = View.of(picture, most_pixels)
    if skew := _notable_skew(view):
        view = View.of(picture, most_pixels, skew)
    if not view.found.pieces:
        return 0
    turn, sample = _best_turn(view, engine_for(setup), (90, 270, 0, 180) if view.found.sideways else (0, 180, 90, 270))
    return turn if sample.confidence >= _LEGIBLE and sample.length >= _SOME_LETTERS / 2 else 0


def _notable_skew(view: View) -> float:
    return skew if abs(skew := find_skew(view.picture)) >= 1 else 0


def _angle(first: _Attempt, picture: Image.Image, engine: Engine, most_pixels: int) -> float:
    skew = _notable_skew(first.view)
    if first.transcript.confidence >= _LEGIBLE and first.transcript.length > _SOME_LETTERS and not first.on_its_side:
        return skew
    view = View.of(picture, most_pixels, skew) if skew else first.view
    return skew + _best_turn(view, engine, (90, 270, 0, 180) if view.found.sideways else (180, 0, 90, 270))[0]


def _best_turn(view: View, engine: Engine, turns: Iterable[int]) -> tuple[int, Transcript]:
    """Reading a sample four ways works in any language and on a few words, where Tesseract's own detection gives up."""
    sample, readings = cleaned(view.sample()), {}
    for turn in turns:
        readings[turn] = reading = engine.read(sample.rotate(turn, expand=True), Layout.ONE_BLOCK)
        if reading.confidence >= _TRUSTED and reading.length > 2 * _SOME_LETTERS:
            break
    return max(readings.items(), key=lambda item: item[1].merit)


def _in_columns(transcript: Transcript) -> Transcript:
    rows = [line.words for line in transcript.lines]
    ordered = untangle_columns(rows)
    return transcript if ordered == rows else Transcript([Line(row) for row in ordered])


def _conclude(best: _Attempt) -> Recognition:
    transcript = best.transcript
    has_print, is_long = best.view.found.letters >= _SOME_LETTERS, transcript.length > _SOME_LETTERS
    if transcript.confidence < _LEGIBLE and not (has_print and is_long):
        # Specks and photographs are read as stray letters. Much of that, though, may be handwriting.
        return Recognition(Transcript(), doubtful=has_print or is_long)
    doubtful = (
        transcript.confidence < _TRUSTED or best.coverage < _TRUSTED_COVERAGE or skips_a_line(best.view, transcript)
    )
    return Recognition(transcript.moved(best.view.to_source), doubtful)
