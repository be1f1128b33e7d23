import json

import numpy as np
import pytest
import soundfile
from praatio import textgrid

import s2st

TEXT = "seven people waited near the station"


def test_planted_starts_are_found_in_a_short_and_a_long_recording(speak):
    for text in TEXT, f"{TEXT} " * 12:
        samples, starts = speak(text)
        words = s2st.align_speech(samples, [text], rate=16000).words
        assert [word.text for word in words] == text.split()
        assert np.percentile(abs(np.array([w.start for w in words]) - starts), 80) < 0.08


def test_other_languages_borrow_english_phones_and_bundles_use_their_own(speak, trained):
    samples, starts = speak("mañana llega mucha gente", language="es")
    words = s2st.align_speech(samples, ["Mañana llega mucha gente."], "es", rate=16000).words
    assert [word.start for word in words] == pytest.approx(starts, abs=0.12)
    samples, starts = speak("five nine two")
    words = s2st.align_speech(samples, ["5 9 2"], rate=16000, recognizer=trained.bundle).words
    assert [word.start for word in words] == pytest.approx(starts, abs=0.1)


def test_every_format_and_the_picture(speak, run_s2st, tmp_path):
    soundfile.write(tmp_path / "my talk.wav", speak("she said twenty five")[0], 16000)
    (tmp_path / "said.txt").write_text('\ufeffShe said —\r\n"25".\r\n', "utf-8")
    timed = s2st.align_speech(tmp_path / "my talk.wav", tmp_path / "said.txt")
    timed.save(tmp_path / "talk.TextGrid")
    grid = textgrid.openTextgrid(str(tmp_path / "talk.TextGrid"), includeEmptyIntervals=False)
    assert [tuple(one) for one in grid.getTier("words").entries] == [
        (word.start, word.end, text)
        for word, text in zip(timed.words, ["She", "said", '"25".'], strict=True)
    ]
    assert [one.label for one in grid.getTier("phones").entries][:5] == "SH IY S EH D".split()
    assert json.loads(timed.written("json"))["words"][2]["phones"][-1]["text"] == "V"
    done = run_s2st("align", "my talk.wav", "said.txt", "--picture", "talk.png", cwd=tmp_path)
    first = timed.words[0]
    assert done.stdout.startswith(
        f"my_talk 1 {first.start:.2f} {first.end - first.start:.2f} She\n"
    )
    assert (tmp_path / "talk.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("text", "message"),
    [("...", "no words"), ("word " * 300, "does not fit"), ("mummy moon " * 4, "does not fit")],
)
def test_a_transcript_that_was_not_said_is_refused(speak, text, message):
    with pytest.raises(s2st.S2stError, match=message):
        s2st.align_speech(speak(TEXT)[0], [text], rate=16000)
