"""The parts of a live session that deal with the room: meter, switch, speaker and record."""

import threading
import time
from types import SimpleNamespace

import numpy as np
import pysubs2
import pytest

from s2st import Audio, S2stError, Segment
from s2st.audio import devices, duplex
from s2st.audio.devices import Device, choose_device
from s2st.audio.duplex import Block, Duplex
from s2st.live import speaking, switch
from s2st.live.meter import Meter
from s2st.live.record import Record
from s2st_asr.recognizer import Word
from s2st_models import progress
from s2st_mt.translation import Translation


@pytest.fixture
def notices(monkeypatch):
    found = []
    monkeypatch.setattr(progress, "_reporter", SimpleNamespace(notice=found.append))
    return found


@pytest.mark.parametrize(
    ("peak", "level", "warning"),
    [(0, 0, "gives no sound"), (1, 1, "is clipping"), (0.03, 0.49, "")],
)
def test_a_dead_or_clipping_microphone_is_named_once(notices, peak, level, warning):
    meter = Meter("USB Mic")
    for _ in range(500):
        meter.measure(np.full((320, 1), peak, np.float32), 16_000)
    assert meter.level == pytest.approx(level, abs=0.01)
    assert [f"USB Mic {warning}" in line for line in notices] == [True] * bool(warning)


def test_devices_are_chosen_by_number_or_part_of_a_name(monkeypatch):
    names = ["USB Mic 1", "USB Mic 2", "Built-in", "USB"]
    found = [Device(n, name, "input", 1, 48_000, n == 2) for n, name in enumerate(names)]
    monkeypatch.setattr(devices, "list_devices", lambda: found)
    chosen = [choose_device(wanted, "input").number for wanted in (None, "1", "mic 2", "usb")]
    assert chosen == [2, 1, 1, 3]
    for wanted, message in ("mic", "more than one"), ("7", "no microphone '7'"):
        with pytest.raises(S2stError, match=message):
            choose_device(wanted, "input")
    with pytest.raises(S2stError, match="no loudspeaker; connect one"):
        choose_device(None, "output")


def test_sound_that_nobody_could_read_in_time_is_reported_and_keeps_its_time(notices):
    both = Duplex(Device(0, "Mic", "input", 1, 8000, True), None)
    for _ in range(round(30 / duplex.BLOCK)):
        both.microphone._blocks.put(Block(np.ones((160, 1), np.float32), 8000))
    silence = next(both.blocks(threading.Event(), lambda: False)).samples
    assert (len(silence), silence.any()) == (30 * 8000, False)
    assert "30 s of sound were lost" in notices[0]


def test_a_push_lasts_until_the_person_pauses(monkeypatch):
    clock = SimpleNamespace(now=100.0)
    monkeypatch.setattr(switch, "time", SimpleNamespace(monotonic=lambda: clock.now))
    button = switch.Switch(push_to_talk=True, take_turns=True)

    def after(seconds, is_talking=False, is_playing=False):
        for _ in range(seconds * 10):
            clock.now += 0.1
            why = button.why_deaf(is_talking, is_playing)
        return why

    assert "space bar" in after(1)
    button.press(" ")
    assert after(10, is_talking=True) == ""
    assert after(2, is_playing=True) == "speaking"
    assert "space bar" in after(1)
    button.press("m")
    assert "muted" in after(1)


def test_late_sentences_are_spoken_faster_or_named_and_a_failure_stops_none(monkeypatch, notices):
    monkeypatch.setattr(speaking, "WAITS", (0.1, 0.3))
    monkeypatch.setattr(speaking, "TOO_LATE", 1.5)
    speeds = {}

    def speak(text, speed):
        speeds[text] = speed
        time.sleep({"first": 0.4, "second": 1.2}.get(text, 0))
        if text == "first":
            raise S2stError("the voice failed")
        return Audio(np.zeros(1), 8000)

    loudspeaker = SimpleNamespace(seconds_left=0, is_open=True, play=lambda audio: None)
    speaker = speaking.Speaker({"en": SimpleNamespace(speak=speak)}, loudspeaker, lambda: True)
    for text in "first", "second", "third":
        speaker.say(text, "en")
    speaker.finish()
    time.sleep(0.3)
    assert speeds == {"first": 1, "second": 1.7}
    expected = [
        "warning: the voice failed",
        "Behind: speaking faster.",
        "Too late to be spoken: third",
    ]
    assert notices == expected


def test_each_languages_record_has_both_speakers_at_once_and_replaces_nothing(tmp_path):
    earlier, record = Record(tmp_path, ["en", "es"]), Record(tmp_path, ["en", "es"])
    for start, (language, source, text) in enumerate(
        [("en", "Hi.", "Hola."), ("es", "Sí.", "Yes.")]
    ):
        words = (Word(source, 2 * start, 2 * start + 1, 1),)
        record.show(Segment(source, Translation(text, source, 0), words=words, language=language))
        record.show(Segment("unfinished", final=False))
    assert len(list(tmp_path.iterdir())) == 8
    assert {file.read_text() for file in tmp_path.glob("*.txt")} == {
        "",
        "Hi.\nYes.\n",
        "Hola.\nSí.\n",
    }
    subtitles = max(tmp_path.glob("*.es.srt"), key=lambda file: file.stat().st_size)
    assert [(cue.start, cue.text) for cue in pysubs2.load(subtitles)] == [
        (0, "Hola."),
        (2000, "Sí."),
    ]
    earlier.close()
    record.close()
