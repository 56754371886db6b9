"""Who is asking, and which artifacts they may read. The rule is written once, as a query."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import ColumnElement, and_, exists, false, or_, true

from ingest.catalog.schema import artifacts, readers
from sheaf.errors import ErrorCode, SheafError
from sheaf.models import Scope

PRIVATE, SHARED = "private", "shared"
EVERYONE = "*"


@dataclass(frozen=True)
class Principal:
    subject: str
    scopes: frozenset[Scope]
    token_id: str = ""

    def has(self, scope: Scope) -> bool:
        return scope in self.scopes or Scope.HUB_ADMIN in self.scopes

    def require(self, *any_of: Scope) -> None:
        if not any(map(self.has, any_of)):
            raise SheafError(
                ErrorCode.SCOPE_DENIED,
                f"This needs the scope {' or '.join(any_of)}. Ask the hub's operator for a token that has it.",
            )


def direct(subject: str) -> str:
    return f"direct:{subject}"


def audience(owner: str, visibility: str, named: Iterable[str] = ()) -> set[str]:
    """The subjects that an ACL lets in, with `EVERYONE` for a shared one."""
    granted = {PRIVATE: owner, SHARED: EVERYONE}.get(visibility) or visibility.removeprefix(direct(""))
    return {owner, granted, *named}


def may_read_artifact(principal: Principal) -> ColumnElement[bool]:
    """A condition on `artifacts`. Everything that shows any part of an artifact, or of its text, is filtered by it."""
    if not principal.has(Scope.ARTIFACT_READ):
        return false()
    allowed = or_(
        artifacts.c.owner == principal.subject,
        artifacts.c.visibility == SHARED,
        artifacts.c.visibility == direct(principal.subject),
        exists().where(readers.c.artifact_id == artifacts.c.id, readers.c.subject == principal.subject),
    )
    return and_(artifacts.c.trashed_at.is_(None), true() if principal.has(Scope.ARTIFACT_ADMIN) else allowed)


def not_found(noun: str) -> SheafError:
    """The one answer for what is absent and for what the caller may not read."""
    return SheafError(ErrorCode.NOT_FOUND, f"There is no such {noun}, or you may not read it. Check the id.")
