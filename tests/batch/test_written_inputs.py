"""Subtitles and n-best lists as inputs."""

from pathlib import Path

import pysubs2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import s2st
from s2st.chain.segments import Cue
from s2st.chain.subtitles import read_subtitles, sentences_in

SRT = """1
00:00:01,000 --> 00:00:02,500
<i>I have a black</i>

2
00:00:02,600 --> 00:00:04,000
{\\an8}dog. Where is
the station?

3
01:00:05,000 --> 01:00:15,000
- Good morning, Mr. Smith.
- Thank you.
"""
VTT = """WEBVTT - a title

NOTE 1:00 is not a time

intro
00:01.000 --> 00:02.500 align:start
<v Ann>I have a <c.dark>black</c>

NOTE nor is this spoken

00:02.600 --> 00:04.000
dog. Where is
the station&#63;

last
01:00:05.000 --> 01:00:15.000
- Good morning, Mr. Smith.
- Thank you.
"""


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(text, name="a.srt"):
    Path(name).write_bytes(text.encode())
    return Path(name)


def test_whole_sentences_are_translated_and_the_times_are_kept():
    s2st.translate_files(saved(SRT), "en", "es", out=".", formats="srt,txt")
    assert Path("a.es.txt").read_text().splitlines()[:2] == [
        "Tengo un perro negro.",
        "¿Dónde está la estación?",
    ]
    original, cues = pysubs2.load("a.srt"), pysubs2.load("a.es.srt")
    assert [(cue.start, cue.end) for cue in cues] == [(cue.start, cue.end) for cue in original]
    assert [cue.plaintext for cue in cues[:2]] == [
        "Tengo un perro",
        "negro. ¿Dónde está la estación?",
    ]
    assert [line[:6] for line in cues[2].plaintext.splitlines()] == ["- Buen", "- Grac"]


@pytest.mark.parametrize(
    "text",
    [
        VTT,
        "\ufeff" + SRT.replace("\n", "\r\n"),
        SRT.replace("\n", "\r"),
        "My film\n\n" + SRT.replace("\n\n", "\n\n\n \n").rstrip(),
        SRT.replace("\n\n", "\n").replace(",", ".", 4).replace(" --> ", "-->"),
    ],
    ids=["vtt", "windows", "old mac", "title and empty rows", "typed"],
)
def test_subtitles_as_people_save_them_read_alike(text):
    assert read_subtitles(saved(text, "b.srt")) == read_subtitles(saved(SRT))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.srt", "Dear Sir,", "a.srt has no cues"),
        ("a.srt", SRT.replace("00:00:04,000", "four"), "line 6: these are not"),
        ("a.srt", SRT.replace("00:00:04,000", "00:00:01,000"), "line 6: these are not"),
        ("a.nbest", "0 ||| a ||| -1\nb\n", "line 2: not an entry"),
        ("a.nbest", "999999999 ||| a ||| -1\n", "line 1: not an entry"),
        ("a.nbest", "0 ||| a ||| nan\n", "line 1: not an entry"),
    ],
)
def test_a_broken_file_names_its_line(name, text, message):
    with pytest.raises(s2st.S2stError, match=message):
        s2st.translate(saved(text, name), "en", "es")


texts = st.lists(st.sampled_from(["we", "Go", "home.", "no?", "7", "[door]", "so..."]), min_size=1)


@settings(max_examples=100, derandomize=True)
@given(st.lists(st.tuples(st.integers(1, 5), texts), max_size=8))
def test_every_word_is_in_one_sentence_and_stays_in_its_cue(parts):
    cues = [Cue(5 * n, 5 * n + length, " ".join(words)) for n, (length, words) in enumerate(parts)]
    pieces = [cue for sentence in sentences_in(cues, "en") for cue in sentence.cues]
    assert [" ".join(p.text for p in pieces if p[:2] == cue[:2]) for cue in cues] == [
        cue.text for cue in cues
    ]


def test_an_nbest_list_is_a_lattice_for_each_number():
    text = "0 ||| i half a dog ||| x= 1 ||| -1.0\n0 ||| i have a dog ||| x= 2 ||| -1.1\n"
    text += "2 ||| thank you\n"
    found = s2st.translate(saved(text, "a.nbest"), "en", "es")
    assert [segment.text for segment in found] == ["Tengo un perro.", "", "Gracias."]
