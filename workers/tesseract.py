"""Which Tesseract this machine has, and how to get what it lacks."""

import re
import shutil
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass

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
        listing = subprocess.run([program, "--list-langs"], capture_output=True, text=True, timeout=30, check=True)
    except (OSError, subprocess.SubprocessError):
        return None
    heading, _, names = listing.stdout.partition("\n")
    folder = re.search(r'"(.+)"', heading)
    if folder is None:
        return None
    # `osd` detects orientation and is not a language.
    return Installation(program, folder[1], frozenset(names.split()) - {"osd"})


def language_advice(missing: Iterable[str]) -> str:
    names = sorted(missing)
    packages = " ".join("tesseract-ocr-" + re.sub("[_/]", "-", name.lower()) for name in names)
    return (
        f"No worker has the OCR language {', '.join(names)}. "
        f"Install it (`apt-get install {packages}` or `brew install tesseract-lang`) where the workers run."
    )
