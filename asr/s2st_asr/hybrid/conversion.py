"""Where the hybrid recogniser's acoustic model comes from, and what its folder holds."""

from pathlib import Path

from s2st_asr.downloads import fetch_model
from s2st_asr.hub_models import RECOGNIZER_MODELS

WEIGHTS, SYMBOLS = "model.safetensors", "vocab.json"
FILTERS, CONVOLUTIONS, TRANSFORMER = "filters.npz", "convolutions.onnx", "transformer.onnx"
PROBE = "probe.onnx"  # one int8 product by a matrix of ones, to try the processor with


def hybrid_folder() -> Path:
    """The converted model, which is downloaded on first use."""
    return fetch_model("hybrid", RECOGNIZER_MODELS["hybrid"], _convert)


def _convert(downloads: Path, folder: Path) -> None:
    from s2st_asr.hybrid.export import export

    export(downloads, folder)
