"""From tus's `Upload-Metadata` to the fields of an upload. Keys that name no field are only handed back."""

import re

from hub.web.parsing import decode_base64, invalid, json_value, validating
from ingest.access import PRIVATE
from sheaf.errors import SheafError
from sheaf.models import DeriveOptions, UploadRequest
from sheaf.models._sizes import DEFAULT_CHUNK_BYTES
from sheaf.models.artifacts import MAX_CHUNK_BYTES, MAX_CHUNKS

_HEADER = "Upload-Metadata"


class _Metadata:
    def __init__(self, header: str) -> None:
        self._given = dict(pair.strip().partition(" ")[::2] for pair in header.split(","))

    def text(self, *keys: str) -> str | None:
        """The value of the first of these keys that has one."""
        encoded = next(filter(None, map(self._given.get, keys)), None)
        try:
            return decode_base64(encoded, _HEADER).decode() if encoded else None
        except UnicodeDecodeError:
            raise invalid(_HEADER, f"The values of {_HEADER} must be UTF-8.") from None

    def json(self, key: str) -> object:
        try:
            return json_value((self.text(key) or "null").encode())
        except SheafError:
            raise invalid(key, f"The {key} of {_HEADER} must be JSON, in base64.") from None

    def list(self, key: str) -> object:
        """A JSON array, or items between commas, which is what JavaScript makes of an array. `+` joins languages."""
        text = (self.text(key) or "").strip()
        return self.json(key) if text.startswith("[") else re.findall(r"[^\s,+]+", text)

    def tags(self) -> object:
        """A JSON array, or items between commas. A tag may hold spaces."""
        if (text := self.text("tags")) is None:
            return None
        return (
            self.json("tags") if text.lstrip().startswith("[") else list(filter(None, map(str.strip, text.split(","))))
        )


def _derive(metadata: _Metadata) -> object:
    derive = metadata.json("derive")
    options = {"languages": metadata.list("languages"), "ocr": metadata.text("ocr")}
    options = {name: value for name, value in options.items() if value}
    if not options:
        return derive
    if derive is not None and derive is not True:
        raise invalid("derive", f"Give either derive, or languages and ocr, in {_HEADER}.")
    return DeriveOptions.model_validate(options)


def upload_request(header: str, length: int) -> UploadRequest:
    metadata = _Metadata(header)
    collection_id = metadata.text("collectionId")
    with validating():
        fields = {
            "sizeBytes": length,
            "chunkSize": min(max(DEFAULT_CHUNK_BYTES, -(-length // MAX_CHUNKS)), MAX_CHUNK_BYTES),
            "sha256": metadata.text("sha256"),
            # Uppy has `name` and `type` for what others call `filename` and `filetype`.
            "filename": metadata.text("filename", "name"),
            "mediaType": metadata.text("mediaType", "filetype", "type"),
            "visibility": metadata.text("visibility") or PRIVATE,
            "readers": metadata.list("readers"),
            "derive": _derive(metadata),
            "collectionId": collection_id,
            # Without a collection it is the client's own key, as it was before there were any.
            "path": collection_id and metadata.text("path"),
            "metadata": metadata.json("metadata"),
            "tags": metadata.tags(),
        }
        return UploadRequest.model_validate(fields)
