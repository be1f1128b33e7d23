import json
from itertools import pairwise

import numpy as np
import pysubs2
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

import s2st
from s2st.formats.cues import cues
from s2st.formats.timeline import Timeline
from s2st_asr.recognizer import Word
from s2st_models.lattice.merging import merge_paths
from s2st_models.lattice.paths import nbest
from s2st_models.lattice.slf import read_slf
from s2st_mt.translation import Translation


def spoken(text, start=0.0, pace=0.5, translation=None):
    """A segment whose words each take `pace` seconds."""
    starts = start + pace * np.arange(len(text.split()))
    words = tuple(Word(w, at, at + pace, 0.9) for w, at in zip(text.split(), starts, strict=True))
    lattice = merge_paths([(text.split(), -1.0), (["other"], -2.5)])
    translated = translation and Translation(translation, text, 0.0)
    return s2st.Segment(text, translated, start, words[-1].end, words, lattice)


@pytest.mark.parametrize("name", ["a.srt", "a.vtt"])
def test_subtitles_read_back_in_pysubs2(tmp_path, name):
    segments = [spoken("good day", 1.25, translation="Buen día."), spoken("bye", 3725)]
    s2st.save(segments, tmp_path / name, "en", "es")
    events = [(cue.start, cue.end, cue.plaintext) for cue in pysubs2.load(tmp_path / name)]
    assert events == [(1250, 2250, "Buen día."), (3_725_000, 3_726_000, "bye")]


def test_text_in_subtitles_stays_text(tmp_path):
    segments = [spoken("a", translation="<b>x</b> {\\an8} --> &\n\n2")]
    s2st.save(segments, tmp_path / "a.srt", "en")
    s2st.save(segments, tmp_path / "a.vtt", "en")
    assert (tmp_path / "a.srt").read_text().splitlines()[2:] == ["‹b›x‹/b› (⧵an8) --› & 2", ""]
    escaped = "&lt;b&gt;x&lt;/b&gt; {\\an8} --&gt; &amp; 2"
    assert (tmp_path / "a.vtt").read_text().splitlines()[3:] == [escaped, ""]


def test_a_long_transcript_breaks_at_its_punctuation_and_keeps_its_words_times():
    text = "When they entered the box on the left, the first act was already well under way there."
    first, second = cues(spoken(text, start=10))
    assert first == (10, 14, "When they entered the box on the left,")
    assert second == (14, 18.5, "the first act was already\nwell under way there.")


sentences = st.lists(st.sampled_from(["a", "word,", "longer.", "x" * 50]), min_size=1, max_size=60)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(sentences, sentences, st.floats(0.05, 9))
def test_cues_are_readable_and_lose_nothing(heard, translated, pace):
    segment = spoken(" ".join(heard), 5, pace, " ".join(translated))
    found = list(cues(segment))
    assert "".join("".join(cue.text.split()) for cue in found) == "".join(translated)
    for cue in found:
        assert len(cue.text.splitlines()) <= 2
        assert max(map(len, cue.text.splitlines())) <= 42
        assert 0 < cue.end - cue.start <= 7 + 1e-9
    times = [segment.start, *(time for cue in found for time in cue[:2]), segment.end]
    assert all(earlier <= later + 1e-9 for earlier, later in pairwise(times))


def test_json_and_nbest_list_the_lattices_paths(tmp_path):
    for name in ("a.json", "a.nbest", "a.slf"):
        s2st.save([spoken('sí "x"', 2), spoken("no")], tmp_path / name, "es")
    first, _ = json.loads((tmp_path / "a.json").read_bytes())["segments"]
    assert first["words"][1] == {"text": '"x"', "start": 2.5, "end": 3, "confidence": 0.9}
    assert [(a["text"], a["score"]) for a in first["alternatives"]] == [
        ('sí "x"', -1),
        ("other", -2.5),
    ]
    last = (tmp_path / "a.nbest").read_text().splitlines()[-1]
    assert last == "1 ||| other ||| acoustic= -2.5 language= 0 words= 1 ||| -2.5"
    assert [nbest(each, 1)[0].words for each in read_slf(tmp_path / "a.slf")] == [
        ("sí", '"x"'),
        ("no",),
    ]


def test_documents_without_segments_are_valid(tmp_path):
    for name in ("a.json", "a.vtt", "a.wav"):
        s2st.save([], tmp_path / name, "en")
    assert json.loads((tmp_path / "a.json").read_bytes())["segments"] == []
    assert (tmp_path / "a.vtt").read_text() == "WEBVTT\n\n"
    assert soundfile.info(tmp_path / "a.wav").frames == 0


def test_speech_waits_for_its_time_in_the_original(tmp_path):
    s2st.save([spoken("one", 2), spoken("two", 6)], tmp_path / "a.wav", "en")
    samples, rate = soundfile.read(tmp_path / "a.wav")
    assert set(np.flatnonzero(np.abs(samples) > 0.02) // rate) == {2, 6}


def test_a_failure_midway_leaves_the_old_file_and_no_draft(tmp_path):
    (tmp_path / "a.srt").write_text("old")
    with pytest.raises(s2st.S2stError, match="only speech has the times"):
        s2st.save([spoken("one"), s2st.Segment("untimed")], tmp_path / "a.srt", "en")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("a.srt", "old")]


def saved_cues(tmp_path, segments, **choices):
    s2st.save(segments, tmp_path / "a.srt", "en", "es", **choices)
    return [(cue.start, cue.end, cue.plaintext) for cue in pysubs2.load(tmp_path / "a.srt")]


def test_a_line_does_not_end_in_an_article_or_a_preposition():
    (cue,) = cues(spoken("Yesterday she finally sent the letter to her grandmother", pace=0.3))
    assert cue.text == "Yesterday she finally sent\nthe letter to her grandmother"


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(sentences, sentences, st.floats(0, 6)), max_size=4), st.booleans())
def test_no_cues_overlap_though_speakers_do(turns, bilingual):
    timeline, found, start = Timeline(bilingual), [], 0
    for heard, translated, later in turns:
        start += later
        found += timeline.add(spoken(" ".join(heard), start, 0.3, " ".join(translated).upper()))
    found += timeline.flush()
    assert all(one.end <= following.start for one, following in pairwise(found))
    assert all(0.39 < cue.end - cue.start < 7.001 for cue in found)
    lines = [cue.text.splitlines() for cue in found]
    assert all(len(two) <= 2 and max(map(len, two)) <= 42 for two in lines)
    wanted = "".join("".join(a) * bilingual + "".join(b).upper() for a, b, _ in turns)
    assert sorted("".join("".join(cue.text.split()) for cue in found)) == sorted(wanted)


def test_bilingual_cues_break_both_languages_at_the_same_thought(tmp_path):
    heard = "When the rain had stopped, we walked to the old station."
    translated = "Cuando paró la lluvia, caminamos a la vieja estación."
    found = saved_cues(tmp_path, [spoken(heard, translation=translated)], bilingual=True)
    assert found == [
        (0, 2500, "When the rain had stopped,\nCuando paró la lluvia,"),
        (2500, 5500, "we walked to the old station.\ncaminamos a la vieja estación."),
    ]


def test_a_long_translation_is_sped_up_to_end_before_the_next(tmp_path):
    text = "This sentence takes rather longer than the time that it has"
    room = s2st.speak(text, "en").seconds / 1.25
    s2st.save(
        [spoken("a", 0, translation=text), spoken("two", room + 0.1)], tmp_path / "a.wav", "en"
    )
    alone = s2st.speak("two", "en").seconds - 0.3  # without its closing pause
    assert soundfile.info(tmp_path / "a.wav").duration == pytest.approx(
        room + 0.1 + alone, abs=0.15
    )
