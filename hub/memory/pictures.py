"""A page as a picture, with the words marked that a search for them would have found."""

from collections.abc import Callable, Sequence

from hub.memory.search.question import understand
from hub.memory.search.snippets import spellings
from hub.memory.text import Texts
from ingest.access import Principal
from ingest.artifacts import Artifacts
from ingest.catalog import Catalog
from ingest.derivation.jobs import load_job
from ingest.painter import Commission, Painter, no_such_page
from ingest.threads import offload
from sheaf.errors import ErrorCode, SheafError
from sheaf.models.derivation import ImageQuery, TextQuery
from workers.protocol import Picture


class Pictures:
    def __init__(
        self, catalog: Catalog, artifacts: Artifacts, texts: Texts, painter: Painter, languages: Sequence[str]
    ) -> None:
        self._catalog = catalog
        self._artifacts = artifacts
        self._texts = texts
        self._painter = painter
        self._languages = languages

    async def draw(
        self, principal: Principal, artifact_id: str, page: int, query: ImageQuery, is_awaited: Callable[[], bool]
    ) -> Picture:
        commission = await offload(self._commission, principal, artifact_id, page, query)
        picture = await self._painter.draw(principal.subject, commission, is_awaited)
        # Drawing may have taken a while, and access may have been revoked meanwhile.
        await offload(self._artifacts.content, principal, artifact_id)
        return picture

    def _commission(self, principal: Principal, artifact_id: str, page: int, query: ImageQuery) -> Commission:
        artifact, _ = self._artifacts.content(principal, artifact_id)
        if artifact.kind is None:
            message = f"No reader takes {artifact.media_type}, so it has no pages. Download it instead."
            raise SheafError(ErrorCode.UNSUPPORTED_MEDIA_TYPE, message)
        with self._catalog.read() as db:
            job = load_job(db, job_id) if (job_id := artifact.served_job_id or artifact.job_id) else None
        if page < 1 or (job and job.pages_total is not None and page > job.pages_total):
            raise no_such_page(page)
        wanted, known = understand(query.highlight).terms, [query.highlight]
        if wanted and artifact.served_job_id:
            known += [
                shown.text for shown in self._texts.read(principal, artifact_id, TextQuery(pages=str(page))).pages
            ]
        languages = job.languages.split("+") if job else self._languages
        return Commission(
            artifact, languages, job.ocr if job else "auto", page, query.width, spellings("\n\n".join(known), wanted)
        )
