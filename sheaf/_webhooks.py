"""The client's calls for webhooks."""

from collections.abc import AsyncIterator, Sequence

from sheaf import models
from sheaf._connection import Connection, path_of
from sheaf.models._base import Paging
from sheaf.models.webhooks import PostQuery, PostState, WebhookRequest


class WebhookCalls:
    _hub: Connection

    async def create_webhook(self, url: str, events: str | Sequence[str] | None = None) -> models.NewWebhook:
        """Only this reply holds its `secret`."""
        request = WebhookRequest.model_validate({"url": url, "events": events})
        return await self._hub.call(models.NewWebhook, "POST", "/v1/webhooks", request, repeatable=False)

    async def webhooks(self) -> AsyncIterator[models.Webhook]:
        async for page in self._hub.pages(models.WebhookList, "/v1/webhooks", Paging()):
            for webhook in page.webhooks:
                yield webhook

    async def delete_webhook(self, webhook_id: str) -> None:
        await self._hub.delete(path_of("/v1/webhooks/{}", webhook_id))

    async def posts(self, target: str | None = None, state: PostState | None = None) -> AsyncIterator[models.Post]:
        """What waits to be sent to webhooks and peers, or was given up: the caller's own, or all for an operator."""
        async for page in self._hub.pages(models.PostList, "/v1/posts", PostQuery(target=target, state=state)):
            for post in page.posts:
                yield post
