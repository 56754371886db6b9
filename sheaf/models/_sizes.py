"""Sizes that are defaults of the client too, which names them before it has loaded any model."""

DEFAULT_CHUNK_BYTES = 8 << 20
MAX_WAKEUP_BYTES = 65_536
MOST_ROWS = 10_000
