"""Which Tesseract this machine has, and how to get what it lacks."""

import re
import shutil
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass

from workers.language_codes import CODES, code_meant

INSTALL_ADVICE = (
    "Install it (`apt-get install tesseract-ocr`, `dnf install tesseract` or `brew install tesseract`) "
    "where the workers run."
)


@dataclass(frozen=True)
class Installation:
    program: str
    tessdata: str
    languages: frozenset[str]


def find_tesseract() -> Installation | None:
    program = shutil.which("tesseract")
    if program is None:
        return None
    try:
        heading, _, names = _ask(program, "--list-langs", check=True).stdout.partition("\n")
        folder = re.search(r'"(.+)"', heading) or _folder_of_version_4(program)
    except (OSError, subprocess.SubprocessError):
        return None
    if folder is None:
        return None
    # `osd` detects orientation and is not a language.
    return Installation(program, folder[1], frozenset(names.split()) - {"osd"})


def _folder_of_version_4(program: str) -> re.Match[str] | None:
    """It names its folder only when it misses a file there. Version 3 does too, but lacks options that we use."""
    if not re.match(r"tesseract v?4\.", _ask(program, "--version").stdout):
        return None
    return re.search(r"data file (.+/)none\.traineddata", _ask(program, "--print-parameters", "-l", "none").stderr)


def _ask(program: str, *options: str, check: bool = False) -> subprocess.CompletedProcess[str]:
    return subprocess.run([program, *options], capture_output=True, errors="replace", timeout=30, check=check)


def absence_advice() -> str:
    """Why `find_tesseract` found none, and the remedy."""
    if shutil.which("tesseract") is None:
        return f"Tesseract is not installed. {INSTALL_ADVICE}"
    return (
        "Tesseract is installed, but it is older than version 4 or does not run. "
        f"Try `tesseract --version` and `tesseract --list-langs`. Sheaf needs version 4 or later. {INSTALL_ADVICE}"
    )


def language_advice(missing: Iterable[str]) -> str:
    """A package is named only if there is one."""
    names = sorted(missing)
    remedies = [_other_remedy(name) for name in names if name not in CODES]
    if packages := " ".join("tesseract-ocr-" + name.replace("_", "-") for name in names if name in CODES):
        remedies += [
            f"Install it (`apt-get install {packages}` or `brew install tesseract-lang`) where the workers run."
        ]
    return " ".join([f"No worker has the OCR language {', '.join(names)}.", *remedies])


def _other_remedy(name: str) -> str:
    if name.startswith("script/"):
        return f"Put {name}.traineddata into Tesseract's tessdata folder where the workers run."
    code = code_meant(name) or "a code such as eng or fra"
    return f"Tesseract has no code {name}: upload or derive the file again with {code} in its place."
