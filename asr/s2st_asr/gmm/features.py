"""MFCCs less their mean. A model's features are a linear map of nine frames of them."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from s2st_asr.gmm.denoising import suppress_noise
from s2st_asr.recognizer import SAMPLE_RATE
from s2st_models.arrays import BoolArray, FloatArray, moderate
from s2st_models.bundles import Arrays, require

WINDOW, HOP, FFT_SIZE = 410, 160, 512  # samples
PRE_EMPHASIS = 0.97
CEPSTRA = 13
REACH = 4  # frames on either side that a feature may draw on
PERIOD = HOP / SAMPLE_RATE

WARPS = (0.85, 0.9, 0.95, 1.0, 1.05, 1.1, 1.15)  # of the frequency axis; see warping.py
UNWARPED = WARPS.index(1.0)
PEAK = 16384  # every segment is scaled to this, so that its level does not matter
DITHER = 1.0  # keeps digital silence, which no microphone gives, off the logarithm
_EMPTY_BAND = 1e-9  # and this a band that a warp has moved past the end of the spectrum

# The share of the cepstra's variance that outlasts a phone: under 0.2 in noise of any colour,
# and over 0.28 in speech, even under as much noise.
PHONE_FRAMES, STEADY = 9, 0.22


class Design(NamedTuple):
    """The defaults are what the embedded model was trained with."""

    bands: int = 25
    lowest: float = 130.0  # Hz
    highest: float = 6800.0
    lifter: int = 22
    transform: str = "dct"  # or Sphinx's "legacy" or "htk", which scale it in other ways
    denoised: bool = True

    def cosines(self) -> FloatArray:
        from scipy.fft import dct

        norm = "ortho" if self.transform == "dct" else None
        cosines = dct(np.eye(self.bands), norm=norm)[:, :CEPSTRA]
        if self.transform == "htk":
            cosines /= np.sqrt(2 * self.bands)
        elif self.transform == "legacy":
            cosines /= 2 * self.bands
            cosines[0] /= 2
        phase = np.pi * np.arange(CEPSTRA) / max(self.lifter, 1)
        return cosines * (1 + self.lifter / 2 * np.sin(phase))


class FrontEnd(NamedTuple):
    """Kept with the model, because importing librosa takes longer than recognising a sentence."""

    filters: FloatArray  # (warps, FFT_SIZE // 2 + 1, bands) float32
    cosines: FloatArray  # (bands, CEPSTRA) the DCT, liftered
    denoised: BoolArray  # (1,)

    @classmethod
    def of(cls, design: Design) -> "FrontEnd":
        from librosa.filters import mel

        bands, lowest, highest, *_ = design
        bank = partial(mel, n_fft=FFT_SIZE, n_mels=bands, fmin=lowest, fmax=highest, htk=True)
        filters = np.array([bank(sr=SAMPLE_RATE / warp).T for warp in WARPS])
        return cls(filters, design.cosines(), np.array([design.denoised]))

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "FrontEnd":
        filters, cosines, denoised = front_end = cls(**arrays)
        shapes = (len(WARPS), FFT_SIZE // 2 + 1, len(cosines)), (len(cosines), CEPSTRA), (1,)
        fits = (filters.shape, cosines.shape, denoised.shape) == shapes
        is_sound = fits and moderate(filters) and moderate(cosines) and filters.min() >= 0
        require(is_sound, "its front end is foreign")
        return front_end

    def warped_cepstra(self, samples: FloatArray, warps: slice = slice(None)) -> FloatArray:
        """(warps, frames, CEPSTRA) float32, of at least a WINDOW of samples."""
        energies = power_spectra(_levelled(samples)) @ self.filters[warps]
        if self.denoised[0]:
            energies = np.array(list(map(suppress_noise, energies)))
        cepstra = self.cepstra(energies)
        return (cepstra - cepstra.mean(axis=1, keepdims=True)).astype(np.float32)

    def cepstra(self, energies: FloatArray) -> FloatArray:
        return np.log(energies + _EMPTY_BAND) @ self.cosines


def power_spectra(samples: FloatArray) -> FloatArray:
    """Of each whole WINDOW, after pre-emphasis."""
    emphasised = np.append(samples[:1], samples[1:] - PRE_EMPHASIS * samples[:-1])
    frames = sliding_window_view(emphasised, WINDOW)[::HOP] * np.hamming(WINDOW)
    spectra = np.fft.rfft(frames, FFT_SIZE)
    return spectra.real**2 + spectra.imag**2


def _levelled(samples: FloatArray) -> FloatArray:
    centred = samples - samples.mean(dtype=np.float64)
    dither = np.random.default_rng(0).uniform(-DITHER, DITHER, len(samples))
    return centred * (PEAK / max(np.abs(centred).max(), 1e-12)) + dither


def is_steady(cepstra: FloatArray) -> bool:
    """Whether the spectrum's shape only flickers, as in noise or a held tone, without syllables."""
    shape = cepstra[:, 1:]
    if len(shape) <= PHONE_FRAMES:
        return True
    slow = sliding_window_view(shape, PHONE_FRAMES, axis=0).mean(axis=-1)
    return bool(slow.var(axis=0).sum() <= STEADY * shape.var(axis=0).sum())


def spliced(cepstra: FloatArray) -> FloatArray:
    """Each frame between its neighbours, repeating the frames at either end."""
    frames = np.arange(len(cepstra))[:, None] + np.arange(-REACH, REACH + 1)
    return cepstra.take(frames, axis=0, mode="clip").reshape(len(cepstra), -1)


def shifted(frames: int) -> FloatArray:
    """The map from a spliced frame to the cepstra so many frames later."""
    return np.eye((2 * REACH + 1) * CEPSTRA, CEPSTRA, -(REACH + frames) * CEPSTRA, np.float32)


def with_differences() -> FloatArray:
    """The map to the 39 usual features: c[t], d[t] = c[t+2] - c[t-2], and d[t+1] - d[t-1]."""
    delta = [shifted(frame + 2) - shifted(frame - 2) for frame in (-1, 0, 1)]
    return np.hstack([shifted(0), delta[1], delta[2] - delta[0]])
