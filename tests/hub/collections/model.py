"""Who may read and change what, in plain Python. It shares no code with the hub."""

from dataclasses import dataclass, field


@dataclass
class Acl:
    visibility: str = "private"
    readers: set = field(default_factory=set)
    writers: set = field(default_factory=set)

    @property
    def names(self):
        addressee = {"private": set(), "shared": {"*"}}.get(self.visibility, {self.visibility.removeprefix("direct:")})
        return addressee | self.readers | self.writers

    def remove(self, name):
        self.readers.discard(name)
        if self.visibility == f"direct:{name}":
            self.visibility = "private"


@dataclass(eq=False)
class Collection:
    id: str
    name: str
    owner: str
    acl: Acl
    trashed_by: str | None = None
    erased: bool = False


@dataclass(eq=False)
class Family:
    """The versions of a path, oldest first. One that is in no collection has a single version."""

    owner: str
    collection: Collection | None
    path: str | None
    acl: Acl
    versions: list = field(default_factory=list)
    trashed_by: str | None = None
    erased: bool = False

    @property
    def exists(self):
        return not (self.erased or (self.collection and self.collection.erased))

    @property
    def is_live(self):
        return self.exists and not (self.trashed_by or (self.collection and self.collection.trashed_by))


@dataclass(eq=False)
class File:
    id: str
    family: Family
    data: bytes
    job_id: str | None = None
    note_id: str | None = None
    tags: list = field(default_factory=list)
    parent: "File | None" = None

    @property
    def outermost(self):
        return self.parent or self

    @property
    def later(self):
        return self.family.versions[self.family.versions.index(self.outermost) + 1 :]

    @property
    def is_searched(self):
        return not any(version.job_id for version in self.later)


class World:
    def __init__(self, admin):
        self.admin, self.groups, self.collections, self.files = admin, {}, [], []

    @property
    def families(self):
        return list(dict.fromkeys(file.family for file in self.files))

    def is_among(self, who, names):
        return any(name in (who, "*") or who in self.groups.get(name, ()) for name in names)

    def names_an_unknown_group(self, names):
        return any(name.startswith("group:") and name not in self.groups for name in names)

    def delete_group(self, group):
        del self.groups[group]
        for thing in (*self.collections, *self.families):
            thing.acl.readers.discard(group)
            thing.acl.writers.discard(group)

    def manages(self, who, thing):
        return who in (thing.owner, self.admin)

    def reads_collection(self, who, collection):
        return not collection.trashed_by and (self.manages(who, collection) or self.is_among(who, collection.acl.names))

    def writes_collection(self, who, collection):
        is_writer = self.manages(who, collection) or self.is_among(who, collection.acl.writers)
        return is_writer and not collection.trashed_by

    def reads(self, who, family):
        names = family.acl.names | (family.collection.acl.names if family.collection else set())
        return family.is_live and (self.manages(who, family) or self.is_among(who, names))

    def _writes_beside(self, who, family):
        return bool(family.collection) and self.writes_collection(who, family.collection)

    def changes(self, who, family):
        return family.is_live and (self.manages(who, family) or self._writes_beside(who, family))

    def restores(self, who, family):
        as_writer = family.trashed_by == who and self._writes_beside(who, family)
        return family.exists and (self.manages(who, family) or as_writer)

    def at(self, collection, path):
        found = (it for it in self.families if (it.collection, it.path) == (collection, path) and it.is_live)
        return next(found, None) if collection else None

    def has_name(self, owner, name):
        return any((it.owner, it.name) == (owner, name) and not it.trashed_by for it in self.collections)

    def refusal(self, who, file, allowed):
        """The status that refuses a change to the file, if any does."""
        if not (allowed or self.reads(who, file.family)):
            return 404
        return 409 if file.parent else None if allowed else 403

    def collection_refusal(self, who, collection, allowed):
        return None if allowed and not collection.erased else 403 if self.reads_collection(who, collection) else 404
