"""Speech made by eSpeak NG, for tests that must run without the corpora."""

from functools import cache

import numpy as np
import soxr

from s2st_asr.recognizer import SAMPLE_RATE
from s2st_tts.system import SystemVoice

FIRST = "I would like to know more about you."
SECOND = "We need more water."


@cache
def said(text, language="en"):
    """Samples at the recognisers' rate, from the first sound to the last."""
    audio = SystemVoice(language).speak(text)
    samples = soxr.resample(audio.samples, audio.rate, SAMPLE_RATE)
    first, *_, last = np.flatnonzero(np.abs(samples) > 0.01)
    return samples[first:last]


def pause(seconds):
    return np.zeros(round(seconds * SAMPLE_RATE), np.float32)


def talk():
    """Two sentences: the first starts at 1 s, the second 2 s after it ends."""
    return np.concatenate([pause(1), said(FIRST), pause(2), said(SECOND), pause(0.5)])
