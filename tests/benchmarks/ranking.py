"""nDCG@10 of a real hub's search: `python -m tests.benchmarks.ranking FOLDER [keyword|hybrid]`.

The folder holds `documents.jsonl` (id, text) and `queries.jsonl` (text, and `relevant`, a list of ids).
"""

import asyncio
import json
import os
import statistics
import sys
import tempfile
import time
from math import log2
from pathlib import Path

from sheaf import Client
from sheaf.models import NoteRequest
from tests.support.processes import HubProcess


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def discounted(gains):
    return sum(gain / log2(place) for place, gain in enumerate(gains[:10], 2))


async def score(client, folder, mode):
    source_of = {}
    for document in lines_of(folder / "documents.jsonl"):
        note = NoteRequest(type="note", title="Abstract", visibility="shared", body=document["text"])
        source_of[(await client.write_note(note)).id] = document["id"]
    while (await client.search("ready", mode=mode)).degraded:
        await asyncio.sleep(2)
    scores, times = [], []
    for query in lines_of(folder / "queries.jsonl"):
        began = time.perf_counter()
        hits = (await client.search(query["text"], mode=mode)).items
        times.append(time.perf_counter() - began)
        gains = [source_of[hit.id] in query["relevant"] for hit in hits]
        scores.append(discounted(gains) / discounted([1] * len(query["relevant"])))
    print(f"{mode}: nDCG@10 {statistics.mean(scores):.3f}, median {statistics.median(times) * 1000:.0f} ms a question")


async def main(folder, mode="keyword"):
    with tempfile.TemporaryDirectory() as scratch:
        hub = HubProcess(Path(scratch, "state"))
        hub.start("--rate-limit", "off", env={**os.environ, "SHEAF_SEMANTIC": str(mode == "hybrid")})
        try:
            async with Client(state=hub.state) as client:
                await score(client, Path(folder), mode)
        finally:
            hub.stop()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
