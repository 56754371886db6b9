"""From text to words and stems, the same way for pages and questions. A change here needs a new `keyword.FORMAT`."""

import itertools
import re
import unicodedata
from functools import cache
from typing import Literal

import regex
from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

from hub.memory.search.languages import ENGLISH
from hub.memory.search.other_forms import other_forms

# Scripts that put no spaces between words. Korean does, but glues its particles on.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
WORD = r"[\p{L}\p{N}\p{M}]+"

# White space inside a run is a wrapped line, or OCR's guess, and does not part it.
_UNSPACED_RUN = regex.compile(rf"{UNSPACED}(?:\s*{UNSPACED})*")
# Variation selectors, format characters such as soft hyphens, Hebrew and Arabic vowel points, and the tatweel.
_UNSEEN = regex.compile(
    r"[\p{Variation_Selector}\p{Cf}\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u064b-\u0652\u0670\u0640]+"
)
# Accents and the hamza.
_ACCENTS = regex.compile(r"[\u0300-\u036f\u0653-\u065f]+")
_PLAIN = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
# Arabic and Persian letters that people type for one another.
_PLAIN |= dict(zip("ىیةکٱۀ", "ييهكاه", strict=True))
_VARIANT = regex.compile(rf"[{''.join(_PLAIN)}[\p{{Nd}}--[0-9]]]", regex.V1)
_ASCII = bytes(range(128))
# The bytes of UTF-8, with a space for each ASCII character that is no part of a word.
_SIGNS_AS_SPACES = bytes(code if code > 127 or chr(code).isalnum() else ord(" ") for code in range(256))
_SIGN = regex.compile(rf"[^{WORD[1:-2]}\x00-\x7f]")
_FEW_SIGNS = 16
# Unicode's stream-safe format allows 30 marks in a row. The half-width voicing signs are letters that become marks.
_MOST_MARKS = regex.compile(r"[\p{M}\uff9e\uff9f]{30}")
_UNSPACED = regex.compile(UNSPACED)
_LINE_END_HYPHEN = regex.compile(r"[-\u2010](?<=\p{L}.)[ \t]*\r?\n[ \t]*(?=\p{L})")
# A page spells a raised mark `km^2`, where people type `km2` or `km²`.
_RAISING = re.compile(r"\^(?<=[^\W\d_]\^)(?=\d)")
# Lowered, a footnote's mark is a digit like any other, and joins the word before it.
RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_FOOTNOTE_MARK = re.compile(rf"[{RAISED_DIGITS}](?<=\w.)[{RAISED_DIGITS}]*")
# The words on either side that are indexed again with a second reading, so that a phrase can cross it.
WORDS_AROUND = 4


def analyzer(language: str | None = None) -> TextAnalyzer:
    """It takes words with spaces between them, and stems them if it is given a language."""
    words = TextAnalyzerBuilder(Tokenizer.whitespace()).filter(Filter.remove_long(256))
    return (words.filter(Filter.stemmer(language)) if language else words).build()


_analyzer = cache(analyzer)


def _beyond_ascii(text: str) -> str:
    """Most pages have only a few such characters, so a pattern is tried on those before it is on the whole."""
    return "" if text.isascii() else text.encode(errors="replace").translate(None, _ASCII).decode()


def _only_words(text: str) -> str:
    """With a space for each character that is no part of a word. tantivy's pattern would take far longer."""
    text = text.encode(errors="replace").translate(_SIGNS_AS_SPACES).decode()
    signs = set(_SIGN.findall(_beyond_ascii(text)))
    if len(signs) > _FEW_SIGNS:
        return _SIGN.sub(" ", text)
    for sign in signs:
        text = text.replace(sign, " ")
    return text


def _normalized(form: Literal["NFC", "NFD", "NFKD"], text: str) -> str:
    """Python sorts a run of marks in quadratic time, so a longer run than any language has is taken in pieces."""
    cuts = [run.end() for run in _MOST_MARKS.finditer(text)] if _MOST_MARKS.search(_beyond_ascii(text)) else []
    pieces = (text[start:end] for start, end in itertools.pairwise([0, *cuts, len(text)]))
    return "".join(unicodedata.normalize(form, piece) for piece in pieces)


def lowered(text: str) -> str:
    """Without case or compatibility forms. It keeps the accents, which the stemmers of most languages need."""
    if text.isascii():
        return text.lower()
    # The trade mark sign would decompose into letters, and join the word before it.
    bare = _normalized("NFKD", text.replace("\u200b", " ").replace("™", " ")).casefold()
    return _normalized("NFC", _UNSEEN.sub("", bare) if _UNSEEN.search(_beyond_ascii(bare)) else bare)


def _unaccented(text: str) -> str:
    if text.isascii():
        return text
    bare = _normalized("NFD", text)
    rare = _beyond_ascii(bare)
    if _ACCENTS.search(rare):
        bare = _ACCENTS.sub("", bare)
    if _VARIANT.search(rare):
        bare = _VARIANT.sub(lambda found: _PLAIN.get(found[0]) or str(unicodedata.decimal(found[0], 0)), bare)
    return _normalized("NFC", bare)


def _grams(run: regex.Match[str]) -> str:
    """`abc` becomes `a ab b bc c`, so that the terms of any part of a run are consecutive in the terms of the whole."""
    characters = "".join(run[0].split())
    return " " + " ".join(f"{characters[at]} {characters[at : at + 2]}" for at in range(len(characters)))[:-1]


def _spaced(text: str) -> str:
    return _UNSPACED_RUN.sub(_grams, text) if _UNSPACED.search(_beyond_ascii(text)) else text


def _read_with(joint: str, text: str, start: int, end: int) -> str:
    """The words around this stretch of the text, with `joint` in its place."""
    before, after = text[max(0, start - 200) : start].split(), text[end : end + 200].split()
    return " ".join(before[-WORDS_AROUND:]) + joint + " ".join(after[:WORDS_AROUND])


def readings(text: str) -> list[str]:
    """The text, lowered, and what else it may be read as. A hyphen at a line's end may belong to its word or not."""
    low = lowered(text)
    hyphens = [hyphen.span() for hyphen in _LINE_END_HYPHEN.finditer(low)]
    values = [whole := _LINE_END_HYPHEN.sub("", low) if hyphens else low]
    values += [_read_with(" ", low, *hyphen) for hyphen in hyphens]
    values += [_read_with("", low, *mark.span()) for mark in _RAISING.finditer(low)]
    marks = () if text.isascii() else _FOOTNOTE_MARK.finditer(text)
    values += [lowered(_read_with(" ", text, *mark.span())) for mark in marks]
    forms = other_forms(whole)
    return values + [_read_with(f" {it.text} ", whole, it.start, it.end) if it.is_name else it.text for it in forms]


def for_analyzer(reading: str, language: str = ENGLISH) -> str:
    """The index stems everything as English. So words of another language are given to it as their own stems."""
    stemmed = reading if language == ENGLISH else " ".join(_analyzer(language).analyze(_only_words(reading)))
    return _only_words(_spaced(_unaccented(stemmed)))


def words(text: str) -> tuple[str, ...]:
    """As they are written, case and accents aside."""
    return tuple(_analyzer().analyze(for_analyzer(lowered(text))))


def stems(text: str, language: str = ENGLISH) -> tuple[str, ...]:
    return tuple(_analyzer(ENGLISH).analyze(for_analyzer(lowered(text), language)))
