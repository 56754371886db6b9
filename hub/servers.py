"""The parts that exist only with a setting, and whose libraries are loaded only then."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

from limits.aio.storage import Storage

from hub.extras import require_extra
from hub.settings import Settings
from ingest.clock import Clock
from ingest.derivation.jobs import Jobs
from ingest.derivation.leases import Leases
from ingest.derivation.queue import Queue
from ingest.derivation.workforce import Workforce
from ingest.threads import Outbox
from sheaf.models import HubEvent

if TYPE_CHECKING:
    from ingest.derivation.dispatcher import Dispatcher


class Carrier(Protocol):
    """Takes events beyond this hub."""

    outbox: Outbox[HubEvent]

    async def run(self) -> None: ...


def shared_counters(settings: Settings) -> Storage | None:
    if settings.redis_url is None:
        return None
    require_extra("redis", "SHEAF_REDIS_URL")
    from hub.redis import counters

    return counters(settings.redis_url.get_secret_value(), settings.bus_prefix)


def carriers(settings: Settings, has_peers: bool, hub_id: str, hear: Callable[[HubEvent], None]) -> list[Carrier]:
    found: list[Carrier] = []
    if settings.redis_url:
        from hub.events.bus import Bus

        secret = settings.bus_secret.get_secret_value() if settings.bus_secret else None
        found.append(Bus(settings.redis_url.get_secret_value(), settings.bus_prefix, secret))
    if has_peers and settings.database_url:
        from hub.events.relay import Relay

        found.append(Relay(settings.database_url.get_secret_value(), hub_id, hear))
    return found


def dispatcher(
    settings: Settings, queue: Queue, leases: Leases, jobs: Jobs, workforce: Workforce, clock: Clock
) -> "Dispatcher | None":
    if settings.broker_url is None:
        return None
    require_extra("fleet", "SHEAF_BROKER_URL")
    from ingest.derivation.dispatcher import Dispatcher

    return Dispatcher(settings.broker_url.get_secret_value(), queue, leases, jobs, workforce, settings.bounds, clock)
