"""A plan is a list of tasks that have not been sent, and what is wrong with it."""

from enum import StrEnum

from pydantic import Field

from sheaf.models._base import Model, Name, Request, Subject
from sheaf.models.tasks import MAX_ARTIFACT_REFS, ArtifactRef

MAX_STEPS = 1000
# Room for the most steps, each with the most references.
MAX_PLAN_BYTES = 4 << 20


class PlanStep(Request):
    id: Name
    to_agent: Subject
    intent: Name | None = None
    depends_on: list[Name] = Field(default_factory=list, max_length=MAX_STEPS)
    artifact_refs: list[ArtifactRef] = Field(default_factory=list, max_length=MAX_ARTIFACT_REFS)


class Plan(Request):
    steps: list[PlanStep] = Field(max_length=MAX_STEPS)


class ProblemCode(StrEnum):
    DUPLICATE_STEP = "DUPLICATE_STEP"
    UNKNOWN_STEP = "UNKNOWN_STEP"
    CYCLE = "CYCLE"
    UNKNOWN_AGENT = "UNKNOWN_AGENT"
    UNKNOWN_ARTIFACT = "UNKNOWN_ARTIFACT"
    ARTIFACT_NOT_SHARED = "ARTIFACT_NOT_SHARED"


class PlanProblem(Model):
    step: str
    code: ProblemCode
    message: str


class PlanVerdict(Model):
    valid: bool
    order: list[list[str]] = Field(
        description="Waves of steps that can run together. Steps on a cycle, or behind one, are in none."
    )
    problems: list[PlanProblem]
