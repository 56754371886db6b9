"""Images."""

from pathlib import Path

from PIL import Image, ImageOps

from workers.document import Bounds, Fault, OcrSetup, Outline, Reading, Unreadable
from workers.ocr.basic import recognise

Image.MAX_IMAGE_PIXELS = None


class ImageDocument:
    def __init__(self, path: Path, bounds: Bounds) -> None:
        try:
            self._image = Image.open(path)
        except OSError as error:
            raise Unreadable(Fault.MALFORMED_DOCUMENT, "The image is damaged. Save it again.") from error
        if self._image.width * self._image.height > bounds.source_pixels:
            raise Unreadable(Fault.IMAGE_TOO_LARGE, "The image has too many pixels. Scale it down.")
        self.outline = Outline(page_count=getattr(self._image, "n_frames", 1) if self._image.format == "TIFF" else 1)

    def read(self, page: int) -> Reading:
        return Reading(page=page, method="ocr", needs_ocr=True)

    def recognise(self, page: int, setup: OcrSetup, force: bool) -> Reading:
        self._image.seek(page - 1)
        return recognise(page, ImageOps.exif_transpose(self._image).convert("L"), setup)

    def close(self) -> None:
        self._image.close()
