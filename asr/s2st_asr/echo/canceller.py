"""What the microphone would have heard without the loudspeaker.

WebRTC's canceller leaves no echo, but takes half of the words that are said over it. Subtracting
our own estimate keeps those words, but leaves a murmur. So the recogniser gets the difference, and
the speech detector gets what WebRTC then leaves of that.
"""

from collections.abc import Iterator

import numpy as np
from pywebrtc_audio import EchoCanceller as WebRtcCanceller

from s2st_asr.echo.path import DELAYS, HOP, TAPS, WINDOW, EchoPath
from s2st_asr.recognizer import SAMPLE_RATE
from s2st_asr.segmentation import Sound
from s2st_models.arrays import FloatArray

RINGING = DELAYS + TAPS  # frames after the last sound played in which an echo may come
MURMUR, FADE = 0.03, 0.8  # the share of the echo's power that may be left; its decay in a frame

_OVERLAP = WINDOW // HOP
_TAPER = np.sqrt(np.hanning(WINDOW + 1)[:-1])


class EchoCanceller:
    """While nothing is played, or no echo of it comes, sound passes untouched and without delay."""

    def __init__(self) -> None:
        self._path, self._webrtc = EchoPath(), WebRtcCanceller(sample_rate=SAMPLE_RATE)
        self._unused = np.zeros((2, 0), np.float32)
        self._window = np.zeros((3, WINDOW), np.float32)  # heard, played and the echo
        self._held = 0  # hops at the window's end that have not been passed on
        self._silent_for = RINGING
        self._echo_power, self._is_misled = 0.0, False
        self._unjudged: list[Sound] = []

    def clean(self, heard: FloatArray, played: FloatArray) -> Iterator[Sound]:
        """`played` is what the loudspeaker was given while this was heard, and is as long."""
        both = np.hstack([self._unused, np.stack([heard, played])], dtype=np.float32)
        whole = both.shape[1] // HOP * HOP
        self._unused = both[:, whole:]
        if whole and self._silent_for >= RINGING and not both[1].any():
            self._path.drift(whole // HOP)
            self._window[0] = np.concatenate([self._window[0], both[0, :whole]])[-WINDOW:]
            yield Sound(both[0, :whole])
            return
        for start in range(0, whole, HOP):
            hop = both[:, start : start + HOP]
            self._window[:, :-HOP] = self._window[:, HOP:]
            self._window[:2, -HOP:], self._window[2, -HOP:] = hop, 0
            self._silent_for = 0 if hop[1].any() else self._silent_for + 1
            self._held += 1
            if self._silent_for >= RINGING:
                self._path.drift(1)
            else:
                self._add_echo()
            if self._silent_for >= RINGING or self._path.is_absent:
                yield from self._release()
                yield Sound(self._window[0, -self._held * HOP :].copy())
                self._held = 0
            elif self._held == _OVERLAP:
                self._held -= 1
                self._unjudged.append(self._oldest_hop())
                if not self._path.is_unknown:
                    yield from self._release()

    def _release(self) -> Iterator[Sound]:
        """The first second of playing waits until it is known whether there is an echo at all."""
        sounds, self._unjudged = self._unjudged, []
        return (Sound(sound.samples) if self._path.is_absent else sound for sound in sounds)

    def _add_echo(self) -> None:
        heard, played, _ = self._window
        spectra = np.fft.rfft(np.stack([heard, played, played * played * played]) * _TAPER)
        echo = np.fft.irfft(self._path.echo(spectra[0], spectra[1:]))
        self._is_misled |= self._path.is_new
        self._window[2] += echo * _TAPER * 2 / _OVERLAP

    def _oldest_hop(self) -> Sound:
        heard, played, echo = self._window[:, :HOP]
        left = heard - echo
        voice = self._webrtc.process(left, played.copy())
        self._echo_power = max(float(echo @ echo), FADE * self._echo_power)
        if left @ left < MURMUR * self._echo_power:
            voice = np.zeros_like(left)
        is_misled, self._is_misled = self._is_misled, False
        return Sound(left, voice, is_misled)
