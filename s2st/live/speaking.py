"""Speaking translations in a thread of their own, so that no voice can hold up the captions."""

import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from s2st.audio.duplex import Loudspeaker
from s2st_models.errors import S2stError
from s2st_models.progress import notice
from s2st_tts.voice import Voice

# Seconds that a sentence has waited.
WAITS, SPEEDS = (1.5, 8.0), (1.0, 1.7)
TOO_LATE = 20.0  # it is left to the captions
NOTICEABLE = 1.25  # a speed
AHEAD, TICK = 0.3, 0.01  # seconds: of sound left when the next is made; between looks at that


class _Line(NamedTuple):
    text: str
    voice: Voice
    since: float


class Speaker:
    """`voices` are by the language that is heard. A sentence starts only if `may_speak()`."""

    def __init__(
        self, voices: Mapping[str, Voice], loudspeaker: Loudspeaker, may_speak: Callable[[], bool]
    ) -> None:
        self._voices, self._loudspeaker, self._may_speak = voices, loudspeaker, may_speak
        self._lines: deque[_Line] = deque()
        self._unspoken = threading.Semaphore(0)
        self.is_fast = False
        threading.Thread(target=self._work, daemon=True).start()

    def say(self, text: str, heard_language: str) -> None:
        self._lines.append(_Line(text, self._voices[heard_language], time.monotonic()))
        self._unspoken.release()

    def finish(self) -> None:
        """Wait until all has been said, unless the voice or the loudspeaker has failed."""
        deadline = time.monotonic() + TOO_LATE
        while (self._lines or self._loudspeaker.seconds_left) and time.monotonic() < deadline:
            time.sleep(TICK)
        time.sleep(AHEAD)  # for the device's own buffer

    def _work(self) -> None:
        while self._unspoken.acquire():
            line = self._lines[0]
            while time.monotonic() - line.since < TOO_LATE and not self._is_turn():
                time.sleep(TICK)
            try:
                self._speak(line, time.monotonic() - line.since)
            except S2stError as error:
                notice(f"warning: {error}")
            self._lines.popleft()

    def _is_turn(self) -> bool:
        return self._loudspeaker.seconds_left < AHEAD and self._may_speak()

    def _speak(self, line: _Line, waited: float) -> None:
        if waited >= TOO_LATE:
            notice(f"Too late to be spoken: {line.text}")
        elif self._loudspeaker.is_open:
            speed = float(np.interp(waited, WAITS, SPEEDS))
            if speed > NOTICEABLE and not self.is_fast:
                notice("Behind: speaking faster.")
            self.is_fast = speed > (1 if self.is_fast else NOTICEABLE)
            self._loudspeaker.play(line.voice.speak(line.text, speed))
