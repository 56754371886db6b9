"""What `sheaf mcp` may read of the agent's disk."""

from pathlib import Path

from hub.sync.folder import in_state_folder
from sheaf import ErrorCode, SheafError


def allowed_path(path: str, folders: list[Path]) -> Path:
    """Links are followed first, so that none leads out."""
    try:
        resolved = (folders[0] / Path(path).expanduser()).resolve() if folders else Path()
    except (OSError, ValueError, RuntimeError):
        raise SheafError(ErrorCode.INVALID_REQUEST, "path is not a usable path.") from None
    if not any(map(resolved.is_relative_to, folders)):
        allowed = ", ".join(map(str, folders)) or "none"
        message = f"path lies outside the allowed folders ({allowed}), which `sheaf mcp --allow` sets."
        raise SheafError(ErrorCode.SCOPE_DENIED, message)
    if in_state_folder(resolved):
        raise SheafError(
            ErrorCode.SCOPE_DENIED, "path lies in a hub's state folder, which holds what others may not read."
        )
    return resolved
