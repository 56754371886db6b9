"""Finding a hub from the environment, or from the two files that it writes to its state folder."""

import os
from pathlib import Path

from platformdirs import user_data_path

from sheaf.errors import ErrorCode, SheafError

URL_FILE = "hub.url"
TOKEN_FILE = "operator.token"


def default_state() -> Path:
    return expanded(os.environ.get("SHEAF_STATE") or user_data_path("sheaf", appauthor=False))


def expanded(path: str | Path) -> Path:
    """As a shell has it: a `~name` that is no user's stays as it is."""
    return Path(os.path.expanduser(path)).absolute()  # noqa: PTH111


def _read(path: Path) -> str | None:
    try:
        return path.read_text(encoding="ascii", errors="replace").strip() or None
    except OSError:
        return None


def locate(url: str | None, token: str | None, state: Path | None) -> tuple[str, str]:
    """Fill in the address and the token that the caller left out."""
    state = state or default_state()
    local = _read(state / URL_FILE)
    url = (url or os.environ.get("SHEAF_URL") or local or "").strip().rstrip("/")
    if not url:
        raise SheafError(
            ErrorCode.UNAVAILABLE,
            "No hub is running here. Start one with `sheaf serve`, or set SHEAF_URL and SHEAF_TOKEN.",
        )
    if not url.startswith(("http://", "https://")) or "@" in url:
        raise SheafError(
            ErrorCode.INVALID_REQUEST,
            "The hub's address (SHEAF_URL) must start with http:// or https://, and name no user.",
        )
    # The operator's token goes to the hub that wrote it, and to no other address.
    token = (token or os.environ.get("SHEAF_TOKEN") or (url == local and _read(state / TOKEN_FILE)) or "").strip()
    if not (token and token.isascii() and token.isprintable()):
        raise SheafError(
            ErrorCode.AUTH_REQUIRED,
            "Set SHEAF_TOKEN to a token for this hub. Its operator makes one with `sheaf token`.",
        )
    return url, token
