"""How the memory views answer as notes grow: `python -m tests.benchmarks.memory [COUNT...] [--keep DIR]`.

A real hub is started on each folder of generated notes, and all of them are asked in turn, over HTTP, with default
limits but for the pair, which has few notes in a small folder.

Twenty agents write about each other in ten projects. Half of the notes are shared, a quarter direct and a
quarter private, and one in twenty corrects an earlier one.
"""

import argparse
import http.client
import json
import random
import statistics
import tempfile
import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path

from hub.memory.files import NoteFiles
from hub.memory.format import render
from sheaf.models import Note
from tests.support.processes import HubProcess, until

ROUNDS = 200
AGENTS = [f"agent.{number}" for number in range(20)]
VIEWS = [
    "inbox",
    "wakeup",
    "timeline",
    "timeline?project=p3",
    "timeline?pair=agent.0,agent.1&limit=25",
    "graph?node=project:p3",
    "graph?node=agent:agent.1&hops=2",
    "search?q=word12+word345",
]


def write_notes(folder, count):
    rng, latest = random.Random(0), {}
    for number in range(count):
        author, other = rng.sample(AGENTS, 2)
        note = Note(
            id=f"mem_{rng.getrandbits(128):032x}",
            type="observation",
            title=f"Observation {number}",
            author=author,
            visibility=rng.choice(["shared", "shared", "private", f"direct:{other}"]),
            about=[other],
            project=f"p{number % 10}",
            supersedes=latest.get(author) if number % 20 == 0 else None,
            recorded_at=datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=number),
            source={"kind": "api"},
            body=" ".join(f"word{rng.randrange(5000)}" for _ in range(60)),
        )
        latest[author], path = note.id, folder / NoteFiles.path_of(note.id)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(render(note))


class Subject:
    """A hub with so many notes, and a connection to it as agent.0."""

    def __init__(self, folder, count):
        self.hub, self.times = HubProcess(folder / str(count)), {view: [] for view in VIEWS}
        if not self.hub.state.exists():
            write_notes(self.hub.state / "notes", count)

    def start(self):
        began = time.perf_counter()
        self.hub.start("--rate-limit", "off")
        self.token = (self.hub.state / "operator.token").read_text().strip()
        self.connection = http.client.HTTPConnection(self.hub.url.removeprefix("http://"))
        until(lambda: time.sleep(0.2) or self.ask("GET", "/readyz")[0] == 200, 3600)
        self.token = json.loads(self.ask("POST", "/v1/tokens", json.dumps({"subject": AGENTS[0]}))[1])["token"]
        return time.perf_counter() - began

    def ask(self, method, path, body=None):
        self.connection.request(method, path, body, {"Authorization": f"Bearer {self.token}"})
        response = self.connection.getresponse()
        return response.status, response.read()

    def measure(self, view):
        began = time.perf_counter()
        status, body = self.ask("GET", f"/v2/memory/{view}")
        self.times[view].append((time.perf_counter() - began) * 1000)
        assert status == 200, body


def main(counts, keep):
    with tempfile.TemporaryDirectory() as folder, ExitStack() as hubs:
        subjects = [Subject(Path(keep or folder), count) for count in counts]
        for count, subject in zip(counts, subjects, strict=True):
            hubs.callback(subject.hub.stop)
            first = subject.start()
            subject.hub.stop()
            print(f"{count:,} notes: first start {first:.1f} s, next start {subject.start():.1f} s", flush=True)
        for subject in subjects:
            subject.connection.close()
        for _ in range(ROUNDS):
            for view in VIEWS:
                for subject in subjects:
                    subject.measure(view)
    print(f"{'median / 95th percentile, ms':40}", *(f"{count:>15,}" for count in counts))
    for view in VIEWS:
        cuts = [statistics.quantiles(subject.times[view], n=20) for subject in subjects]
        print(f"{view:40}", *(f"{cut[9]:7.1f} /{cut[18]:6.1f}" for cut in cuts))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("counts", nargs="*", type=int, default=[10_000, 100_000])
    parser.add_argument("--keep", help="a folder that keeps the hubs' state for the next run")
    main(**vars(parser.parse_args()))
