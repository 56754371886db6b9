"""The tasks that are addressed to the hub itself. Each ends when the jobs of its files have."""

from sqlalchemy import ColumnElement, Connection, select

from hub.coordination.access import HUB_AGENT, IS_ACTIVE
from hub.coordination.tasks import Tasks
from ingest.catalog import Catalog
from ingest.catalog.schema import artifacts, events, tasks
from ingest.derivation.jobs import Jobs, load_job
from ingest.threads import offload, persist, wait_at_most
from sheaf.models import EventRequest, TaskState

# Nothing announces that a file has gone to the trash.
_LOOK_SECONDS = 10


def _verdict(db: Connection, artifact_ids: list[str]) -> EventRequest | None:
    """None while a job is still to end. The event holds causes, and no text or name."""
    live = db.execute(select(artifacts).where(artifacts.c.id.in_(artifact_ids), artifacts.c.trashed_at.is_(None))).all()
    causes = ["A file was deleted."] if len(live) < len(set(artifact_ids)) else []
    for artifact in live:
        job = load_job(db, artifact.job_id) if artifact.job_id else None
        if job is None:
            causes.append("No text is derived from the file. Sheaf reads PDFs, images and plain text.")
        elif not job.ended:
            return None
        elif not artifact.served_job_id:
            causes.append(f"{job.error_code or job.status}: {job.message}")
    state = TaskState.FAILED if causes else TaskState.COMPLETED
    return EventRequest(kind=f"task.{state}", state=state, payload={"text": " ".join(causes)} if causes else None)


class Errands:
    def __init__(self, catalog: Catalog, book: Tasks, jobs: Jobs) -> None:
        self._catalog = catalog
        self._tasks = book
        self._jobs = jobs

    async def run(self) -> None:
        while True:
            with self._jobs.ended.listen() as ended:
                await persist("end the hub's own tasks", lambda: offload(self.advance))
                await wait_at_most(ended, _LOOK_SECONDS)

    def advance(self, task_id: str | None = None) -> None:
        which: list[ColumnElement[bool]] = [tasks.c.id == task_id] if task_id else []
        with self._catalog.read() as db:
            due = [task_id for task_id, _ in self._steps(db, *which)]
        if due:
            with self._catalog.write() as db:
                for task_id, event in self._steps(db, tasks.c.id.in_(due)):
                    self._tasks.append(db, task_id, HUB_AGENT, event)

    def _steps(self, db: Connection, *which: ColumnElement[bool]) -> list[tuple[str, EventRequest]]:
        active = (
            select(tasks.c.id, tasks.c.state, events.c.attachments)
            .join_from(tasks, events)
            .where(tasks.c.to_agent == HUB_AGENT, IS_ACTIVE, events.c.sequence == 1, *which)
        )
        steps = []
        for task_id, state, attached in db.execute(active).all():
            if verdict := _verdict(db, attached):
                steps.append((task_id, verdict))
            elif state == TaskState.SUBMITTED:
                steps.append((task_id, EventRequest(state=TaskState.WORKING)))
        return steps
