"""Webhooks, peers, what waits to be sent to them, and a task's parent."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def _required(name: str, kind: Any = TEXT) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def _index(table: str, *columns: str) -> None:
    op.create_index(f"{table}_by_{'_'.join(columns)}", table, list(columns))


def upgrade() -> None:
    op.create_table(
        "webhooks",
        *map(_required, ("id", "kind", "owner", "url", "secret")),
        *(_required(name, sa.JSON()) for name in ("scopes", "config")),
        *(_required(name, sa.BigInteger()) for name in ("since", "created_at")),
        sa.Column("events", sa.JSON(none_as_null=True)),
        sa.Column("task_id", TEXT),
        sa.PrimaryKeyConstraint("id", name="webhooks_pk"),
    )
    _index("webhooks", "owner", "created_at", "id")
    _index("webhooks", "task_id")
    op.create_table(
        "peers",
        *map(_required, ("name", "url", "token")),
        _required("created_at", sa.BigInteger()),
        sa.PrimaryKeyConstraint("name", name="peers_pk"),
    )
    op.create_table(
        "posts",
        *map(_required, ("id", "kind", "target", "owner", "subject")),
        _required("details", sa.JSON()),
        _required("attempts", sa.Integer()),
        sa.Column("failure", TEXT),
        sa.Column("due_at", sa.BigInteger()),
        _required("created_at", sa.BigInteger()),
        sa.PrimaryKeyConstraint("id", name="posts_pk"),
    )
    _index("posts", "due_at", "target")
    _index("posts", "target", "created_at", "id")
    _index("posts", "owner", "created_at", "id")
    op.add_column("tasks", sa.Column("parent_id", TEXT))
    _index("tasks", "parent_id")
