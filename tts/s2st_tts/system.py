"""The computer's own voices (eSpeak NG on Linux), through pyttsx3 in a helper process."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
import weakref
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import soundfile
import soxr

from s2st_models.arrays import FloatArray
from s2st_models.drafts import open_draft_directory
from s2st_models.errors import S2stError
from s2st_models.files import writing
from s2st_models.progress import notice
from s2st_tts.phones import Notation
from s2st_tts.voice import Audio, passages

TIME_OUT = 8.0  # seconds for one passage, which takes a hundredth of that
SERVER = Path(__file__).with_name("pyttsx3_server.py")
# Where eSpeak has several accents and none under the bare code, or another code than ISO 639-1.
USUAL_ACCENTS = {"en": "en-us", "fr": "fr-fr", "zh": "cmn", "no": "nb"}
_STARTUP_REMEDIES = {
    "linux": "install eSpeak NG (on Debian or Ubuntu: sudo apt install espeak-ng)",
    "darwin": "check that `say hello` works, or give --voice a Piper voice",
    "win32": "add a voice in the Speech page of Settings, or give --voice a Piper voice",
}


class InstalledVoice(NamedTuple):
    id: str
    name: str
    accent: str  # a language tag such as es or es-419


class _Helper:
    """One run of the server. It is a plain subprocess, so callers need no `__main__` guard."""

    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", SERVER],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C is for us to handle
        )
        self.stop = weakref.finalize(self, _stop, self.process)
        voices = self._reply(3 * TIME_OUT)
        if voices is None:
            remedy = _STARTUP_REMEDIES.get(sys.platform, _STARTUP_REMEDIES["linux"])
            raise S2stError(f"the speech synthesiser does not start; {remedy}")
        self.voices = [
            InstalledVoice(id, name, accent.lower().replace("_", "-"))
            for id, name, accent in voices
        ]

    def save(self, voice: str, text: str, speed: float, file: Path) -> bool:
        assert self.process.stdin
        with suppress(OSError):  # a helper that has died gives no reply either
            self.process.stdin.write(json.dumps([voice, text, speed, str(file)]).encode() + b"\n")
            self.process.stdin.flush()
        return bool(self._reply(TIME_OUT)) and file.exists()

    def _reply(self, seconds: float) -> Any:
        assert self.process.stdout
        watchdog = threading.Timer(seconds, _kill, [self.process])
        watchdog.daemon = True
        watchdog.start()
        try:
            return json.loads(self.process.stdout.readline() or "null")
        except KeyboardInterrupt:
            _kill(self.process)  # or its late reply would answer the next request
            raise
        finally:
            watchdog.cancel()


def _kill(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "linux" and process.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)  # with its child
    process.kill()


def _stop(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), process:
        _kill(process)


def installed_voices() -> list[InstalledVoice]:
    return _Helper().voices


class SystemVoice:
    """The voice with this id, name or accent, or else the usual one for the language."""

    rate = 22_050
    notation: Notation | None = None if sys.platform in ("darwin", "win32") else "espeak"

    def __init__(self, language: str, name: str | None = None) -> None:
        self._helper = _Helper()
        self._lock = threading.Lock()
        voices = self._helper.voices
        self._voice = _named(voices, name) if name else _usual(voices, language)
        meant_for = self._voice.accent in ("", USUAL_ACCENTS.get(language))
        self.language = language if meant_for else self._voice.accent.split("-")[0]

    def speak(
        self, text: str, speed: float = 1.0, markup: Mapping[int, str] | None = None
    ) -> Audio:
        with open_draft_directory() as directory:
            file = directory / "speech.wav"  # macOS writes AIFF into it, which reads as well
            pieces = [self._synthesise(passage, speed, file) for passage in passages(text, markup)]
        return Audio.joined(pieces, self.rate)

    def _synthesise(self, passage: str, speed: float, file: Path) -> FloatArray:
        with self._lock:
            if not self._helper.save(self._voice.id, passage, speed, file):
                self._helper.stop()
                self._helper = _Helper()
                _check_writable(file)
                notice("The voice gave no answer, and is started again.")
                if not self._helper.save(self._voice.id, passage, speed, file):
                    raise S2stError(
                        f"the voice {self._voice.name} failed twice on {passage[:40]!r}; "
                        "choose another with --voice"
                    )
            samples, rate = soundfile.read(file, dtype="float32", always_2d=True)
            file.unlink()
        return soxr.resample(samples.mean(axis=1), rate, self.rate).clip(-1, 1)


def _check_writable(path: Path) -> None:
    """Raise if the partial file `path` cannot grow, and otherwise delete it.

    The drivers do not report a full disk or a file size limit, so the write is repeated here.
    """
    with writing(path), path.open("ab") as file:
        file.write(bytes(2**16))
    path.unlink()


def _named(voices: list[InstalledVoice], name: str) -> InstalledVoice:
    def plain(label: str) -> str:
        return re.sub("[ _-]", "", label.casefold())

    for voice in voices:
        if plain(name) in map(plain, voice):
            return voice
    raise S2stError(f"there is no voice {name!r}; `s2st models voices` lists them")


def _usual(voices: list[InstalledVoice], language: str) -> InstalledVoice:
    exact = [voice for voice in voices if voice.accent in (language, USUAL_ACCENTS.get(language))]
    regional = [voice for voice in voices if voice.accent.startswith(f"{language}-")]
    if not exact + regional:
        raise S2stError(
            f"no voice on this computer speaks {language!r}; `s2st models voices` lists them, "
            "and --voice also takes a Piper voice"
        )
    return (exact + regional)[0]
