"""The catalog's tables as they are today. A change here needs a migration, and a test holds the two together."""

from datetime import UTC, datetime, timedelta
from enum import StrEnum
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Dialect,
    Float,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    text,
)

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


def to_microseconds(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


def from_microseconds(count: int) -> datetime:
    return _EPOCH + count * _MICROSECOND


class Moment(TypeDecorator[datetime]):
    """A time in UTC, as microseconds since 1970, which every database sorts and compares alike."""

    impl = BigInteger
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> int | None:
        return None if value is None else to_microseconds(value)

    def process_result_value(self, value: int | None, dialect: Dialect) -> datetime | None:
        return None if value is None else from_microseconds(value)


class NoteState(StrEnum):
    # The intent to write its file, or to remove it. A row that a crash leaves in this state goes, with the file.
    UNSETTLED = "unsettled"
    STORED = "stored"
    # Its file was removed or is invalid. The row stays, since it binds a derived note to its manifest.
    ABSENT = "absent"


def _key(name: str, kind: Any = Text, *more: ForeignKey) -> Column[Any]:
    return Column(name, kind, *more, primary_key=True, autoincrement=False)


def _required(name: str, kind: Any = Text, *more: ForeignKey) -> Column[Any]:
    return Column(name, kind, *more, nullable=False)


def _owned_by(column: str) -> ForeignKey:
    return ForeignKey(column, ondelete="CASCADE")


def _only_where(column: str) -> dict[str, Any]:
    """For an index without the rows where the column is null. The planner then never takes it for a way to those."""
    return dict.fromkeys(("sqlite_where", "postgresql_where"), text(f"{column} IS NOT NULL"))


metadata = MetaData(
    naming_convention={
        "pk": "%(table_name)s_pk",
        "fk": "%(table_name)s_%(column_0_name)s_fk",
        "ix": "%(table_name)s_by_%(column_0_N_name)s",
    }
)

facts = Table("facts", metadata, _key("name"), _required("value"))

tokens = Table(
    "tokens",
    metadata,
    _key("id"),
    _required("digest"),
    _required("subject"),
    _required("scopes", JSON),
    _required("created_at", Moment),
    Column("expires_at", Moment),
    Index(None, "digest", unique=True),
)

artifacts = Table(
    "artifacts",
    metadata,
    _key("id"),
    _required("owner"),
    _required("sha256"),
    _required("size", BigInteger),
    Column("filename", Text),
    _required("media_type"),
    Column("kind", Text),  # which reader takes it, if any
    _required("verified", Boolean),
    _required("visibility"),
    _required("policy_revision", Integer),
    _required("created_at", Moment),
    Column("trashed_at", Moment),
    Column("job_id", Text),  # the latest job
    Column("served_job_id", Text),  # the job whose text is served
    Index(None, "sha256", "owner"),
    Index(None, "owner", "size"),
    Index(None, "created_at", "id"),
)

# Blobs whose bytes were found not to be their digest, each with the file that was read.
damaged = Table("damaged", metadata, _key("sha256"), _required("inode"))
# The intent to remove a blob, unless it is wanted again by then.
condemned = Table("condemned", metadata, _key("sha256"))

audit = Table(
    "audit",
    metadata,
    _key("id"),
    _required("created_at", Moment),
    _required("actor"),
    _required("action"),
    _required("target"),
    _required("details", JSON),
    Index(None, "created_at", "id"),
)

readers = Table("readers", metadata, _key("artifact_id", Text, _owned_by("artifacts.id")), _key("subject"))

uploads = Table(
    "uploads",
    metadata,
    _key("id"),
    _required("owner"),
    _required("status"),
    _required("size", BigInteger),
    _required("chunk_size", BigInteger),
    Column("sha256", Text),
    _required("fields"),  # `ArtifactFields` as JSON
    # The intent to link the staged file into the store. From then on its bytes never change.
    _required("sealed", Boolean),
    _required("verified", Boolean),
    _required("created_at", Moment),
    _required("expires_at", Moment),
    Column("artifact_id", Text),
    # An upload that is appended to, as by tus, has no chunks. This many of its first bytes are acknowledged.
    Column("filled", BigInteger),
    Column("memo", Text),  # what such a client wants to be told again
    Index(None, "owner", "sha256"),
    Index(None, "status", "expires_at"),
)

chunks = Table(
    "chunks", metadata, _key("upload_id", Text, _owned_by("uploads.id")), _key("number", Integer), _required("sha256")
)

# Leave to upload one file without showing the token, which it dies with.
tickets = Table(
    "tickets",
    metadata,
    _key("digest"),
    _required("token_id", Text, _owned_by("tokens.id")),
    _required("fields"),
    _required("expires_at", Moment),
)

jobs = Table(
    "jobs",
    metadata,
    _key("id"),
    _required("artifact_id", Text, _owned_by("artifacts.id")),
    _required("owner"),
    _required("status"),
    _required("languages"),  # joined by "+"
    _required("ocr"),
    Column("turn", Moment),  # its place in the queue; null once it has ended
    Column("title", Text),
    Column("pages_total", Integer),
    Column("last_page", Integer),  # the last page that the bounds allow
    Column("cut_by", Text),  # the bound that ends it there
    _required("pages_done", Integer),
    _required("note_ids", JSON),
    _required("problems", JSON),
    _required("warnings", JSON),
    Column("error_code", Text),
    Column("message", Text),
    _required("created_at", Moment),
    _required("updated_at", Moment),
    Index(None, "artifact_id"),
    Index(None, "created_at", "id"),
    Index("jobs_in_queue", "owner", "turn", "languages", **_only_where("turn")),
)

# Work still to do. A finished unit leaves drafts, and its row goes.
units = Table(
    "units",
    metadata,
    _key("job_id", Text, _owned_by("jobs.id")),
    _key("ocr", Boolean),
    _key("first", Integer),
    _required("last", Integer),
    Column("attempt", Text),  # the one attempt whose result counts; null while it waits
    _required("strikes", Integer),
)

# Pages that are read but not yet in notes. They go when their job ends.
drafts = Table(
    "drafts",
    metadata,
    _key("job_id", Text, _owned_by("jobs.id")),
    _key("page", Integer),
    _required("final", Boolean),
    _required("size", Integer),
    _required("reading"),  # `Reading` as JSON
    Index(None, "job_id", "page", "final", "size"),
)

notes = Table(
    "notes",
    metadata,
    _key("id"),
    _required("state"),
    _required("path"),  # from the notes folder; empty once the file is gone
    Column("digest", Text),  # of its title and body, to know a file that gives no id under another name
    Column("stamp", Text),  # the file as it was when these columns were taken from it
    # These two bind a derived note to the manifest that decides who reads it. No file can change them.
    Column("artifact_id", Text, ForeignKey("artifacts.id")),
    Column("job_id", Text, ForeignKey("jobs.id")),
    _required("author"),
    _required("visibility"),  # "manifest" for a derived note
    _required("recorded_at", Moment),
    Column("supersedes", Text),
    Column("trashed_at", Moment),
    Index(None, "path"),
    Index(None, "artifact_id", "job_id", **_only_where("artifact_id")),
    Index(None, "digest"),
    Index(None, "recorded_at", "id"),
    Index(None, "author", "recorded_at", "id"),
    Index(None, "visibility", "recorded_at", "id"),
    Index(None, "supersedes", **_only_where("supersedes")),
)

# Files in the notes folder that are not served, and why.
rejects = Table("rejects", metadata, _key("path"), _required("stamp"), _required("reason"))

# The Idempotency-Key under which each note was written, with a digest of its request.
receipts = Table(
    "receipts",
    metadata,
    _key("subject"),
    _key("key"),
    _required("digest"),
    _required("note_id", Text, _owned_by("notes.id")),
    Index(None, "note_id"),
)

# What the timeline can be narrowed to, such as "project:gateway". Taken from the files, like the edges.
facets = Table(
    "facets",
    metadata,
    _key("note_id", Text, _owned_by("notes.id")),
    _key("facet"),
    _required("recorded_at", Moment),
    Index(None, "facet", "recorded_at", "note_id"),
    sqlite_with_rowid=False,
)

edges = Table(
    "edges",
    metadata,
    _key("note_id", Text, _owned_by("notes.id")),
    _key("type"),
    _key("target"),
    _required("recorded_at", Moment),
    Index(None, "target", "recorded_at", "note_id"),
    sqlite_with_rowid=False,
)

# Each recipient's deliveries are numbered from 1, and a number is never used again.
mailboxes = Table("mailboxes", metadata, _key("recipient"), _required("last", BigInteger))
deliveries = Table(
    "deliveries",
    metadata,
    _key("recipient"),
    _key("number", BigInteger),
    _required("note_id", Text, _owned_by("notes.id")),
    _required("reasons"),  # joined by spaces; empty if an edit has taken the recipient out
    Index(None, "note_id", "recipient", unique=True),
    sqlite_with_rowid=False,
)

# A consumer has acknowledged every delivery up to `high`, except for its holes.
consumers = Table("consumers", metadata, _key("recipient"), _key("consumer"), _required("high", BigInteger))
holes = Table("holes", metadata, _key("recipient"), _key("consumer"), _key("number", BigInteger))

# What is known of each page that is served. Its text is in the note.
pages = Table(
    "pages",
    metadata,
    _key("job_id", Text, _owned_by("jobs.id")),
    _key("page", Integer),
    _required("note_id", Text, _owned_by("notes.id")),
    Column("label", Text),
    _required("method"),
    Column("confidence", Float),
    _required("warnings", JSON),
    _required("hidden_text"),
    Index(None, "note_id"),
)

# The log that the indexes follow. It keeps only the latest entry of each note, so replaying it all is a rebuild.
changes = Table(
    "changes",
    metadata,
    Column("seq", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    _required("note_id"),
    Column("artifact_id", Text),
    Index(None, "note_id", unique=True),
    sqlite_autoincrement=True,
)

tasks = Table(
    "tasks",
    metadata,
    _key("id"),
    _required("from_agent"),
    _required("to_agent"),
    _required("state"),
    Column("intent", Text),
    Column("conversation_id", Text),
    _required("references", JSON),  # the sender's `artifactRefs` and `correlation`
    Column("key", Text),  # the sender's idempotency key
    _required("digest"),
    _required("last_sequence", Integer),
    _required("log_due", Boolean),  # the intent to write its task-log note
    _required("created_at", Moment),
    _required("updated_at", Moment),
    Index(None, "from_agent", "key", unique=True),
    Index(None, "from_agent", "state"),
    Index(None, "to_agent", "state"),
    Index(None, "log_due"),
)

# A task's own payload is that of its first event.
events = Table(
    "events",
    metadata,
    _key("task_id", Text, _owned_by("tasks.id")),
    _key("sequence", Integer),
    _required("kind"),
    _required("actor"),
    Column("key", Text),  # makes its actor's repeat of it harmless
    Column("state", Text),
    _required("created_at", Moment),
    _required("attachments", JSON),  # the artifacts that the hub has put in place of parts of the payload's message
    _required("payload", JSON),
)

agents = Table(
    "agents",
    metadata,
    _key("id"),
    _required("agent_id"),
    _required("owner"),
    _required("card", JSON),
    _required("created_at", Moment),
    Index(None, "agent_id", unique=True),
)
