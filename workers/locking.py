"""A lock between the processes of one machine."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def flock(path: Path, how: int) -> Iterator[bool]:
    """Gives whether it got the lock. The kernel lets go of it when its process ends, however that ends."""
    descriptor = os.open(path, os.O_RDONLY | os.O_CREAT, 0o600)
    try:
        try:
            fcntl.flock(descriptor, how)
        except BlockingIOError:
            got = False
        else:
            got = True
        yield got
    finally:
        os.close(descriptor)
