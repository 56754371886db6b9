"""What the indexes hold: one document for each page or authored note, with labels that narrow a search."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from hub.memory import derived
from hub.memory.gate import Entry
from ingest.access import EVERYONE, Principal, audience
from sheaf.models import Note, Scope
from sheaf.models.notes import SearchQuery

_AUTHORED, _DERIVED = "kind:authored", "kind:derived"


class Pointer(NamedTuple):
    note_id: str
    page: int  # 0 for an authored note


@dataclass(frozen=True)
class Document:
    pointer: Pointer
    title: str
    text: str
    labels: list[str]


@dataclass(frozen=True)
class Narrowing:
    """The labels that a candidate must have. They spare the gate work, and decide nothing."""

    any_of: list[str]
    all_of: list[str]


def documents_of(entry: Entry, note: Note, readers: Collection[str], document_title: str | None) -> Iterator[Document]:
    labels = [f"author:{note.author}", f"type:{note.type}", *(f"tag:{tag}" for tag in note.tags)]
    labels += [f"project:{note.project}"] if note.project else []
    access = [f"reader:{subject}" for subject in audience(note.author, note.visibility, readers)]
    if entry.artifact is None:
        yield Document(Pointer(note.id, 0), note.title, note.body, [*labels, *access, _AUTHORED])
        return
    # What is in the trash stays, with no readers, so that it is findable the moment that it is restored.
    labels += [f"artifact:{entry.artifact.id}", *([] if entry.artifact.trashed_at else [*access, _DERIVED])]
    for page, text in derived.pages_of(note.body).items():
        # Only the first page answers to the document's name, or every page would.
        title = f"{entry.artifact.filename or ''}\n{document_title or ''}" if page == 1 else ""
        yield Document(Pointer(note.id, page), title, text, labels)


def narrowing(principal: Principal, query: SearchQuery, changed_artifacts: Collection[str]) -> Narrowing:
    """`changed_artifacts` have a policy that is newer than the index, so their labels cannot be relied on."""
    any_of = [f"reader:{principal.subject}", f"reader:{EVERYONE}", *(f"artifact:{id_}" for id_ in changed_artifacts)]
    any_of += [_AUTHORED] if principal.has(Scope.MEMORY_ADMIN) else []
    any_of += [_DERIVED] if principal.has(Scope.ARTIFACT_ADMIN) else []
    filters = {"artifact": query.artifact_id, **query.model_dump(include={"project", "author", "type", "tag"})}
    all_of = [f"{name}:{value}" for name, value in filters.items() if value]
    return Narrowing(any_of, all_of if principal.has(Scope.ARTIFACT_READ) else [*all_of, _AUTHORED])
