"""Tickets: an agent that may not handle its token, or the bytes, lets a command upload one file for it."""

import secrets
from datetime import datetime, timedelta

from hub.auth.tables import tickets
from hub.auth.tokens import Tokens, digest_of
from ingest.access import Principal
from ingest.catalog import Catalog, leave_no_trace
from ingest.clock import Clock
from ingest.uploads.places import owner_to_be
from ingest.uploads.record import encode_fields
from ingest.uploads.service import Uploads
from sheaf.errors import ErrorCode, SheafError
from sheaf.models import ArtifactFields

_LIFE = timedelta(minutes=10)


class Tickets:
    def __init__(self, catalog: Catalog, tokens: Tokens, uploads: Uploads, clock: Clock) -> None:
        self._catalog = catalog
        self._tokens = tokens
        self._uploads = uploads
        self._clock = clock

    def issue(self, principal: Principal, fields: ArtifactFields) -> tuple[str, datetime]:
        self._uploads.admit(principal, fields, 0)
        secret, expires_at = secrets.token_urlsafe(32), self._clock() + _LIFE
        with self._catalog.write() as db:
            owner_to_be(db, principal, fields)
            row = {"digest": digest_of(secret), "token_id": principal.token_id, "expires_at": expires_at}
            db.execute(tickets.insert(), {**row, "fields": encode_fields(fields)})
        return secret, expires_at

    def sweep(self) -> None:
        """An expired ticket goes, since it holds a filename."""
        with self._catalog.write() as db:
            if db.execute(tickets.delete().where(tickets.c.expires_at <= self._clock())).rowcount:
                leave_no_trace(db)

    def redeem(self, secret: str) -> tuple[Principal, ArtifactFields]:
        """Once, whether or not the upload then succeeds."""
        valid = (tickets.c.digest == digest_of(secret)) & (tickets.c.expires_at > self._clock())
        with self._catalog.write() as db:
            row = db.execute(tickets.delete().where(valid).returning(tickets)).first()
            if row:
                leave_no_trace(db)
        if row is None:
            raise SheafError(ErrorCode.AUTH_REQUIRED, "This upload URL is unknown, used or expired. Ask for another.")
        return self._tokens.confirm(row.token_id), ArtifactFields.model_validate_json(row.fields)
