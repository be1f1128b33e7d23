"""Seeded harm done to speech, and sounds that are not speech."""

import numpy as np
import soxr
from scipy import signal

from s2st_asr.recognizer import SAMPLE_RATE


def coloured_noise(length, slope, random):
    """Noise of unit power that falls as frequency ** -slope: 0 is white, 1 pink, 2 brown."""
    spectrum = np.fft.rfft(random.standard_normal(length))
    hertz = np.maximum(np.fft.rfftfreq(length, 1 / SAMPLE_RATE), 50)
    noise = np.fft.irfft(spectrum * hertz ** (-slope / 2), length)
    return noise / noise.std()


def echo(samples, random):
    """A room that rings for 0.5 s (RT60), with as much reflected sound as direct."""
    time = np.arange(SAMPLE_RATE // 2) / SAMPLE_RATE
    response = random.standard_normal(len(time)) * 10 ** (-3 * time / 0.5) * (time > 0.005)
    response /= np.linalg.norm(response)
    response[0] = 1
    return signal.fftconvolve(samples, response) / 2


def noise(samples, random):
    """Pink noise 10 dB below the speech."""
    return samples + coloured_noise(len(samples), 1, random) * samples.std() * 10 ** (-10 / 20)


def telephone(samples, random):
    """300 to 3,400 Hz."""
    band = signal.butter(8, [300, 3400], "bandpass", fs=SAMPLE_RATE, output="sos")
    return signal.sosfilt(band, samples)


CONDITIONS = {
    "clean": lambda samples, random: samples,
    "echo": echo,
    "noise": noise,
    "telephone": telephone,
}


def _pieces(make, seconds, random):
    """Pieces of 0.2 to 8 seconds at random levels, half of them followed by a gap."""
    pieces, length = [], seconds * SAMPLE_RATE
    while sum(map(len, pieces)) < length:
        time = np.arange(int(random.uniform(0.2, 8) * SAMPLE_RATE)) / SAMPLE_RATE
        pieces.append(make(time, random) * 10 ** random.uniform(-2.5, -0.7))
        pieces.append(np.zeros(int(max(random.uniform(-2, 2), 0) * SAMPLE_RATE)))
    return np.concatenate(pieces)[:length]


def _some_noise(time, random):
    swell = 1 + random.uniform(0, 1) * np.sin(2 * np.pi * random.uniform(0.2, 5) * time)
    return coloured_noise(len(time), random.uniform(0, 2), random) * swell


def _some_tone(time, random):
    low, high = np.sort(random.uniform(100, 3000, 2))
    tones = [
        np.sin(2 * np.pi * low * time),
        (np.sin(2 * np.pi * low * time) + np.sin(2 * np.pi * high * time)) * (time % 0.3 < 0.15),
        signal.chirp(time, low, time[-1], high),
        sum(np.sin(2 * np.pi * n * low / 10 * time) / n for n in range(1, 20)),  # a buzzer
    ]
    return tones[random.integers(len(tones))]


def non_speech(kind, seconds, seed=0):
    """Synthesised `silence` (half of it digital), `noise` or `tones`."""
    random = np.random.default_rng(seed)
    if kind == "silence":
        samples = np.round(random.standard_normal(seconds * SAMPLE_RATE)) / 32768
        samples[: len(samples) // 2] = 0
    else:
        samples = _pieces({"noise": _some_noise, "tones": _some_tone}[kind], seconds, random)
    return samples.astype(np.float32)


def from_loudspeaker(played, delay, random, overdrive=0.0, drift=0.0):
    """What a microphone in a room hears of it, `delay` seconds later and at unit power."""
    bent = np.tanh(played * overdrive) if overdrive else played
    slipped = soxr.resample(bent, SAMPLE_RATE, SAMPLE_RATE * (1 + drift))
    time = np.arange(SAMPLE_RATE // 3) / SAMPLE_RATE
    response = random.standard_normal(len(time)) * 10 ** (-9 * time) * (time > 0.003)
    response /= 2 * np.linalg.norm(response)
    response[0] = 1
    heard = np.pad(signal.fftconvolve(slipped, response), (round(delay * SAMPLE_RATE), 0))
    return (heard[: len(played)] / heard.std()).astype(np.float32)
