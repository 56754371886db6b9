"""No step costs more than in proportion to the note, name or query that it is given.

Cost is the processor time of this thread, which other work on the machine does not add to. One input is compared with
another of 16 times its size, for which a quadratic step would take 256 times as long.
"""

import gc
import sys
import time
import unicodedata
from contextlib import suppress

import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from hub.memory.format import NO_ID, NO_TIME, InvalidNote, parse, render
from hub.memory.pages import derived
from hub.memory.search import terms
from hub.memory.search.matches import spellings
from hub.memory.search.question import understand
from hub.memory.search.snippets import snippet
from hub.memory.semantic.index import passages
from tests.workers.layout.support import page_of
from workers.document import Bounds, Unreadable
from workers.layout.characters import clean_name
from workers.readers.plain import PlainDocument

FACTOR, MARGIN = 16, 4
# Less than this is lost in the grain of the clock, and stalls nobody.
NEGLIGIBLE_SECONDS = 0.03
FRONT = "---\ntype: note\ntitle: A note\nvisibility: private\n"

PIECES = [
    *"aA1 \t\n\r-_.,/'\"`?:#[{*&!",
    *"\u0301\u0316\u1dc0\u1dca\u0f73\uff9e\u0e38\u00ad\u200b\u200d\ufe0f\U000e0041\ufdfa\u2010éİß漢한\x1b",
    *("-\n", "ab-\n", "\x1b[", "---\n", "## Page 1\n", "```text\n", "- ", "a: ", "lamp "),
]
units = st.lists(st.sampled_from(PIECES), min_size=1, max_size=3).map("".join)
# A text is a beginning, then one or two runs of a unit, then an end.
shapes = st.tuples(st.just("") | units, st.lists(units, min_size=1, max_size=2), st.just("") | units)
# A failure is reported as it was found, since each step of shrinking it would be slow.
quick = settings(max_examples=30, phases=[Phase.explicit, Phase.generate])


def grown(shape, size):
    beginning, runs, end = shape
    return beginning + "".join(unit * (size // len(runs) // len(unit)) for unit in runs) + end


def cost(step, given):
    gc.disable()
    try:
        began = time.thread_time()
        step(given)
        return time.thread_time() - began
    finally:
        gc.enable()


def assert_linear(step, make, size):
    small, large = make(size // FACTOR), make(size)
    for _ in range(3):
        spent = cost(step, large)
        if spent < NEGLIGIBLE_SECONDS or spent < (allowed := cost(step, small) * FACTOR * MARGIN):
            return
    pytest.fail(f"{FACTOR} times the input cost {spent / allowed * FACTOR * MARGIN:.0f} times as much")


def index(text):
    analyzer = terms.analyzer()
    return [analyzer.analyze(value) for value in map(terms.for_analyzer, terms.readings(text))], list(passages(text))


def read_note(text):
    with suppress(InvalidNote):
        derived.pages_of(parse(text.encode(), NO_ID, NO_TIME).body.encode())


def show(text_and_query):
    text, query = text_and_query
    wanted = understand(query)
    return snippet(text, wanted), spellings(text, wanted)


def clean(text):
    return page_of(text), clean_name(text)


def test_the_measure_tells_a_quadratic_step():
    with pytest.raises(pytest.fail.Exception, match="times as much"):
        assert_linear(lambda items: [items.count(item) for item in items], lambda size: list(range(size)), 4000)


@pytest.mark.parametrize(("step", "size"), [(index, 32_000), (understand, 8000), (clean, 64_000)])
@quick
@given(shapes)
@example(("a", ["\u0301", "\u0316"], ""))
@example(("a", ["\u1dc0\u200d", "\u1dca\u200d"], ""))
@example(("a", ["\u0301", "\uff9e"], ""))
@example(("", ["ab-\ncd "], ""))
@example(("", ["漢"], ""))
def test_bodies_names_and_queries(step, size, shape):
    assert_linear(step, lambda size: grown(shape, size), size)


@quick
@given(shapes, st.sampled_from(["", FRONT, FRONT + "more: ", FRONT + "---\n"]))
@example(("", ["["], ""), FRONT + "more: ")
@example(("", ["- "], ""), FRONT + "more:\n")
@example(("!!int 1", [":1"], ""), FRONT + "more: ")
def test_the_file_of_a_note(shape, before):
    assert_linear(read_note, lambda size: f"{before}{grown(shape, size)}\n---\n", 64_000)


@quick
@given(shapes, shapes)
def test_a_query_on_a_note(note, query):
    assert_linear(show, lambda size: (grown(note, size), grown(query, size // 16)), 16_000)


def different_words(size):
    return " ".join(f"w{number}x" for number in range(size // 6))


def different_characters(size):
    return "".join(chr(0x4E00 + number) for number in range(size))


@pytest.mark.parametrize(
    "make",
    [
        lambda size: ("a" * size, " ".join("a" * length for length in range(2, size // 500))),
        lambda size: (different_words(size), different_words(size // 16)),
        lambda size: (different_characters(size // 32) * 32, different_characters(size // 32)),
    ],
)
def test_a_query_of_many_terms_on_a_note_that_has_them(make):
    assert_linear(show, make, 64_000)


@settings(quick, max_examples=10)
@given(shapes)
def test_a_plain_file(tmp_path, shape):
    def read(text):
        (tmp_path / "file").write_bytes(text.encode())
        with suppress(Unreadable):
            PlainDocument(tmp_path / "file", Bounds())

    assert_linear(read, lambda size: grown(shape, size), 128_000)


def test_every_character_that_is_sorted_as_a_mark_counts_as_one():
    characters = map(chr, range(sys.maxunicode + 1))
    sorted_ones = [each for each in characters if unicodedata.combining(unicodedata.normalize("NFKD", each)[0])]
    assert len(sorted_ones) > 900 and all(terms._MOST_MARKS.match(each * 30) for each in sorted_ones)


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ("more: " + "[" * 500, "64 levels"),
        ("more: [" + "a, " * 10_000 + "]", "10,000 values"),
        ("one: &a b\nmore: [" + "*a, " * 101 + "]", "100 YAML tags and aliases"),
        ("one: &a {b: c}\nmore: {!!merge <<: [*a, *a]}", "not YAML"),
        ("more: !!int 1" + ":1" * 100, "100 digits"),
        ("...\n%TAG !a! b", "%TAG"),
    ],
    ids=lambda text: text[:20],
)
def test_front_matter_past_a_limit_is_refused(more, cause):
    with pytest.raises(InvalidNote, match=cause):
        parse(f"{FRONT}{more}\n---\n".encode(), NO_ID, NO_TIME)


def test_the_fullest_front_matter_is_within_the_limits():
    lists = "".join(f"{name}: [{'a, ' * 32}]\n" for name in ("tags", "about", "participants", "artifacts"))
    relations = "relations:\n" + "- {type: about, target: 'agent:*a !b [[[ %TAG'}\n" * 128
    note = parse(f"{FRONT}{lists}{relations}one: &a !!int 1\nmore: *a\n---\n".encode(), NO_ID, NO_TIME)
    assert len(note.relations) == 128 and parse(render(note), NO_ID, NO_TIME) == note
