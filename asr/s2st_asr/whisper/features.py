"""Whisper's input: 80 log-mel bands every 10 ms (Radford et al. 2022, section 2.2)."""

from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from s2st_models.arrays import FloatArray

WINDOW, HOP, BANDS = 400, 160, 80
FILTERS_FILE = "mel_filters.npy"
_HANN = np.hanning(WINDOW + 1)[:-1].astype(np.float32)


def save_filters(folder: Path) -> None:
    """Keep the filters with the model, so that recognising never waits for librosa to load."""
    from librosa.filters import mel

    np.save(folder / FILTERS_FILE, mel(sr=16_000, n_fft=WINDOW, n_mels=BANDS))


def log_mel(samples: FloatArray, frames: int, filters: FloatArray) -> FloatArray:
    """The (bands, frames) features of the samples followed by silence."""
    padded = np.pad(np.pad(samples, (0, WINDOW)), (WINDOW // 2, 0), "reflect")
    spectrum = np.fft.rfft(sliding_window_view(padded, WINDOW)[::HOP][:frames] * _HANN)
    power = np.zeros((BANDS, frames), np.float32)
    # In single precision BLAS rounds by its number of threads, and the 8-bit model magnifies that.
    power[:, : len(spectrum)] = filters.astype(float) @ (spectrum.real**2 + spectrum.imag**2).T
    level = np.log10(np.maximum(power, 1e-10))
    return (np.maximum(level, level.max() - 8) + 4) / 4
