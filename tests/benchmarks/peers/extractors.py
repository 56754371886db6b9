"""One timed run of one peer, in the peers' environment: `extractors.py RESULT PEER HOW WARM_UP FILE...`.

HOW is `ocr`, or for text layers alone the number of processes. Imports and the file WARM_UP come before the clock.
"""

import json
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path

CORES = 2


def pypdf(path, ocr):
    from pypdf import PdfReader

    return "\n".join(page.extract_text() for page in PdfReader(path).pages)


def kreuzberg(path, ocr):
    from kreuzberg import ExtractionConfig, OcrConfig, TesseractConfig, extract_file_sync

    engine = OcrConfig(backend="tesseract", language="eng", tesseract_config=TesseractConfig(use_cache=False))
    config = ExtractionConfig(use_cache=False, ocr=engine if ocr else None, force_ocr=ocr)
    return extract_file_sync(path, config=config).content


@cache
def _liteparse(ocr):
    from os import environ

    from liteparse import LiteParse

    # Only its Markdown has tables and headings, as Sheaf's pages do.
    output = {} if ocr else {"output_format": "markdown", "image_mode": "off"}
    return LiteParse(ocr_enabled=ocr, tessdata_path=environ["TESSDATA_PREFIX"], num_workers=CORES, quiet=True, **output)


def liteparse(path, ocr):
    return _liteparse(ocr).parse(path).text


@cache
def _markitdown():
    from markitdown import MarkItDown

    return MarkItDown()


def markitdown(path, ocr):
    return _markitdown().convert_local(path).markdown


def ocrmypdf(path, ocr):
    import ocrmypdf

    with tempfile.NamedTemporaryFile(suffix=".txt") as text:
        ocrmypdf.ocr(path, "/dev/null", output_type="none", sidecar=text.name, jobs=CORES, progress_bar=False)
        return Path(text.name).read_text()


@cache
def _engine():
    from tesserocr import PyTessBaseAPI

    return PyTessBaseAPI(lang="eng")


def _recognise(path, number):
    from pypdfium2 import PdfDocument

    picture = PdfDocument(path)[number].render(scale=200 / 72, grayscale=True).to_pil()
    _engine().SetImageBytes(picture.tobytes(), *picture.size, 1, picture.width)
    return _engine().GetUTF8Text()


@cache
def _pool():
    return ProcessPoolExecutor(CORES)


def tesserocr(path, ocr):
    from pypdfium2 import PdfDocument

    return "\n".join(_pool().map(partial(_recognise, path), range(len(PdfDocument(path)))))


def main(result, peer, how, warm_up, *files):
    read = partial(globals()[peer], ocr=how == "ocr")
    each = _pool().map if how == str(CORES) else map
    list(each(read, [warm_up] * CORES))
    began = time.perf_counter()
    text = "\n".join(each(read, files))
    Path(result).write_text(json.dumps([time.perf_counter() - began, text, version(peer)]))


if __name__ == "__main__":
    main(*sys.argv[1:])
