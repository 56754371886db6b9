"""The log. It holds ids and causes, and never a token, a query or a document's text."""

import logging
from contextvars import ContextVar

# Of the request that is being served. It follows the work into threads.
trace_id: ContextVar[str] = ContextVar("trace_id", default="-")
# What the caller knows the request by, such as its JSON-RPC id, quoted.
correlation_id: ContextVar[str] = ContextVar("correlation_id", default="")


def _add_trace(record: logging.LogRecord) -> bool:
    record.trace = trace_id.get() + (f" correlation={correlation_id.get()}" if correlation_id.get() else "")
    return True


def _without_the_request(record: logging.LogRecord) -> bool:
    """The HTTP parser's errors quote the line that it choked on, which may hold a token."""
    if record.exc_info and record.exc_info[0]:
        record.msg, record.args = "A request could not be served: %s", (record.exc_info[0].__name__,)
        record.exc_info = None
    return True


def protocol_log() -> logging.Logger:
    logger = logging.getLogger("hub.http")
    logger.addFilter(_without_the_request)
    return logger


def configure(level: str) -> None:
    handler = logging.StreamHandler()
    handler.addFilter(_add_trace)
    logging.basicConfig(format="%(asctime)s %(levelname)s %(trace)s %(message)s", handlers=[handler], force=True)
    # Libraries stay at warnings, since their debug lines hold what they were given.
    for room in ("hub", "ingest", "workers"):
        logging.getLogger(room).setLevel(level.upper())
    # These two quote requests even in their errors. What matters of those is logged where they are answered.
    for sdk in ("a2a", "mcp"):
        logging.getLogger(sdk).setLevel(logging.CRITICAL)
