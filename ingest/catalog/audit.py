"""The audit trail. An entry is written in the transaction of what it records, and holds ids but no name or text."""

from datetime import datetime

from sqlalchemy import Connection

from ingest.catalog import insert, new_id
from ingest.catalog.schema import audit


def record(db: Connection, moment: datetime, actor: str, action: str, target: str, **details: object) -> None:
    entry = {"id": new_id("aud"), "created_at": moment, "actor": actor, "action": action, "target": target}
    db.execute(insert(audit), {**entry, "details": details})
