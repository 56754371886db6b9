"""The documents that are read: those of a corpus, or else made ones, whose words are from Python's own manual."""

import io
import re
import textwrap
from functools import cache
from pydoc_data.topics import topics

from pypdf import PdfReader, PdfWriter

from fixtures import digital_pdf
from fixtures.pdfs import pdf, pictured
from fixtures.scans import scan


@cache
def _prose():
    return re.findall(r"\b[A-Za-z]{2,14}\b[,.]?", " ".join(topics.values()))


def page_text(number, words=400):
    start = number * words % (len(_prose()) - words)
    return " ".join(_prose()[start : start + words])


def made_digital(pages, first=0):
    return digital_pdf(*map(page_text, range(first, first + pages)))


def made_scan(pages):
    """Its bytes and its true text. Black and white, at 300 dpi."""
    texts = [textwrap.fill(page_text(number, 300), 80) for number in range(pages)]
    pictures = (scan(text, size=(2550, 3300), height=44).point(lambda shade: 255 * (shade > 127)) for text in texts)
    return pdf(*([pictured(picture)] for picture in pictures)), "\n".join(texts)


def scanned_book(corpus):
    """Its bytes and its true text. A corpus's book has every second page of `books/`."""
    if corpus is None:
        return made_scan(20)
    truths = sorted((corpus / "books").glob("*.txt"))[::2]
    return (corpus / "scanned-book.pdf").read_bytes(), "\n".join(path.read_text(errors="replace") for path in truths)


def digital_files(corpus):
    if corpus is None:
        return [made_digital(pages, 100 * pages) for pages in (100, 50, 30, 20, 16, 14, 12, 7, 4, 2)]
    return [path.read_bytes() for path in sorted((corpus / "digital").glob("*.pdf"))]


def long_scan(corpus, pages=500):
    """A short scan's pages, over and over."""
    source = PdfReader(io.BytesIO(scanned_book(corpus)[0] if corpus else made_scan(4)[0])).pages
    writer, file = PdfWriter(), io.BytesIO()
    for number in range(pages):
        writer.add_page(source[number % len(source)])
    writer.write(file)
    return file.getvalue()


def count_pages(data):
    return len(PdfReader(io.BytesIO(data)).pages)
