"""Installing and starting the peers, in environments of their own."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from workers.tesseract import find_tesseract

_HERE = Path(__file__).parent
_TUS = ("@tus/server", "@tus/file-store")


class Missing(Exception):
    """A peer cannot be installed, or does not run."""


def _output(*command, **options):
    try:
        result = subprocess.run(command, capture_output=True, text=True, timeout=900, **options)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Missing(error) from None
    if result.returncode:
        raise Missing(result.stderr.strip().rpartition("\n")[2] or f"it ended with status {result.returncode}")
    return result.stdout


def first_line(*command):
    try:
        return _output(*command).partition("\n")[0]
    except Missing:
        return f"no {command[0]}"


@cache
def _python(keep):
    folder = keep / "python"
    if not (folder / "complete").exists():
        _output(sys.executable, "-m", "venv", "--clear", folder)
        wanted = tomllib.loads((_HERE.parents[2] / "pyproject.toml").read_text())["dependency-groups"]["peers"]
        # One by one, so that a peer without a wheel for this machine takes no other with it.
        install = [folder / "bin/pip", "install", "--quiet", "--disable-pip-version-check"]
        if not sum(bool(subprocess.call([*install, name])) for name in wanted):
            (folder / "complete").touch()
    return folder / "bin/python"


def extract(bench, peer, how, warm_up, files):
    """Seconds, text and version. See `extractors.py`."""
    if (tesseract := find_tesseract()) is None:
        raise Missing("Tesseract is not installed")
    # A peer that finds no language file would download one.
    local = {"TESSDATA_PREFIX": tesseract.tessdata, "KREUZBERG_CACHE_DIR": str(bench.scratch), "OMP_THREAD_LIMIT": "1"}
    result = bench.scratch / "result.json"
    _output(
        _python(bench.keep), "-I", _HERE / "extractors.py", result, peer, how, warm_up, *files, env=os.environ | local
    )
    return json.loads(result.read_text())


@contextmanager
def tus_server(bench, folder):
    """Gives its address and its version."""
    home = bench.keep / "node"
    if not all((home / "node_modules" / name).exists() for name in _TUS):
        _output("npm", "install", "--ignore-scripts", "--prefix", home, *_TUS)
    version = json.loads((home / "node_modules/@tus/server/package.json").read_text())["version"]
    node = _output("node", "--version").strip()
    # Node looks for packages beside the script.
    script = shutil.copy(_HERE / "tus_server.mjs", home)
    with subprocess.Popen(["node", script, folder], stdout=subprocess.PIPE, text=True) as server:
        try:
            if not (port := server.stdout.readline().strip()):
                raise Missing("it did not start")
            yield f"http://127.0.0.1:{port}", f"{version} on Node.js {node}"
        finally:
            server.terminate()
