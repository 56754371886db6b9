"""Progress bars on standard error, and what to say of a job when they are gone."""

from rich.console import Console
from rich.progress import (
    BarColumn,
    DownloadColumn,
    MofNCompleteColumn,
    Progress,
    ProgressColumn,
    TextColumn,
    TransferSpeedColumn,
)

from hub.cli.terminal import count, one_line
from sheaf import Client
from sheaf.models import Job, JobStatus


def _bars(*figures: ProgressColumn) -> Progress:
    name = TextColumn("{task.description}", markup=False)
    err = Console(stderr=True, emoji=False)
    return Progress(name, BarColumn(), *figures, console=err, transient=True, disable=not err.is_terminal)


def byte_bars() -> Progress:
    return _bars(DownloadColumn(), TransferSpeedColumn())


def label(name: str) -> str:
    return one_line(name)[-40:]


async def watch(client: Client, job: Job, name: str) -> Job:
    if job.status.ended:
        return job
    with _bars(MofNCompleteColumn(), TextColumn("pages")) as bars:
        bar = bars.add_task(label(name), total=job.pages_total, completed=job.pages_done)
        return await client.wait(
            job.job_id, progress=lambda job: bars.update(bar, total=job.pages_total, completed=job.pages_done)
        )


def fell_short(job: Job) -> bool:
    return job.status != JobStatus.COMPLETED and (job.status.ended or job.waiting_for is not None)


def outcome(job: Job) -> str:
    pages = count(job.pages_done, "page") if job.pages_total is not None else None
    warnings = [f"{code} on {count(number, 'page')}" for code, number in sorted(job.warnings.items())]
    summary = ", ".join(filter(None, [job.status, pages, *warnings]))
    cause = f"{job.error_code}: {job.message}" if job.error_code else job.message or job.waiting_for
    return f"{summary}. {cause}" if cause else summary
