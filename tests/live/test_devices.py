"""`s2st live` through PortAudio, on PulseAudio's virtual devices, with synthesised speech."""

import os
import pty
import shutil
import signal
import sys
import tempfile
import time
from contextlib import closing

import numpy as np
import psutil
import pysubs2
import pytest

import s2st
from sound_server import RATE, Live, Recorder, SoundServer, until
from synthesised import FIRST, SECOND, pause, said

pytestmark = pytest.mark.skipif(not shutil.which("pulseaudio"), reason="needs PulseAudio")

EN_ES = "--from", "en", "--to", "es", "--recognizer", "whisper-tiny"


@pytest.fixture
def server():
    with tempfile.TemporaryDirectory() as folder, closing(SoundServer(folder)) as running:
        yield running


def spoken(text):
    return np.concatenate([pause(0.3), said(text) / 2, pause(0.2)])


def sources(live, count):
    until(lambda: len(live.finals) >= count, 30, f"sentence {count}")
    return [final["source"] for final in live.finals]


def test_it_interprets_aloud_never_itself_and_finishes_its_sentence(server, tmp_path):
    live = Live(server, *EN_ES, "--input-device", "defa", "--out", tmp_path)
    loudspeaker = Recorder(server, "speaker")
    server.feed_back()
    server.say(spoken(FIRST))
    assert sources(live, 1) == [FIRST]
    time.sleep(4)
    assert next(tmp_path.glob("*.en.txt")).read_text() == f"{FIRST}\n"
    server.say(said(SECOND) / 2)
    time.sleep(0.2)
    assert live.interrupt() == 0
    assert len(live.finals) == 2
    assert "agua" in live.finals[1]["text"]
    cues = pysubs2.load(next(tmp_path.glob("*.es.srt")))
    assert [cue.plaintext for cue in cues] == [final["text"] for final in live.finals]
    assert sorted(file.suffix for file in tmp_path.iterdir()) == [".srt", ".srt", ".txt", ".txt"]

    def sounding(samples, rate):
        return (np.abs(samples) > 0.05).sum() / rate

    expected = [s2st.speak(final["text"], "es") for final in live.finals]
    seconds = sum(sounding(audio.samples, audio.rate) for audio in expected)
    assert sounding(loudspeaker.samples, RATE) == pytest.approx(seconds, rel=0.25)


def test_it_outlives_its_devices_and_its_voice(server):
    live = Live(server, *EN_ES)
    (voice,) = psutil.Process(live.process.pid).children()
    os.killpg(voice.pid, signal.SIGSTOP)
    server.say(spoken(FIRST))
    assert sources(live, 1) == [FIRST]
    server.stop()
    live.wait_for("microphone default has disappeared")
    time.sleep(1.5)
    server.start()
    live.wait_for("microphone default is back")
    live.wait_for("voice gave no answer")
    loudspeaker = Recorder(server, "speaker")
    server.say(spoken(FIRST))
    assert sources(live, 2) == [FIRST, FIRST]
    until(lambda: np.abs(loudspeaker.samples).max(initial=0) > 0.1, 20, "the voice")
    assert live.interrupt() == 0


def test_keys_mute_and_quit_in_a_terminal(server):
    terminal, inner = pty.openpty()
    command = "setsid", "--ctty", sys.executable, "-m", "s2st", "live", *EN_ES, "--voice", "none"
    server.env["TERM"] = "xterm"
    process = server.spawn(*command, stdin=inner, stdout=inner, stderr=inner)
    os.set_blocking(terminal, False)
    screen = bytearray()

    def shows(text):
        with open(terminal, "rb", buffering=0, closefd=False) as file:
            screen.extend(file.read(1 << 16) or b"")
        return text.encode() in screen

    until(lambda: shows("Listening"), 300, "the meter")
    os.write(terminal, b"m")
    until(lambda: shows("NOT LISTENING: muted"), 10, "mute")
    server.say(spoken(SECOND))
    os.write(terminal, b"m")
    server.say(spoken(FIRST))
    until(lambda: shows("más"), 30, "the translation")
    os.write(terminal, b"q")
    until(lambda: shows("") and process.poll() == 0, 30, "the end")
    assert not shows("water")


def test_devices_are_listed_and_a_missing_one_gets_its_remedy(server, run_s2st):
    assert "default" in run_s2st("devices", env=server.env).stdout
    wrong = run_s2st("live", *EN_ES, "--serve", "--input-device", "headset", env=server.env)
    assert (wrong.returncode, wrong.stderr.count("\n")) == (1, 1)
    assert "no microphone 'headset'" in wrong.stderr
    server.stop()
    assert "no microphone; connect one" in run_s2st("live", *EN_ES, env=server.env).stderr
