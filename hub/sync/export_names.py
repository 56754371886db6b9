"""Which name each path of a collection gets on disk. The same paths get the same names each time."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath
from typing import NamedTuple

Place = tuple[str, ...]

_NAME_BYTES = 255


class Places(NamedTuple):
    original: Place
    markdown: Place


def _marked(name: str, attempt: int) -> str:
    """Such as `report~1a2b3c4d.pdf`. A hidden name is made visible, since programs obey files like `.git/config`."""
    mark = hashlib.sha256(f"{attempt}{name}".encode()).hexdigest()[:8]
    visible = "_" + name if name.startswith(".") else name
    suffix = PurePosixPath(visible).suffix
    ending = f"~{mark}{suffix if len(suffix) <= 16 else ''}"
    # With room for `.md`.
    stem = visible.removesuffix(suffix).encode()[: _NAME_BYTES - len(f"{ending}.md".encode())]
    return stem.decode(errors="ignore") + ending


def _is_usable(name: str) -> bool:
    return bool(name) and not name.startswith(".") and len(name.encode()) <= _NAME_BYTES


def plan(paths: Iterable[str], fold: Callable[[str], str]) -> dict[str, Places]:
    """`fold` makes names equal that the file system cannot tell apart. Folders choose first, and Markdown last."""
    taken: dict[Place, set[str]] = defaultdict(set)

    def take(folder: Place, wanted: str) -> Place:
        name, attempt = wanted, 0
        while not _is_usable(name) or fold(name) in taken[folder]:
            name, attempt = _marked(wanted, attempt), attempt + 1
        taken[folder].add(fold(name))
        return (*folder, name)

    split = {path: tuple(path.split("/")) for path in sorted(paths)}
    folders: dict[Place, Place] = {(): ()}
    for names in split.values():
        for depth in range(1, len(names)):
            if names[:depth] not in folders:
                folders[names[:depth]] = take(folders[names[: depth - 1]], names[depth - 1])
    originals = {path: take(folders[names[:-1]], names[-1]) for path, names in split.items()}
    return {path: Places(place, take(place[:-1], f"{place[-1]}.md")) for path, place in originals.items()}
