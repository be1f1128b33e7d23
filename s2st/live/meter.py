"""How loud the microphone is, and whether it is dead or clipping."""

import math

from s2st_models.arrays import FloatArray
from s2st_models.progress import notice

FLOOR = -60.0  # decibels below full scale, where the meter starts
FALL = 2.0  # of the meter's height in a second
DEAD, FULL_SCALE = 1e-4, 0.99  # peaks; any working microphone hisses above the first
# Seconds of nothing. Some microphones are silent between words, so one that has worked gets longer.
DEAD_AT_FIRST, DEAD_LATER = 4.0, 60.0
CLIPPED, REMINDER = 0.1, 120.0  # seconds of blocks at full scale within a few; between warnings


class Meter:
    def __init__(self, microphone: str) -> None:
        self.level = 0.0  # from 0 to 1
        self._microphone = microphone
        self._dead_in = DEAD_AT_FIRST
        self._clipped = self._remind_in = 0.0

    def measure(self, samples: FloatArray, rate: int) -> None:
        peak, seconds = float(abs(samples).max(initial=0)), len(samples) / rate
        height = 1 - 20 * math.log10(max(peak, 1e-9)) / FLOOR
        self.level = min(max(height, self.level - FALL * seconds, 0), 1)

        self._dead_in = DEAD_LATER if peak > DEAD else self._dead_in - seconds
        if self._dead_in < 0:
            self._dead_in = math.inf
            notice(
                f"warning: the microphone {self._microphone} gives no sound; unmute it, allow "
                "this program to use it, or choose another with --input-device"
            )

        self._clipped = self._clipped * math.exp(-seconds / 3) + seconds * (peak >= FULL_SCALE)
        self._remind_in -= seconds
        if self._clipped > CLIPPED and self._remind_in < 0:
            self._remind_in = REMINDER
            notice(f"warning: the microphone {self._microphone} is clipping; turn it down")
