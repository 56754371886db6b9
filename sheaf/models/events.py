"""What a hub announces when its state changes. An event holds ids, states and counts, and never content."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, StringConstraints

from sheaf.models._base import Model, Request, Subject, omitted_if_none

Id = Annotated[str, StringConstraints(pattern="^[a-z]+_[0-9a-f]{32}$")]
Word = Annotated[str, StringConstraints(pattern="^[a-z][a-z.-]{0,63}$")]


class MeshMeta(Model):
    v: Literal[1] = 1
    producer: str
    event_id: str
    correlation_id: str | None = omitted_if_none()


class EventPayload(Model):
    type: Word
    at: datetime
    upload_id: Id | None = omitted_if_none()
    artifact_id: Id | None = omitted_if_none()
    collection_id: Id | None = omitted_if_none()
    parent_id: Id | None = omitted_if_none()
    policy_revision: NonNegativeInt | None = omitted_if_none()
    job_id: Id | None = omitted_if_none()
    status: Word | None = omitted_if_none()
    pages_done: NonNegativeInt | None = omitted_if_none()
    pages_total: NonNegativeInt | None = omitted_if_none()
    task_id: Id | None = omitted_if_none()
    sequence: NonNegativeInt | None = omitted_if_none()
    state: Word | None = omitted_if_none()
    subject: Subject | None = omitted_if_none()


class HubEvent(EventPayload):
    mesh_meta: MeshMeta


class StreamQuery(Request):
    seconds: NonNegativeInt | None = None


class ResumeHeaders(Model):
    last_event_id: str | None = Field(default=None, alias="Last-Event-ID")
