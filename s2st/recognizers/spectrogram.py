"""A picture of some seconds of a recording, with its words and phones."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from s2st.recognizers.timing import SpeechAlignment, Timed
from s2st_asr.gmm.features import PERIOD, WINDOW, power_spectra
from s2st_asr.recognizer import SAMPLE_RATE
from s2st_models.arrays import FloatArray
from s2st_models.errors import S2stError
from s2st_models.files import atomic_file

SECONDS = 8.0  # shown at once
_RANGE = 65  # decibels


def draw(
    alignment: SpeechAlignment, blocks: Iterable[FloatArray], path: Path, start: float
) -> None:
    samples = _excerpt(blocks, round(start * SAMPLE_RATE), round(SECONDS * SAMPLE_RATE))
    if len(samples) < WINDOW:
        raise S2stError(
            f"the recording ends at {alignment.seconds:.1f} s; draw from an earlier time"
        )
    decibels = 10 * np.log10(power_spectra(samples).T + 1e-12)
    end = start + PERIOD * decibels.shape[1]
    figure = Figure(figsize=(2 + 2.6 * (end - start), 4), layout="constrained")
    sound, phones, words = figure.subplots(3, sharex=True, height_ratios=[8, 1, 1])
    area = start, end, 0, SAMPLE_RATE / 2000
    floor = decibels.max() - _RANGE
    sound.imshow(decibels, "Greys", origin="lower", extent=area, aspect="auto", vmin=floor)
    sound.set_ylabel("kHz")
    words.set_xlabel("seconds")
    for axes, spans, size in (phones, alignment.phones, 7), (words, alignment.words, 10):
        _tier(axes, sound, [one for one in spans if start <= one.start and one.end <= end], size)
    with atomic_file(path) as draft:
        figure.savefig(draft, dpi=110)


def _tier(axes: Any, sound: Any, spans: Sequence[Timed], size: int) -> None:
    axes.set(yticks=[], ylim=(0, 1))
    edges = sorted({time for span in spans for time in (span.start, span.end)})
    for own in axes, sound:
        own.vlines(edges, *own.get_ylim(), color="#2b5d8a", linewidth=size**2 / 100, alpha=0.7)
    for span in spans:
        middle = (span.start + span.end) / 2
        axes.text(middle, 0.5, span.text, ha="center", va="center", size=size, parse_math=False)


def _excerpt(blocks: Iterable[FloatArray], first: int, length: int) -> FloatArray:
    parts, reached = [], 0
    for block in blocks:
        parts.append(block[max(first - reached, 0) : first + length - reached])
        if (reached := reached + len(block)) >= first + length:
            break
    return np.concatenate(parts)
