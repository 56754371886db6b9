"""One suite for both ways of running Tesseract."""

import sys

import pytest
from PIL import Image

from fixtures.scans import scan
from tests.workers.readers.support import PARAGRAPH, SENTENCE, ocr_setup
from workers.document import Fault, Unreadable
from workers.ocr.engines import InProcess, Program, Segmentation, engine_for

each_engine = pytest.mark.parametrize("engine", ["tesserocr", "pytesseract"])


def read(engine, text, layout=Segmentation.AUTOMATIC, languages=()):
    return engine_for(ocr_setup(*languages, engine=engine)).read(scan(text, size=(1001, 400)), layout)


@each_engine
@pytest.mark.parametrize("layout", [Segmentation.AUTOMATIC, Segmentation.ONE_BLOCK])
def test_lines_come_with_their_places_and_confidence(engine, layout):
    transcript = read(engine, PARAGRAPH, layout)
    assert transcript.text == PARAGRAPH
    assert 0.9 < transcript.confidence <= 1
    assert transcript.words[0].box == pytest.approx((56, 60, 107, 82), abs=4)


@each_engine
def test_paragraphs_stay_apart(engine):
    assert read(engine, f"{PARAGRAPH}\n\n\n{SENTENCE}").text == f"{PARAGRAPH}\n\n{SENTENCE}"


@each_engine
def test_words_that_a_table_parser_would_mangle_are_kept(engine):
    text = 'She wrote "null" and 007 beside $1,250.00'
    assert read(engine, text).text == text


@each_engine
def test_a_blank_picture_has_no_lines(engine):
    assert engine_for(ocr_setup(engine=engine)).read(Image.new("L", (50, 50), 255), Segmentation.AUTOMATIC).lines == []


@each_engine
@pytest.mark.parametrize("languages", [("fra",), ("eng", "fra")])
def test_the_languages_are_used(engine, languages):
    text = "Le garçon reçoit une boîte près de la forêt"
    assert read(engine, text, languages=languages).text == text


@each_engine
def test_a_missing_language_is_named_with_its_package(engine):
    with pytest.raises(Unreadable, match="tesseract-ocr-dzo") as caught:
        engine_for(ocr_setup("eng", "dzo", engine=engine))
    assert caught.value.fault == Fault.OCR_UNAVAILABLE


def test_the_program_stands_in_where_tesserocr_is_missing(monkeypatch):
    assert isinstance(engine_for.__wrapped__(ocr_setup()), InProcess)
    monkeypatch.setitem(sys.modules, "tesserocr", None)
    assert isinstance(engine_for.__wrapped__(ocr_setup()), Program)
