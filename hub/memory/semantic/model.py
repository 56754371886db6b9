"""The embedding model. It runs in threads, and ONNX Runtime lets go of the interpreter's lock while it works."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from platformdirs import user_cache_path

if TYPE_CHECKING:
    from fastembed import TextEmbedding

Vector = list[float]

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"


class Model:
    def __init__(self, name: str) -> None:
        self.name = name
        self._loaded: TextEmbedding | None = None

    def load(self) -> None:
        """The first time on a machine, this downloads the model."""
        for switch in ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY"):
            os.environ.setdefault(switch, "1")
        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType

        if all(known["model"] != DEFAULT_MODEL for known in TextEmbedding.list_supported_models()):
            TextEmbedding.add_custom_model(DEFAULT_MODEL, PoolingType.MEAN, True, ModelSource(hf=DEFAULT_MODEL), 384)
        cache = os.environ.get("FASTEMBED_CACHE_PATH") or str(user_cache_path("sheaf", appauthor=False) / "models")
        # One thread, since the other cores are for searches and for OCR.
        self._loaded = TextEmbedding(self.name, cache_dir=cache, threads=1)

    def passages(self, texts: Sequence[str]) -> list[Vector]:
        # One at a time: on a CPU, padding a batch costs more than batching saves.
        return [vector.tolist() for vector in self._ready().passage_embed(texts, batch_size=1)]

    def question(self, text: str) -> Vector:
        (vector,) = self._ready().query_embed(text)
        return list(map(float, vector))

    def _ready(self) -> "TextEmbedding":
        if self._loaded is None:
            raise LookupError("The embedding model is not loaded")
        return self._loaded
