"""The two documents that the demo makes for itself."""

from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

QUESTIONS = ("When must the lighthouse lamp be replaced?", "How many barrels of paraffin were delivered?")

_MANUAL = (
    ("Harbour manual", "The harbour office opens at six.", "Visiting boats moor at the east quay."),
    ("Maintenance", "The lighthouse lamp must be replaced every 900 hours.", "Spare parts are kept in the boathouse."),
)
_DELIVERY = (
    "Delivery note 4417\nFourteen barrels of paraffin were delivered to the north pier.\nAll of them were sound."
)


def _names(**entries: str | DictionaryObject) -> DictionaryObject:
    return DictionaryObject(
        {
            NameObject(f"/{key}"): NameObject(value) if isinstance(value, str) else value
            for key, value in entries.items()
        }
    )


def make_samples(folder: Path) -> list[Path]:
    """A digital PDF, and a scan that holds no text but in its picture."""
    manual, scan = folder / "harbour-manual.pdf", folder / "delivery-scan.pdf"
    writer = PdfWriter()
    for lines in _MANUAL:
        page = writer.add_blank_page(612, 792)
        page[NameObject("/Resources")] = _names(
            Font=_names(F=_names(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica"))
        )
        content = DecodedStreamObject()
        content.set_data(f"BT /F 12 Tf 18 TL 72 720 Td {' '.join(f'({line}) Tj T*' for line in lines)} ET".encode())
        page.replace_contents(content.flate_encode())
    writer.write(manual)
    picture = Image.new("L", (1700, 2200), 255)
    ImageDraw.Draw(picture).multiline_text((150, 200), _DELIVERY, font=ImageFont.load_default(40), spacing=30)
    picture.save(scan, resolution=200)
    return [manual, scan]
