"""No speech vanishes from the chain's outputs. The speech is synthesised, but for the cases."""

import json

import numpy as np
import pytest
import soundfile

import s2st
from s2st.chain.sentences import Said, sentences_of
from s2st.chain.speech_warnings import format_span
from s2st_asr.recognizer import SAMPLE_RATE, Span, Utterance, Word
from s2st_models.lattice.graph import Lattice
from speech_sets import normalise
from synthesised import FIRST, SECOND, pause, said

SPANISH = "La ciudad tiene mucha gente y pocos parques, pero todos los días hay mercado."


@pytest.fixture(scope="module")
def chain():
    return s2st.Chain("en", "es", recognizer="whisper-tiny")


@pytest.fixture(scope="module")
def cases(corpora):
    return corpora.parent / "cases" / "speech"


def create_utterance(text, start, **fields):
    texts = text.split()
    words = tuple(Word(text, start + i, start + i + 0.9, 1.0) for i, text in enumerate(texts))
    return Utterance(start, start + len(words), words, Lattice.from_words(texts), **fields)


def create_segments(chain, utterances):
    runs = sentences_of([utterances], lambda: chain.scribe, verbatim=False)
    return [segment for results in runs for segment in chain.spoken(results)]


def join_sources(segments):
    return " ".join(normalise(" ".join(segment.source for segment in segments if segment.final)))


def test_stream_keeps_each_repetition_of_sentence(chain):
    samples = np.tile(np.concatenate([said(FIRST), pause(0.3)]), 4)
    assert join_sources(chain.stream(samples, SAMPLE_RATE)) == " ".join(normalise(FIRST) * 4)


def test_unrecognized_span_becomes_segment_in_time_order_in_every_format(chain, tmp_path):
    utterances = [
        create_utterance("Hello there.", 0),
        create_utterance("", 5, unrecognized=(Span(5.0, 7.25),)),
        create_utterance("Thank you.", 10),
    ]
    segments = create_segments(chain, utterances)
    assert [segment.source for segment in segments] == ["Hello there.", "", "Thank you."]
    assert segments[1].translation.text == ""
    for suffix in "txt", "srt", "json", "slf", "nbest", "wav":
        s2st.save(segments, tmp_path / f"talk.{suffix}", "en", "es")
    lines = (tmp_path / "talk.txt").read_text().splitlines()
    assert lines[1] == "[unrecognised speech, 0:05.0 to 0:07.2]"
    cue = "00:00:05,000 --> 00:00:07,250\n[unrecognised speech]\n"
    assert cue in (tmp_path / "talk.srt").read_text()
    document = json.loads((tmp_path / "talk.json").read_text())
    assert [segment["warnings"] for segment in document["segments"]] == [
        [],
        [
            {
                "kind": "unrecognized_speech",
                "message": "speech from 0:05.0 to 0:07.2 was not recognised",
                "start": 5.0,
                "end": 7.25,
            }
        ],
        [],
    ]


def test_sentence_in_other_language_is_copied_with_warning_that_names_it(chain):
    utterances = [
        create_utterance("I said", 0),
        create_utterance("Je ne sais pas.", 2, language="fr"),
        create_utterance("Thank you.", 6),
    ]
    _, foreign, last = create_segments(chain, utterances)
    assert (foreign.language, foreign.text, last.text) == ("fr", "Je ne sais pas.", "Gracias.")
    assert [warning.message for warning in foreign.warnings] == [
        "speech from 0:02.0 to 0:05.9 is in French (fr), not English, and was left untranslated"
    ]


def test_interpret_both_ways_separates_replies_without_long_pause():
    samples = np.concatenate(
        [said(FIRST), pause(0.25), said(SPANISH, "es"), pause(0.25), said(SECOND)]
    )
    options = {"rate": SAMPLE_RATE, "both_ways": True, "recognizer": "whisper"}
    finals = [s for s in s2st.interpret([samples], "en", "es", **options) if s.final]
    assert [segment.language for segment in finals] == ["en", "es", "en"]
    assert "mucha gente" in finals[1].source


def test_unspaced_script_gives_timed_words_and_unspaced_text():
    chain = s2st.Chain("zh")
    parts = Word("你好", 0, 0.4, 1.0), Word("朋友，", 0.4, 1, 0.5)
    words = Word("你好朋友，", 0, 1, 0.5, parts), Word("再见。", 1.1, 2, 1.0)
    utterance = Utterance(0, 2, words, Lattice.from_words([word.text for word in words]))
    ((sentence,),) = sentences_of([[utterance]], lambda: chain.scribe, verbatim=False)
    assert isinstance(sentence, Said)
    assert (sentence.text, sentence.words) == ("你好朋友，再见。", (*parts, words[1]))


@pytest.mark.parametrize(
    ("span", "expected"),
    [((0, 59.96), "0:00.0 to 1:00.0"), ((3599.9, 3723.04), "59:59.9 to 1:02:03.0")],
)
def test_format_span(span, expected):
    assert format_span(*span) == expected


@pytest.mark.parametrize(
    ("name", "phrase", "count"),
    [
        ("ask-not", "ask not what your country", 1),
        ("three-speakers.en", "wounded her more than all the rest", 1),
        ("spanish-inside-english", "por favor", 1),
        ("said-three-times", "conference is locked", 3),
    ],
)
def test_transcribe_keeps_real_speech(cases, name, phrase, count):
    assert join_sources(s2st.transcribe(cases / f"{name}.flac", "en")).count(phrase) == count


def test_transcribe_names_language_of_real_foreign_speech(cases):
    samples, rate = soundfile.read(cases / "three-speakers.es.flac")
    segments = s2st.transcribe(samples, "en", rate=rate)
    assert "izquierda unida" in join_sources(segments)
    assert {segment.language for segment in segments if segment.words} == {"es"}
    assert "is in Spanish (es), not English" in segments[-1].warnings[0].message
