"""What a sandboxed process does to itself before it sees a document."""

import fcntl
import os
import resource
import signal
import sys
import threading


def confine(lifeline: int, memory_bytes: int) -> None:
    _die_with_parent(lifeline)
    # RLIMIT_DATA and not RLIMIT_AS, which also counts mapped libraries and address space that is only reserved.
    resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, memory_bytes))
    # A core file would hold the document.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Searches go before bulk reading.
    os.nice(10)


def _die_with_parent(lifeline: int) -> None:
    """The parent holds the other end of the pipe. When that closes, this process ends, with any that it started."""
    group = os.getpgrp()
    if sys.platform == "linux":
        # The kernel sends the signal, so it works even while a parser hangs with the interpreter's lock held.
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -group)
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    else:

        def watch() -> None:
            os.read(lifeline, 1)
            os.killpg(group, signal.SIGKILL)

        threading.Thread(target=watch, daemon=True).start()
