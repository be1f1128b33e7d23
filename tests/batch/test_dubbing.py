"""The dub's timeline, with a fake voice."""

from pathlib import Path

import numpy as np
import pytest
import soundfile

import s2st
from s2st.formats.output import write_file
from s2st.formats.writer import Context


class FakeVoice:
    """Gives one second of sound for any text."""

    rate = 22_050

    def __init__(self):
        self.texts = []

    def speak(self, text, speed=1.0):
        self.texts.append(text)
        return s2st.Audio(np.full(round(self.rate / speed), 0.5, np.float32), self.rate)


@pytest.mark.parametrize(
    ("hours", "message"),
    [
        ((0, 10), "a.srt has a cue at 10:00:01, over 4 hours after the one at 00:00:01"),
        ((99, 99), "a.srt would last at least 99:00:01, and a WAV file holds 27:03:11"),
    ],
)
def test_mistyped_hour_fails_its_input_before_synthesis(tmp_path, monkeypatch, hours, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("s2st.voices.load_voice", lambda *arguments: voice)
    voice, cue = FakeVoice(), "1\n{0}:00:01,000 --> {0}:00:02,000\n{1}\n\n"
    Path("a.srt").write_text("".join(cue.format(hour, "Good morning.") for hour in hours))
    Path("b.srt").write_text(cue.format(0, "Thank you."))
    failed, done = s2st.translate_files(".", "en", "es", out="out", formats="wav").outcomes
    assert message in failed.fault
    assert (voice.texts, done.written) == (["Gracias."], (Path("out/b.es.wav"),))


def test_wordless_segment_does_not_change_dub(tmp_path):
    first, last = s2st.Segment("one", start=0.0, end=0.4), s2st.Segment("two", start=3.0, end=4.0)
    wordless = s2st.Segment("", start=0.5, end=2.9)
    for name, segments in ("plain", [first, last]), ("wordless", [first, wordless, last]):
        write_file(segments, "wav", tmp_path / name, Context("en", None, voice=FakeVoice()))
    assert soundfile.info(tmp_path / "plain").duration == 4
    assert (tmp_path / "wordless").read_bytes() == (tmp_path / "plain").read_bytes()
