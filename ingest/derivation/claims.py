"""One attempt at one unit."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, and_, select

from ingest.catalog import fetch_all
from ingest.catalog.schema import artifacts, jobs, units
from sheaf.models.derivation import OcrMode
from workers.document import Bounds, Kind
from workers.orders import Order


@dataclass(frozen=True, slots=True)
class Claim:
    job_id: str
    ocr: bool
    first: int
    last: int
    attempt: str
    strikes: int
    sha256: str
    kind: Kind
    languages: str
    ocr_mode: OcrMode

    @property
    def row(self) -> ColumnElement[bool]:
        return and_(units.c.job_id == self.job_id, units.c.ocr == self.ocr, units.c.first == self.first)

    @property
    def stands(self) -> ColumnElement[bool]:
        """The fence: the unit's row, unless the job has ended or the unit has been handed out again."""
        return self.row & (units.c.attempt == self.attempt)

    def order(self, bounds: Bounds) -> Order:
        return Order(
            sha256=self.sha256,
            kind=self.kind,
            first=self.first,
            last=min(self.last, bounds.pages),
            languages=self.languages.split("+") if self.ocr else None,
            ocr_mode=self.ocr_mode,
            bounds=bounds,
        )


_CLAIMS = (
    select(*units.c["job_id", "ocr", "first", "last", "attempt", "strikes"], *artifacts.c["sha256", "kind"])
    .add_columns(jobs.c.languages, jobs.c.ocr.label("ocr_mode"))
    .select_from(units.join(jobs).join(artifacts))
    .where(units.c.attempt.is_not(None))
)

# Those of an artifact in the trash wait for nothing but its return.
WAITING_UNITS = (
    select(units.c.job_id)
    .select_from(units.join(jobs).join(artifacts))
    .where(units.c.attempt.is_(None), artifacts.c.trashed_at.is_(None))
)


def running(db: Connection, which: ColumnElement[bool]) -> list[Claim]:
    return fetch_all(db, Claim, _CLAIMS.where(which))
