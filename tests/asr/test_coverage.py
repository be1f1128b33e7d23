"""`CoverageRecognizer` over scripted recognisers, whose phrases and errors are planted."""

from dataclasses import replace
from itertools import chain

import numpy as np
import pytest

from s2st_asr.activity import split_speech
from s2st_asr.coverage import CoverageRecognizer
from s2st_asr.recognizer import FRAME_SECONDS, HOP, Effort, Span, Speech, Utterance, Word
from s2st_models.lattice.graph import Lattice

WORD_FRAMES, PAUSE_FRAMES = 10, 8
START = 60.0


def plant_phrases(word_counts, pause_frames=PAUSE_FRAMES):
    """Return a segment of noise bursts, and the words of each of its phrases."""
    probabilities, phrases = [0.0] * PAUSE_FRAMES, []
    for phrase_index, word_count in enumerate(word_counts):
        phrases.append([])
        for word_index in range(word_count):
            start = START + len(probabilities) * FRAME_SECONDS
            end = start + WORD_FRAMES * FRAME_SECONDS
            phrases[-1].append(Word(f"p{phrase_index}w{word_index}", start, end, 1.0))
            probabilities += [0.9] * WORD_FRAMES
        probabilities += [0.0] * pause_frames
    envelope = np.repeat(probabilities, HOP)
    samples = np.random.default_rng(0).normal(0, 0.1, len(envelope)) * (envelope + 0.001)
    return Speech(samples.astype(np.float32), START, probabilities=np.array(probabilities)), phrases


class ScriptedRecognizer:
    """Returns the words of those phrases within a segment that `select_phrases` keeps."""

    def __init__(self, phrases, select_phrases):
        self.phrases, self.select_phrases, self.call_count = phrases, select_phrases, 0

    def recognize(self, segments, effort):
        for speech in segments:
            self.call_count += 1
            inside = [
                [
                    word
                    for word in phrase
                    if speech.start <= (word.start + word.end) / 2 < speech.end
                ]
                for phrase in self.phrases
            ]
            selected = self.select_phrases([phrase for phrase in inside if phrase])
            words = tuple(word for phrase in selected for word in phrase)
            lattice = Lattice.from_words([word.text for word in words])
            yield Utterance(speech.start, speech.end, words, lattice)


def recognize_segment(recognizer, speech, effort=Effort()):  # noqa: B008 (immutable)
    (utterances,) = CoverageRecognizer(recognizer).recognize([speech], effort)
    words = [word for utterance in utterances for word in utterance.words]
    return words, [span for utterance in utterances for span in utterance.unrecognized]


def test_recognize_decodes_covered_segment_once():
    speech, phrases = plant_phrases([5, 1, 6])
    recognizer = ScriptedRecognizer(phrases, lambda inside: inside)
    assert recognize_segment(recognizer, speech) == (list(chain(*phrases)), [])
    assert recognizer.call_count == 1


@pytest.mark.parametrize("middle_word_count", [1, 7])
@pytest.mark.parametrize(
    "select_phrases",
    [
        lambda inside: inside[:1],
        lambda inside: inside[-1:],
        lambda inside: inside[::2],
        lambda inside: inside if len(inside) == 1 else [],
    ],
    ids=["stops early", "starts late", "skips the middle", "gives nothing"],
)
def test_recognize_recovers_skipped_phrases(select_phrases, middle_word_count):
    speech, phrases = plant_phrases([5, middle_word_count, 6])
    recognizer = ScriptedRecognizer(phrases, select_phrases)
    assert recognize_segment(recognizer, speech) == (list(chain(*phrases)), [])


def test_recognize_reports_span_of_phrase_that_never_gives_words():
    speech, phrases = plant_phrases([5, 4, 6])
    recognizer = ScriptedRecognizer([phrases[0], phrases[2]], lambda inside: inside)
    words, spans = recognize_segment(recognizer, speech)
    assert words == phrases[0] + phrases[2]
    assert spans == [pytest.approx(Span(phrases[1][0].start, phrases[1][-1].end))]


def test_recognize_keeps_result_whose_words_are_only_mistimed():
    speech, phrases = plant_phrases([5, 4])
    early_words = [Word(w.text, phrases[0][-1].end, phrases[0][-1].end, 1.0) for w in phrases[1]]

    def mistime_second_phrase(inside):
        return [phrases[0], early_words] if len(inside) == 2 else inside

    recognizer = ScriptedRecognizer(phrases, mistime_second_phrase)
    assert recognize_segment(recognizer, speech) == (phrases[0] + early_words, [])
    assert recognizer.call_count == 3


def test_recognize_recovers_phrase_over_which_next_words_are_stretched():
    speech, (first, skipped, last) = plant_phrases([6, 5, 6])
    middle = (skipped[0].start + skipped[-1].end) / 2
    stretched = [
        replace(last[0], start=skipped[0].start, end=middle),
        replace(last[1], start=middle),
        *last[2:],
    ]
    recognizer = ScriptedRecognizer(
        [first, skipped, last], lambda inside: [first, stretched] if len(inside) == 3 else inside
    )
    assert recognize_segment(recognizer, speech) == (first + skipped + last, [])


def test_recognize_reports_long_span_whose_new_words_are_unconfident():
    speech, phrases = plant_phrases([5, 4, 6])
    phrases[1] = [replace(word, confidence=0.05) for word in phrases[1]]
    words, spans = recognize_segment(
        ScriptedRecognizer(phrases, lambda inside: inside[::2]), speech
    )
    assert words == phrases[0] + phrases[2]
    assert spans == [pytest.approx(Span(phrases[1][0].start, phrases[1][-1].end))]


def test_recognize_ignores_short_weakly_detected_phrase():
    speech, phrases = plant_phrases([5, 1, 6])
    first_frame = round((phrases[1][0].start - START) / FRAME_SECONDS)
    speech.probabilities[first_frame : first_frame + WORD_FRAMES] = 0.6
    recognizer = ScriptedRecognizer([phrases[0], phrases[2]], lambda inside: inside)
    assert recognize_segment(recognizer, speech) == (phrases[0] + phrases[2], [])


def test_recognize_rejects_unconfident_word_that_only_retry_gives():
    speech, phrases = plant_phrases([5, 1, 6])
    phrases[1] = [replace(phrases[1][0], confidence=0.1)]
    recognizer = ScriptedRecognizer(phrases, lambda inside: inside[::2])
    assert recognize_segment(recognizer, speech)[0] == phrases[0] + phrases[2]


def test_recognize_does_not_retry_withdrawn_request():
    speech, phrases = plant_phrases([5, 4])
    recognizer = ScriptedRecognizer(phrases, lambda inside: inside[:1])
    recognize_segment(recognizer, speech, Effort(is_wanted=lambda: False))
    assert recognizer.call_count == 1


@pytest.mark.parametrize("seed", range(40))
def test_recognize_returns_each_word_once_or_reports_its_time(seed):
    random = np.random.default_rng(seed)
    speech, phrases = plant_phrases(random.integers(1, 8, random.integers(1, 7)))
    recognizer = ScriptedRecognizer(
        phrases, lambda inside: [phrase for phrase in inside if random.random() < 0.6]
    )
    words, spans = recognize_segment(recognizer, speech)
    assert words == sorted(set(words), key=lambda word: word.start)
    for word in set(chain(*phrases)) - set(words):
        assert any(span.overlaps(Span(word.start, word.end)) for span in spans)


@pytest.mark.parametrize("seed", range(10))
def test_split_speech_partitions_samples_and_keeps_speech_in_each_part(seed):
    speech, _ = plant_phrases([3, 2, 4])
    times = np.random.default_rng(seed).uniform(speech.start - 1, speech.end + 1, 5)
    parts = split_speech(speech, times)
    assert sum(len(part.samples) for part in parts) == len(speech.samples)
    assert [part.start for part in parts[1:]] == pytest.approx([part.end for part in parts[:-1]])
    assert all(part.probabilities.max() > 0.5 for part in parts)
