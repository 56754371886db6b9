"""`sheaf`, killed just before its Nth durable step after the file `armed` appears in the state folder."""

import itertools
import os
import signal
from contextlib import contextmanager
from pathlib import Path

from hub.cli import main
from ingest.catalog import Catalog

ARMED = Path(os.environ["SHEAF_STATE"], "armed")
steps, fsync, write = itertools.count(1), os.fsync, Catalog.write


def step():
    if ARMED.exists() and next(steps) == int(ARMED.read_text()):
        os.kill(os.getpid(), signal.SIGKILL)


def dying_fsync(descriptor):
    step()
    fsync(descriptor)


@contextmanager
def dying_write(catalog):
    with write(catalog) as db:
        yield db
        step()


if __name__ == "__main__":
    os.fsync, Catalog.write = dying_fsync, dying_write
    main()
