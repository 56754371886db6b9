"""A task as A2A sees it. Whatever comes of a document is fetched here, at each read, with the reader's own rights."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from a2a import types as a2a
from google.protobuf.json_format import ParseDict, ParseError

from hub.coordination.access import HUB_AGENT
from hub.outbound.webhooks import WebhookRecord
from hub.protocols.a2a.media import DATA, TEXT, accepts
from hub.protocols.a2a.options import Json, SearchOptions
from hub.protocols.a2a.parts import fits_protobuf
from hub.protocols.a2a.push_configs import config_of
from hub.protocols.a2a.services import A2aServices
from hub.protocols.still_reading import unsearched_files
from ingest.access import Principal
from sheaf.errors import ErrorCode, SheafError
from sheaf.models import Hit, Scope, Task, TaskEvent, TaskState
from sheaf.models.derivation import TextQuery
from sheaf.models.notes import SearchQuery

STATES = {
    TaskState.SUBMITTED: a2a.TaskState.TASK_STATE_SUBMITTED,
    TaskState.ACCEPTED: a2a.TaskState.TASK_STATE_WORKING,
    TaskState.WORKING: a2a.TaskState.TASK_STATE_WORKING,
    TaskState.INPUT_REQUIRED: a2a.TaskState.TASK_STATE_INPUT_REQUIRED,
    TaskState.COMPLETED: a2a.TaskState.TASK_STATE_COMPLETED,
    TaskState.FAILED: a2a.TaskState.TASK_STATE_FAILED,
    TaskState.CANCELED: a2a.TaskState.TASK_STATE_CANCELED,
    TaskState.REJECTED: a2a.TaskState.TASK_STATE_REJECTED,
}
_HISTORY = 100
_TEXT_CHARACTERS = 50_000
_UNTRUSTED = {"role": "data", "trust": "untrusted-data"}


def context_of(task: Task) -> str:
    return task.conversation_id or task.task_id


def question_of(parts: list[Json]) -> str:
    return " ".join(part["text"] for part in parts if "text" in part and not part.get("metadata", {}).get("withheld"))


def push_config(hook: WebhookRecord, task_id: str) -> a2a.TaskPushNotificationConfig:
    """Without its token and its credentials."""
    config = config_of(hook)
    login = a2a.AuthenticationInfo(scheme=config.scheme) if config.scheme else None
    return a2a.TaskPushNotificationConfig(id=config.id, task_id=task_id, url=hook.url, authentication=login)


def _modes_of(task: Task) -> list[str]:
    """A task that was made over HTTP may have any payload."""
    modes = task.payload.get("acceptedOutputModes") if isinstance(task.payload, dict) else None
    return [mode for mode in modes if isinstance(mode, str)] if isinstance(modes, list) else []


def _citation(hit: Hit) -> str:
    if (source := hit.source) is None:
        return hit.title
    name = source.path if source.collection_id and source.path else hit.title
    return f"{name}{' (an earlier version)' if source.superseded_by else ''}, page {source.page}"


class View:
    def __init__(self, services: A2aServices, principal: Principal, base_url: str) -> None:
        self._services = services
        self._principal = principal
        self._base_url = base_url

    def task(self, task: Task, with_artifacts: bool = True) -> a2a.Task:
        events = self._services.tasks.history(self._principal, task, _HISTORY)
        shown = a2a.Task(
            id=task.task_id,
            context_id=context_of(task),
            status=self.status(task, events[-1], task.state),
            history=[message for event in events if (message := self._message(task, event))],
            artifacts=self.artifacts(task, events[-1]) if with_artifacts else [],
        )
        shown.metadata.update({"fromAgent": task.from_agent, "toAgent": task.to_agent, "intent": task.intent})
        if modes := _modes_of(task):
            shown.metadata["acceptedOutputModes"] = modes
        if len(events) < task.last_sequence:
            shown.metadata["wholeHistory"] = f"{self._base_url}/v1/tasks/{task.task_id}/events"
        return shown

    def status(self, task: Task, event: TaskEvent, state: TaskState) -> a2a.TaskStatus:
        status = a2a.TaskStatus(state=STATES[state], message=self._message(task, event) if event.sequence > 1 else None)
        status.timestamp.FromDatetime(event.created_at)
        return status

    def artifacts(self, task: Task, last: TaskEvent) -> list[a2a.Artifact]:
        if task.to_agent == HUB_AGENT and last.state in (TaskState.COMPLETED, TaskState.FAILED):
            return [ParseDict(result, a2a.Artifact()) for result in self._own_results(task)]
        message = self._message(task, last) if last.state == TaskState.COMPLETED else None
        return [a2a.Artifact(artifact_id="result", parts=message.parts)] if message else []

    def _message(self, task: Task, event: TaskEvent) -> a2a.Message | None:
        """A payload that is no A2A message becomes one: its `text` if that is all it has, or else data."""
        payload: Any = event.payload
        if payload is None:
            return None
        if not fits_protobuf(payload):
            payload = json.dumps(payload, ensure_ascii=False)
        if event.actor == HUB_AGENT and event.state == TaskState.FAILED:
            payload = " ".join([payload["text"], *self._causes(task)])
        try:
            message = ParseDict(payload["message"], a2a.Message())
        except (TypeError, KeyError, AttributeError, ParseError):
            message = a2a.Message()
        if not (message.parts and all(part.WhichOneof("content") for part in message.parts)):
            text = payload.get("text") if isinstance(payload, dict) and len(payload) == 1 else payload
            part = {"text": text} if isinstance(text, str) else {"data": payload}
            message = ParseDict({"parts": [part]}, a2a.Message())
        for stored in message.parts:
            if stored.url.startswith("/v1/artifacts/"):
                stored.url = self._base_url + stored.url
        message.message_id = message.message_id or f"{task.task_id}.{event.sequence}"
        message.task_id, message.context_id = task.task_id, context_of(task)
        message.role = a2a.Role.ROLE_USER if event.actor == task.from_agent else a2a.Role.ROLE_AGENT
        return message

    def _causes(self, task: Task) -> Iterator[str]:
        for artifact_id in task.artifact_refs:
            with suppress(SheafError):
                manifest = self._services.artifacts.get(self._principal, str(artifact_id))
                name = f"{manifest.filename} ({artifact_id})" if manifest.filename else artifact_id
                if (job := manifest.derivation) is None:
                    yield f"{name}: {manifest.no_reader or 'No text is derived from it. Its owner can derive it.'}"
                elif not job.note_ids:
                    yield f"{name}: {job.error_code or job.status}: {job.message}"

    def _own_results(self, task: Task) -> Iterator[Json]:
        payload: Any = task.payload
        parts, modes = payload["message"]["parts"], _modes_of(task)
        files = [str(reference) for reference in task.artifact_refs]
        for artifact_id in files:
            yield from self._text(artifact_id, _TEXT_CHARACTERS // len(files), modes)
        if (question := question_of(parts)) and self._principal.has(Scope.MEMORY_READ):
            # A question that comes with files is about those files, even once they are gone.
            with_files = any("url" in part or part.get("metadata", {}).get("withheld") for part in parts)
            for within in files if with_files else [None]:
                yield self._hits(question, within, SearchOptions.model_validate(payload.get("search", {})), modes)

    def _text(self, artifact_id: str, size: int, modes: list[str]) -> Iterator[Json]:
        try:
            manifest = self._services.artifacts.get(self._principal, artifact_id)
            text = self._services.texts.read(self._principal, artifact_id, TextQuery(max_chars=size))
        except SheafError as error:
            if error.code in (ErrorCode.NOT_FOUND, ErrorCode.STATE_CONFLICT):
                return
            raise
        route = f"{self._base_url}/v1/artifacts/{artifact_id}"
        facts = text.model_dump(mode="json", exclude={"pages"})
        facts["more"] = f"{route}/text?pages={text.next_page}-" if text.next_page else None
        facts["message"] = manifest.derivation and manifest.derivation.message
        if manifest.collection_id:
            facts |= manifest.model_dump(include={"collection_id", "path", "version", "superseded_by"})
        facts["url"] = f"{route}/content"
        parts: list[Json] = [
            ({"text": page.text} if accepts(modes, TEXT) else {"data": page.model_dump()})
            | {"metadata": page.model_dump(exclude={"text"}) | _UNTRUSTED}
            for page in text.pages
        ]
        # A result must have a part, so one without pages keeps its link.
        if accepts(modes, manifest.media_type) or not parts:
            parts.append({"url": facts["url"], "filename": manifest.filename, "mediaType": manifest.media_type})
        yield {"artifactId": artifact_id, "name": manifest.filename, "parts": parts, "metadata": facts}

    def _hits(self, question: str, within: str | None, options: SearchOptions, modes: list[str]) -> Json:
        asked = options.model_dump(by_alias=False, exclude={"filters"}) | dict(options.filters)
        results = self._services.search.find(self._principal, SearchQuery(q=question, artifact_id=within, **asked))
        # A hit's further lines are indented, so that none can pass for a citation.
        lines = ["\n  ".join(f"{_citation(hit)}: {hit.snippet}".splitlines()) for hit in results.items]
        lines = lines or ["Nothing that you may read matches."]
        lines += [unsearched_files(results.unsearched)] if results.unsearched else []
        forms = {TEXT: {"text": "\n".join(lines)}, DATA: {"data": results.model_dump(mode="json")}}
        parts = [part for media_type, part in forms.items() if accepts(modes, media_type)]
        return {"artifactId": f"search.{within}" if within else "search", "parts": parts, "metadata": _UNTRUSTED}
