"""Sheaf's Python client. The names in `__all__`, here and in `sheaf.models`, are the whole public Python API."""

from sheaf import models
from sheaf._signing import verify_event
from sheaf._version import __version__
from sheaf.client import Client
from sheaf.errors import ErrorCode, SheafError

__all__ = ["Client", "ErrorCode", "SheafError", "__version__", "models", "verify_event"]
