"""A Sphinx model's `feat.params`: its front end, and its features as a map of spliced cepstra."""

from pathlib import Path

import numpy as np

from s2st_asr.gmm.features import CEPSTRA, Design, shifted, with_differences
from s2st_asr.recognizer import SAMPLE_RATE
from s2st_asr.sphinx.binary import read_floats
from s2st_models.arrays import FloatArray
from s2st_models.bundles import require
from s2st_models.errors import S2stError
from s2st_models.files import SMALL_FILE, read_text

# Sphinx's default comes first.
_SUPPORTED = {
    "feat": ("1s_c_d_dd", "s2_4x"),
    "transform": ("legacy", "dct", "htk"),
    "cmn": ("live", "batch", "current", "prior"),
    "agc": ("none",),
    "varnorm": ("no", "false"),
    "doublebw": ("no", "false"),
    "frate": ("100",),
    "ncep": (str(CEPSTRA),),
}
_DEFAULTS = {"nfilt": "40", "lowerf": "133.33334", "upperf": "6855.4976", "lifter": "0"}


def read_parameters(folder: Path) -> tuple[Design, list[FloatArray]]:
    """The front end, and the map to each stream of features."""
    path = folder / "feat.params"
    fields = read_text(path, SMALL_FILE).lower().split()
    given = dict(zip((name.lstrip("-") for name in fields[::2]), fields[1::2], strict=False))
    values = _DEFAULTS | {name: choices[0] for name, choices in _SUPPORTED.items()} | given
    for name, choices in _SUPPORTED.items():
        if values[name] not in choices:
            raise S2stError(
                f"{path} has -{name} {values[name]}, which s2st cannot compute; "
                f"choose a model with {' or '.join(choices)}"
            )
    design = Design(
        bands=int(values["nfilt"]),
        lowest=float(values["lowerf"]),
        highest=float(values["upperf"]),
        lifter=int(values["lifter"]),
        transform=values["transform"],
        denoised=values.get("remove_noise") in ("yes", "true"),
    )
    is_sound = CEPSTRA <= design.bands <= 128 and 0 <= design.lowest < design.highest
    require(is_sound and design.highest <= SAMPLE_RATE / 2, f"{path.name} has impossible filters")
    return design, _streams(folder, values["feat"], values.get("svspec", ""))


def _streams(folder: Path, kind: str, subvectors: str) -> list[FloatArray]:
    features = with_differences()
    if kind == "s2_4x":
        plain, delta, acceleration = (part[:, 1:] for part in np.hsplit(features, 3))
        slow = (shifted(4) - shifted(-4))[:, 1:]
        return [plain, np.hstack([delta, slow]), features[:, ::CEPSTRA], acceleration]
    if (folder / "feature_transform").is_file():
        features = features @ read_floats(folder / "feature_transform")[0].T
    if not subvectors:
        return [features]
    return [
        np.hstack([features[:, int(r[0]) : int(r[-1]) + 1] for r in _ranges(stream)])
        for stream in subvectors.split("/")
    ]


def _ranges(stream: str) -> list[list[str]]:
    """Of `0-12,14`."""
    return [span.split("-") for span in stream.split(",")]
