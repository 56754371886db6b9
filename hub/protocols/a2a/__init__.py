"""A2A. What the hub needs at its start is imported without the SDK."""

import os

# The SDK reads this when it is imported. Its tracing is deprecated, and the hub exports none.
os.environ.setdefault("OTEL_INSTRUMENTATION_A2A_SDK_ENABLED", "false")
