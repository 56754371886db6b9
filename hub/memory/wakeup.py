"""A bounded preview for an agent that has just started. It carries no cursor, so it can acknowledge nothing."""

from collections.abc import Iterator
from itertools import islice

from hub.coordination.access import active_tasks
from hub.memory.inbox import Inbox
from hub.memory.timeline import History
from ingest.access import Principal
from ingest.catalog import Catalog
from sheaf.models import NotePreview, Scope, Wakeup, WakeupItem, WakeupSection
from sheaf.models._base import Paging
from sheaf.models._sizes import MAX_WAKEUP_BYTES
from sheaf.models.memory import WakeupQuery
from sheaf.models.notes import one_for_each_document

_ITEMS = 20
# How many notes are read to find the recent ones, however few documents they belong to.
_NOTES_READ = 60


def _fill(envelope: Wakeup, offered: dict[str, Iterator[WakeupItem]], budget: int) -> None:
    """The sections take turns, so that a long one cannot crowd out the others. The inbox goes first."""
    # Measured with every flag false, which is the longer word.
    room = budget - len(envelope.model_dump_json().encode())
    unfinished = sorted(envelope.sections, key=lambda section: section.kind != "inbox")
    while unfinished:
        for section in unfinished.copy():
            item = next(offered[section.kind], None)
            size = len(item.model_dump_json().encode()) + 1 if item else 0
            if item and size <= room and len(section.items) < _ITEMS:
                section.items.append(item)
                room -= size
            else:
                section.has_more = item is not None
                unfinished = [other for other in unfinished if other is not section]


class Wakeups:
    def __init__(self, catalog: Catalog, inbox: Inbox, history: History) -> None:
        self._catalog = catalog
        self._inbox = inbox
        self._history = history

    def assemble(self, principal: Principal, query: WakeupQuery) -> Wakeup:
        principal.require(Scope.MEMORY_READ)
        consumer, budget = query.consumer_id or principal.subject, min(query.budget_bytes, MAX_WAKEUP_BYTES)
        excerpt, paging = budget // 32, Paging(limit=_ITEMS)
        with self._catalog.read() as db:
            tasks = active_tasks(db, principal, _ITEMS + 1)
        profile = self._history.recall(principal, paging, [f"profile:{principal.subject}"])
        unread = self._inbox.unread(principal, consumer, _ITEMS + 1)
        recent = self._history.recall(principal, paging)
        latest = one_for_each_document(item.note for item in islice(recent, _NOTES_READ))
        offered: dict[str, Iterator[WakeupItem]] = {
            "profile": (WakeupItem(note=NotePreview.of(item.note, excerpt)) for item in profile),
            "inbox": (WakeupItem(note=NotePreview.of(item.note, excerpt), reasons=item.reasons) for item in unread),
            "recent": (WakeupItem(note=NotePreview.of(note, excerpt // 4)) for note in latest),
            "activeTasks": (WakeupItem(task=task) for task in tasks),
        }
        sections = {kind: WakeupSection(kind=kind, items=[], has_more=False) for kind in offered}
        envelope = Wakeup(
            consumer_id=consumer, sections=list(sections.values()), truncated=False, next_action="read-inbox"
        )
        _fill(envelope, offered, budget)
        sections["recent"].has_more = sections["recent"].has_more or next(recent, None) is not None
        cut = any(item.note and item.note.excerpt for section in envelope.sections for item in section.items)
        envelope.truncated = cut or any(section.has_more for section in envelope.sections)
        if not (sections["inbox"].items or sections["inbox"].has_more):
            envelope.next_action = "none"
        return envelope
