"""How often a snippet holds the answer: `python -m tests.benchmarks.answers FOLDER QUESTIONS [SNIPPET_CHARS]`.

The folder holds the documents. Each line of the questions' file is JSON with `q`, `file`, `page`, and `answer`, a list
of strings that the snippet of that page must all have. Only the first five hits count.
"""

import asyncio
import sys
import tempfile
import unicodedata
from pathlib import Path
from statistics import mean

from sheaf import Client
from tests.benchmarks.ranking import lines_of
from tests.support.processes import HubProcess


def folded(text):
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


async def score(client, question, snippet_chars):
    hits = (await client.search(question["q"], limit=5, snippet_chars=snippet_chars)).items
    right = [hit for hit in hits if (hit.source.filename, hit.source.page) == (question["file"], question["page"])]
    answered = any(all(folded(part) in folded(hit.snippet) for part in question["answer"]) for hit in right)
    return bool(right), answered, sum(len(hit.snippet) for hit in hits)


async def main(folder, questions, snippet_chars=None):
    with tempfile.TemporaryDirectory() as scratch:
        hub = HubProcess(Path(scratch, "state"))
        hub.start("--rate-limit", "off")
        try:
            async with Client(state=hub.state) as client:
                for manifest in [await client.upload(path) for path in sorted(Path(folder).iterdir())]:
                    if manifest.derivation:
                        await client.wait(manifest.derivation.job_id)
                scores = [await score(client, question, snippet_chars) for question in lines_of(Path(questions))]
        finally:
            hub.stop()
    found, answered, size = map(mean, zip(*scores, strict=True))
    print(f"page found {found:.3f}, answer shown {answered:.3f}, {size:.0f} characters a question")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
