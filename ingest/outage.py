"""A server that the hub depends on fails. The operator is told why, and callers only that it may pass."""

import logging

from sheaf.errors import ErrorCode, SheafError

log = logging.getLogger(__name__)


def outage(what: str, cause: str) -> SheafError:
    log.error("The %s failed: %s", what, " ".join(cause.split())[:500])
    return SheafError(ErrorCode.UNAVAILABLE, f"The hub's {what} fails or does not answer. Its log has the cause.")
