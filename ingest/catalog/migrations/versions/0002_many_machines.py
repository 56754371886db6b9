"""Several hubs, a fleet of workers, uploads that are staged in a bucket, and signing in to the console."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "hubs",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("seen_at", sa.BigInteger(), nullable=False),
        sa.Column("description", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("id", name="hubs_pk"),
    )
    op.create_table(
        "pieces",
        sa.Column("upload_id", TEXT, nullable=False),
        sa.Column("start", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.ForeignKeyConstraint(["upload_id"], ["uploads.id"], name="pieces_upload_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("upload_id", "start", name="pieces_pk"),
    )
    op.create_table(
        "sign_ins",
        sa.Column("digest", TEXT, nullable=False),
        sa.Column("token_id", TEXT, nullable=False),
        sa.Column("expires_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["token_id"], ["tokens.id"], name="sign_ins_token_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("digest", name="sign_ins_pk"),
    )
    op.alter_column("damaged", "inode", new_column_name="version")
    op.add_column("jobs", sa.Column("publisher", TEXT))
    op.add_column("notes", sa.Column("writer", TEXT))
    op.add_column("units", sa.Column("holder", TEXT))
    op.add_column("units", sa.Column("leased_until", sa.BigInteger()))
    op.add_column("units", sa.Column("begun", sa.Boolean()))
    for table, column in (("notes", "writer"), ("units", "attempt")):
        present = sa.text(f"{column} IS NOT NULL")
        op.create_index(f"{table}_by_{column}", table, [column], sqlite_where=present, postgresql_where=present)
