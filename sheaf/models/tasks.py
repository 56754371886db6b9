"""Tasks between agents, their events, and the agents' cards."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, JsonValue, StringConstraints

from sheaf.models._base import IdempotencyKey, Listed, Model, Name, Paging, Request, Subject, omitted_if_none


class TaskState(StrEnum):
    SUBMITTED = "submitted"
    ACCEPTED = "accepted"
    WORKING = "working"
    INPUT_REQUIRED = "input-required"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELED = "canceled"
    REJECTED = "rejected"

    @property
    def final(self) -> bool:
        return self in (TaskState.COMPLETED, TaskState.FAILED, TaskState.CANCELED, TaskState.REJECTED)


ArtifactRef = str | dict[str, JsonValue]
MAX_ARTIFACT_REFS = 64


class TaskRequest(Request):
    to_agent: Subject
    intent: Name | None = None
    payload: JsonValue = None
    artifact_refs: list[ArtifactRef] = Field(default_factory=list, max_length=MAX_ARTIFACT_REFS)
    idempotency_key: IdempotencyKey | None = None
    conversation_id: Name | None = None
    correlation: JsonValue = None
    # A task of which the caller is the sender or the recipient.
    parent_task_id: Name | None = omitted_if_none()


class TaskSummary(Model):
    task_id: str
    from_agent: str
    to_agent: str
    state: TaskState
    intent: str | None
    conversation_id: str | None
    last_sequence: int
    created_at: datetime
    updated_at: datetime
    # Only for those who may read the parent.
    parent_task_id: str | None = omitted_if_none()


class Task(TaskSummary):
    payload: JsonValue
    artifact_refs: list[ArtifactRef]
    correlation: JsonValue


class TaskReceipt(Model):
    inserted: bool
    task: Task


class TaskQuery(Paging):
    state: TaskState | None = None
    to_agent: Name | None = None
    conversation_id: Name | None = None


class TaskList(Listed):
    tasks: list[Task]


class EventRequest(Request):
    kind: Annotated[str, StringConstraints(pattern="^[A-Za-z][A-Za-z0-9._-]{0,63}$")] = "task.progress"
    payload: JsonValue = None
    state: TaskState | None = None


class TaskEvent(Model):
    task_id: str
    sequence: int
    kind: str
    actor: str
    state: TaskState | None = Field(description="The state that the event put the task in, if it gave one.")
    payload: JsonValue
    created_at: datetime


class EventQuery(Paging):
    cursor: str | None = Field(default=None, description="The sequence of the last event that the caller has.")


class EventList(Listed):
    events: list[TaskEvent]


class EventReceipt(Model):
    event: TaskEvent
    task: Task


EdgeType = Literal["spawned", "produced", "uses"]


class TraceNode(Model):
    id: str = Field(description="`task:`, `note:` or `artifact:`, and its id.")
    # Only a task has one.
    state: TaskState | None = omitted_if_none()


class TraceEdge(Model):
    source: str
    type: EdgeType
    target: str


class Trace(Model):
    nodes: list[TraceNode]
    edges: list[TraceEdge]
    truncated: bool = Field(description="Whether the trace ended before all that the caller may read was in it.")


class AgentCard(Model):
    """An A2A Agent Card of any version. Other fields are kept as they are."""

    model_config = ConfigDict(extra="allow")

    name: Name
    id: Name | None = None


class Agent(Model):
    agent_id: str
    subject: str = Field(description="Who registered the card, and so where to send its tasks.")
    card: dict[str, JsonValue]


class AgentList(Listed):
    agents: list[Agent]
