"""A microphone and a loudspeaker that stay open for hours, and come back if they disappear."""

import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

import numpy as np
import soxr

from s2st.audio.devices import NOUNS, Device, list_same_name_devices, look_again, open_stream
from s2st_models.arrays import FloatArray
from s2st_models.errors import S2stError
from s2st_models.progress import notice
from s2st_tts.voice import Audio

# Seconds.
BLOCK = 0.02
INPUT_BUFFER, OUTPUT_BUFFER = 0.04, 0.04
DOZE = 0.16  # while nobody speaks, blocks are handled so many at a time, which costs far less
STALL = 1.5  # with no call from a device, after which it counts as gone
RETRY = 1.0
MOST_UNREAD = 20.0  # of the microphone's sound; more is lost, and reported


class Block(NamedTuple):
    """What one of the devices handled in a moment."""

    samples: FloatArray  # (frames, channels) if heard, (frames,) if played
    rate: int
    was_played: bool = False


class _Line(ABC):
    """One device's stream. Callbacks cannot report errors, so they only move samples."""

    def __init__(self, device: Device, blocks: SimpleQueue[Block]) -> None:
        self.device, self._blocks = device, blocks
        numbers = [other.number for other in list_same_name_devices(device)]
        self._same_name_index = numbers.index(device.number) if device.number in numbers else 0
        self._same_name_count = len(numbers)
        self._stream: Any = None
        self._called = time.monotonic()

    @property
    def is_open(self) -> bool:
        return self._stream is not None

    def open(self) -> None:
        self.device = self._find_device()
        self._stream = open_stream(
            self.device,
            blocksize=round(BLOCK * self.device.rate),
            latency=INPUT_BUFFER if self.device.direction == "input" else OUTPUT_BUFFER,
            callback=self._call,
        )
        self._called = time.monotonic()

    def _find_device(self) -> Device:
        """Numbers change on reconnection, so use the name and the rank among equal names.

        While a device of that name is missing, the rank could denote another one.
        """
        devices = list_same_name_devices(self.device)
        if len(devices) < max(self._same_name_count, 1):
            raise S2stError(f"the {self} is disconnected, or another program holds it")
        return devices[self._same_name_index]

    def close(self) -> None:
        stream, self._stream = self._stream, None
        if stream:
            stream.close()

    def check(self) -> None:
        if self._stream and (not self._stream.active or time.monotonic() - self._called > STALL):
            self.close()
            notice(f"The {self} has disappeared; waiting for it.")

    def reopen(self) -> None:
        with suppress(S2stError):
            self.open()
            notice(f"The {self} is back.")

    def _call(self, data: FloatArray, frames: int, times: Any, status: Any) -> None:
        self._called = time.monotonic()
        self._exchange(data, status)

    @abstractmethod
    def _exchange(self, data: FloatArray, status: Any) -> None:
        """Take the block that was heard, or fill the one to be played."""

    def __str__(self) -> str:
        return f"{NOUNS[self.device.direction]} {self.device.name}"


class _Microphone(_Line):
    overruns = 0

    def _exchange(self, data: FloatArray, status: Any) -> None:
        self.overruns += status.input_overflow
        self._blocks.put(Block(data.copy(), self.device.rate))


class Loudspeaker(_Line):
    def __init__(self, device: Device, blocks: SimpleQueue[Block]) -> None:
        super().__init__(device, blocks)
        self._unplayed: deque[FloatArray] = deque()

    @property
    def seconds_left(self) -> float:
        return len(self._unplayed) * BLOCK

    def play(self, audio: Audio) -> None:
        """After whatever is still being played. Returns at once."""
        samples = soxr.resample(audio.samples, audio.rate, self.device.rate)
        size = round(BLOCK * self.device.rate)
        self._unplayed.extend(np.pad(samples, (0, -len(samples) % size)).reshape(-1, size))

    def close(self) -> None:
        super().close()
        self._unplayed.clear()

    def _exchange(self, data: FloatArray, status: Any) -> None:
        data.fill(0)
        if self._unplayed:
            data[:, :2] = self._unplayed.popleft()[:, None]
        self._blocks.put(Block(data[:, 0].copy(), self.device.rate, was_played=True))


class Duplex:
    def __init__(self, microphone: Device, loudspeaker: Device | None) -> None:
        self._blocks: SimpleQueue[Block] = SimpleQueue()
        self.microphone = _Microphone(microphone, self._blocks)
        self.loudspeaker = Loudspeaker(loudspeaker, self._blocks) if loudspeaker else None
        self._lines: list[_Line] = [line for line in (self.loudspeaker, self.microphone) if line]

    def open(self) -> None:
        for line in self._lines:
            line.open()

    def close(self) -> None:
        for line in self._lines:
            line.close()

    def blocks(self, stop: threading.Event, is_idle: Callable[[], bool]) -> Iterator[Block]:
        """In the order of time, until `stop` is set. Sound that was lost is given as silence."""
        looked = time.monotonic()
        while not stop.is_set():
            if self._blocks.qsize() > len(self._lines) * MOST_UNREAD / BLOCK:
                yield from self._skip()
            if is_idle() and self._blocks.empty():
                time.sleep(DOZE)
                yield from _joined(self._unread())
            with suppress(Empty):
                yield self._blocks.get(timeout=10 * BLOCK)
            if (elapsed := time.monotonic() - looked) > RETRY:
                looked += elapsed
                self._look_after_devices()
                if not self.microphone.is_open:
                    yield self._silence(elapsed)
        self.microphone.close()
        yield from self._unread()

    def _unread(self) -> list[Block]:
        return [self._blocks.get() for _ in range(self._blocks.qsize())]

    def _skip(self) -> Iterator[Block]:
        seconds = BLOCK * sum(not block.was_played for block in self._unread())
        notice(
            f"warning: {seconds:.0f} s of sound were lost, since this computer cannot keep up; "
            "close other programs, or choose a smaller --recognizer"
        )
        yield self._silence(seconds)

    def _silence(self, seconds: float) -> Block:
        device = self.microphone.device
        shape = round(seconds * device.rate), device.channels
        return Block(np.zeros(shape, np.float32), device.rate)

    def _look_after_devices(self) -> None:
        if self.microphone.overruns:
            self.microphone.overruns = 0
            notice(f"warning: a moment of sound from the {self.microphone} was lost")
        for line in self._lines:
            line.check()
        if not self.microphone.is_open:
            self._reconnect()
        elif self.loudspeaker and not self.loudspeaker.is_open:
            self.loudspeaker.reopen()

    def _reconnect(self) -> None:
        if self.loudspeaker and self.loudspeaker.seconds_left:
            return
        self.close()
        look_again()
        self.microphone.reopen()
        if self.loudspeaker and self.microphone.is_open:
            self.loudspeaker.reopen()


def _joined(blocks: list[Block]) -> Iterator[Block]:
    """One block for each device, with what was played before its echo."""
    for was_played in True, False:
        if own := [block for block in blocks if block.was_played == was_played]:
            yield own[0]._replace(samples=np.concatenate([block.samples for block in own]))
