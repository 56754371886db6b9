"""The hub's failures in the form of each binding, for those that are found before the SDK is asked."""

from typing import Any

from sheaf.errors import ErrorCode, SheafError

Json = dict[str, Any]

# The names that google.rpc gives to HTTP's statuses.
STATUS_NAMES = {
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    405: "UNIMPLEMENTED",
    408: "DEADLINE_EXCEEDED",
    429: "RESOURCE_EXHAUSTED",
    500: "INTERNAL",
    503: "UNAVAILABLE",
    507: "RESOURCE_EXHAUSTED",
}
_REASONS: dict[str, str] = {
    ErrorCode.UNSUPPORTED_MEDIA_TYPE: "CONTENT_TYPE_NOT_SUPPORTED",
    ErrorCode.INVALID_REQUEST: "INVALID_PARAMS",
}


def details(error: SheafError) -> list[Json]:
    """A failure for which A2A has no name keeps the hub's own."""
    reason = _REASONS.get(error.code)
    info = {"reason": reason or str(error.code), "domain": "a2a-protocol.org" if reason else "sheaf"}
    return [{"@type": "type.googleapis.com/google.rpc.ErrorInfo", **info, "metadata": {"code": str(error.code)}}]


def http_json_error(error: SheafError) -> Json:
    status = STATUS_NAMES.get(error.status, "INVALID_ARGUMENT")
    return {"error": {"code": error.status, "status": status, "message": error.message, "details": details(error)}}
