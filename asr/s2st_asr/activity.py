"""Operations on a segment of speech by its frames' speech probabilities: phrases and splits."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from s2st_asr.recognizer import FRAME_SECONDS, HOP, Span, Speech
from s2st_asr.voicing import LIKELY
from s2st_models.arrays import BoolArray, FloatArray

PEAK = 0.5  # every segment is scaled to this, so that no recogniser depends on the level
MIN_PAUSE_FRAMES = 3  # between two phrases
QUIET_WINDOW_FRAMES = 5  # longer than the closure of a stop, so that a split falls between words


def normalize_samples(samples: FloatArray) -> FloatArray:
    """Return `samples` with zero mean and a peak of `PEAK`."""
    samples = samples - samples.mean()
    return samples * (PEAK / max(np.abs(samples).max(), 1e-9))


def find_quietest_frame(samples: FloatArray) -> int:
    """Return the index of the quietest frame within the quietest window of `samples`."""
    power = np.square(samples).reshape(-1, HOP).sum(axis=1)
    width = min(QUIET_WINDOW_FRAMES, len(power))
    offset = int(sliding_window_view(power, width).sum(axis=1).argmin())
    return offset + int(power[offset : offset + width].argmin())


def get_speech_mask(speech: Speech) -> BoolArray:
    """Return whether each frame is speech; empty if no detector has run."""
    return np.zeros(0, bool) if speech.probabilities is None else speech.probabilities > LIKELY


def get_speech_seconds(speech: Speech) -> float:
    return float(get_speech_mask(speech).sum()) * FRAME_SECONDS


def find_runs(speech: Speech, mask: BoolArray, min_gap_frames: int) -> list[Span]:
    """Return the runs of true frames in `mask`, joined across gaps below `min_gap_frames`."""
    indices = np.flatnonzero(mask)
    runs = np.split(indices, np.flatnonzero(np.diff(indices) > min_gap_frames) + 1)
    return [
        Span(speech.start + run[0] * FRAME_SECONDS, speech.start + (run[-1] + 1) * FRAME_SECONDS)
        for run in map(np.ndarray.tolist, runs)
        if run
    ]


def find_phrases(speech: Speech) -> list[Span]:
    """Return the runs of speech between pauses of at least `MIN_PAUSE_FRAMES`."""
    return find_runs(speech, get_speech_mask(speech), MIN_PAUSE_FRAMES)


def get_frame_index(speech: Speech, time: float) -> int:
    """Return the frame boundary of `speech` nearest to `time`."""
    return min(max(round((time - speech.start) / FRAME_SECONDS), 0), len(speech.samples) // HOP)


def find_split_time(speech: Speech, earliest: float, latest: float) -> float:
    """Return the quietest time from `earliest` to `latest`."""
    start, stop = get_frame_index(speech, earliest), get_frame_index(speech, latest)
    offset = find_quietest_frame(speech.samples[start * HOP : stop * HOP]) if stop > start else 0
    return speech.start + (start + offset) * FRAME_SECONDS


def find_pause_time(speech: Speech, before: Span, after: Span) -> float:
    """Return the time at which to split `speech` between the phrases `before` and `after`."""
    return find_split_time(speech, before.end, after.start - FRAME_SECONDS)


def find_longest_pause(speech: Speech, phrases: Sequence[Span]) -> float:
    """Return the time at which to split `speech` in the longest pause between `phrases`."""
    before, after = max(pairwise(phrases), key=lambda pair: pair[1].start - pair[0].end)
    return find_pause_time(speech, before, after)


def split_speech(speech: Speech, times: Sequence[float]) -> list[Speech]:
    """Partition `speech` at `times`; a part without a speech frame stays with its neighbour."""
    mask, indices = get_speech_mask(speech), [0]
    for index in sorted(get_frame_index(speech, time) for time in times):
        if mask[indices[-1] : index].any() and mask[index:].any():
            indices.append(index)
    if len(indices) == 1 or speech.probabilities is None:
        return [speech]
    return [
        replace(
            speech,
            samples=normalize_samples(speech.samples[start * HOP : stop and stop * HOP]),
            probabilities=speech.probabilities[start:stop],
            start=speech.start + start * FRAME_SECONDS,
            onset=speech.start + (start + max(int(mask[start:].argmax()) - 1, 0)) * FRAME_SECONDS
            if start
            else speech.onset,
        )
        for start, stop in pairwise([*indices, None])
        if start is not None
    ]
