"""Starts `sheaf` and its sandboxes by forking a process that has done their imports, which take most of a test's time.

What starts is a real child of whoever asked, with the arguments, environment, folder and pipes that were asked for. It
confines itself, takes signals and is waited for like any other. This needs Linux. Elsewhere all is started as usual.
"""

import atexit
import ctypes
import fcntl
import gc
import inspect
import json
import os
import runpy
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import psutil

SHEAF = str(Path(sys.executable).with_name("sheaf"))
# What `ps` calls a process that only forks others.
NAME = "forker"

_SANDBOXES = {"workers.child", "tests.support.scripted_child"}
_COMMANDS = {"hub.cli", "tests.support.dying_hub", "tests.support.scripted_worker"}
# Not `worker`, whose sandboxes belong to processes that Celery forks.
_COMMANDS_WITH_SANDBOXES = {"serve", "demo"}
_IMPORTS = {
    "sandbox": "workers.child workers.readers.image workers.ocr.recognition py_landlock",
    "command": "hub.runtime.server hub.derivation.fleet hub.operations.restore hub.protocols.mcp.server ingest.bucket "
    "ingest.catalog.postgres workers.fleet.worker alembic.command celery.apps.worker kombu.transport.redis rich.table",
}
# These have had their effect by the time of a fork.
_READ_AT_START = ("SSL_CERT_FILE", "PYTHONPROFILEIMPORTTIME")
_PR_SET_NAME, _PR_SET_CHILD_SUBREAPER = 15, 36

_execute_child = subprocess.Popen._execute_child
_first_environment = dict(os.environ)
_forkers, _started, _turn = {}, [], threading.Lock()


def install(setattr=setattr):
    """From now on `subprocess` and `asyncio` fork what they can."""
    if sys.platform == "linux":
        setattr(subprocess.Popen, "_execute_child", _fork_or_execute)


def children(process, recursive=False):
    """Those of a `psutil.Process` that it would have without this module."""
    found = []
    for child in process.children(recursive):
        with suppress(psutil.NoSuchProcess):
            found += [child] if child.name() != NAME else []
    return found


def _module_and_arguments(command):
    match command:
        case [program, *arguments] if program == SHEAF:
            return "hub.cli", arguments
        case [sys.executable, "-m", module, *arguments] | [sys.executable, "-P", "-m", module, *arguments]:
            return module, arguments
    return None, []


def _fork_or_execute(popen, *given):
    asked = inspect.signature(_execute_child).bind(popen, *given).arguments
    module, arguments = _module_and_arguments(asked["args"])
    environment = dict(os.environ if asked["env"] is None else asked["env"])
    is_special = asked["preexec_fn"] or any(
        environment.get(name) not in (None, _first_environment.get(name)) for name in _READ_AT_START
    )
    if is_special or module not in _SANDBOXES | _COMMANDS:
        return _execute_child(popen, *given)
    streams = [asked[name] for name in ("p2cread", "c2pwrite", "errwrite")]
    descriptors = {number: number if stream == -1 else stream for number, stream in enumerate(streams)}
    descriptors |= {number: number for number in asked["pass_fds"]}
    request = {
        "module": module,
        "arguments": arguments,
        "environment": environment,
        "folder": Path(asked["cwd"] or ".").absolute(),
        "new_session": asked["start_new_session"],
        "numbers": list(descriptors),
    }
    popen.pid = _ask("sandbox" if module in _SANDBOXES else "command", request, descriptors.values())
    popen._child_created = True
    popen._close_pipe_fds(
        *(asked[name] for name in ("p2cread", "p2cwrite", "c2pread", "c2pwrite", "errread", "errwrite"))
    )
    return None


def _ask(kind, request, descriptors):
    with _turn:
        line = _forkers[kind] = _forkers.get(kind) or _start_forker(kind)
        # The new process is orphaned at once, and this makes it ours.
        _prctl(_PR_SET_CHILD_SUBREAPER, 1)
        try:
            socket.send_fds(line, [json.dumps(request, default=os.fspath).encode()], list(descriptors))
            answer = line.recv(100)
        except BaseException:
            # Or its answer would be taken for the next one's.
            _forkers.pop(kind).close()
            raise
        finally:
            _prctl(_PR_SET_CHILD_SUBREAPER, 0)
    assert answer, "the forker has ended, and has said why on standard error"
    return int(answer)


def _prctl(option, value):
    assert ctypes.CDLL(None).prctl(option, value, 0, 0, 0) == 0


def _start_forker(kind):
    """It ends when its line is closed, and so with this process."""
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    kept = {name: _first_environment[name] for name in ("PATH", "SSL_CERT_FILE") if name in _first_environment}
    # Libraries read these as they load, and a process with threads cannot be forked safely.
    alone = dict.fromkeys(("OMP_THREAD_LIMIT", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "PYTHONUTF8"), "1")
    environment = {**kept, **alone, "PYTHONPATH": os.pathsep.join(filter(os.path.isabs, sys.path))}
    with theirs:
        command = [sys.executable, "-P", "-c", f"import {__name__} as forks; forks.main({kind!r})"]
        _started.append(subprocess.Popen(command, stdin=theirs, stdout=subprocess.DEVNULL, env=environment))
    return ours


def main(kind):
    _prctl(_PR_SET_NAME, NAME.encode())
    # Handlers run last first, so this one runs after those of whatever is imported.
    atexit.register(_leave, status := [])
    gc.disable()
    for name in (*_IMPORTS["sandbox"].split(), *_IMPORTS[kind].split()):
        import_module(name)
    import_module("workers.readers.warm_up").warm_up()
    if kind == "command":
        import_module("hub.cli").make_app()
        import_module("hub.memory.search.languages").identifier()
    gc.freeze()
    gc.enable()

    request = _serve(socket.socket(fileno=os.dup(0)))
    if _COMMANDS_WITH_SANDBOXES.intersection(request["arguments"][:1]):
        request = _get_own_forker() or request
    _prctl(_PR_SET_NAME, b"python")
    sys.argv = [request["module"], *request["arguments"]]
    # Or runpy would warn that it has been imported already.
    del sys.modules["workers.child"]
    try:
        runpy.run_module(request["module"], run_name="__main__")
    except SystemExit as end:
        status += [end.code or 0] if isinstance(end.code, int | None) else []
        raise
    status.append(0)


def _leave(status):
    """Spares taking every module apart."""
    if status:
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError, ValueError):
                stream.flush()
        os._exit(status[0])


def _serve(line):
    """Returns only in a new process, with the request for it."""
    while True:
        message, descriptors, _, _ = socket.recv_fds(line, 1 << 18, 16)
        if not message:
            os._exit(0)
        request = json.loads(message)
        reader, writer = os.pipe()
        if (between := os.fork()) == 0:
            if os.fork():
                os._exit(0)
            line.close()
            _prctl(_PR_SET_NAME, b"python")
            if request["new_session"]:
                os.setsid()
            os.write(writer, str(os.getpid()).encode())
            os.close(reader)
            os.close(writer)
            _become(request, descriptors)
            return request
        for descriptor in (writer, *descriptors):
            os.close(descriptor)
        os.waitpid(between, 0)
        line.send(os.read(reader, 100))
        os.close(reader)


def _become(request, descriptors):
    # First out of the way of the numbers that they are to have.
    moved = [fcntl.fcntl(descriptor, fcntl.F_DUPFD, max(request["numbers"]) + 1) for descriptor in descriptors]
    for descriptor in descriptors:
        os.close(descriptor)
    for descriptor, number in zip(moved, request["numbers"], strict=True):
        os.dup2(descriptor, number)
        os.close(descriptor)
    os.chdir(request["folder"])
    os.environ.clear()
    os.environ.update(request["environment"])
    tempfile.tempdir = None
    # Those that Python made remember what kind of file they were.
    sys.stdin = open(0, closefd=False)  # noqa: SIM115
    sys.stdout = open(1, "w", buffering=1, errors="surrogateescape", closefd=False)  # noqa: SIM115
    sys.stderr = open(2, "w", buffering=1, errors="backslashreplace", closefd=False)  # noqa: SIM115


def _get_own_forker():
    """So that this command's sandboxes are its own children. In each of those, it returns the request."""
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    # Before the fork, so that the forker is never taken for a sandbox.
    _prctl(_PR_SET_NAME, NAME.encode())
    if os.fork() == 0:
        ours.close()
        with Path(os.devnull).open("r+") as nowhere:
            for number in (0, 1, 2):
                os.dup2(nowhere.fileno(), number)
        return _serve(theirs)
    theirs.close()
    _forkers["sandbox"] = ours
    install()
    return None
