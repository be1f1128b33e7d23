"""The embedded data against its makers' and others' readings of it, and both recognisers whole."""

import csv
import shutil
from concurrent.futures import ThreadPoolExecutor

import jiwer
import librosa
import numpy as np
import pocketsphinx
import pytest
import soundfile
from scipy.signal import lfilter
from scipy.special import logsumexp
from scipy.stats import norm

from s2st_asr import embedded
from s2st_asr.catalogue import load_recognizer
from s2st_asr.gmm.features import WARPS, power_spectra, spliced, with_differences
from s2st_asr.gmm.mixtures import VARIANCE_FLOOR
from s2st_asr.gmm.phones import Position
from s2st_asr.hybrid import acoustics
from s2st_asr.hybrid.letters import spell_greedily
from s2st_asr.recognizer import SAMPLE_RATE, Speech
from s2st_asr.sphinx.acoustic import read_codebooks, read_weights
from s2st_asr.sphinx.binary import LOG_UNIT
from s2st_asr.sphinx.definition import read_definition
from s2st_models.errors import S2stError
from s2st_models.lattice.paths import best_path, oracle_path
from s2st_models.vocabulary import encode_sentences
from s2st_models.wordlist import as_word_list
from synthesised import FIRST, SECOND, pause, said

SPHINX = embedded.sphinx_folder()


@pytest.fixture(scope="module")
def gmm():
    return load_recognizer("gmm", "en")


@pytest.fixture(scope="module")
def hybrid():
    return load_recognizer("hybrid", "en")


@pytest.fixture(params=["gmm", "hybrid"])
def recognizer(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def recordings(corpora):
    """Pairs of samples and transcript."""
    folder = corpora / "librispeech"
    with (folder / "dev.tsv").open(newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    return [(soundfile.read(folder / r["audio"], dtype="float32")[0], r["verbatim"]) for r in rows]


def hear(recognizer, samples, start=0.0):
    (utterance,) = recognizer.recognize([Speech(samples.astype(np.float32), start)])
    return utterance


def spoken(text=FIRST):
    return np.concatenate([pause(0.3), said(text), pause(0.3)])


def test_trigrams_agree_with_pocketsphinx(gmm):
    ours, random = gmm.space.language_model, np.random.default_rng(0)
    theirs = pocketsphinx.NGramModel.readfile(str(SPHINX / "en-us.lm.bin"))
    assert len(ours.vocabulary) == 72_548
    common = "i you the of a to know want in it is was that not do".split()
    words = [*random.choice(common, 1500), *random.choice(ours.vocabulary.words[3:], 500)]
    words = [*map(str, random.permutation(words)), "zyuganov's"]
    text = ["<s>", *words, "</s>"]
    expected = [theirs.prob(text[max(n - 2, 0) : n + 1][::-1]) for n in range(1, len(text))]
    scores = ours.word_scores(encode_sentences([words], ours.vocabulary)[0])
    assert scores == pytest.approx(np.array(expected) * LOG_UNIT, abs=1e-3)


def test_cepstra_agree_with_librosa(gmm):
    samples = np.random.default_rng(0).normal(0, 1000, SAMPLE_RATE)
    emphasised = lfilter([1, -0.97], 1, samples)
    mel = librosa.feature.melspectrogram(
        y=np.pad(emphasised, 51),  # librosa centres the window in the FFT's frame
        **{"sr": SAMPLE_RATE, "n_fft": 512, "hop_length": 160, "center": False, "win_length": 410},
        **{"window": np.hamming, "n_mels": 25, "fmin": 130, "fmax": 6800, "htk": True},
    )
    lifter = 1 + 11 * np.sin(np.pi * np.arange(13) / 22)  # librosa's counts from one
    expected = librosa.feature.mfcc(S=np.log(mel), n_mfcc=13).T * lifter
    front_end = gmm.model.front_end
    ours = front_end.cepstra(power_spectra(samples) @ front_end.filters[WARPS.index(1.0)])
    assert ours == pytest.approx(expected, abs=1e-3)


def test_differences_of_a_parabola():
    time = np.arange(10.0)
    features = spliced(np.outer(time**2, np.ones(13))) @ with_differences()
    assert features[3:7, ::13].tolist() == [[t * t, 8 * t, 16] for t in time[3:7]]


def test_the_acoustic_model_is_consistent_and_its_scores_exact(gmm):
    folder, (scorer, triphones) = SPHINX / "en-us", gmm.model.hmms
    means, variances = (read_codebooks(folder / name, 0)[0] for name in ("means", "variances"))
    definition, all_weights = read_definition(folder / "mdef"), read_weights(folder, 3)
    table, codebook = definition.table(), definition.phone_of_senones()
    assert means.shape == (42, 3, 128, 13)
    assert all_weights.sum(axis=2) == pytest.approx(1, abs=0.11)  # rounded down, to a byte
    assert (codebook[table] == np.arange(42)[:, None, None, None]).all()
    k, a, t = triphones.encode(["K", "AE", "T"])
    assert (table[Position.INTERNAL, a, k, t] >= triphones.stay.size).all()

    features = scorer.features(gmm.model.front_end.warped_cepstra(said(SECOND))[0])[::20]
    scores = np.concatenate(list(scorer.mixtures.score(features)))
    for state in np.random.default_rng(0).choice(table.size, 50):
        book, weights = codebook[table.flat[state]], all_weights[:, table.flat[state]]
        deviations = np.sqrt(np.maximum(variances[book], VARIANCE_FLOOR))
        densities = norm.logpdf(features.reshape(-1, 3, 1, 13), means[book], deviations)
        weights = weights / weights.sum(axis=1, keepdims=True)
        expected = logsumexp(densities.sum(axis=3), b=weights, axis=2).sum(axis=1)
        assert scores[:, triphones.senones.flat[state]] == pytest.approx(expected, abs=0.02)


def test_a_damaged_conversion_names_the_remedy(tmp_path, monkeypatch):
    monkeypatch.setenv("S2ST_CACHE", str(tmp_path))
    arguments = "thing", lambda: {"numbers": np.arange(100)}, lambda arrays: arrays["numbers"].sum()
    assert embedded.converted(*arguments) == 4950
    (file,) = tmp_path.rglob("numbers.npy")
    file.write_bytes(file.read_bytes()[:-8])
    with pytest.raises(S2stError, match="damaged; delete it"):
        embedded.converted(*arguments)
    shutil.rmtree(file.parent)
    assert embedded.converted(*arguments) == 4950


def test_synthesised_speech_at_any_level_with_times_in_the_recording(recognizer):
    utterance = hear(recognizer, spoken(), start=60)
    assert "like to know" in utterance.text
    assert best_path(utterance.lattice).words == tuple(word.text for word in utterance.words)
    times = [time for word in utterance.words for time in (word.start, word.end)]
    assert times == sorted(times)
    assert [times[0], times[-1]] == pytest.approx([60.3, utterance.end - 0.3], abs=0.2)
    assert hear(recognizer, spoken() / 4096).text == utterance.text


@pytest.mark.parametrize("length", [0, 1, 399, 400, 410, 800, 3 * SAMPLE_RATE])
def test_silence_noise_and_a_tone_give_no_words(recognizer, length):
    noise = np.random.default_rng(0).normal(0, 0.1, length)
    tone = np.sin(2 * np.pi * 440 / SAMPLE_RATE * np.arange(length))
    assert [hear(recognizer, sound).text for sound in (0 * noise, noise, tone)] == [""] * 3


def test_threads_get_what_one_alone_gets(recognizer):
    sounds = [spoken(FIRST), spoken(SECOND)]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda sound: hear(recognizer, sound).words, sounds * 2))
    assert together == [hear(recognizer, sound).words for sound in sounds] * 2


@pytest.mark.parametrize(("name", "most_errors"), [("gmm", 0.35), ("hybrid", 0.06)])
def test_real_speech_clean_and_clipped(request, recordings, name, most_errors):
    recognizer = request.getfixturevalue(name)
    sounds, truths = zip(*recordings[::12], strict=True)
    heard = list(recognizer.recognize(map(Speech, sounds)))
    errors = jiwer.wer(list(truths), [utterance.text for utterance in heard])
    assert errors < most_errors
    oracles = [oracle_path(u.lattice, t.split()).words for u, t in zip(heard, truths, strict=True)]
    assert jiwer.wer(list(truths), list(map(" ".join, oracles))) <= errors * 2 / 3
    clipped = np.clip(sounds[0] / np.abs(sounds[0]).max() * 4, -1, 1)
    assert jiwer.wer(truths[0], hear(recognizer, clipped).text) <= 0.5


def test_windows_join_without_losing_or_repeating_frames(hybrid, recordings, monkeypatch):
    samples, truth = recordings[1]
    monkeypatch.setattr(acoustics, "WINDOW", 150)
    blocks = list(hybrid.acoustics.score(samples))
    assert len(blocks) == 3
    assert sum(map(len, blocks)) == (len(samples) - 400) // 320 + 1
    assert spell_greedily(np.concatenate(blocks)).split() == truth.split()


@pytest.mark.parametrize("name", ["gmm", "hybrid"])
def test_a_listed_name_is_heard(request, recordings, name):
    samples = next(samples for samples, truth in recordings if truth == "illustration rusks")
    assert "rusks" not in hear(request.getfixturevalue(name), samples).text
    words = as_word_list(["Rusks", "São Tomé", "R2D2", "東京"], "en")
    assert hear(load_recognizer(name, "en", words=words), samples).words[-1].text == "rusks"
