import csv
import re
from itertools import pairwise

import jiwer
import numpy as np
import pytest
import soundfile
from faster_whisper import WhisperModel
from faster_whisper.feature_extractor import FeatureExtractor
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

from s2st_asr.catalogue import choose_recognizer, load_recognizer
from s2st_asr.coverage import CoverageRecognizer
from s2st_asr.recognizer import SAMPLE_RATE, Speech, Word
from s2st_asr.segmentation import segment
from s2st_asr.whisper import recognizer as whisper_recognizer
from s2st_asr.whisper.conversion import whisper_folder
from s2st_asr.whisper.features import FILTERS_FILE, log_mel
from s2st_asr.whisper.languages import LANGUAGES, get_max_token_rate, whisper_code
from s2st_asr.whisper.likeness import Likeness
from s2st_asr.whisper.loops import repeats, without_loops
from s2st_asr.whisper.network import Network
from s2st_asr.whisper.words import split_words, timed_words
from s2st_models.errors import S2stError
from s2st_models.lattice.paths import nbest
from s2st_models.wordlist import as_word_list
from synthesised import FIRST, SECOND, pause, said, talk


@pytest.fixture(scope="module")
def folder():
    return whisper_folder("whisper-tiny")


@pytest.fixture(scope="module")
def tokenizer(folder):
    return Tokenizer.from_file(str(folder / "tokenizer.json"))


@pytest.fixture(scope="module")
def english():
    return load_recognizer("whisper-tiny", "en")


def plain(text):
    return " ".join(re.findall(r"\w+", text.lower()))


def test_features_agree_with_faster_whispers(folder):
    samples = np.concatenate([said(FIRST), pause(8)])[: 8 * SAMPLE_RATE]
    ours = log_mel(said(FIRST), 800, np.load(folder / FILTERS_FILE))
    np.testing.assert_allclose(ours, FeatureExtractor()(samples)[:, :800], atol=1e-3)


def test_the_languages_are_the_models_own(tokenizer):
    tags = {token for token in tokenizer.get_vocab() if re.fullmatch(r"<\|[a-z]{2,3}\|>", token)}
    assert {f"<|{whisper_code(language)}|>" for language in LANGUAGES} == tags


def test_words_are_heard_where_they_were_planted(english):
    first, second = english.recognize(segment([talk()]))
    assert (plain(first.text), plain(second.text)) == (plain(FIRST), plain(SECOND))
    first_end = 1 + len(said(FIRST)) / SAMPLE_RATE
    assert first.words[0].start == pytest.approx(1, abs=0.35)
    assert first.words[-1].end == pytest.approx(first_end, abs=0.3)
    assert second.words[0].start == pytest.approx(first_end + 2, abs=0.35)
    times = [time for word in first.words + second.words for time in (word.start, word.end)]
    assert times == sorted(times)
    assert all(0 < word.confidence <= 1 for word in first.words)


def test_the_lattice_holds_the_words_and_worse_alternatives(english):
    (heard,) = english.recognize([Speech(said(FIRST), start=60)])
    best, *others = nbest(heard.lattice, 10)
    assert " ".join(best.words) == heard.text
    assert others
    assert all(other.score < best.score < 0 for other in others)
    assert heard.start <= heard.lattice.time.min() < heard.lattice.time.max() <= heard.end


def test_neighbours_in_a_batch_change_nothing(english):
    segments = [Speech(said(FIRST)), Speech(talk()), Speech(said(SECOND))]
    alone = [next(english.recognize([speech])).words for speech in segments]
    assert [heard.words for heard in english.recognize(segments)] == alone


@pytest.mark.parametrize(("short", "full"), [(2, 1), (20, 20)])
def test_a_decoder_that_loops_is_given_a_full_window_and_then_mended(
    english, monkeypatch, short, full
):
    """The model's own answers, repeated so many times in the short window and in the full."""
    search, copies = english.network.search, [short, full]

    def looping(states, most_tokens, beam, timestamps):
        ((best, *others),) = search(states, most_tokens)
        return [[best._replace(tokens=(best.tokens * copies.pop(0))[:most_tokens]), *others]]

    monkeypatch.setattr(english.network, "search", looping)
    (heard,) = english.recognize(segment([pause(1), said(FIRST), pause(1)]))
    assert (plain(heard.text), copies) == (plain(FIRST), [])


def test_a_long_passage_is_heard_to_its_end(english):
    text = (
        "Yes. Julian's last attempt to restore paganism by imperial influence had only proved that "
        "the squint-eyed pretender Congal resented her protecting manner, and the rulers of earth "
        "were fain to swim with the stream, beside the sparkling Mediterranean, in the morning."
    )
    (heard,) = english.recognize([Speech(said(text))])
    assert len(heard.words) > 0.8 * len(text.split())


def test_what_was_really_said_twice_is_kept(english):
    twice = np.concatenate([said(FIRST), pause(0.3), said(FIRST)])
    (heard,) = english.recognize([Speech(twice)])
    assert plain(heard.text) == plain(f"{FIRST} {FIRST}")


@pytest.mark.parametrize(
    ("tokens", "doubtful", "mended"),
    [
        ([1, 2, 2, 3], False, [1, 2, 2, 3]),
        ([1, 2, 3, 4, 1, 2, 3, 4], True, [1, 2, 3, 4, 1, 2, 3, 4]),
        ([9, 7, 7, 7, 7, 7, 8], True, [9, 7, 8]),
        ([9, *[1, 2, 3] * 70, 1, 2], True, [9, 1, 2, 3]),
    ],
)
def test_loops(tokens, doubtful, mended):
    assert (repeats(tokens), without_loops(tokens)) == (doubtful, mended)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 2), max_size=30))
def test_nothing_comes_three_times_in_a_row_once_loops_are_undone(tokens):
    left = without_loops(tokens)
    spans = [(at, size) for at in range(len(left)) for size in range(1, 11)]
    assert not any(left[at : at + size] * 3 == left[at : at + 3 * size] for at, size in spans)
    assert set(left) == set(tokens)


def test_punctuation_takes_no_time_and_a_pause_belongs_to_no_word(tokenizer):
    tokens = tokenizer.encode(" Yes, no.", add_special_tokens=False).ids
    yes, no = timed_words(tokenizer, tokens, [0, 0.3, 0.5, 5, 6], [0.5, 0.1, 0.8, 0.1])
    assert (yes.text, yes.start, yes.end, yes.confidence) == ("Yes,", 0, 0.3, 0.5)
    assert (no.text, no.end, no.confidence) == ("no.", 5, 0.8)
    assert no.start > 4


@pytest.mark.parametrize(
    ("text", "word_count"),
    [
        (" 今天天气很好，我们去公园吧。", 2),
        (" 私は本を読みました。", 1),
        (" วันนี้อากาศดีมาก ไปกันเถอะ", 2),
    ],
)
def test_timed_words_splits_unspaced_script_into_timed_parts(tokenizer, text, word_count):
    tokens = tokenizer.encode(text, add_special_tokens=False).ids
    boundaries = np.arange(len(tokens) + 1) / 10
    words = list(timed_words(tokenizer, tokens, boundaries, [0.9] * len(tokens)))
    assert [word.text for word in words] == split_words(text)
    assert len(words) == word_count
    parts = [part for word in words for part in word.parts]
    assert "".join(part.text for part in parts) == text.replace(" ", "")
    assert len(parts) >= 5
    assert all(part.text[0].isalnum() and part.start < part.end for part in parts)
    assert all(first.end <= second.start for first, second in pairwise(parts))


def test_recognize_splits_segment_that_reaches_token_limit(english, monkeypatch):
    monkeypatch.setattr(whisper_recognizer, "MAX_TOKENS", 11)
    samples = np.concatenate([said(FIRST), pause(0.3), said(SECOND)])
    (utterances,) = CoverageRecognizer(english).recognize(segment([samples]))
    assert [plain(utterance.text) for utterance in utterances] == [plain(FIRST), plain(SECOND)]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("hi", "मुझे कल सुबह डॉक्टर के पास जाना है क्योंकि मेरे सिर में बहुत दर्द है"),
        ("bn", "আমাকে কাল সকালে ডাক্তারের কাছে যেতে হবে কারণ আমার খুব মাথা ব্যথা"),
    ],
)
def test_max_token_rate_allows_fast_speech(tokenizer, language, text):
    seconds = len(text.split()) / 4
    assert 12 < len(tokenizer.encode(text).ids) / seconds < get_max_token_rate(language)


def test_real_spanish_is_heard_as_well_as_by_faster_whisper(corpora, folder):
    with (corpora / "spanish-speech/dev.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))[:6]
    ours, peer = load_recognizer("whisper-tiny", "es"), WhisperModel(str(folder), cpu_threads=1)
    our_texts, peer_texts = [], []
    for row in rows:
        samples, _ = soundfile.read(corpora / "spanish-speech" / row["audio"], dtype="float32")
        our_texts.append(plain(" ".join(u.text for u in ours.recognize(segment([samples])))))
        peer_texts.append(plain(" ".join(s.text for s in peer.transcribe(samples, "es")[0])))
    truth = [row["verbatim"] for row in rows]
    assert jiwer.wer(truth, our_texts) < min(jiwer.wer(truth, peer_texts) + 0.05, 0.35)


@pytest.mark.parametrize(
    ("heard", "terms", "expected"),
    [
        ("Ask Mr. Shamarida's wife.", ["Shimerda"], [(2, 3, "Shimerda's")]),
        ("(a gyro type)", ["daguerreotype"], [(0, 3, "(daguerreotype)")]),
        ("¿Y Chivon?", [("Siobhán", None, "shivon")], [(1, 2, "Siobhán?")]),
        ("in Tokyo", ["Tokyo", "Intokio"], []),
        ("New York Tymes", ["New York", "New York Times"], [(0, 3, "New York Times")]),
        ("nothing like it", ["Shimerda"], []),
    ],
)
def test_words_that_sound_like_a_term_are_found(heard, terms, expected):
    words = [Word(text, 0, 0, confidence=0.3) for text in heard.split()]
    misses = Likeness(as_word_list(terms, "en")).near_misses(words)
    actual = [(miss.span.start, miss.span.stop, miss.add_affixes(miss.term)) for miss in misses]
    assert actual == expected


def test_a_listed_name_is_heard_and_its_neighbours_are_left_alone(english):
    speech = [Speech(said("I would like to know more about Mister Pattersen."))]
    terms = ["Pattersen", "Morabo", "Lyketon", "<|endoftext|>", *(f"term {n}" for n in range(500))]
    favouring = load_recognizer("whisper-tiny", "en", words=as_word_list(terms, "en"))
    (before,), (after,) = english.recognize(speech), favouring.recognize(speech)
    assert "Pattersen" not in before.text
    assert after.text.startswith("I would like to know more about M")
    assert after.words[-1].text == "Pattersen."
    assert all(path.words[-1] == "Pattersen." for path in nbest(after.lattice, 5))


def test_a_damaged_model_says_how_to_replace_it(tmp_path):
    (tmp_path / "whisper").mkdir()
    (tmp_path / "whisper/model.bin").write_bytes(b"\6\0\0\0")
    with pytest.raises(S2stError, match="s2st models remove whisper`"):
        Network(tmp_path / "whisper", "en")


@pytest.mark.parametrize(
    ("name", "language", "message"),
    [
        ("gmm", "es", "gmm does not know 'es'; these do: whisper-tiny, whisper, whisper-small"),
        ("wisper", "en", "no recogniser 'wisper'; choose from gmm, hybrid"),
        (None, "xx", "no recogniser knows the language 'xx'"),
    ],
)
def test_a_wrong_choice_names_the_right_ones(name, language, message):
    with pytest.raises(S2stError, match=message):
        choose_recognizer(name, language)
