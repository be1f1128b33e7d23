"""The Python side of live interpreting, on synthesised speech."""

import time
from itertools import pairwise

import numpy as np
import pytest
import soxr

import s2st
from s2st.live import following
from s2st.live.conversation import Conversation
from s2st.live.following import Draft, Follower, Pause
from s2st.live.options import LONG, LONGEST
from s2st_asr.recognizer import SAMPLE_RATE, Utterance, Word
from s2st_asr.segmentation import Cuts, Segmenter, Sound
from s2st_models.lattice.graph import Lattice
from synthesised import FIRST, SECOND, pause, said, talk


@pytest.fixture(scope="module")
def interpreter():
    return s2st.Interpreter("en", "es", recognizer="whisper-tiny")


def blocks(samples, size=512):
    return (samples[start : start + size] for start in range(0, len(samples), size))


def in_real_time(samples, speed=1):
    began = time.monotonic()
    for number, block in enumerate(blocks(samples), 1):
        time.sleep(max(began + number * 512 / SAMPLE_RATE / speed - time.monotonic(), 0))
        yield block


def finals(segments):
    return [segment for segment in segments if segment.final]


def utterance(text, start=0.0):
    words = [Word(w, start + n / 4, start + (n + 1) / 4, 1) for n, w in enumerate(text.split())]
    return Utterance(start, start + len(words) / 4, tuple(words), Lattice.from_words(text.split()))


def test_words_show_while_they_are_said_and_the_sentence_comes_at_its_pause(interpreter):
    sound, fed = np.concatenate([pause(0.5), said(FIRST), pause(20)]), []
    source = (fed.append(block) or block for block in in_real_time(sound))
    partials = []
    for segment in interpreter.stream(source, SAMPLE_RATE):
        if segment.final:
            break
        partials.append(segment)
    assert (segment.source, segment.language) == (FIRST, "en")
    assert "más" in segment.text
    assert sum(map(len, fed)) < len(sound) / 2
    assert partials
    assert all(partial.source.startswith(partial.settled) for partial in partials)


def test_any_rate_layout_and_block_size_gives_the_sentences(interpreter):
    stereo = np.tile((soxr.resample(talk(), SAMPLE_RATE, 48_000) * 30_000).astype("i2")[:, None], 2)
    for given, rate in (blocks(stereo, 333), 48_000), ([pause(0), talk()], SAMPLE_RATE):
        first, second = finals(interpreter.stream(given, rate))
        assert first.source == FIRST
        assert first.start == pytest.approx(1, abs=0.25)
        assert "more water" in second.source
    assert list(interpreter.stream([], SAMPLE_RATE)) == []


def test_each_language_is_put_into_the_other_with_the_word_list_turned_round():
    spanish = said("La ciudad tiene mucha gente y pocos parques.", "es")
    sound = np.concatenate([said(SECOND), pause(1), spanish])
    words = {"water": "aguardiente", "borough": "ciudad"}
    choices = {"both_ways": True, "recognizer": "whisper-tiny", "words": words}
    first, second = finals(s2st.interpret([sound], "en", "es", rate=SAMPLE_RATE, **choices))
    assert (first.language, second.language) == ("en", "es")
    assert "aguardiente" in first.text
    assert "borough" in second.text


def test_words_settle_when_drafts_agree_and_a_hesitation_cuts_no_sentence(interpreter):
    conversation = Conversation(interpreter.chains)

    def take(event):
        return [(one.final, one.source, one.settled) for one in conversation.take(event, False)]

    assert take(Draft([utterance("I pat")])) == [(False, "I pat", "")]
    assert take(Draft([utterance("I put it")])) == [(False, "I put it", "I")]
    assert take(utterance("I put it on the")) == [(False, "I put it on the", "I put it on the")]
    assert take(Pause(is_long=False)) == []
    take(utterance("table.", 2))
    assert take(Pause(is_long=False)) == [(True, "I put it on the table.", "")]
    take(Draft([utterance("you")]))
    assert take(utterance("")) == [(False, "", "")]


class Slow:
    """Takes three times as long as the speech, unless it is hurried."""

    def recognize(self, segments, effort):
        for speech in segments:
            time.sleep(0 if effort.width == "hurried" else 3 * (speech.end - speech.start))
            yield utterance("word", speech.start)


def test_when_behind_the_search_is_narrowed_and_no_sentence_is_lost(monkeypatch):
    monkeypatch.setattr(following, "BEHIND", 0.3)
    monkeypatch.setattr(following, "CAUGHT_UP", 0.2)
    recognizer = Slow()
    follower, heard, behind = Follower(recognizer, Cuts(pause=0.3)), [], []
    for block in in_real_time(np.tile(np.concatenate([said("Water."), pause(0.45)]), 7)):
        heard += follower.push(Sound(block))
        behind.append(follower.is_behind)
    heard += follower.finish()
    starts = [event.start for event in heard if isinstance(event, Utterance)]
    assert len(starts) == 7
    assert starts == sorted(starts)
    assert any(behind)


def test_speech_with_no_pause_is_cut_between_words():
    words = [said(word) for word in "remember elephants umbrella following newspaper".split()] * 12
    edges = np.cumsum([len(word) + 2000 for word in words]) / SAMPLE_RATE
    sound = np.concatenate([np.pad(word, (0, 2000)) for word in words])
    found = list(Segmenter(Cuts(0.4, LONG, LONGEST)).push(Sound(sound)))
    assert len(found) >= 2
    assert all(one.end == pytest.approx(following.start) for one, following in pairwise(found))
    assert all(np.abs(edges - 0.0625 - speech.end).min() < 0.08 for speech in found)


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"pause": 0}, "pause cannot be 0"),
        ({"both_ways": True, "recognizer": "gmm"}, "gmm does not know 'es'"),
        ({"back_translator": "es-en"}, "only with --both-ways"),
    ],
)
def test_misuse_gets_a_message(choices, message):
    with pytest.raises(s2st.S2stError, match=message):
        s2st.Interpreter("en", "es", **choices)
