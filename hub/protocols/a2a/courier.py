"""From a post to a push notification: the whole task, as its subscriber may see it when it is sent."""

import json
from collections.abc import Collection
from dataclasses import replace

from hub.outbound.calls import Call, CallFailed
from hub.outbound.posts import PostRecord
from hub.outbound.subscribers import event_to_send, signed_call
from hub.protocols.a2a.push_configs import PushConfig, config_of
from hub.protocols.a2a.services import A2aServices
from ingest.access import Principal
from ingest.catalog import Catalog
from ingest.clock import Clock
from sheaf.errors import ErrorCode, SheafError


class NotificationCourier:
    def __init__(self, catalog: Catalog, services: A2aServices, hosts: Collection[str], clock: Clock) -> None:
        self._catalog = catalog
        self._services = services
        self._hosts = hosts
        self._clock = clock

    def call_for(self, post: PostRecord) -> Call | None:
        with self._catalog.read() as db:
            found = event_to_send(db, post, self._clock())
        if found is None:
            return None
        hook, principal, _ = found
        config = config_of(hook)
        try:
            body = self._body(principal, str(hook.task_id), config)
        except SheafError as error:
            raise CallFailed(f"The task could not be read ({error.code}).") from None
        call = signed_call(hook, post, body, self._hosts, self._clock())
        headers = dict(call.headers)
        if config.token:
            headers["X-A2A-Notification-Token"] = config.token
        if config.scheme and config.credentials:
            headers["Authorization"] = f"{config.scheme} {config.credentials}"
        return replace(call, headers=headers)

    def is_final(self, status: int) -> bool:
        return status == 410

    def _body(self, principal: Principal, task_id: str, config: PushConfig) -> bytes:
        # A hub that sends none never loads the SDK.
        from a2a.compat.v0_3.conversions import to_compat_task
        from google.protobuf.json_format import MessageToDict

        from hub.protocols.a2a.views import View

        view, task = View(self._services, principal, config.base_url), self._services.tasks.get(principal, task_id)
        try:
            shown = view.task(task)
        except SheafError as error:
            if error.code != ErrorCode.SCOPE_DENIED:
                raise
            # One who may no longer read files still learns how the task has ended.
            shown = view.task(task, with_artifacts=False)
        if config.legacy:
            return to_compat_task(shown).model_dump_json(by_alias=True, exclude_none=True).encode()
        return json.dumps({"task": MessageToDict(shown)}).encode()
