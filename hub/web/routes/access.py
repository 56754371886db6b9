"""Health, capabilities and tokens."""

from hub.capabilities import describe
from hub.web.routing import Reply, Routes
from hub.wiring import Hub
from ingest.access import Principal
from sheaf.models import Capabilities, Health, NewToken, TokenList, TokenRequest
from sheaf.models._base import Paging

routes = Routes()


@routes.add("GET", "/healthz")
async def health() -> Health:
    """Whether the hub answers."""
    return Health(status="ok")


@routes.add("GET", "/readyz", statuses=(200, 503))
async def readiness(hub: Hub) -> Reply[Health]:
    """Whether a search would find everything."""
    cause = hub.not_ready
    return Reply(Health(status="starting", cause=cause), 503) if cause else Reply(Health(status="ready"), 200)


@routes.add("GET", "/v1/capabilities", "/v2/capabilities")
async def capabilities(hub: Hub, caller: Principal) -> Capabilities:
    """Features, limits, OCR languages, and who the caller is."""
    return describe(hub, caller)


@routes.add("POST", "/v1/tokens", statuses=(201,))
def create_token(hub: Hub, caller: Principal, body: TokenRequest) -> NewToken:
    """Make a token. Its secret is shown only here."""
    return hub.tokens.create(caller, body)


@routes.add("GET", "/v1/tokens")
def list_tokens(hub: Hub, caller: Principal, query: Paging) -> TokenList:
    """List the tokens."""
    return hub.tokens.list_all(caller, query)


@routes.add("DELETE", "/v1/tokens/{token_id}", statuses=(204,), urgent=True)
def revoke_token(hub: Hub, caller: Principal, token_id: str) -> None:
    """Revoke a token, at once."""
    hub.tokens.revoke(caller, token_id)
