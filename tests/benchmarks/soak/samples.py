"""A small file of each common format, holding one given line."""

import io
import os
import tarfile
from email.message import EmailMessage

import pptx
import xlsxwriter

from fixtures import digital_pdf, scan_png, scanned_pdf
from tests.support.word import zipped
from tests.workers.readers.word.test_docx import members, p


def _saved(save):
    save(file := io.BytesIO())
    return file.getvalue()


def _docx(line):
    return zipped(members(p(line)))


def _pptx(line):
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = line
    return _saved(deck.save)


def _xlsx(line):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        book.add_worksheet().write_column(0, 0, ["Entry", line])
    return file.getvalue()


def _zip(line):
    return zipped({"inner/register.pdf": digital_pdf(line), "readme.txt": "Nothing to see."})


def _tar(line):
    member = tarfile.TarInfo("register.txt")
    member.size = len(line)
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(member, io.BytesIO(line.encode()))
    return file.getvalue()


def _mail(line):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = "a@example.org", "b@example.org", "The register"
    message.set_content("It is attached.")
    message.add_attachment(_docx(line), "application", "octet-stream", filename="register.docx")
    return message.as_bytes()


MAKERS = {
    "pdf": lambda line: digital_pdf(*["Folio.\n" * 20] * 10, line),
    "scan.pdf": scanned_pdf,
    "png": scan_png,
    "docx": _docx,
    "pptx": _pptx,
    "xlsx": _xlsx,
    "zip": _zip,
    "tar.gz": _tar,
    "eml": _mail,
    "html": lambda line: f"<!doctype html><html><body><h1>Register</h1><p>{line}</p></body></html>".encode(),
    "rtf": lambda line: rf"{{\rtf1\ansi {line}\par}}".encode(),
    "csv": lambda line: f"number,entry\n1,{line}\n".encode(),
    "md": lambda line: f"# Register\n\n{line}\n".encode(),
    # No reader takes it, and it is large enough to come in chunks.
    "ogg": lambda _: b"OggS\0\2" + os.urandom(1_500_000),
}
