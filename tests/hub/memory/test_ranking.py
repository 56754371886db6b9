"""The order of hits by keyword, and what a search says while its index is built again."""

import asyncio
import json
import random
import shutil
import threading

import pytest
import tantivy

from hub.memory.search import keyword, ranking, terms
from hub.memory.search.entries import IndexEntry, Narrowing, Pointer, reader_label
from hub.memory.search.hits import Candidate
from hub.memory.search.queries import EXACT
from hub.memory.search.question import understand
from workers.page import BlockType


def filler(count, seed=0):
    return " ".join(f"w{number}" for number in random.Random(seed).choices(range(5000), k=count))


def page(name, text, title="", blocks=(), labels=()):
    return IndexEntry(Pointer(name, 0), title, text, list(labels), blocks)


@pytest.fixture
def index(tmp_path):
    index = keyword.KeywordIndex(tmp_path / "index")
    index.open("catalog", lambda: 0)
    index.replace([], [page(f"other{at}", filler(100, at), labels=[reader_label("most")]) for at in range(20)])
    yield index
    index.close()


def order(index, q, *pages):
    index.replace([], pages)
    snapshot = index.snapshot()
    texts, question = {it.pointer: it.text for it in pages}, snapshot.weighed(understand(q))
    found = (
        ranking.Scored(Candidate(pointer, None, score >= EXACT, 0), score)
        for batch in snapshot.search(question, Narrowing(), 50)
        for pointer, score in batch
    )
    ranked = ranking.reordered(snapshot, question, found, lambda first: [texts[it.pointer] for it in first])
    return [it.candidate.pointer.source for it in ranked]


def test_a_name_on_a_long_page_beats_a_plain_word_on_a_short_one(index):
    pages = page("short", f"A town. {filler(30)}"), page("table", f"{filler(400)} Quillon {filler(400, 1)}")
    assert order(index, "Which town was the Quillon plant closing in?", *pages) == ["table", "short"]


def test_only_a_capital_inside_a_sentence_marks_a_name():
    def names(q):
        return [term.spellings[0] for term in understand(q).terms if term.is_name]

    assert names("Plants of Quillon and IBM. Towns too") == ["quillon", "ibm"]
    assert names("Quillon Plant Closing") == names("QUILLON PLANT") == []


def test_words_count_for_more_the_nearer_they_stand(index):
    words = filler(60).split()
    pages = [
        page(name, " ".join(["harbour", *words[:between], "dues", *words[between:]]))
        for name, between in (("far", 50), ("near", 4), ("together", 0))
    ]
    assert order(index, "harbour dues", *pages) == ["together", "near", "far"]


def test_a_heading_or_a_title_counts_for_more_than_the_text(index):
    text = f"Moorings\n{filler(50)}"
    pages = page("plain", text), page("headed", text, blocks=[(BlockType.HEADING, 0, 8)])
    found = order(index, "mooring", *pages, page("titled", filler(50), title="Moorings"))
    assert (set(found[:2]), found[2:]) == ({"headed", "titled"}, ["plain"])


def test_feedback_reorders_between_identifiers_and_margins_and_adds_nothing(index):
    subject = "anchor chain windlass " * 5
    found = order(
        index,
        "harbour mooring dues KX-44710",
        page("margin", f"Harbour\n{subject}", blocks=[(BlockType.MARGIN, 0, 7)]),
        *(page(f"best{at}", f"Harbour mooring dues. {subject}") for at in range(4)),
        page("aside", f"Dues. {filler(15)}"),
        page("akin", f"Dues. {subject} {filler(5)}"),
        page("unasked", subject),
        page("identified", f"KX-44710 {filler(500)}"),
    )
    assert (found[0], found[5:]) == ("identified", ["akin", "aside", "margin"])


def test_labels_are_left_to_the_gate_only_for_one_who_may_read_most(index):
    granted, few, most = [f"artifact:{at}" for at in range(40)], reader_label("few"), reader_label("most")
    index.replace([], [page(label, "tide", labels=[label, "type:note"]) for label in granted[:20]])
    for labels in ([most], [few, *granted[:20]]):
        assert index.snapshot().loosened(Narrowing([labels])) == Narrowing(is_loose=True)
    for wanted in ([[few]], [[few, *granted[17:]]], [granted], [["type:note"]], [["type:note"], [most]]):
        assert index.snapshot().loosened(Narrowing(wanted)) == Narrowing(wanted)


def test_a_few_pages_in_another_language_rank_as_they_do_under_a_filter(index):
    german = "Die Regierung hat beschlossen, dass die Wohnung für alle Bürger der Stadt günstiger werden soll. "
    pages = [page(f"tide{at}", f"{'tide ' * at} {filler(40, at)}", labels=["all"]) for at in range(1, 30)]
    index.replace([], [*pages, page("stemmed", german, labels=["all"]), page("both", f"{german} tide", labels=["all"])])
    snapshot, question = index.snapshot(), understand("Wohnungen tide")
    free, filtered = (
        [pointer.source for batch in snapshot.search(question, narrowing, 2) for pointer, _ in batch]
        for narrowing in (Narrowing(), Narrowing([["all"]]))
    )
    assert free == filtered and free[:2] == ["both", "stemmed"] and len(free) == 31
    assert [snapshot.languages_of(Pointer(name, 0)) for name in ("both", "tide1", "other1")] == [("german",), (), None]


@pytest.mark.parametrize("count", [3, 40])
def test_every_sign_parts_words_however_many_kinds_a_text_has(count):
    signs = ["_", "\u1680", *(chr(0x2500 + at) for at in range(count))]
    text = "".join(f"ёж{at}{sign}" for at, sign in enumerate(signs))
    assert terms.words(text) == tuple(f"еж{at}" for at in range(count + 2))


async def test_the_order_is_the_same_for_any_limit_and_only_readable_text_has_a_say(idle_hub, monkeypatch):
    rng, words = random.Random(1), ["harbour", "mooring", "dues", "anchor", "chain", "tide", "quay", "pilot"]
    for _ in range(ranking.REORDERED + 10):
        await idle_hub.alpha.note("harbour " + " ".join(rng.choices(words, k=rng.randrange(3, 12))))
    await idle_hub.gamma.note("harbour mooring dues secret", visibility="private")
    read, shared_words = [], ranking.shared_words
    monkeypatch.setattr(ranking, "shared_words", lambda texts, *more: read.extend(texts) or shared_words(texts, *more))
    whole, paged, cursor = await idle_hub.alpha.found("harbour mooring dues", limit=100), [], "h0"
    while cursor:
        results = await idle_hub.alpha.get("/v2/memory/search", q="harbour mooring dues", limit=7, cursor=cursor)
        paged, cursor = paged + [hit["id"] for hit in results["items"]], results["nextCursor"]
    assert paged == whole and len(set(whole)) == ranking.REORDERED + 10
    assert read and not any("secret" in text for text, _ in read)


async def test_an_index_of_the_release_is_built_again_and_search_says_so_meanwhile(idle_hub, monkeypatch):
    hub, folder = idle_hub, idle_hub.state / "index"
    notes = {await hub.alpha.note("A lantern.") for _ in range(3)}
    assert set(await hub.alpha.found("lantern")) == notes
    await hub.stop()
    marker = json.loads((folder / "sheaf.json").read_text())
    shutil.rmtree(folder)
    folder.mkdir()
    tantivy.Index(tantivy.SchemaBuilder().add_text_field("note").add_text_field("text").build(), str(folder))
    (folder / "sheaf.json").write_text(json.dumps(marker | {"format": 1}))

    # The new index is held when it has one note of the three.
    held, go_on, advance = threading.Event(), threading.Event(), keyword.KeywordIndex.advance

    def slowly(index, cursor):
        if cursor:
            held.set()
            go_on.wait(30)
        advance(index, cursor)

    monkeypatch.setattr(keyword.KeywordIndex, "batch", (1, 1000))
    monkeypatch.setattr(keyword.KeywordIndex, "advance", slowly)
    starting = asyncio.create_task(hub.start())
    try:
        assert await asyncio.to_thread(held.wait, 30)
        reply = await hub.alpha.send("GET", "/v2/memory/search", q="lantern")
        assert reply.status == 503 and not await hub.is_ready()
    finally:
        go_on.set()
        await starting
    assert set(await hub.alpha.found("lantern")) == notes
