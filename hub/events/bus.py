"""Publishing events to Redis, behind the requests that caused them."""

import json
import logging

from hub.events.herald import channel_of
from hub.redis import FAILURES, connect
from ingest.threads import Outbox
from sheaf._signing import signature
from sheaf.models import HubEvent

log = logging.getLogger(__name__)


class Bus:
    def __init__(self, url: str, prefix: str, secret: str | None) -> None:
        self.outbox = Outbox[HubEvent]()
        self._url = url
        self._prefix = prefix
        self._secret = secret

    async def run(self) -> None:
        async with connect(self._url) as redis:
            while True:
                events, dropped = await self.outbox.take()
                batch = redis.pipeline(transaction=False)
                for event in events:
                    batch.publish(*self._message(event))
                try:
                    await batch.execute()
                except FAILURES as error:
                    log.warning("Redis failed (%s), so %d events are not published.", type(error).__name__, len(events))
                if dropped:
                    log.warning("Redis is too slow, so %d events are not published.", dropped)

    def _message(self, event: HubEvent) -> tuple[str, str]:
        channel, message = f"{self._prefix}:{channel_of(event)}", event.model_dump(mode="json")
        if self._secret:
            message["meshSig"] = signature(channel, message, self._secret)
        return channel, json.dumps(message, separators=(",", ":"))
