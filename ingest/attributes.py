"""Keeping an artifact's metadata and tags where the filters can find them."""

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection

from ingest.tables import artifact_metadata, artifact_tags

_COLUMNS = {str: "string", int: "number", float: "number", bool: "boolean"}


def add(db: Connection, artifact_id: str, metadata: Mapping[str, object], tags: Sequence[str]) -> None:
    empty = {"artifact_id": artifact_id, **dict.fromkeys(_COLUMNS.values())}
    if rows := [{**empty, "key": key, _COLUMNS[type(value)]: value} for key, value in metadata.items()]:
        db.execute(artifact_metadata.insert(), rows)
    if tags:
        db.execute(artifact_tags.insert(), [{"artifact_id": artifact_id, "tag": tag} for tag in set(tags)])


def remove(db: Connection, artifact_id: str) -> None:
    for table in (artifact_metadata, artifact_tags):
        db.execute(table.delete().where(table.c.artifact_id == artifact_id))
