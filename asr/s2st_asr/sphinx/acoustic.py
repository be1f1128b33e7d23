"""A Sphinx acoustic model: continuous, phonetically tied or semi-continuous."""

from pathlib import Path

import numpy as np

from s2st_asr.alignment.aligner import Hmms
from s2st_asr.gmm.features import FrontEnd
from s2st_asr.gmm.mixtures import Mixtures, Scorer
from s2st_asr.gmm.model import AcousticModel
from s2st_asr.gmm.phones import Triphones
from s2st_asr.pronunciation.pronouncer import Pronouncer
from s2st_asr.sphinx.binary import LOG_UNIT, Cursor, open_parameters, read_floats
from s2st_asr.sphinx.definition import read_definition
from s2st_asr.sphinx.parameters import read_parameters
from s2st_models.arrays import FloatArray, offsets_of
from s2st_models.bundles import require

_WEIGHT_STEP = 1024 * LOG_UNIT  # mixture weights are stored as bytes that count these down from 0
_UNIT_DENSITY = 1 / (2 * np.pi)  # the variance that makes a padding dimension score nothing


def read_acoustic_model(folder: Path, pronouncer: Pronouncer) -> AcousticModel:
    """Transitions that skip a state are left out."""
    definition, (design, streams) = read_definition(folder / "mdef"), read_parameters(folder)
    counts = read_floats(folder / "transition_matrices")[definition.matrix]
    stay = np.log(np.clip(counts.diagonal(axis1=1, axis2=2) / counts.sum(axis=2), 1e-4, 1 - 1e-4))
    means, sizes = read_codebooks(folder / "means", padding=0.0)
    variances, _ = read_codebooks(folder / "variances", padding=_UNIT_DENSITY)
    weights, phone = read_weights(folder, len(sizes)), definition.phone_of_senones()
    require(len(streams) == len(sizes), "its features and its means have unlike streams")
    weights = weights[:, : len(phone)]

    sharings = {1: 0 * phone, len(definition.phones): phone, len(phone): np.arange(len(phone))}
    require(len(means) in sharings, "its codebooks fit neither its phones nor its senones")
    codebook = sharings[len(means)]
    order = np.argsort(codebook, kind="stable")
    mixtures = Mixtures.of(means, variances, weights[:, order], offsets_of(np.bincount(codebook)))
    column = np.argsort(order).astype(np.int16)
    padded = (
        np.pad(stream[:, :size], [(0, 0), (0, max(sizes) - size)])
        for stream, size in zip(streams, sizes, strict=True)
    )
    projection = np.hstack(list(padded), dtype=np.float32)
    plain = column[definition.states[: len(definition.phones)]].ravel()
    model = AcousticModel(
        FrontEnd.of(design),
        Scorer(projection, mixtures.selected([plain])),
        Hmms(
            Scorer(projection, mixtures),
            Triphones(definition.phones, column[definition.table()], stay),
        ),
        pronouncer,
    )
    return AcousticModel.from_arrays(model.to_arrays())  # which checks it


def read_codebooks(path: Path, padding: float) -> tuple[FloatArray, list[int]]:
    """(codebooks, streams, gaussians, the most dimensions), and each stream's dimensions."""
    file = open_parameters(path)
    codebooks, streams, gaussians = file.integers(3)
    *sizes, _total = file.integers(streams + 1)
    rows = file.array("<f4", codebooks, gaussians * sum(sizes))
    padded = np.full((codebooks, streams, gaussians, max(sizes)), padding, np.float32)
    for stream, own in enumerate(np.hsplit(rows, gaussians * np.cumsum(sizes[:-1], dtype=int))):
        padded[:, stream, :, : sizes[stream]] = own.reshape(codebooks, gaussians, -1)
    return padded, sizes


def read_weights(folder: Path, streams: int) -> FloatArray:
    """(streams, senones, gaussians), not normalised."""
    if (folder / "mixture_weights").is_file():
        return read_floats(folder / "mixture_weights").swapaxes(0, 1) + 1e-20
    file, header = Cursor(folder / "sendump"), {}
    file.order = "<" if file.integers(1)[0] < 1000 else ">"  # its title is short
    file.offset = 0
    while length := file.integers(1)[0]:
        name, _, value = file.array("u1", length).tobytes().rstrip(b"\0").partition(b" ")
        header[name.decode("latin-1")] = int(value) if value.isdigit() else 0
    if header.get("cluster_count"):  # two weights a byte, as indices into sixteen
        levels, senones = file.array("u1", 16), header["model_count"]
        pairs = file.array("u1", streams, header["mixture_count"], (senones + 1) // 2)
        steps = levels[np.stack([pairs & 15, pairs >> 4], axis=3).reshape(*pairs.shape[:2], -1)]
    else:
        steps = file.array("u1", streams, *file.integers(2))
    return np.exp(-_WEIGHT_STEP * steps).swapaxes(1, 2)
