"""Tesseract's reading of a picture."""

import pytesseract
from PIL import Image

from workers.document import OcrSetup, Reading
from workers.readers.characters import clean


def recognise(page: int, picture: Image.Image, setup: OcrSetup) -> Reading:
    table = pytesseract.image_to_data(picture, "+".join(setup.languages), f'--tessdata-dir "{setup.tessdata}"')
    rows = [row.split("\t") for row in table.splitlines()[1:]]
    words = [row for row in rows if row[0] == "5" and row[11].strip()]
    text = "".join(("\n" if row[5] == "1" else " ") + row[11] for row in words).strip()
    confidence = sum(float(row[10]) for row in words) / len(words) / 100 if words else None
    return Reading(page=page, text=clean(text), method="ocr", confidence=confidence)
