"""From a committed change to a valid event, handed to each outlet."""

import logging
from collections.abc import Callable, Mapping, Sequence

from pydantic import ValidationError

from hub.logs import correlation_id
from ingest.catalog import new_id
from ingest.clock import Clock
from sheaf.models import HubEvent, MeshMeta

log = logging.getLogger(__name__)

# For each type of event, its channel and the field that says whom it concerns.
TYPES = {
    **{f"upload.{verb}": ("system:events", "upload_id") for verb in ("begun", "completed", "canceled", "expired")},
    **{f"artifact.{verb}": ("system:events", "artifact_id") for verb in ("created", "policy", "trashed", "restored")},
    **{f"job.{verb}": ("system:events", "artifact_id") for verb in ("queued", "progress", "ended")},
    "agent.registered": ("agent:status", "subject"),
    "task.state": ("agent:status", "task_id"),
    "task.progress": ("agent:logs", "task_id"),
}


def channel_of(event: HubEvent) -> str:
    return TYPES[event.type][0]


class Herald:
    def __init__(self, producer: str, outlets: Sequence[Callable[[HubEvent], None]], clock: Clock) -> None:
        """An outlet is called in any thread, and must not wait."""
        self._producer = producer
        self._outlets = outlets
        self._clock = clock

    def announce(self, kind: str, fields: Mapping[str, object]) -> None:
        meta = MeshMeta(producer=self._producer, event_id=new_id("evt"), correlation_id=correlation_id.get() or None)
        try:
            event = HubEvent.model_validate(
                {**fields, "type": kind, "at": self._clock(), "mesh_meta": meta}, extra="forbid"
            )
        except ValidationError:
            event = None
        if event is None or kind not in TYPES or not getattr(event, TYPES[kind][1]):
            log.error("An event of type %.40a is invalid, and was not published.", kind)
            return
        for outlet in self._outlets:
            outlet(event)
