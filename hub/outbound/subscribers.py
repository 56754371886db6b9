"""From events to posts for the webhooks that may hear them, and from such a post to its signed request."""

import asyncio
import base64
import hmac
from collections.abc import Collection
from datetime import datetime, timedelta
from itertools import groupby

from sqlalchemy import Connection, Select, func, select

from hub.auth.tokens import live_principals
from hub.events.streams import may_hear
from hub.events.types import TYPES, event_of
from hub.outbound.calls import Call, CallFailed
from hub.outbound.posts import PostRecord, queue
from hub.outbound.tables import webhooks
from hub.outbound.webhooks import SECRET_PREFIX, WebhookRecord, listed_url
from ingest.access import Principal
from ingest.catalog import Catalog, fact, fetch_all, fetch_one, insert_into, lock
from ingest.catalog.outbox import NUMBERED, WEBHOOK_MADE, last_position
from ingest.catalog.schema import facts, outbox
from ingest.clock import Clock
from ingest.threads import offload, persist
from sheaf.models import HubEvent, Scope

_CURSOR = "webhooks' cursor"
_BATCH = 500
# Events that come in a burst share one look at the catalog.
_GATHER_SECONDS = 0.03
_EARLIEST = select(func.min(webhooks.c.since))


def subscriber(db: Connection, hook: WebhookRecord, now: datetime) -> Principal:
    """With the scopes that it was made with, as far as its owner's tokens still have them."""
    held = live_principals(db, [hook.owner], now).get(hook.owner, ())
    then = Principal(hook.owner, frozenset(map(Scope, hook.scopes)))
    today = Principal(hook.owner, frozenset(scope for principal in held for scope in principal.scopes))
    return Principal(hook.owner, frozenset(scope for scope in Scope if then.has(scope) and today.has(scope)))


def event_to_send(db: Connection, post: PostRecord, now: datetime) -> tuple[WebhookRecord, Principal, HubEvent] | None:
    """None if its webhook is gone, or its owner may not hear it now."""
    if hook := fetch_one(db, WebhookRecord, select(webhooks).where(webhooks.c.id == post.target)):
        principal = subscriber(db, hook, now)
        if row := db.execute(
            select(outbox).where(outbox.c.position == post.details["position"], may_hear(principal))
        ).first():
            return hook, principal, event_of(row)
    return None


def still_to_queue(db: Connection) -> Select[str]:
    """The subjects of the events whose posts may not be queued yet."""
    is_ahead = outbox.c.position.is_(None) | (outbox.c.position > int(fact(db, _CURSOR) or 0))
    return select(outbox.c.subject).where(is_ahead, outbox.c.type.in_(TYPES))


def signed_call(hook: WebhookRecord, post: PostRecord, body: bytes, hosts: Collection[str], now: datetime) -> Call:
    """As Standard Webhooks has it."""
    if (url := listed_url(hook.url, hosts)) is None:
        raise CallFailed("Its host is no longer in SHEAF_WEBHOOK_HOSTS.")
    moment, key = str(int(now.timestamp())), base64.b64decode(hook.secret.removeprefix(SECRET_PREFIX))
    signature = base64.b64encode(hmac.digest(key, f"{post.id}.{moment}.".encode() + body, "sha256")).decode()
    headers = {"webhook-id": post.id, "webhook-timestamp": moment, "webhook-signature": f"v1,{signature}"}
    return Call("POST", url, {"Content-Type": "application/json", **headers}, body)


class EventCourier:
    def __init__(self, catalog: Catalog, hosts: Collection[str], clock: Clock) -> None:
        self._catalog = catalog
        self._hosts = hosts
        self._clock = clock

    def call_for(self, post: PostRecord) -> Call | None:
        with self._catalog.read() as db:
            found = event_to_send(db, post, self._clock())
        if found is None:
            return None
        hook, _, event = found
        return signed_call(hook, post, event.model_dump_json().encode(), self._hosts, self._clock())

    def is_final(self, status: int) -> bool:
        """Standard Webhooks lets a receiver say "no more" in this way."""
        return status == 410


class Subscribers:
    """It follows the outbox. Its cursor is in the catalog, so that of several hubs only one queues each post."""

    def __init__(self, catalog: Catalog, clock: Clock) -> None:
        self._catalog = catalog
        self._clock = clock
        # Up to here nothing was to be queued, which is not worth a transaction to say.
        self._seen = 0

    async def run(self) -> None:
        while not self._catalog.outbox.closed:
            with self._catalog.outbox.listen(NUMBERED) as news, self._catalog.outbox.listen(WEBHOOK_MADE) as made:
                is_behind = await persist("queue the webhooks' posts", lambda: offload(self.step))
                if not is_behind:
                    await (made if is_behind is None else news).wait()
            await asyncio.sleep(0 if is_behind else _GATHER_SECONDS)

    def step(self) -> bool | None:
        """Whether there may be more to do. None if there is no webhook."""
        with self._catalog.read() as db:
            if (earliest := db.scalar(_EARLIEST)) is None:
                return None
            stored, last = fact(db, _CURSOR), last_position(db)
            start = max(int(stored or 0), self._seen, earliest)
            end = min(start + _BATCH, last)
            new = self._posts_for(db, start, end) if end > start else []
        if new:
            with self._catalog.write() as db:
                lock(db, _CURSOR)
                if fact(db, _CURSOR) != stored:
                    return True
                moving = insert_into(db, facts).values(name=_CURSOR, value=str(end))
                db.execute(moving.on_conflict_do_update(index_elements=["name"], set_={"value": str(end)}))
                queue(db, new)
        self._seen = end
        return end < last

    def _posts_for(self, db: Connection, start: int, end: int) -> list[PostRecord]:
        due = select(*outbox.c["position", "type", "subject", "event_id", "at"]).order_by(outbox.c.position)
        due = due.where(outbox.c.position > start, outbox.c.position <= end, outbox.c.type.in_(TYPES))
        happened, new, now = db.execute(due).all(), [], self._clock()
        # Those about other tasks are not even read, however many there are.
        concerned = webhooks.c.task_id.is_(None) | webhooks.c.task_id.in_({row.subject for row in happened})
        hooks = fetch_all(db, WebhookRecord, select(webhooks).where(concerned).order_by(webhooks.c.owner))
        for _, alike in groupby(hooks, lambda hook: (hook.owner, hook.scopes)):
            wanted = [
                (hook, row)
                for hook in alike
                for row in happened
                if row.position > hook.since
                and row.type in (hook.events or TYPES)
                and hook.task_id in (None, row.subject)
            ]
            heard = set(db.scalars(due.where(may_hear(subscriber(db, wanted[0][0], now))))) if wanted else ()
            new += [
                # Each is due a moment after the one before, so that they are first tried in order.
                PostRecord(
                    hook.kind,
                    hook.id,
                    hook.owner,
                    row.event_id,
                    {"position": row.position},
                    row.at,
                    now - timedelta(microseconds=end - row.position),
                )
                for hook, row in wanted
                if row.position in heard
            ]
        return new
