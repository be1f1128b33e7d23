"""Noise suppression on mel energies, after Kim and Stern's PNCC (2012), as Sphinx models expect."""

import numpy as np

from s2st_models.arrays import FloatArray
from s2st_models.kernels import inline, kernel

SMOOTHING = 0.7  # of the power, from frame to frame
RISE, FALL = 0.995, 0.5  # a lower envelope keeps this much of itself each frame
MASK_DECAY, MASK_LEVEL = 0.85, 0.2  # a peak masks what follows it, such as its own echo
MAX_GAIN = 20.0
NEIGHBOURS = 4  # bands on either side over which the gain is averaged


def suppress_noise(energies: FloatArray) -> FloatArray:
    """Weigh (frames, bands) energies, of samples on the 16-bit scale, by how much is speech."""
    bands = np.arange(energies.shape[1])
    near = abs(bands[:, None] - bands) <= NEIGHBOURS
    gains = np.empty_like(energies)
    _find_gains(energies, gains)
    return energies * (gains @ (near / near.sum(axis=0)))


@inline
def _lower_envelope(envelope: float, power: float) -> float:
    keep = RISE if power >= envelope else FALL
    return keep * envelope + (1 - keep) * power


@kernel
def _find_gains(energies: FloatArray, gains: FloatArray) -> None:
    for band in range(energies.shape[1]):
        power, peak = energies[0, band], 0.0
        noise = floor = power / MAX_GAIN
        for frame in range(len(energies)):
            power = SMOOTHING * power + (1 - SMOOTHING) * energies[frame, band]
            noise = _lower_envelope(noise, power)
            speech = max(power - noise, 1.0)
            floor = _lower_envelope(floor, speech)
            peak *= MASK_DECAY
            audible = speech if speech >= MASK_DECAY * peak else MASK_LEVEL * peak
            peak = max(peak, speech)
            gains[frame, band] = min(max(max(audible, floor) / power, 1 / MAX_GAIN), MAX_GAIN)
