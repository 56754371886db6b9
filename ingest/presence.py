"""Which hubs are alive. What a hub has begun bears its id, and is taken over once that hub is gone."""

from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, select

from ingest.catalog import Catalog, new_id
from ingest.catalog.schema import hubs
from ingest.clock import Clock
from sheaf.models import FleetMember

BEAT_SECONDS = 3
# A hub that was only slow may be taken for gone. Whatever it does next checks that the work is still its own.
_SILENCE = timedelta(seconds=20)


class Presence:
    """A hub that has its catalog to itself never beats, so to it every other id is that of an earlier start."""

    def __init__(self, catalog: Catalog, clock: Clock) -> None:
        self.id = new_id("hub")
        self._catalog = catalog
        self._clock = clock

    def gone(self, holder: ColumnElement[Any]) -> ColumnElement[bool]:
        alive = select(hubs.c.id).where(hubs.c.seen_at > self._clock() - _SILENCE)
        return holder.is_(None) | ((holder != self.id) & holder.not_in(alive))

    def beat(self, itself: FleetMember) -> tuple[list[FleetMember], list[str]]:
        """The other hubs that are alive, and the ids of those that are gone."""
        with self._catalog.write() as db:
            db.execute(hubs.delete().where(hubs.c.id == self.id))
            rows = db.execute(select(hubs.c.id, hubs.c.description, self.gone(hubs.c.id).label("gone"))).all()
            db.execute(
                hubs.insert(), {"id": self.id, "seen_at": self._clock(), "description": itself.model_dump_json()}
            )
        alive = [FleetMember.model_validate_json(row.description) for row in rows if not row.gone]
        return sorted(alive, key=lambda member: member.name), [row.id for row in rows if row.gone]

    def forget(self, hub_ids: list[str]) -> None:
        with self._catalog.write() as db:
            db.execute(hubs.delete().where(hubs.c.id.in_(hub_ids), self.gone(hubs.c.id)))

    def leave(self) -> None:
        """So that the others need not wait out the silence."""
        with self._catalog.write() as db:
            db.execute(hubs.update().where(hubs.c.id == self.id).values(seen_at=self._clock() - 10 * _SILENCE))
