"""Making integer arrays and n-gram models small enough to ship."""

import io
import lzma
from collections.abc import Sequence

import numpy as np

from s2st_models.arrays import FloatArray, IntArray, offsets_of
from s2st_models.bundles import Arrays
from s2st_models.ngram.automaton import Level

_LOG_STEP = 1 / 8  # nats


def compress(values: IntArray) -> IntArray:
    """Store each byte of each column as a run of its own, which is what xz needs to see."""
    header, lowest = io.BytesIO(), values.min(axis=0, initial=0).astype(np.int64)
    above = values - lowest
    narrow = above.astype(np.min_scalar_type(above.max(initial=0)).newbyteorder("<"), order="C")
    np.save(header, lowest)
    np.save(header, np.ascontiguousarray(narrow[..., None].view(np.uint8).T))
    settings = {"id": lzma.FILTER_LZMA2, "preset": 6, "lc": 4, "pb": 0, "dict_size": 1 << 24}
    return np.frombuffer(lzma.compress(header.getbuffer(), filters=[settings]), np.uint8)


def decompress(packed: IntArray) -> IntArray:
    stream = io.BytesIO(lzma.decompress(packed.data))
    lowest, planes = np.load(stream), np.load(stream)
    narrow = np.ascontiguousarray(planes.T).view(f"<u{len(planes)}")[..., 0]
    return np.add(narrow, lowest, dtype=np.int32, casting="unsafe")


def to_steps(values: IntArray, run_lengths: IntArray) -> IntArray:
    """Each value of some ascending runs, less the one before it in its run."""
    steps = np.diff(values, prepend=0)
    firsts = offsets_of(run_lengths)[:-1][run_lengths > 0]
    steps[firsts] = values[firsts]
    return steps


def from_steps(steps: IntArray, run_lengths: IntArray) -> IntArray:
    totals = offsets_of(steps)
    return (totals[1:] - np.repeat(totals[offsets_of(run_lengths)[:-1]], run_lengths)).astype(
        np.int32
    )


def pack_levels(levels: Sequence[Level]) -> dict[str, IntArray]:
    arrays, histories = dict[str, IntArray](), 1
    for order, level in enumerate(levels, 1):
        successors = np.bincount(level.history, minlength=histories)
        arrays |= {
            f"{order}.successors": successors,
            f"{order}.word": to_steps(level.word, successors),
            f"{order}.score": np.rint(level.score / _LOG_STEP).astype(np.int32),
            f"{order}.backoff": np.rint(level.backoff / _LOG_STEP).astype(np.int32),
        }
        histories = len(level.word)
    return arrays


def unpack_levels(arrays: Arrays) -> list[Level]:
    def logs(name: str) -> FloatArray:
        return (arrays[name] * _LOG_STEP).astype(np.float32)

    levels = []
    for order in range(1, 1 + len(arrays) // len(Level._fields)):
        successors = arrays[f"{order}.successors"]
        history = np.repeat(np.arange(len(successors), dtype=np.int32), successors)
        word = from_steps(arrays[f"{order}.word"], successors)
        levels.append(Level(history, word, logs(f"{order}.score"), logs(f"{order}.backoff")))
    return levels
