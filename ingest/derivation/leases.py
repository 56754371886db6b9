"""Units in the hands of the fleet. Each has a token, which lives for as long as a worker keeps renewing it."""

import hashlib
import secrets
from collections.abc import Collection
from datetime import timedelta

from sqlalchemy import ColumnElement, func, select

from ingest.catalog import Catalog, fetch_all
from ingest.catalog.schema import artifacts, jobs, units
from ingest.clock import Clock
from ingest.derivation.claims import Claim, running
from ingest.derivation.queue import Queue
from ingest.records import ArtifactRecord
from sheaf.errors import ErrorCode, SheafError

_TERM = timedelta(seconds=20)


def _attempt(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _over() -> SheafError:
    return SheafError(ErrorCode.AUTH_REQUIRED, "This is not the token of a unit, or its attempt is over. Drop it.")


class Leases:
    def __init__(self, catalog: Catalog, queue: Queue, clock: Clock) -> None:
        self._catalog = catalog
        self._queue = queue
        self._clock = clock

    def offer(self, crew: str, languages: Collection[str], most: int) -> list[tuple[Claim, str]]:
        """Units with their tokens, until this crew holds `most` from all hubs together."""
        offers = []
        with self._catalog.write() as db:
            held = db.execute(select(func.count()).where(units.c.attempt.is_not(None), units.c.holder == crew))
            for _ in range(held.scalar_one(), most):
                token = f"unit_{secrets.token_urlsafe(32)}"
                claim = self._queue.take(db, crew, languages, _attempt(token), self._clock() + _TERM)
                if claim is None:
                    break
                offers.append((claim, token))
        return offers

    def claim_of(self, token: str) -> Claim:
        with self._catalog.read() as db:
            for claim in running(db, self._held_by(token)):
                return claim
        raise _over()

    def source_of(self, token: str) -> ArtifactRecord:
        source = select(artifacts).join(jobs, jobs.c.artifact_id == artifacts.c.id).join(units)
        with self._catalog.read() as db:
            for artifact in fetch_all(db, ArtifactRecord, source.where(self._held_by(token))):
                return artifact
        raise _over()

    def renew(self, token: str, reading: bool) -> None:
        """Only once a worker is `reading` can its silence be the document's fault."""
        # Anyone may ask, so a guess must not keep writers waiting.
        self.claim_of(token)
        with self._catalog.write() as db:
            renewal = units.update().where(self._held_by(token)).values(leased_until=self._clock() + _TERM)
            renewal = renewal.values(begun=True) if reading else renewal
            if not db.execute(renewal).rowcount:
                raise _over()

    def lapsed(self) -> tuple[list[Claim], list[Claim]]:
        """Those whose worker has fallen silent while it read, and those that no worker has begun to read."""
        late = units.c.leased_until <= self._clock()
        with self._catalog.read() as db:
            return running(db, late & units.c.begun), running(db, late & ~units.c.begun)

    def _held_by(self, token: str) -> ColumnElement[bool]:
        return (units.c.attempt == _attempt(token)) & (units.c.leased_until > self._clock())
