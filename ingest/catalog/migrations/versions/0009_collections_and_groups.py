"""Collections, groups, versions, metadata and tags."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def _index(table: str, *columns: str, only_where: str | None = None) -> None:
    where: dict[str, Any] = {}
    if only_where:
        where = dict.fromkeys(("sqlite_where", "postgresql_where"), sa.text(f'"{only_where}" IS NOT NULL'))
    op.create_index(f"{table}_by_{'_'.join(columns)}", table, list(columns), **where)


def _required(name: str, kind: Any = TEXT, default: Any = None) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, server_default=default)


def _owned_by(table: str, column: str, owner: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [owner], name=f"{table}_{column}_fk", ondelete="CASCADE")


def upgrade() -> None:
    _widen_artifacts()
    _make_attributes()
    _make_collections()
    _make_groups()
    _give_grants_roles()
    op.add_column("uploads", _required("payer", default=""))
    op.add_column("uploads", _required("by_admin", sa.Boolean(), sa.false()))
    op.execute("UPDATE uploads SET payer = owner")


def _widen_artifacts() -> None:
    for column in (
        _required("created_by", default=""),
        _required("family_id", default=""),
        _required("renamed", sa.Boolean(), sa.false()),
        _required("version", sa.Integer(), sa.text("1")),
        _required("metadata", sa.JSON(), "{}"),
        _required("tags", sa.JSON(), "[]"),
        *(sa.Column(name, TEXT) for name in ("trashed_by", "collection_id", "superseded_by")),
    ):
        op.add_column("artifacts", column)
    op.execute("UPDATE artifacts SET created_by = owner, family_id = coalesce(root_id, id)")
    _index("artifacts", "family_id", "root_id", "version")
    _index("artifacts", "collection_id", "parent_id", "created_at", "id", "path", only_where="collection_id")
    _index("artifacts", "path", "collection_id", "id", only_where="path")
    _index("artifacts", "media_type")
    _index("artifacts", "served_job_id")


def _make_attributes() -> None:
    op.create_table(
        "artifact_metadata",
        _required("artifact_id"),
        _required("key"),
        sa.Column("string", TEXT),
        sa.Column("number", sa.Double()),
        sa.Column("boolean", sa.Boolean()),
        _owned_by("artifact_metadata", "artifact_id", "artifacts.id"),
        sa.PrimaryKeyConstraint("artifact_id", "key", name="artifact_metadata_pk"),
        sqlite_with_rowid=False,
    )
    for column in ("string", "number", "boolean"):
        _index("artifact_metadata", "key", column, only_where=column)
    op.create_table(
        "artifact_tags",
        _required("artifact_id"),
        _required("tag"),
        _owned_by("artifact_tags", "artifact_id", "artifacts.id"),
        sa.PrimaryKeyConstraint("artifact_id", "tag", name="artifact_tags_pk"),
        sqlite_with_rowid=False,
    )
    _index("artifact_tags", "tag")


def _make_collections() -> None:
    op.create_table(
        "collections",
        *map(_required, ("id", "owner", "name")),
        _required("created_at", sa.BigInteger()),
        sa.Column("trashed_at", sa.BigInteger()),
        sa.Column("trashed_by", TEXT),
        _required("erasing", sa.Boolean()),
        sa.PrimaryKeyConstraint("id", name="collections_pk"),
    )
    _index("collections", "owner", "name")
    _index("collections", "created_at", "id")


def _make_groups() -> None:
    op.create_table("groups", _required("grantee"), sa.PrimaryKeyConstraint("grantee", name="groups_pk"))
    op.create_table(
        "group_members",
        _required("grantee"),
        _required("subject"),
        _owned_by("group_members", "grantee", "groups.grantee"),
        sa.PrimaryKeyConstraint("grantee", "subject", name="group_members_pk"),
        sqlite_with_rowid=False,
    )
    _index("group_members", "subject", "grantee")


def _give_grants_roles() -> None:
    op.execute("CREATE TABLE old_grants AS SELECT * FROM grants")
    op.drop_table("grants")
    op.create_table(
        "grants",
        *map(_required, ("target", "grantee", "role", "kind")),
        _required("created_at", sa.BigInteger()),
        sa.PrimaryKeyConstraint("target", "grantee", "role", name="grants_pk"),
        sqlite_with_rowid=False,
    )
    op.execute(
        "INSERT INTO grants (target, grantee, role, kind, created_at) SELECT target, grantee,"
        " CASE WHEN by_visibility THEN 'visibility' ELSE 'reader' END, kind, created_at FROM old_grants"
    )
    op.drop_table("old_grants")
    _index("grants", "grantee", "kind", "created_at", "target")
