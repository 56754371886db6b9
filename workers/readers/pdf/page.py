"""The decision for one page: its text layer, OCR, or both."""

from __future__ import annotations

import heapq
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import pypdfium2 as pdfium

from workers.document import Bounds, Fault, OcrSetup, PageWarning, Reading
from workers.ocr.layout import Box
from workers.readers.hyphens import mend
from workers.readers.pdf.annotations import Annotations
from workers.readers.pdf.canvas import Canvas
from workers.readers.pdf.hidden import Suspicions
from workers.readers.pdf.layer import Layer, Token, lines_of, text_of
from workers.readers.pdf.legibility import find_garbled, may_be_garbled
from workers.readers.pdf.order import Row, may_be_out_of_order, rows_of
from workers.readers.pdf.pictures import Pictures
from workers.readers.pdf.survey import Survey

if TYPE_CHECKING:
    from workers.ocr.recognition import Recognition
    from workers.ocr.transcript import Transcript

# Ligatures, radicals in place of ideographs, and the shapes of Arabic letters: forms of print, not of text.
_PRESENTATION_FORMS = re.compile("[\u2f00-\u2fdf\ufb00-\ufdcf\ufe70-\ufefc]+")
_UNKNOWN_IN_WORD = re.compile("[\ufffd\ue000-\uf8ff](?:(?<=\\w.)|(?=\\w\\w))")


class Page:
    """Sorts the text layer when it is made. Whatever falls in none of these sets is sound."""

    def __init__(self, number: int, page: pdfium.PdfPage, bounds: Bounds, thorough: bool) -> None:
        self._number = number
        self._survey = Survey(page)
        self._layer = Layer(page, self._survey)
        self._annotations = Annotations(page, self._survey)
        self._survey.shapes += self._annotations.covers
        self._canvas = Canvas(page, self._survey, bounds)
        self._pictures = Pictures(self._survey, self._canvas, self._annotations, bounds)

        self._hidden: set[Token] = set()
        self._garbled: set[Token] = set()
        # Unseen, but over a picture that may say the same. Those that lie on its print are a scanner's layer.
        self._on_picture: set[Token] = set()
        self._on_print: set[Token] = set()
        self._layer_is_complete = False

        if suspicions := Suspicions(self._survey, trust_pictures=not thorough and self._pictures.is_scan):
            self._sort_unseen(suspicions.settle(self._layer.tokens, self._canvas))
        if may_be_garbled(self._layer):
            self._garbled = find_garbled(self._tokens(without=self._hidden), self._layer)

    def _sort_unseen(self, unseen: set[Token]) -> None:
        if not any(character.isalnum() for token in unseen for character in token.text):
            return
        self._on_picture = {token for token in unseen if self._pictures.may_spell(token)}
        self._hidden = unseen - self._on_picture
        if self._on_picture:
            fit = self._pictures.fit(self._among(self._on_picture))
            self._on_print, self._layer_is_complete = fit.fitting, fit.complete

    def _tokens(self, without: set[Token]) -> list[Token]:
        return [token for token in self._layer.tokens if token not in without]

    def _among(self, chosen: set[Token]) -> list[Token]:
        return [token for token in self._layer.tokens if token in chosen] if chosen else []

    def read(self) -> Reading:
        hidden = self._hidden | (self._on_picture - self._on_print - self._garbled)
        text = self._layer.text
        if hidden or self._garbled or may_be_out_of_order(text, self._survey.spans):
            text = _joined(rows_of(self._tokens(without=hidden | self._garbled)))
        reading = self._reading(text, hidden)
        if self._garbled:
            reading.warnings.append(PageWarning.GARBLED_TEXT_LAYER)
        reading.needs_ocr = bool(self._garbled) or not (self._layer_is_complete or self._has_no_more_than(text))
        if not reading.needs_ocr and not self._layer_is_complete and self._pictures.is_large:
            reading.warnings.append(PageWarning.PICTURE_NOT_READ)
        return reading

    def _has_no_more_than(self, text: str) -> bool:
        if not text.strip():
            return not self._pictures.has_marks
        return not (self._on_print or self._pictures.is_scan or self._pictures.hold_print())

    def recognise(self, setup: OcrSetup, force: bool) -> Reading:
        from workers.readers.pdf.scanner_layer import Witness

        sound = [] if force else self._tokens(without=self._hidden | self._on_picture | self._garbled)
        # A span that draws any garbled text stays in the picture, and its sound words are then read twice.
        redrawn = {token.span.order for token in self._garbled}
        sound = [token for token in sound if token.span.order not in redrawn]
        left_out = {token.span.order: token.span for token in (*sound, *self._hidden)}
        found, scaled_down = self._pictures.recognise(left_out.values(), setup)
        transcript = _without_copies(found.transcript, sound)
        witness = Witness(found.transcript.text)

        garbled = self._garbled
        if garbled and not force and witness.confirms(text_of(self._among(garbled))) > 0.8 and not _is_unknown(garbled):
            garbled = set()
        on_print = self._on_print - self._garbled
        stray = self._on_picture - self._on_print - self._garbled
        hidden = self._hidden | witness.denied(self._among(stray), least=0.85)

        # What OCR was to stand in for is kept after all where it says as much, or where OCR cannot be trusted.
        standing = on_print | (self._garbled - garbled)
        says_as_much = Witness(text_of(self._among(standing))).confirms(transcript.text) >= 0.9
        if standing and not force and (says_as_much or (found.doubtful and _outweighs(standing, transcript))):
            kept = standing | {token for token in self._layer.tokens if token.span.order in redrawn} - garbled - hidden
            return self._reading(_joined(rows_of(self._among({*sound, *kept}))), hidden)
        if not found.doubtful and not force:
            hidden |= witness.denied(self._among(on_print), least=0.3)

        if force and not transcript.lines and (layer := self.read()).text:
            return layer.model_copy(update={"needs_ocr": False})
        reading = self._merged(sound, transcript, found, hidden)
        flags = {
            PageWarning.LOW_CONFIDENCE: found.doubtful,
            PageWarning.GARBLED_TEXT_LAYER: bool(garbled),
            PageWarning.SCALED_DOWN: scaled_down,
        }
        reading.warnings += [warning for warning, raised in flags.items() if raised]
        if not transcript.lines and (garbled or self._canvas.has_damaged_picture()):
            reading.fault = Fault.MALFORMED_DOCUMENT
        return reading

    def _merged(self, sound: Sequence[Token], read: Transcript, found: Recognition, hidden: set[Token]) -> Reading:
        paragraphs: list[Row] = []
        for line in read.lines:
            if line.opens_paragraph or not paragraphs:
                paragraphs.append(Row("\n" * bool(paragraphs) + line.text, line.box.top))
            else:
                paragraphs[-1] = Row(f"{paragraphs[-1].text}\n{line.text}", paragraphs[-1].top)
        reading = self._reading(_joined(heapq.merge(rows_of(sound), paragraphs, key=lambda row: row.top)), hidden)
        if read.lines:
            reading.method, reading.confidence = "mixed" if sound else "ocr", read.confidence
        elif not sound:
            reading.method = "ocr"
        return reading

    def _reading(self, text: str, hidden: set[Token]) -> Reading:
        reading = Reading(page=self._number, text="\n\n".join(filter(None, [_tidy(text), *self._notes()])))
        # A shadow, or the invisible twin of a heading, hides nothing.
        concealed = [line for line in lines_of(self._among(hidden)) if not _repeats(text_of(line), text)]
        reading.hidden_text = _tidy("\n".join([*map(text_of, concealed), *self._annotations.hidden]))
        if not text.isascii() and _UNKNOWN_IN_WORD.search(text):
            reading.warnings.append(PageWarning.UNKNOWN_CHARACTERS)
        if self._canvas.oversized:
            reading.fault = Fault.IMAGE_TOO_LARGE
        return reading

    def _notes(self) -> list[str]:
        return ["\n".join(self._annotations.shown)]


def _joined(rows: Iterable[Row]) -> str:
    return "\n".join(row.text for row in rows)


def _tidy(text: str) -> str:
    if not text.isascii():
        text = _PRESENTATION_FORMS.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return mend(text).strip()


def _repeats(line: str, text: str) -> bool:
    return not any(map(str.isalnum, line)) or f" {line} " in f" {' '.join(text.split())} "


def _is_unknown(tokens: Iterable[Token]) -> bool:
    return not all(token.text.isprintable() and "\ufffd" not in token.text for token in tokens)


def _outweighs(tokens: Iterable[Token], transcript: Transcript) -> bool:
    return sum(len(token.text) for token in tokens) > transcript.length / 2


def _without_copies(transcript: Transcript, sound: Sequence[Token]) -> Transcript:
    """Drop the words of a picture that the text layer spells out in the same place."""
    lines = [(Box.around(token.box for token in line).grown(2), text_of(line).casefold()) for line in lines_of(sound)]
    return transcript.keeping(
        lambda word: not any(word.box.share_in(box) > 0.5 and word.text.casefold() in text for box, text in lines)
    )
