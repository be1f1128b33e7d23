"""The probability of speech in each 32 ms frame of a stream, by the Silero detector.

The network runs twice. One pass is as its makers run it: raw samples and one recurrent state.
The other conditions the input by the rules of `DetectorOptions`. A frame gets the higher of the two
probabilities, so a rule can add speech but never remove any.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from s2st_asr.recognizer import HOP
from s2st_models.arrays import BoolArray, FloatArray

# Probabilities of speech. Silero's defaults start speech at `LIKELY` and end it below `RELEASE`.
FAINT, RELEASE, LIKELY, CLEAR = 0.15, 0.35, 0.5, 0.7

CONTEXT = 64  # earlier samples that the network sees with each frame
MEMORY = 125  # frames; the level is that of the loudest frame in the last four seconds
QUIETEST, LOUDEST = 0.005, 1.0  # RMS; the network misses speech whose level lies outside
FAINTEST = 1e-4  # RMS; three steps of 16-bit audio, below which there is only rounding
HUSHED, ROOM = 0.04, 2.0  # a frame is hushed below this share of that level, or near the quietest

# The network can take the start of a tone for a word. No voice is as pure or as steady as these.
PURE, PURE_BINS = 0.99, 12  # the share of the power in so many of the spectrum's bins
STEADY = 0.99  # the cosine between one frame's spectrum and the next

RESET_FRAME_COUNT = 16  # so many frames, all hushed and below `FAINT`, reset the recurrent state

_INITIAL_STATE = [np.zeros((1, 1, 128), np.float32)] * 2
_LOW_PASS = np.hanning(41).astype(np.float32) / 20  # keeps what lies below about 400 Hz
_OVERLAP = CONTEXT + len(_LOW_PASS) - 1
_HANN = np.hanning(CONTEXT + HOP).astype(np.float32)


class DetectorOptions(NamedTuple):
    """The rules around the network. `benchmarks/detector.py` measures each by removing it."""

    raw_pass: bool = True  # the makers' pass, for distant or slow speech that a reset would lose
    restore_bass: bool = True  # for telephone speech
    normalize_level: bool = True  # for very quiet and very loud recordings
    reset_state: bool = True  # the network adapts to one voice, and then misses a weaker one
    cap_tones: bool = True  # pure or steady frames get at most `LIKELY`


class SpeechDetector:
    """One stream's state. Its results do not depend on the sizes of the blocks."""

    def __init__(self, options: DetectorOptions | None = None) -> None:
        from faster_whisper.vad import get_vad_model

        self._network, self._options = get_vad_model().session, options or DetectorOptions()
        self._raw_state = self._state = _INITIAL_STATE
        self._has_clear_speech = False  # since the last reset; a new state is misled by music
        self._pause_flags: list[bool] = []  # for each frame of the current reset window
        self._unused = np.zeros(_OVERLAP, np.float32)
        self._levels = np.zeros(MEMORY - 1, np.float32)
        self._spectrum: FloatArray = np.zeros((1, len(_HANN) // 2 + 1), np.float32)

    def classify_frames(self, block: FloatArray) -> list[tuple[float, bool]]:
        """Return (speech probability, is hushed) for each frame that `block` completes."""
        samples = np.concatenate([self._unused, block], dtype=np.float32)
        frame_count = (len(samples) - _OVERLAP) // HOP
        self._unused = samples[frame_count * HOP :]
        if not frame_count:
            return []
        raw_frames = _split_frames(samples[_OVERLAP - CONTEXT :])
        frames = _split_frames(_restore_bass(samples)) if self._options.restore_bass else raw_frames
        frames, hushed = self._normalize_level(frames)
        probabilities = self._run_conditioned_pass(frames, hushed)
        if self._options.raw_pass:
            raw, self._raw_state = self._run_network(raw_frames, self._raw_state)
            probabilities = np.maximum(probabilities, raw * (raw >= RELEASE))
        if self._options.cap_tones:
            is_tone = self._detect_tones(_split_frames(np.diff(samples[_OVERLAP - CONTEXT - 1 :])))
            probabilities = np.minimum(probabilities, np.where(is_tone, LIKELY, 1))
        return list(zip(probabilities.tolist(), hushed.tolist(), strict=True))

    def _run_network(
        self, frames: FloatArray, state: list[FloatArray]
    ) -> tuple[FloatArray, list[FloatArray]]:
        inputs = {"input": np.ascontiguousarray(frames), "h": state[0], "c": state[1]}
        probabilities, *next_state = self._network.run(None, inputs)
        return probabilities.reshape(-1), next_state

    def _run_conditioned_pass(self, frames: FloatArray, hushed: BoolArray) -> FloatArray:
        results = []
        window_starts = range(
            RESET_FRAME_COUNT - len(self._pause_flags), len(frames), RESET_FRAME_COUNT
        )
        for indices in np.split(np.arange(len(frames)), window_starts):
            probabilities, self._state = self._run_network(frames[indices], self._state)
            results.append(probabilities)
            self._pause_flags += (hushed[indices] & (probabilities < FAINT)).tolist()
            self._has_clear_speech |= bool(probabilities.max() > CLEAR)
            if len(self._pause_flags) == RESET_FRAME_COUNT:
                if self._options.reset_state and self._has_clear_speech and all(self._pause_flags):
                    self._state, self._has_clear_speech = _INITIAL_STATE, False
                self._pause_flags.clear()
        return np.concatenate(results)

    def _normalize_level(self, frames: FloatArray) -> tuple[FloatArray, BoolArray]:
        """Return `frames` scaled into the network's range, and whether each is hushed."""
        frames = frames - frames.mean(axis=1, keepdims=True)
        levels = np.concatenate([self._levels, frames.std(axis=1)])
        self._levels = levels[len(frames) :]
        recent = sliding_window_view(levels, MEMORY)
        level = np.maximum(recent.max(axis=1, keepdims=True), FAINTEST)
        hushed = recent[:, -1] < np.maximum(HUSHED * level[:, 0], ROOM * recent.min(axis=1))
        if self._options.normalize_level:
            frames *= level.clip(QUIETEST, LOUDEST) / level
        return frames, hushed

    def _detect_tones(self, frames: FloatArray) -> BoolArray:
        spectra = np.abs(np.fft.rfft(frames * _HANN)) + 1e-12
        spectra /= np.linalg.norm(spectra, axis=1, keepdims=True)
        previous = np.concatenate([self._spectrum, spectra[:-1]])
        self._spectrum = spectra[-1:]
        strongest = np.partition(spectra, -PURE_BINS)[:, -PURE_BINS:]
        is_pure = np.square(strongest).sum(axis=1) > PURE
        return is_pure | ((spectra * previous).sum(axis=1) > STEADY)


def _split_frames(samples: FloatArray) -> FloatArray:
    return sliding_window_view(samples, CONTEXT + HOP)[::HOP]


def _restore_bass(samples: FloatArray) -> FloatArray:
    """Restore the pitch that a telephone cuts off, and that the network depends on.

    Rectifying a voice's harmonics makes their differences, of which the pitch is the lowest.
    """
    bass = np.convolve(np.abs(samples), _LOW_PASS, "valid")
    return samples[-len(bass) :] + bass
