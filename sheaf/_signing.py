"""The signature of a message on the event bus."""

import hmac
import json
from collections.abc import Mapping

from pydantic import ValidationError

from sheaf.models import HubEvent


def signature(channel: str, message: Mapping[str, object], secret: str) -> str:
    payload = {name: value for name, value in message.items() if name not in ("meshMeta", "meshSig")}
    signed = {"channel": channel, "meshMeta": message.get("meshMeta"), "payload": payload}
    canonical = json.dumps(signed, sort_keys=True, separators=(",", ":"))
    return hmac.new(secret.encode(), canonical.encode(), "sha256").hexdigest()


def verify_event(channel: str | bytes, message: str | bytes, secret: str) -> HubEvent | None:
    """The event in a message from Redis, or None unless a hub with this secret signed it for this channel."""
    try:
        fields = json.loads(message)
        expected = signature(channel.decode() if isinstance(channel, bytes) else channel, fields, secret)
        return HubEvent.model_validate(fields) if hmac.compare_digest(expected, fields["meshSig"]) else None
    except (ValidationError, ValueError, TypeError, KeyError, AttributeError, RecursionError):
        return None
