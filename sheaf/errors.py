"""The one catalogue of failures, shared by the hub and the client."""

from enum import StrEnum
from typing import Any, Self


class ErrorCode(StrEnum):
    """A stable name for a failure, with its HTTP status and whether the same request may succeed later."""

    status: int
    retryable: bool

    def __new__(cls, name: str, status: int, retryable: bool = False) -> Self:
        member = str.__new__(cls, name)
        member._value_ = name
        member.status = status
        member.retryable = retryable
        return member

    INVALID_REQUEST = "INVALID_REQUEST", 400
    CURSOR_INVALID = "CURSOR_INVALID", 400
    AUTH_REQUIRED = "AUTH_REQUIRED", 401
    SCOPE_DENIED = "SCOPE_DENIED", 403
    NOT_FOUND = "NOT_FOUND", 404
    METHOD_NOT_ALLOWED = "METHOD_NOT_ALLOWED", 405
    REQUEST_TIMEOUT = "REQUEST_TIMEOUT", 408, True
    CHECKSUM_MISMATCH = "CHECKSUM_MISMATCH", 409
    CHUNKS_MISSING = "CHUNKS_MISSING", 409
    ARTIFACT_CONFLICT = "ARTIFACT_CONFLICT", 409
    IDEMPOTENCY_CONFLICT = "IDEMPOTENCY_CONFLICT", 409
    STATE_CONFLICT = "STATE_CONFLICT", 409
    REQUEST_TOO_LARGE = "REQUEST_TOO_LARGE", 413
    ARTIFACT_TOO_LARGE = "ARTIFACT_TOO_LARGE", 413
    UNSUPPORTED_MEDIA_TYPE = "UNSUPPORTED_MEDIA_TYPE", 415
    RANGE_NOT_SATISFIABLE = "RANGE_NOT_SATISFIABLE", 416
    RATE_LIMITED = "RATE_LIMITED", 429, True
    INTERNAL_ERROR = "INTERNAL_ERROR", 500, True
    BLOB_DAMAGED = "BLOB_DAMAGED", 500
    UNAVAILABLE = "UNAVAILABLE", 503, True
    QUOTA_EXCEEDED = "QUOTA_EXCEEDED", 507
    DISK_FULL = "DISK_FULL", 507


class SheafError(Exception):
    """A refusal or a failure. `code` compares equal to an `ErrorCode`, but a newer hub may send others."""

    def __init__(
        self,
        code: str,
        message: str,
        details: dict[str, Any] | None = None,
        *,
        status: int | None = None,
        retryable: bool | None = None,
        trace_id: str | None = None,
    ) -> None:
        super().__init__(code, message)
        known = ErrorCode.__members__.get(code, ErrorCode.INTERNAL_ERROR)
        self.code = code
        self.message = message
        self.details = details or {}
        self.status = known.status if status is None else status
        self.retryable = known.retryable if retryable is None else retryable
        self.trace_id = trace_id

    def __str__(self) -> str:
        return self.message
