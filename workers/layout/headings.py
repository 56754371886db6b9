"""Headings: those that the source names, and those that their type shows."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from workers.layout import thresholds
from workers.layout.box import Box
from workers.layout.style import Style, has_wide_gap, is_long, words_of
from workers.layout.words import UNTYPED, FoundBlock, Hints, Line, spelled
from workers.page import BlockType

_NUMBERING = re.compile(r"(?:\d{1,2}|[A-Z](?=\.)|[IVX]+(?=\.)|\(\w{1,3}\))((?:\.\d{1,2})*)\.?\s")
# What stands before a title. A page and its bookmark often differ in it.
_LABEL = re.compile(r"(?:[^\W\d]+ )?(?:\d[\d.]*|[A-Z][\d.]*|[IVX]+(?:\.|-[A-Z])?):? ")
# The end of a line in a table of contents.
LEADER = re.compile(r"(?:\. ?){4}|……")
_WORD = re.compile(r"[^\W\d_]{3}|[\u3040-\ud7a3]{2}")
_NOT_A_TITLE = re.compile(r"[=@<>{}|∈⊆→⇒≤≥□☐☒√。]|://|[,;，]$")
_NO_LETTER = re.compile(r"[\W_]+")


def with_stated_headings(blocks: Sequence[FoundBlock], hints: Hints) -> Sequence[FoundBlock]:
    """Make headings of the first lines of blocks, where tags cover them or a bookmark has their words."""
    tagged = hints.headings()[: thresholds.MOST_HINTS] if any(block.type in UNTYPED for block in blocks) else ()
    if not (tagged or hints.bookmarks):
        return blocks
    titles = {key: (title, level) for title, level in reversed(hints.bookmarks) for key in _keys(title)}
    found = []
    for block in blocks:
        while block.type in UNTYPED and (stated := _tagged(block, tagged) or _bookmarked(block, titles)):
            count, level = stated
            found.append(block.part(0, count)._replace(type=BlockType.HEADING, level=min(level, thresholds.DEEPEST)))
            if count == len(block.lines):
                break
            block = block.part(count, len(block.lines))._replace(type=BlockType.PARAGRAPH)
        else:
            found.append(block)
    return found


def _key(title: str) -> str:
    return _NO_LETTER.sub("", unicodedata.normalize("NFKC", title).casefold())


def _keys(title: str) -> list[str]:
    """With its numbering, and without."""
    label = _LABEL.match(title)
    return [key for key in (_key(title), _key(title[label.end() :]) if label else "") if key]


def _tagged(block: FoundBlock, headings: Sequence[tuple[Box, int]]) -> tuple[int, int] | None:
    """How many lines the heading has, and its level. Authors tag whole paragraphs too, and those are none."""
    for box, level in headings:
        if box.meets(block.box):
            count = 0
            for line in block.lines[: thresholds.HEADING_LINES + 1]:
                if not (line.words[-1].box.meets(box) and line.words[len(line.words) // 2].box.core.meets(box)):
                    break
                count += 1
            text = spelled(words_of(block.lines[:count]))
            if count <= thresholds.HEADING_LINES and len(text) <= thresholds.HEADING_LENGTH and _key(text):
                return count, level
    return None


def _bookmarked(block: FoundBlock, titles: dict[str, tuple[str, int]]) -> tuple[int, int] | None:
    text = ""
    for count, line in enumerate(block.lines[: thresholds.HEADING_LINES] if titles else (), 1):
        text += spelled(line.words) + " "
        if key := next(filter(titles.__contains__, _keys(text)), None):
            title, level = titles[key]
            rest = block.lines[count : count + 1]
            # A sentence may start with the same words.
            if not (rest and rest[0].words[0].text[0].islower()):
                for used in _keys(title):
                    titles.pop(used, None)
                return count, level
    return None


def with_headings(blocks: Sequence[FoundBlock], styles: Sequence[Style], body: Style) -> list[FoundBlock]:
    """`styles` has one for each block."""
    candidates = {
        number: text
        for number, (block, style) in enumerate(zip(blocks, styles, strict=True))
        if block.type in UNTYPED and _stands_out(style, body) and (text := _title(block, style, body))
    }
    repeats = Counter(candidates.values())
    # The hub ranks the other headings among those that have a level.
    found = [
        block._replace(prominence=_prominence(spelled(words_of(block.lines)), style, body)) if block.level else block
        for block, style in zip(blocks, styles, strict=True)
    ]
    for number, text in candidates.items():
        block, style = blocks[number], styles[number]
        others = [*blocks[max(number - 1, 0) : number], *blocks[number + 1 : number + 2]]
        if repeats[text] >= thresholds.WATERMARK_TILES or any(_lies_over(block.box, it.box) for it in others):
            continue
        if _is_large(style, body) or _leads_text(block, blocks[number + 1 : number + 2], style):
            found[number] = block._replace(type=BlockType.HEADING, prominence=_prominence(text, style, body))
    return _joined(found, styles)


def _is_large(style: Style, body: Style) -> bool:
    return style.size >= body.size * (thresholds.LARGE_INK if style.estimated else thresholds.LARGE_TYPE)


def _stands_out(style: Style, body: Style) -> bool:
    if style.estimated != body.estimated:
        return False
    return _is_large(style, body) or (style.bold and not body.bold and style.size >= thresholds.SMALL_TYPE * body.size)


def _title(block: FoundBlock, style: Style, body: Style) -> str:
    """The block's text, if it reads like a title."""
    if len(block.lines) > thresholds.HEADING_LINES:
        return ""
    text = spelled(words := words_of(block.lines))
    numbered = _NUMBERING.match(text)
    title = text[numbered.end() :] if numbered else text
    if len(text) > thresholds.HEADING_LENGTH or LEADER.search(text) or _NOT_A_TITLE.search(text):
        return ""
    if not _WORD.search(title) or 2 * sum(map(str.isalpha, title)) < len(title) or title.split()[0].islower():
        return ""
    if block.type is BlockType.LIST_ITEM and not numbered:
        return ""
    if text.endswith(".") and (any(map(is_long, block.lines)) or not (numbered or _is_large(style, body))):
        return ""
    if style.estimated and min(word.confidence for word in words) < thresholds.HEADING_CONFIDENCE:
        return ""
    lines = [block.lines[0].words[bool(numbered) :], *(line.words for line in block.lines[1:])]
    return text if all(map(_is_level, block.lines)) and not any(map(has_wide_gap, lines)) else ""


def _is_level(line: Line) -> bool:
    """A watermark or the label of an axis is not."""
    box, letters = line.box, sum(len(word.text) for word in line.words)
    tallest = max(word.box.height for word in line.words)
    return box.height < thresholds.LEVEL_LINE * tallest and box.width > thresholds.NARROWEST_LETTER * letters * tallest


def _lies_over(box: Box, other: Box) -> bool:
    return max(box.share_in(other), other.share_in(box)) > thresholds.SAME_ROW


def _leads_text(block: FoundBlock, following: Sequence[FoundBlock], style: Style) -> bool:
    """Bold type also marks labels and totals. A heading stands close above what it heads."""
    return len(block.lines) < thresholds.HEADING_LINES and any(
        -style.size / 2 < below.box.top - block.box.bottom < thresholds.HEADING_REACH * style.size
        and below.box.left < block.box.right
        and below.type is not BlockType.MARGIN
        for below in following
    )


def _prominence(text: str, style: Style, body: Style) -> int:
    """Ten for each point of size. Weight, capitals and the depth of the numbering together count for less than one."""
    points = style.size
    if style.estimated:
        points = thresholds.USUAL_SIZE * round(style.size / body.size / thresholds.INK_STEP) * thresholds.INK_STEP
    depth = numbered[1].count(".") if (numbered := _NUMBERING.match(text)) else 0
    return max(
        1, 10 * round(min(points, thresholds.LARGEST_TYPE)) + 4 * style.bold + text.isupper() - 2 * min(depth, 2)
    )


def _joined(blocks: Sequence[FoundBlock], styles: Sequence[Style]) -> list[FoundBlock]:
    """A heading whose lines are set far apart is one block."""
    found = list(blocks[:1])
    for block, style, before in zip(blocks[1:], styles[1:], styles, strict=False):
        above = found[-1]
        if (
            block.type is above.type is BlockType.HEADING
            and block.level == above.level
            and style.bold == before.bold
            and min(style.size, before.size) > thresholds.SMALL_TYPE * max(style.size, before.size)
            and len(above.lines) + len(block.lines) <= thresholds.HEADING_LINES
            and -style.size / 2 < block.box.top - above.box.bottom < thresholds.HEADING_LEADING * style.size
            and block.box.within(above.box).width > 0
            and not _NUMBERING.match(spelled(block.lines[0].words))
        ):
            found[-1] = above.followed_by(block)
        else:
            found.append(block)
    return found
