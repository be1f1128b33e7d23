"""Cutting a stream of samples into stretches of speech, at pauses."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from s2st_asr.activity import find_quietest_frame, normalize_samples
from s2st_asr.recognizer import FRAME_SECONDS, HOP, SAMPLE_RATE, Speech
from s2st_asr.voicing import CLEAR, FAINT, LIKELY, DetectorOptions, SpeechDetector
from s2st_models.arrays import FloatArray

# Faint frames belong to a segment, but cannot make one by themselves.
MIN_SPEECH_FRAMES = 3  # above `LIKELY`; "no" has that many

# Lengths, in the detector's frames.
LEAD, TAIL = 10, 7  # kept around the speech, for weak first and last sounds
LATE = 2  # from the start of speech to the end of the first frame that shows it
BREATH = 5  # enough to end a long segment
ECHO_UNNOTICED = 40  # the longest that a new echo passes for speech


class Cuts(NamedTuple):
    """When a segment ends, in seconds."""

    pause: float = 0.64
    long: float = 12.8  # from this length on, a breath is enough
    longest: float = 24.64  # with no pause at all, the cut is at the quietest moment after `long`
    lingering: float = 0.0  # of hushed sound that passes for speech, yet counts as part of a pause


class Sound(NamedTuple):
    """A block of mono samples, and what an echo canceller knows of it."""

    samples: FloatArray
    voice: FloatArray | None = None  # the same for the detector, with all silenced that may be echo
    after_echo: bool = False  # whether the sound just before it was echo after all


class Segmenter:
    """Holds the samples of the segment under way, and decides where it ends."""

    def __init__(self, cuts: Cuts | None = None, options: DetectorOptions | None = None) -> None:
        frames = (round(cut / FRAME_SECONDS) for cut in cuts or Cuts())
        self._pause, self._long, self._longest, self._lingering = frames
        self._detector = SpeechDetector(options)
        self._samples = np.zeros(0, np.float32)
        self._probabilities: list[float] = []  # of speech, for each frame of _samples
        self._first = 0  # the frame with which _samples begins
        self._now = 0
        self._start: int | None = None
        self._has_begun = False  # whether speech has been likely since _start
        self._onset = self._last_faint = self._spoken = 0
        self._speech_frames: list[int] = []  # those above the threshold since _start

    @property
    def now(self) -> float:
        return self._now * FRAME_SECONDS

    @property
    def spoken_until(self) -> float:
        return self._spoken * FRAME_SECONDS

    @property
    def is_idle(self) -> bool:
        return self._start is None

    @property
    def hears_speech(self) -> bool:
        return len(self._speech_frames) >= MIN_SPEECH_FRAMES

    def push(self, sound: Sound) -> Iterator[Speech]:
        """The segments that end within this block."""
        self._samples = np.concatenate([self._samples, sound.samples], dtype=np.float32)
        if sound.after_echo:
            echo_start = max(self._now - ECHO_UNNOTICED, self._first)
            del self._speech_frames[bisect_right(self._speech_frames, echo_start) :]
            self._probabilities[echo_start - self._first :] = [0.0] * (self._now - echo_start)
        voice = sound.samples if sound.voice is None else sound.voice
        threshold = LIKELY if sound.voice is None else CLEAR  # residual echo can reach `LIKELY`
        for speech, is_hushed in self._detector.classify_frames(voice):
            self._now += 1
            self._probabilities.append(speech)
            if speech > threshold:
                self._speech_frames.append(self._now)
            if speech > FAINT:
                self._note_start(speech)
                self._last_faint = self._now
                is_weak = is_hushed or speech < LIKELY
                self._spoken = max(self._spoken, self._now - self._lingering * is_weak)
            if self._start is not None:
                yield from self._cut(self._start)
        if self._start is None:
            self._drop_before(max(self._now - LEAD, self._first))

    def so_far(self) -> Speech:
        """The segment under way, while it `hears_speech`."""
        assert self._start is not None
        return self._speech(self._start, min(self._last_faint + TAIL, self._now))

    def finish(self) -> Iterator[Speech]:
        """The segment that the end of the stream cuts off."""
        if self._start is not None:
            yield from self._take(self._start, self._last_faint + TAIL)

    def _note_start(self, speech: float) -> None:
        """Faint sound that dies away before any likely speech is kept, but was only a breath."""
        if self._start is None:
            self._start, self._has_begun = max(self._now - LEAD, self._first), False
            self._onset = self._now - LATE
        elif not self._has_begun and self._now > self._last_faint + 1:
            self._onset = self._now - LATE
        self._has_begun |= speech >= LIKELY

    def _cut(self, start: int) -> Iterator[Speech]:
        length, quiet = self._now - start, self._now - self._last_faint
        if self._now - self._spoken >= self._pause:
            yield from self._take(start, min(self._last_faint + TAIL, self._now))
        elif length >= self._long and quiet >= BREATH:  # the next word may have begun unnoticed
            yield from self._take(start, self._quietest(self._last_faint))
        elif length >= self._longest:
            yield from self._take(start, self._quietest(start + self._long))

    def _quietest(self, earliest: int) -> int:
        return earliest + find_quietest_frame(self._between(earliest, self._now))

    def _take(self, start: int, end: int) -> Iterator[Speech]:
        frame_count = bisect_right(self._speech_frames, end)
        speech = [self._speech(start, end)] if frame_count >= MIN_SPEECH_FRAMES else []
        del self._speech_frames[:frame_count]
        self._drop_before(end)
        self._start = end if end < self._last_faint else None
        yield from speech

    def _speech(self, start: int, end: int) -> Speech:
        return Speech(
            normalize_samples(self._between(start, end)),
            start * HOP / SAMPLE_RATE,
            self._onset * FRAME_SECONDS,
            probabilities=np.array(self._probabilities[start - self._first : end - self._first]),
        )

    def _between(self, start: int, end: int) -> FloatArray:
        return self._samples[(start - self._first) * HOP : (end - self._first) * HOP]

    def _drop_before(self, frame: int) -> None:
        self._samples = self._samples[(frame - self._first) * HOP :]
        del self._probabilities[: frame - self._first]
        self._first = frame


def segment(blocks: Iterable[FloatArray]) -> Iterator[Speech]:
    """The speech in mono blocks of any sizes, in pieces of less than 25 seconds."""
    segmenter = Segmenter()
    for block in blocks:
        yield from segmenter.push(Sound(block))
    yield from segmenter.finish()
