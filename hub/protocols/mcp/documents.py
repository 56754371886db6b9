"""An artifact as the tools show it."""

from pydantic import Field
from pydantic_core import to_json

from hub.protocols.mcp.toolkit import Caller, Result
from sheaf import models
from sheaf.models._base import omitted_if_none

INSIDE = "memory_search covers the files inside it, and artifact_list with parentId lists them."

_PROBLEMS = 20
# Of one file's metadata and tags in a list.
_LISTED_BYTES = 1000


class Document(Result):
    """A manifest and its job, as far as a model needs them."""

    artifact_id: str
    filename: str | None
    parent_id: str | None = omitted_if_none()
    collection_id: str | None = omitted_if_none()
    path: str | None = omitted_if_none()
    version: int | None = omitted_if_none()
    superseded_by: str | None = omitted_if_none()
    metadata: dict[str, bool | int | float | str] | None = omitted_if_none()
    tags: list[str] | None = omitted_if_none()
    media_type: str
    size_bytes: int
    created_by: str
    owner: str | None = omitted_if_none()
    visibility: str
    readers: list[str]
    status: models.JobStatus | None = Field(description="Of reading its text. Null if no reader takes it.")
    outdated: bool = Field(default=False, description="If true, artifact_derive_outdated would read it better.")
    pages_total: int | None = None
    pages_done: int = 0
    warnings: dict[str, int] = Field(default_factory=dict)
    problems: list[models.Problem] = Field(default_factory=list, description="The first pages that lack text.")
    skipped: list[models.SkippedFile] | None = omitted_if_none()
    message: str | None = None

    @classmethod
    def of(cls, manifest: models.Manifest, with_advice: bool = True) -> "Document":
        job = manifest.derivation
        shown = cls.model_validate({"status": None, **vars(manifest), **(vars(job) if job else {})})
        shown.problems = shown.problems[:_PROBLEMS] if with_advice else []
        shown.skipped = shown.skipped[:_PROBLEMS] if shown.skipped and with_advice else None
        shown.message = manifest.no_reader
        shown.metadata, shown.tags = manifest.metadata or None, manifest.tags or None
        if not manifest.collection_id:
            shown.version = shown.owner = None
        if not with_advice and len(to_json([shown.metadata, shown.tags])) > _LISTED_BYTES:
            shown.metadata = shown.tags = None
            shown.next = "artifact_status shows its metadata and tags."
        if job and with_advice:
            shown.message = job.message or job.waiting_for
            ready = "Use memory_search or artifact_text." if job.note_ids else None
            if job.skipped is not None and job.status != models.JobStatus.FAILED:
                ready = f"{ready or 'It has no pages.'} {INSIDE}"
            wait = "Call artifact_status with waitSeconds until it is read."
            meanwhile = " memory_search and artifact_text have the pages that are read so far." * bool(job.pages_done)
            shown.next = ready if job.status.ended else wait + meanwhile
        return shown


async def standing(hub: Caller, artifact_id: str, seconds: int) -> Document:
    manifest = await hub.artifact(artifact_id)
    if seconds and manifest.derivation and not manifest.derivation.status.ended:
        manifest.derivation = await hub.job(manifest.derivation.job_id, wait=seconds)
        manifest.outdated = manifest.outdated and (await hub.artifact(artifact_id)).outdated
    return Document.of(manifest)
