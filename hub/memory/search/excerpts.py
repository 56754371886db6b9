"""What a hit shows of a typed page: a snippet or rows of a table, with its section and its box."""

from bisect import bisect_right
from collections import Counter, defaultdict
from itertools import accumulate
from typing import NamedTuple

from sqlalchemy import Connection

from hub.memory.pages.reading import StoredLayout, StoredPage
from hub.memory.pages.summaries import Style, one_line, parts_on
from hub.memory.search.matches import matches_in, places_of
from hub.memory.search.question import Question
from hub.memory.search.snippets import Snippet, snippet
from hub.memory.structure.joining import inherited_header, repeats
from hub.memory.structure.outline import section_before
from workers.page import Area, Block, BlockType

_MOST_ROWS = 5
# Further rows are shown while the snippet stays this short.
_USUAL_LENGTH = 600
# Where the header and one row are longer than this, the hit has an ordinary snippet.
_LONGEST = 2000


class Excerpt(NamedTuple):
    snippet: Snippet
    section: list[str]
    box: Area | None


def excerpt(
    db: Connection, page: StoredPage, text: str, stored: StoredLayout | None, question: Question, offset: int
) -> Excerpt:
    """`offset` is the place to show if the page has none of the terms."""
    layout = stored.of(text) if stored else None
    shown, blocks = snippet(text, question, offset), layout.blocks if layout else []
    low, high = shown.found
    touched = [block for block in blocks if block.end > low and block.start <= max(high - 1, low)]
    touched = touched or [block for block in blocks if block.start > low][:1]
    # The words may also stand in a heading or a running header just above what they are about.
    block = max(touched, key=_interest, default=None)
    if block and block.type == BlockType.TABLE:
        shown = _rows(db, page, text, blocks, block, question, low) or shown
    elif block and (tables := [other for other in blocks if other.type == BlockType.TABLE]):
        # Prose does not run on into a table, whose cells would lose their places.
        start = max((table.end for table in tables if table.end <= block.start), default=0)
        end = min((table.start for table in tables if table.start >= block.end), default=len(text))
        shown = snippet(text[start:end], question, max(offset - start, 0))
    levels, section = section_before(db, page.job_id, page.page)
    for above in blocks:
        if above.type == BlockType.HEADING and above.start <= (block.start if block else low):
            section = section.enter(levels.of(Style(above.prominence, above.level)), one_line(above.content(text)))
    return Excerpt(shown, section.names(), block.box if block else None)


def _interest(block: Block) -> tuple[bool, bool, bool]:
    return block.type == BlockType.TABLE, block.type != BlockType.MARGIN, block.type != BlockType.HEADING


def _rows(
    db: Connection, page: StoredPage, text: str, blocks: list[Block], table: Block, question: Question, at: int
) -> Snippet | None:
    """The header, and the rows that hold the most terms, whole and in their order."""
    rows = table.rows(text)
    part = next(part for part in parts_on(page.page, page.label, text, blocks) if part.start == table.start)
    header = rows[: table.header_rows] or inherited_header(db, page.job_id, part)
    skipped = len(header) * repeats(header, rows)
    top, lines = list(map("\t".join, header)), list(map("\t".join, rows[skipped:]))
    starts, held = list(accumulate(len(line) + 1 for line in lines)), defaultdict[int, set[int]](set)
    for match in matches_in("\n".join(lines), question):
        held[bisect_right(starts, match.start)].add(match.term)
    rows_with = Counter(term for found in held.values() for term in found)
    # A term that few rows have counts for more.
    scores = {index: sum(1 + 1 / rows_with[term] for term in found) for index, found in held.items()}
    nearest = min(max(text.count("\n", table.start, at) - skipped, 0), len(lines) - 1)
    chosen, size = list[int](), sum(len(line) + 1 for line in top)
    for index in sorted(scores, key=lambda index: -scores[index])[:_MOST_ROWS] or [nearest] * bool(lines):
        if not chosen or size + len(lines[index]) <= _USUAL_LENGTH:
            chosen.append(index)
            size += len(lines[index]) + 1
    shown = "\n".join([*top, *(lines[index] for index in sorted(chosen))])
    return Snippet(shown, places_of(shown, question), (table.start, table.end)) if len(shown) <= _LONGEST else None
