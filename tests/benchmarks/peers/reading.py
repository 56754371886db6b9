"""From documents to text."""

import hashlib
import secrets
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from tests.benchmarks.accuracy import words
from tests.benchmarks.peers import documents
from tests.benchmarks.peers.bench import figure, ratios, target
from tests.benchmarks.peers.hubs import CORES, Caller, running, unseen
from tests.benchmarks.peers.rivals import extract


def _by_sheaf(hub, owner, files, ocr):
    """Like `extract`, with the CPU time in place of a version."""
    fresh = list(map(unseen, files))

    def send(file):
        return Caller(hub.url, owner.token).upload(*file, derive={"ocr": ocr})

    before, began = hub.cpu_seconds(), time.perf_counter()
    with ThreadPoolExecutor(CORES) as senders:
        manifests = list(senders.map(send, fresh))
    for manifest in manifests:
        owner.finish(manifest)
    seconds = time.perf_counter() - began
    own, workers = (now - then for now, then in zip(hub.cpu_seconds(), before, strict=True))
    return seconds, "\n".join(map(owner.text, manifests)), f"CPU: hub {own:.2f} s, workers {workers:.2f} s"


def _race(bench, files, warm_up, ocr, peers):
    paths = [bench.scratch / f"{number}.pdf" for number in range(len(files) + 1)]
    for path, data in zip(paths, [warm_up, *files], strict=True):
        path.write_bytes(data)
    with running(bench.scratch) as hub:
        sheaf = partial(_by_sheaf, hub, hub.caller("agent.owner"), ocr=ocr)
        sheaf([warm_up] * CORES)
        others = {name: partial(extract, bench, *peer, paths[0], paths[1:]) for name, peer in peers.items()}
        return bench.race({"Sheaf": partial(sheaf, files), **others})


def scan(bench):
    """a scanned book"""
    book, truth = documents.scanned_book(bench.corpus)
    names = {"OCRmyPDF": "ocrmypdf", "liteparse": "liteparse", "kreuzberg": "kreuzberg", "bare loops": "tesserocr"}
    peers = {name: (module, "ocr") for name, module in names.items()}
    results = _race(bench, [book], documents.made_scan(CORES)[0], "auto", peers)
    pages, true = documents.count_pages(book), words(truth)
    recalls = {name: (words(text) & true).total() / true.total() for name, (_, text, _) in results.items()}
    for name, (seconds, _, remark) in results.items():
        figure(name, f"{pages / seconds:.2f} pages a second, recall {recalls[name]:.3f} ({remark})")
    ratios({name: run[0] for name, run in results.items()}, {"OCRmyPDF": 2, "liteparse": 1, "bare loops": 0.9})
    target("Sheaf's recall", recalls["Sheaf"], least=0.985)


def digital(bench):
    """PDFs with a text layer, OCR off. The peers only extract, and liteparse gives Markdown."""
    files, targets = documents.digital_files(bench.corpus), {"pypdf": 5, "kreuzberg": 1, "liteparse": 1}
    peers = {name: (name, "1") for name in targets}
    peers |= {f"{name} in {CORES} processes": (name, str(CORES)) for name in targets}
    results = _race(bench, files, documents.made_digital(20), "off", peers)
    pages = sum(map(documents.count_pages, files))
    for name, (seconds, text, remark) in results.items():
        figure(name, f"{pages / seconds:.0f} pages a second, {words(text).total():,} words ({remark})")
    ratios({name: run[0] for name, run in results.items()}, targets)


def office(bench):
    """docx, pptx, xlsx, HTML and EPUB files, until they are searchable. markitdown only converts."""
    if bench.corpus is None:
        figure("left out", "It needs --corpus, with office-public/ and office/long-sheet.xlsx.")
        return
    kinds = (".docx", ".pptx", ".xlsx", ".html", ".epub")
    paths = [path for path in sorted((bench.corpus / "office-public").iterdir()) if path.suffix in kinds]
    paths.append(bench.corpus / "office/long-sheet.xlsx")

    def send(path):
        # Under a new name it is a new artifact, and is read anew.
        data, filename = path.read_bytes(), f"{secrets.token_hex(4)}-{path.name}"
        return Caller(hub.url, owner.token).upload(data, hashlib.sha256(data).hexdigest(), filename=filename)

    def through_sheaf():
        began = time.perf_counter()
        with ThreadPoolExecutor(CORES) as senders:
            for manifest in list(senders.map(send, paths)):
                owner.finish(manifest)
        assert owner.search("timber")
        return time.perf_counter() - began

    with running(bench.scratch) as hub:
        owner = hub.caller("agent.owner")
        through_sheaf()
        seconds = bench.race(
            {"Sheaf": through_sheaf, "markitdown": lambda: extract(bench, "markitdown", "1", paths[0], paths)[0]}
        )
    for name, taken in seconds.items():
        figure(name, f"{taken:.2f} s for {len(paths)} files")
    ratios(seconds, {"markitdown": 2})
