"""Many made-up pages, questions about them, and hubs that hold them.

Word frequencies follow Zipf's law over 50,000 words, of which the 100 commonest are English stop words.
"""

import hashlib
import itertools
import json
import random
import shutil
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache

import numpy as np

from tests.benchmarks.peers.hubs import Caller, running

OWNER, HALF, FEW = "agent.owner", "agent.half", "agent.few"
STOP_WORDS = """the of and to a in is that for it as was with be by on not he this are or his from at which but have an
had they you were their all we can her has there been if when will would who so no she its may these what them than
some him into do any my our such me about after also did our must should much your us very how those both between
where being does could might shall upon while why whose whom whether then here am onto done""".split()  # noqa: SIM905
_WORDS = 50_000


@cache
def _vocabulary():
    rng, made = random.Random(0), dict.fromkeys(STOP_WORDS)
    syllables = [first + vowel + last for first in "bcdfghklmnprstvw" for vowel in "aeiou" for last in ("", *"lnrt")]
    while len(made) < _WORDS:
        stem = "".join(rng.choices(syllables, k=rng.choice((2, 2, 3))))
        made[stem + rng.choice(("", "", "", "s", "ed", "ing"))] = None
    weights = 1 / (np.arange(_WORDS) + 2.7)
    return np.array(list(made), dtype=object), np.cumsum(weights) / weights.sum()


def _words(seed, count):
    words, bounds = _vocabulary()
    return words[np.searchsorted(bounds, np.random.default_rng(seed).random(count))].tolist()


def questions(count=200):
    """Three to eight words each that are no stop words, as common as they are in the pages."""
    telling = (word for word in _words(1 << 40, count * 30) if word not in STOP_WORDS)
    return [
        "what is the {} of {}?".format(next(telling), " ".join(itertools.islice(telling, 2 + number % 6)))
        for number in range(count)
    ]


@dataclass(frozen=True)
class Library:
    """HALF may read every second document, and FEW one in a thousand."""

    documents: int
    pages_each: int
    characters: int

    @property
    def pages(self):
        return self.documents * self.pages_each

    def pages_of(self, number):
        text = " ".join(_words(number, self.pages_each * self.characters // 6))
        starts = range(0, self.pages_each * self.characters, self.characters)
        return [text[start : start + self.characters].partition(" ")[2].rpartition(" ")[0] for start in starts]

    @staticmethod
    def readers_of(number):
        return [HALF] * (number % 2) + [FEW] * (number % 1000 == 500)

    def add(self, owner, number):
        data = "\n\n".join(self.pages_of(number)).encode()
        fields = {"filename": f"volume-{number}.txt", "readers": self.readers_of(number)}
        job = owner.finish(owner.upload(data, hashlib.sha256(data).hexdigest(), **fields))
        assert job["pagesDone"] == self.pages_each, job

    def kept_in(self, keep):
        """The folder of a hub that holds it, built unless it is there. A broken-off build goes on."""
        folder = keep / f"{self.pages}-pages"
        if not (folder / "complete").exists():
            print(f"  Uploading {self.pages:,} pages, to be kept in {folder}", flush=True)
            with running(folder) as hub, ThreadPoolExecutor(3) as senders:
                token = hub.caller(OWNER).token
                list(senders.map(lambda number: self.add(Caller(hub.url, token), number), range(self.documents)))
            (folder / "complete").touch()
        return folder


def repeat(folder, copy, times):
    """A copy of a stopped hub, whose index has each page so many times. The catalog and the notes have it once."""
    shutil.copytree(folder, copy, ignore=shutil.ignore_patterns("notes"))
    # A copied note would count as edited, and be indexed again.
    (copy / "state" / "notes").symlink_to(folder / "state" / "notes")
    index = copy / "state" / "index"
    meta = json.loads((index / "meta.json").read_text())
    for segment in meta["segments"] * (times - 1):
        name = uuid.uuid4()
        for file in index.glob(f"{uuid.UUID(segment['segment_id']).hex}.*"):
            (index / "".join([name.hex, *file.suffixes])).hardlink_to(file)
        meta["segments"].append(segment | {"segment_id": str(name)})
    (index / "meta.json").write_text(json.dumps(meta))


def segments_in(folder):
    """How many pages each segment of a hub's index has."""
    segments = json.loads((folder / "state" / "index" / "meta.json").read_text())["segments"]
    return [it["max_doc"] - (it["deletes"]["num_deleted_docs"] if it["deletes"] else 0) for it in segments]


# Plain text is cut at the last blank line within 4,000 characters, so pages of over 2,000 stay as they are made.
FIFTY_THOUSAND = Library(500, 100, 3000)
MILLION = Library(2000, 500, 2100)
