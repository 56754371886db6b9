"""The first format."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "agents",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("agent_id", TEXT, nullable=False),
        sa.Column("owner", TEXT, nullable=False),
        sa.Column("card", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="agents_pk"),
    )
    op.create_index("agents_by_agent_id", "agents", ["agent_id"], unique=True)
    op.create_table(
        "artifacts",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("owner", TEXT, nullable=False),
        sa.Column("sha256", TEXT, nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("filename", TEXT),
        sa.Column("media_type", TEXT, nullable=False),
        sa.Column("kind", TEXT),
        sa.Column("verified", sa.Boolean(), nullable=False),
        sa.Column("visibility", TEXT, nullable=False),
        sa.Column("policy_revision", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("trashed_at", sa.BigInteger()),
        sa.Column("job_id", TEXT),
        sa.Column("served_job_id", TEXT),
        sa.PrimaryKeyConstraint("id", name="artifacts_pk"),
    )
    op.create_index("artifacts_by_created_at_id", "artifacts", ["created_at", "id"])
    op.create_index("artifacts_by_owner_size", "artifacts", ["owner", "size"])
    op.create_index("artifacts_by_sha256_owner", "artifacts", ["sha256", "owner"])
    op.create_table(
        "audit",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("actor", TEXT, nullable=False),
        sa.Column("action", TEXT, nullable=False),
        sa.Column("target", TEXT, nullable=False),
        sa.Column("details", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="audit_pk"),
    )
    op.create_index("audit_by_created_at_id", "audit", ["created_at", "id"])
    op.create_table(
        "changes",
        sa.Column("seq", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("note_id", TEXT, nullable=False),
        sa.Column("artifact_id", TEXT),
        sa.PrimaryKeyConstraint("seq", name="changes_pk"),
        sqlite_autoincrement=True,
    )
    op.create_index("changes_by_note_id", "changes", ["note_id"], unique=True)
    op.create_table(
        "condemned",
        sa.Column("sha256", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("sha256", name="condemned_pk"),
    )
    op.create_table(
        "consumers",
        sa.Column("recipient", TEXT, nullable=False),
        sa.Column("consumer", TEXT, nullable=False),
        sa.Column("high", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("recipient", "consumer", name="consumers_pk"),
    )
    op.create_table(
        "damaged",
        sa.Column("sha256", TEXT, nullable=False),
        sa.Column("inode", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("sha256", name="damaged_pk"),
    )
    op.create_table(
        "erased", sa.Column("note_id", TEXT, nullable=False), sa.PrimaryKeyConstraint("note_id", name="erased_pk")
    )
    op.create_table(
        "facts",
        sa.Column("name", TEXT, nullable=False),
        sa.Column("value", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("name", name="facts_pk"),
    )
    op.create_table(
        "holes",
        sa.Column("recipient", TEXT, nullable=False),
        sa.Column("consumer", TEXT, nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("recipient", "consumer", "number", name="holes_pk"),
    )
    op.create_table(
        "mailboxes",
        sa.Column("recipient", TEXT, nullable=False),
        sa.Column("last", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("recipient", name="mailboxes_pk"),
    )
    op.create_table(
        "rejects",
        sa.Column("path", TEXT, nullable=False),
        sa.Column("stamp", TEXT, nullable=False),
        sa.Column("reason", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("path", name="rejects_pk"),
    )
    op.create_table(
        "tasks",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("from_agent", TEXT, nullable=False),
        sa.Column("to_agent", TEXT, nullable=False),
        sa.Column("state", TEXT, nullable=False),
        sa.Column("intent", TEXT),
        sa.Column("conversation_id", TEXT),
        sa.Column("references", sa.JSON(), nullable=False),
        sa.Column("key", TEXT),
        sa.Column("digest", TEXT, nullable=False),
        sa.Column("last_sequence", sa.Integer(), nullable=False),
        sa.Column("log_due", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("updated_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="tasks_pk"),
    )
    op.create_index("tasks_by_from_agent_key", "tasks", ["from_agent", "key"], unique=True)
    op.create_index("tasks_by_from_agent_state", "tasks", ["from_agent", "state"])
    op.create_index("tasks_by_log_due", "tasks", ["log_due"])
    op.create_index("tasks_by_to_agent_state", "tasks", ["to_agent", "state"])
    op.create_table(
        "tokens",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("digest", TEXT, nullable=False),
        sa.Column("subject", TEXT, nullable=False),
        sa.Column("scopes", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("expires_at", sa.BigInteger()),
        sa.PrimaryKeyConstraint("id", name="tokens_pk"),
    )
    op.create_index("tokens_by_digest", "tokens", ["digest"], unique=True)
    op.create_table(
        "uploads",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("owner", TEXT, nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("chunk_size", sa.BigInteger(), nullable=False),
        sa.Column("sha256", TEXT),
        sa.Column("fields", TEXT, nullable=False),
        sa.Column("sealed", sa.Boolean(), nullable=False),
        sa.Column("verified", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("expires_at", sa.BigInteger(), nullable=False),
        sa.Column("artifact_id", TEXT),
        sa.Column("filled", sa.BigInteger()),
        sa.Column("memo", TEXT),
        sa.PrimaryKeyConstraint("id", name="uploads_pk"),
    )
    op.create_index("uploads_by_owner_sha256", "uploads", ["owner", "sha256"])
    op.create_index("uploads_by_status_expires_at", "uploads", ["status", "expires_at"])
    op.create_table(
        "chunks",
        sa.Column("upload_id", TEXT, nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("sha256", TEXT, nullable=False),
        sa.ForeignKeyConstraint(["upload_id"], ["uploads.id"], name="chunks_upload_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("upload_id", "number", name="chunks_pk"),
    )
    op.create_table(
        "events",
        sa.Column("task_id", TEXT, nullable=False),
        sa.Column("sequence", sa.Integer(), nullable=False),
        sa.Column("kind", TEXT, nullable=False),
        sa.Column("actor", TEXT, nullable=False),
        sa.Column("key", TEXT),
        sa.Column("state", TEXT),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("attachments", sa.JSON(), nullable=False),
        sa.Column("payload", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["task_id"], ["tasks.id"], name="events_task_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("task_id", "sequence", name="events_pk"),
    )
    op.create_table(
        "jobs",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("artifact_id", TEXT, nullable=False),
        sa.Column("owner", TEXT, nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("languages", TEXT, nullable=False),
        sa.Column("ocr", TEXT, nullable=False),
        sa.Column("turn", sa.BigInteger()),
        sa.Column("title", TEXT),
        sa.Column("pages_total", sa.Integer()),
        sa.Column("last_page", sa.Integer()),
        sa.Column("cut_by", TEXT),
        sa.Column("pages_done", sa.Integer(), nullable=False),
        sa.Column("note_ids", sa.JSON(), nullable=False),
        sa.Column("problems", sa.JSON(), nullable=False),
        sa.Column("warnings", sa.JSON(), nullable=False),
        sa.Column("error_code", TEXT),
        sa.Column("message", TEXT),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("updated_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["artifact_id"], ["artifacts.id"], name="jobs_artifact_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="jobs_pk"),
    )
    op.create_index("jobs_by_artifact_id", "jobs", ["artifact_id"])
    op.create_index("jobs_by_created_at_id", "jobs", ["created_at", "id"])
    op.create_index(
        "jobs_in_queue",
        "jobs",
        ["owner", "turn", "languages"],
        sqlite_where=sa.text("turn IS NOT NULL"),
        postgresql_where=sa.text("turn IS NOT NULL"),
    )
    op.create_table(
        "readers",
        sa.Column("artifact_id", TEXT, nullable=False),
        sa.Column("subject", TEXT, nullable=False),
        sa.ForeignKeyConstraint(["artifact_id"], ["artifacts.id"], name="readers_artifact_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("artifact_id", "subject", name="readers_pk"),
    )
    op.create_table(
        "tickets",
        sa.Column("digest", TEXT, nullable=False),
        sa.Column("token_id", TEXT, nullable=False),
        sa.Column("fields", TEXT, nullable=False),
        sa.Column("expires_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["token_id"], ["tokens.id"], name="tickets_token_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("digest", name="tickets_pk"),
    )
    op.create_table(
        "drafts",
        sa.Column("job_id", TEXT, nullable=False),
        sa.Column("page", sa.Integer(), nullable=False),
        sa.Column("final", sa.Boolean(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("reading", TEXT, nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="drafts_job_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("job_id", "page", name="drafts_pk"),
    )
    op.create_index("drafts_by_job_id_page_final_size", "drafts", ["job_id", "page", "final", "size"])
    op.create_table(
        "notes",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("state", TEXT, nullable=False),
        sa.Column("path", TEXT, nullable=False),
        sa.Column("digest", TEXT),
        sa.Column("stamp", TEXT),
        sa.Column("artifact_id", TEXT),
        sa.Column("job_id", TEXT),
        sa.Column("author", TEXT, nullable=False),
        sa.Column("visibility", TEXT, nullable=False),
        sa.Column("recorded_at", sa.BigInteger(), nullable=False),
        sa.Column("supersedes", TEXT),
        sa.Column("trashed_at", sa.BigInteger()),
        sa.ForeignKeyConstraint(["artifact_id"], ["artifacts.id"], name="notes_artifact_id_fk"),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="notes_job_id_fk"),
        sa.PrimaryKeyConstraint("id", name="notes_pk"),
    )
    op.create_index(
        "notes_by_artifact_id_job_id",
        "notes",
        ["artifact_id", "job_id"],
        sqlite_where=sa.text("artifact_id IS NOT NULL"),
        postgresql_where=sa.text("artifact_id IS NOT NULL"),
    )
    op.create_index("notes_by_author_recorded_at_id", "notes", ["author", "recorded_at", "id"])
    op.create_index("notes_by_digest", "notes", ["digest"])
    op.create_index("notes_by_path", "notes", ["path"])
    op.create_index("notes_by_recorded_at_id", "notes", ["recorded_at", "id"])
    op.create_index(
        "notes_by_supersedes",
        "notes",
        ["supersedes"],
        sqlite_where=sa.text("supersedes IS NOT NULL"),
        postgresql_where=sa.text("supersedes IS NOT NULL"),
    )
    op.create_index("notes_by_visibility_recorded_at_id", "notes", ["visibility", "recorded_at", "id"])
    op.create_table(
        "units",
        sa.Column("job_id", TEXT, nullable=False),
        sa.Column("ocr", sa.Boolean(), nullable=False),
        sa.Column("first", sa.Integer(), nullable=False),
        sa.Column("last", sa.Integer(), nullable=False),
        sa.Column("attempt", TEXT),
        sa.Column("strikes", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="units_job_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("job_id", "ocr", "first", name="units_pk"),
    )
    op.create_table(
        "deliveries",
        sa.Column("recipient", TEXT, nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("note_id", TEXT, nullable=False),
        sa.Column("reasons", TEXT, nullable=False),
        sa.ForeignKeyConstraint(["note_id"], ["notes.id"], name="deliveries_note_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("recipient", "number", name="deliveries_pk"),
        sqlite_with_rowid=False,
    )
    op.create_index("deliveries_by_note_id_recipient", "deliveries", ["note_id", "recipient"], unique=True)
    op.create_table(
        "edges",
        sa.Column("note_id", TEXT, nullable=False),
        sa.Column("type", TEXT, nullable=False),
        sa.Column("target", TEXT, nullable=False),
        sa.Column("recorded_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["note_id"], ["notes.id"], name="edges_note_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("note_id", "type", "target", name="edges_pk"),
        sqlite_with_rowid=False,
    )
    op.create_index("edges_by_target_recorded_at_note_id", "edges", ["target", "recorded_at", "note_id"])
    op.create_table(
        "facets",
        sa.Column("note_id", TEXT, nullable=False),
        sa.Column("facet", TEXT, nullable=False),
        sa.Column("recorded_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["note_id"], ["notes.id"], name="facets_note_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("note_id", "facet", name="facets_pk"),
        sqlite_with_rowid=False,
    )
    op.create_index("facets_by_facet_recorded_at_note_id", "facets", ["facet", "recorded_at", "note_id"])
    op.create_table(
        "pages",
        sa.Column("job_id", TEXT, nullable=False),
        sa.Column("page", sa.Integer(), nullable=False),
        sa.Column("note_id", TEXT, nullable=False),
        sa.Column("label", TEXT),
        sa.Column("method", TEXT, nullable=False),
        sa.Column("confidence", sa.Float()),
        sa.Column("warnings", sa.JSON(), nullable=False),
        sa.Column("hidden_text", TEXT, nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="pages_job_id_fk", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["note_id"], ["notes.id"], name="pages_note_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("job_id", "page", name="pages_pk"),
    )
    op.create_index("pages_by_note_id", "pages", ["note_id"])
    op.create_table(
        "receipts",
        sa.Column("subject", TEXT, nullable=False),
        sa.Column("key", TEXT, nullable=False),
        sa.Column("digest", TEXT, nullable=False),
        sa.Column("note_id", TEXT, nullable=False),
        sa.ForeignKeyConstraint(["note_id"], ["notes.id"], name="receipts_note_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("subject", "key", name="receipts_pk"),
    )
    op.create_index("receipts_by_note_id", "receipts", ["note_id"])
