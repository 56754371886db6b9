"""Sheaf's Python client. The names in `__all__`, here and in `sheaf.models`, are the whole public Python API."""

from importlib import import_module
from typing import TYPE_CHECKING

from sheaf import models
from sheaf._version import __version__
from sheaf.errors import ErrorCode, SheafError

__all__ = ["Client", "ErrorCode", "SheafError", "__version__", "models", "verify_event"]

if TYPE_CHECKING:
    from sheaf._signing import verify_event
    from sheaf.client import Client
else:
    _MODULE_OF = {"Client": "sheaf.client", "verify_event": "sheaf._signing"}

    def __getattr__(name: str) -> object:
        """These are loaded when they are asked for. A sandbox needs only a few models, and starts sooner so."""
        if name in _MODULE_OF:
            return getattr(import_module(_MODULE_OF[name]), name)
        if name == "client":
            return import_module("sheaf.client")
        raise AttributeError(f"module 'sheaf' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
