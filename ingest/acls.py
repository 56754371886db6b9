"""Grants as the API spells them, and reading and changing them. Nothing here checks access."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self

from sqlalchemy import Connection, bindparam, select, tuple_

from ingest.access import EVERYONE, GROUP, PRIVATE, SHARED, Role, Target, direct
from ingest.catalog import for_update
from ingest.tables import artifacts, grants, groups
from sheaf.errors import ErrorCode, SheafError
from sheaf.models.artifacts import MAX_READERS, ReadersChange

_GRANTS_ON = select(*grants.c["target", "grantee", "role"]).where(
    grants.c.target.in_(bindparam("targets", expanding=True))
)
_FAMILIES = select(*artifacts.c["id", "family_id"]).where(artifacts.c.id.in_(bindparam("ids", expanding=True)))


@dataclass(frozen=True)
class Acl:
    """The grants on one thing."""

    visibility: str = PRIVATE
    readers: frozenset[str] = frozenset()
    # Only a collection has any.
    writers: frozenset[str] = frozenset()

    @classmethod
    def of(cls, visibility: str, readers: Iterable[str] = (), writers: Iterable[str] = ()) -> Self:
        return cls(visibility, frozenset(readers), frozenset(writers))

    @property
    def addressee(self) -> str | None:
        """The grantee that the visibility names."""
        return {PRIVATE: None, SHARED: EVERYONE}.get(self.visibility, self.visibility.removeprefix(direct("")))

    @property
    def grants(self) -> set[tuple[str, Role]]:
        named = {(name, Role.READER) for name in self.readers} | {(name, Role.WRITER) for name in self.writers}
        return named | ({(self.addressee, Role.VISIBILITY)} if self.addressee else set())

    @property
    def grantees(self) -> set[str]:
        return {name for name, _ in self.grants}

    @property
    def text(self) -> str:
        """Equal ACLs of artifacts give equal text. The catalog stores it, so a change here needs a migration."""
        return " ".join([self.visibility, *sorted(self.readers)])

    def covers(self, grantees: Iterable[str]) -> bool:
        """Whether all of these are granted to already."""
        return EVERYONE in self.grantees or self.grantees.issuperset(grantees)

    def with_readers(self, change: ReadersChange) -> Self:
        """To remove a subject also ends a visibility that names them."""
        visibility = PRIVATE if self.addressee in change.remove else self.visibility
        return replace(self, visibility=visibility, readers=changed(self.readers, change.add, change.remove))

    def with_writers(self, change: ReadersChange) -> Self:
        return replace(self, writers=changed(self.writers, change.add, change.remove))

    def with_grant(self, grantee: str, role: str) -> Self:
        if role == Role.VISIBILITY:
            return replace(self, visibility=SHARED if grantee == EVERYONE else direct(grantee))
        if role == Role.WRITER:
            return replace(self, writers=self.writers | {grantee})
        return replace(self, readers=self.readers | {grantee})


def changed(
    names: frozenset[str], add: Iterable[str], remove: Iterable[str], most: int = MAX_READERS
) -> frozenset[str]:
    if both := set(add) & set(remove):
        raise SheafError(ErrorCode.INVALID_REQUEST, f"{min(both)} is both added and removed.", {"fieldPath": "add"})
    if len(result := names.union(add).difference(remove)) > most:
        message = f"This list holds {most:,} names at most. Name a group in place of its members, or use two groups."
        raise SheafError(ErrorCode.INVALID_REQUEST, message, {"fieldPath": "add", "limit": most})
    return result


def _unknown_groups(db: Connection, grantees: Iterable[str], *, locked: bool) -> set[str]:
    named = {name for name in grantees if name.startswith(GROUP)}
    known = select(groups.c.grantee).where(groups.c.grantee.in_(named)).order_by(groups.c.grantee) if named else None
    return set() if known is None else named - set(db.scalars(for_update(known) if locked else known))


def require_groups(db: Connection, acl: Acl) -> None:
    if unknown := _unknown_groups(db, acl.grantees, locked=False):
        name = min(unknown)
        message = f"There is no group {name.removeprefix(GROUP)}. Check its name, or ask the hub's operator to make it."
        raise SheafError(
            ErrorCode.INVALID_REQUEST, message, {"fieldPath": "readers" if name in acl.readers else "writers"}
        )


def grant(db: Connection, kind: Target, target: str, acl: Acl, created_at: datetime, old: Acl | None = None) -> None:
    """Turn the `old` grants into these. `created_at` is the target's own time, by which its readers list it."""
    had = old.grants if old else set()
    added, removed = acl.grants - had, had - acl.grants
    # A grant must not outlive a group that is deleted meanwhile, or it would pass to the next one of that name.
    gone = _unknown_groups(db, (name for name, _ in added), locked=True)
    if removed:
        db.execute(grants.delete().where(grants.c.target == target, tuple_(*grants.c["grantee", "role"]).in_(removed)))
    shared = {"kind": kind, "target": target, "created_at": created_at}
    if rows := [{**shared, "grantee": name, "role": role} for name, role in added if name not in gone]:
        db.execute(grants.insert(), rows)


def revoke_all(db: Connection, target: str) -> None:
    db.execute(grants.delete().where(grants.c.target == target))


def acls_of(db: Connection, targets: Iterable[str]) -> dict[str, Acl]:
    found = dict.fromkeys(targets, Acl())
    for target, grantee, role in db.execute(_GRANTS_ON, {"targets": list(found)}) if found else ():
        found[target] = found[target].with_grant(grantee, role)
    return found


def acl_of(db: Connection, target: str) -> Acl:
    return acls_of(db, [target])[target]


def artifact_acls(db: Connection, artifact_ids: Collection[str]) -> dict[str, Acl]:
    """Those of their families. The grants on their collections are not among them."""
    targets: dict[str, str] = dict(db.execute(_FAMILIES, {"ids": list(artifact_ids)}).all()) if artifact_ids else {}
    acls = acls_of(db, targets.values())
    return {artifact_id: acls.get(targets.get(artifact_id, ""), Acl()) for artifact_id in artifact_ids}
