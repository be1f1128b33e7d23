"""The way from loudspeaker to microphone, learned by a Kalman filter in each frequency bin.

    heard[t] = sum_k gain[k] * (played + bend * played³)[t - delay - k] + the person

The person is the filter's observation noise, so it goes on learning while both speak. Two numbers
are shared by all bins: the loudspeaker's distortion, and the drift between the devices' clocks.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Spectra: TypeAlias = NDArray[np.complex128]

HOP, WINDOW = 320, 1280  # samples; a frame is 20 ms
BINS = WINDOW // 2 + 1
TAPS, EARLY_TAPS = 12, 2  # frames of reverberation, and how many of them come before the delay
DELAYS = 45  # frames; Bluetooth takes up to half of that

WANDER = 3e-4  # the variance of a gain's change in one frame, relative to its square
BEND_STEP, SLIP_STEP, DRIFT_STEP = 0.02, 0.2, 0.007  # shares of each frame's estimate

# The delay is the lag at which phases agree. Without an echo, they agree by about 0.04.
VOICE_BINS, MEMORY, AGREEMENT = slice(20, 260), 0.96, 0.11
SETTLING = 50  # frames that a new start gets before it is judged
PROOF_OF_NONE = 60  # frames that were played and not heard, as with headphones

_PRIOR = np.diag(0.7 ** np.maximum(np.arange(TAPS) - EARLY_TAPS - 1, 0))
_FREQUENCY = np.linspace(0, np.pi, BINS)  # radians per sample
_TINY = 1e-9


class EchoPath:
    def __init__(self) -> None:
        self._played = np.zeros((2, BINS, DELAYS + TAPS), complex)  # plain and cubed, latest first
        self._phases = np.zeros((2, VOICE_BINS.stop - VOICE_BINS.start, DELAYS), complex)
        self._taps: slice | None = None  # until an echo is heard
        self._gain = np.zeros((BINS, TAPS), complex)
        self._covariance = np.zeros((BINS, TAPS, TAPS), complex)
        self._person = np.zeros(BINS)  # power
        self._bend = self._drift = 0.0  # the drift is in samples per frame
        self._age, self._frames_played = SETTLING, 0

    @property
    def is_unknown(self) -> bool:
        return self._taps is None and not self.is_absent

    @property
    def is_absent(self) -> bool:
        return self._taps is None and self._frames_played > PROOF_OF_NONE

    @property
    def is_new(self) -> bool:
        """Whether the last frame showed that the echo has been coming by another way."""
        return self._age == 0

    def echo(self, heard: Spectra, played: Spectra) -> Spectra:
        """The loudspeaker's part of one frame. `played` is (2, BINS): plain and cubed."""
        self._played[..., 1:] = self._played[..., :-1]
        self._played[..., 0] = played
        self._frames_played += bool(played.any())
        self.drift(1)
        echo = self._filter(heard) if self._taps else np.zeros_like(heard)
        self._watch(heard, heard - echo)
        return echo

    def drift(self, frames: int) -> None:
        """Let time pass."""
        if self._taps:
            self._advance(frames * self._drift)

    def _advance(self, samples: float) -> None:
        self._gain *= np.exp(1j * samples * _FREQUENCY)[:, None]

    def _filter(self, heard: Spectra) -> Spectra:
        plain, cubed = self._played[..., self._taps]
        played = plain + self._bend * cubed
        expected = (self._gain * played).sum(axis=1)
        if not plain.any():
            return expected
        error = heard - expected
        self._person = (self._person + _power(error)) / 2

        np.einsum("bii->bi", self._covariance)[:] += WANDER * _power(self._gain)
        direction = (self._covariance @ played.conj()[..., None])[..., 0]
        doubt = (played * direction).sum(axis=1).real
        trust = 1 / (doubt + self._person + _TINY)

        def fit(regressor: Spectra, prior: float) -> float:
            weighted = trust * regressor.conj()
            return float((weighted @ error).real / ((weighted @ regressor).real + prior))

        self._bend += BEND_STEP * fit((self._gain * cubed).sum(axis=1), prior=100)
        slip = fit(1j * _FREQUENCY * expected, prior=1000)  # in samples
        self._drift += DRIFT_STEP * slip
        step = direction * trust[:, None]
        self._gain += step * error[:, None]
        self._advance(SLIP_STEP * slip)
        self._covariance -= step[:, :, None] * direction.conj()[:, None, :]
        return expected + error * doubt * trust

    def _watch(self, heard: Spectra, left: Spectra) -> None:
        """Start anew if what is left still follows the loudspeaker, as after a move."""
        played = _phase(self._played[0, VOICE_BINS, :DELAYS]).conj()
        now = _phase(np.stack([heard, left])[:, VOICE_BINS, None]) * played
        self._phases += (1 - MEMORY) * (now - self._phases)
        in_heard, in_left = _power(self._phases).mean(axis=1)
        delay = int(in_heard.argmax())
        self._age += 1
        if in_left[delay] > max(AGREEMENT, in_heard[delay] / 2) and self._age > SETTLING:
            first = max(delay - EARLY_TAPS, 0)
            self._taps, self._age = slice(first, first + TAPS), 0
            self._gain[:], self._covariance[:], self._phases[1] = 0, _PRIOR, 0


def _power(values: Spectra) -> NDArray[np.float64]:
    return values.real**2 + values.imag**2


def _phase(values: Spectra) -> Spectra:
    return values / (np.abs(values) + _TINY)
