"""One run of `s2st live`: devices, interpreter, voice and displays, joined."""

import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import Protocol

import numpy as np

from s2st.audio.duplex import Duplex
from s2st.chain.segments import Segment
from s2st.live.hearing import without_echo
from s2st.live.interpreter import Interpreter
from s2st.live.keys import has_keyboard, keyboard
from s2st.live.meter import Meter
from s2st.live.screen import Screen
from s2st.live.speaking import Speaker
from s2st.live.switch import Switch
from s2st_asr.segmentation import Sound
from s2st_tts.voice import Voice

GLANCE = 0.1  # seconds between looks at the keys and the meter
KEYS = "m: mute  space: talk  q: quit"


class Display(Protocol):
    def show(self, segment: Segment) -> None: ...


class Session:
    """`voices` are by the language that is heard."""

    def __init__(
        self,
        interpreter: Interpreter,
        devices: Duplex,
        voices: Mapping[str, Voice],
        push_to_talk: bool,
        take_turns: bool,
    ) -> None:
        self._interpreter, self._devices = interpreter, devices
        self._follower = interpreter.new_follower()
        self._meter = Meter(devices.microphone.device.name)
        self._switch = Switch(push_to_talk, take_turns)
        self._stop = threading.Event()

        def may_speak() -> bool:
            return not (take_turns and self._follower.segmenter.hears_speech)

        self._speaker = devices.loudspeaker and Speaker(voices, devices.loudspeaker, may_speak)

    def run(self, displays: Sequence[Display], as_json: bool) -> None:
        """Until a signal or the key q; then the sentence in hand is finished."""
        with (
            closing(self._devices),
            _stopped_by_signals(self._stop),
            keyboard() as pressed,
            closing(Screen(as_json, KEYS if has_keyboard() else "")) as screen,
        ):
            self._devices.open()
            blocks = self._devices.blocks(self._stop, lambda: self._follower.is_idle)
            heard = without_echo(blocks, self._meter)
            sounds = self._switched(heard, pressed, screen)
            for segment in self._interpreter.follow(sounds, self._follower):
                if self._speaker and segment.final and segment.language and not segment.warnings:
                    self._speaker.say(segment.text, segment.language)
                for display in (*displays, screen):
                    display.show(segment)
            if self._speaker:
                self._speaker.finish()

    def _switched(
        self, sounds: Iterable[Sound], pressed: Callable[[], str], screen: Screen
    ) -> Iterator[Sound]:
        loudspeaker, glanced = self._devices.loudspeaker, 0.0
        for sound in sounds:
            is_playing = bool(loudspeaker and loudspeaker.seconds_left)
            why_deaf = self._switch.why_deaf(self._follower.segmenter.hears_speech, is_playing)
            if time.monotonic() - glanced > GLANCE:
                glanced = time.monotonic()
                for key in pressed():
                    self._stop.set() if key == "q" else self._switch.press(key)
                is_gone = not (self._devices.microphone.is_open or self._stop.is_set())
                screen.set_state(
                    self._meter.level, "no microphone" if is_gone else why_deaf, self._remark()
                )
            yield Sound(np.zeros_like(sound.samples)) if why_deaf else sound

    def _remark(self) -> str:
        is_behind = self._follower.is_behind or (self._speaker and self._speaker.is_fast)
        return "catching up" if is_behind else ""


@contextmanager
def _stopped_by_signals(stop: threading.Event) -> Iterator[None]:
    """The first signal asks to stop; a second Ctrl-C does not wait."""

    def handle(number: int, frame: object) -> None:
        if stop.is_set() and number == signal.SIGINT:
            raise KeyboardInterrupt
        stop.set()

    usual = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
