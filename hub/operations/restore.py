"""Unpacking a backup beside its target, verifying all of it, and only then giving it the target's name."""

import hashlib
import json
import os
import re
import tarfile
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import IO

from hub.operations.backup import FORMAT, MANIFEST
from ingest import disk
from sheaf.errors import ErrorCode, SheafError

_ALLOWED = re.compile(r"catalog\.sqlite|operator\.token|blobs/[0-9a-f]{2}/[0-9a-f]{64}|notes(/(?!\.\.?(/|$))[^/\0]+)+")
_MAX_MANIFEST_BYTES = 1 << 30


def _refuse(cause: str) -> SheafError:
    return SheafError(ErrorCode.INVALID_REQUEST, f"{cause} Nothing was restored.")


def _unpack_member(source: IO[bytes], path: Path, modified: float) -> str:
    digest = hashlib.sha256()
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as file:
        while block := source.read(1 << 20):
            digest.update(block)
            file.write(block)
        file.flush()
        os.utime(path, (modified, modified))
        os.fsync(file.fileno())
    return digest.hexdigest()


def _unpack(archive: tarfile.TarFile, root: Path) -> int:
    found: dict[str, str] = {}
    manifest, unknown = None, None
    for member in archive:
        source = archive.extractfile(member) if member.isreg() else None
        if source and member.name == MANIFEST:
            manifest = json.loads(source.read(_MAX_MANIFEST_BYTES))
        elif source and _ALLOWED.fullmatch(member.name) and member.name not in found:
            found[member.name] = _unpack_member(source, root / member.name, member.mtime)
        else:
            # Told later, since a newer format is the likelier cause.
            unknown = unknown or member.name
    if isinstance(manifest, dict) and manifest.get("format", FORMAT) != FORMAT:
        raise _refuse(f"The backup has format {manifest['format']}, and this Sheaf reads {FORMAT}. Upgrade Sheaf.")
    if unknown:
        raise _refuse(f"The archive has a member that is unsafe, or that no backup has: {unknown}")
    if not (
        isinstance(manifest, dict) and isinstance(listed := manifest.get("members"), dict) and "catalog.sqlite" in found
    ):
        raise _refuse("The archive is no Sheaf backup, or its end is cut off.")
    for name in sorted(found.keys() | listed.keys()):
        if found.get(name) != listed.get(name):
            raise _refuse(f"The backup is damaged: {name} is missing, or does not have its checksum.")
    return len(found)


def restore(path: Path, target: Path, prepare: Callable[[Path], None]) -> int:
    """`prepare` is given the folder while it is still out of sight. Returns how many files were restored."""
    target = target.resolve()
    if target.exists() and not (target.is_dir() and not any(target.iterdir())):
        raise _refuse(f"{target} is not an empty folder. Move it aside, or give another --state.")
    if os.path.ismount(target):
        raise _refuse(f"{target} is a mount point, which cannot be put in place whole. Give a folder inside it.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".sheaf-restore-", dir=target.parent) as scratch:
        root = Path(scratch, "state")
        root.mkdir(mode=0o700)
        try:
            with tarfile.open(path, "r|*") as archive:
                count = _unpack(archive, root)
        except (tarfile.TarError, EOFError, ValueError, OverflowError) as error:
            raise _refuse(f"The archive is damaged, or is no tar file ({error}).") from None
        prepare(root)
        for folder, _, _ in os.walk(root):
            disk.sync_folder(Path(folder))
        root.rename(target)
    disk.sync_folder(target.parent)
    return count
