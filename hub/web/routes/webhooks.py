"""Webhooks, and what waits to be sent."""

from hub.outbound.posts import Posts
from hub.outbound.webhooks import Webhooks
from hub.web.routing import Routes
from ingest.access import Principal
from sheaf.models import NewWebhook, PostList, Webhook, WebhookList
from sheaf.models._base import Paging
from sheaf.models.webhooks import PostQuery, WebhookRequest

routes = Routes()
_WEBHOOK = "/v1/webhooks/{webhook_id}"


@routes.add("POST", "/v1/webhooks", statuses=(201,))
def create_webhook(webhooks: Webhooks, caller: Principal, body: WebhookRequest) -> NewWebhook:
    """Have the events that the caller may hear sent to a URL. Its secret is shown only here."""
    return webhooks.create(caller, body)


@routes.add("GET", "/v1/webhooks")
def list_webhooks(webhooks: Webhooks, caller: Principal, query: Paging) -> WebhookList:
    """List the caller's webhooks."""
    return webhooks.list_own(caller, query)


@routes.add("GET", _WEBHOOK)
def get_webhook(webhooks: Webhooks, caller: Principal, webhook_id: str) -> Webhook:
    """Show one of the caller's webhooks."""
    return webhooks.get(caller, webhook_id)


@routes.add("DELETE", _WEBHOOK, statuses=(204,), revokes=True)
def delete_webhook(webhooks: Webhooks, caller: Principal, webhook_id: str) -> None:
    """Delete a webhook, and what waits for it."""
    webhooks.delete(caller, webhook_id)


@routes.add("GET", "/v1/posts")
def list_posts(posts: Posts, caller: Principal, query: PostQuery) -> PostList:
    """List what waits to be sent to webhooks and peers, or was given up: the caller's own, or all for an operator."""
    return posts.list_unsent(caller, query)
