import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

import s2st
from s2st.chain.coupling import coupled
from s2st.chain.inputs import Input, as_input
from s2st.chain.listening import End, listen
from s2st.chain.workers import LocalWorkers
from s2st_asr.recognizer import SAMPLE_RATE, Utterance, Word
from s2st_models.errors import BadInput
from s2st_models.lattice.graph import Arc, Lattice
from s2st_models.lattice.paths import nbest
from synthesised import FIRST, SECOND, pause, said, talk


@pytest.fixture(scope="module")
def chain():
    return s2st.Chain("en", recognizer="whisper-tiny", jobs=2)


def texts(segments):
    return [segment.text for segment in segments]


def test_a_path_an_array_and_audio_give_the_same(chain, tmp_path):
    soundfile.write(tmp_path / "a.wav", talk(), SAMPLE_RATE, "FLOAT")
    from_file = list(chain.stream(str(tmp_path / "a.wav")))
    assert from_file[0].text == FIRST
    assert from_file[0].start == pytest.approx(1, abs=0.35)
    for segments in (chain.stream(talk(), SAMPLE_RATE), chain.stream(s2st.Audio(talk(), 16000))):
        assert [segment.words for segment in segments] == [segment.words for segment in from_file]


def test_each_recording_gets_its_own_words_whatever_happens_to_the_others(chain, tmp_path):
    (tmp_path / "bad.wav").write_text("no sound")
    sounds = [np.tile(talk(), 3), said(FIRST), pause(3), tmp_path / "bad.wav", said(SECOND)]
    streams = chain.run([as_input(sound, SAMPLE_RATE) for sound in sounds])
    next(next(streams))  # and the rest of it is never read
    assert texts(next(streams)) == [FIRST]
    assert texts(next(streams)) == []
    with pytest.raises(BadInput, match=r"bad\.wav is not audio"):
        texts(next(streams))
    assert "need more water" in texts(next(streams))[0]


@pytest.mark.parametrize("recognizer", ["gmm", "whisper-tiny"])
def test_the_number_of_jobs_changes_nothing(recognizer):
    long = np.tile(talk(), 3)
    alone, shared = (
        s2st.transcribe(long, "en", rate=SAMPLE_RATE, recognizer=recognizer, jobs=jobs)
        for jobs in (1, 3)
    )
    assert len(alone) >= 3
    assert [segment.words for segment in shared] == [segment.words for segment in alone]


class Counter:
    """Hears one word in anything, at no cost."""

    def recognize(self, segments):
        for speech in segments:
            word = Word("word", speech.start, speech.end, 1)
            yield [Utterance(speech.start, speech.end, (word,), Lattice.from_words(["word"]))]


def test_memory_does_not_grow_with_the_length():
    block = np.concatenate([np.tile(said(FIRST), 5), pause(1)])
    recording = Input("audio", lambda advance: (block for _ in range(120)))
    workers = LocalWorkers(SimpleNamespace(load=lambda streams: Counter()), 2)
    tracemalloc.start()
    heard = sum(len(run) for run in listen([recording], workers) if not isinstance(run, End))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert heard == 120
    assert peak < 120 * block.nbytes / 3


def test_coupling_passes_on_one_path_the_best_few_or_all():
    arcs = [Arc(n, n + 1, word, -cost * 2**n) for n in range(6) for cost, word in enumerate("ab")]
    lattice = Lattice.from_arcs(arcs)
    every = [(path.words, path.score) for path in nbest(lattice, 100)]
    for coupling, count in [("best", 1), ("nbest", 20), ("lattice", 64)]:
        passed = nbest(coupled(lattice, coupling), 100)
        assert [(path.words, path.score) for path in passed] == every[:count]


def test_lines_of_text_come_back_one_for_one():
    segments = s2st.translate(["Where is the station?", "", "I have a dog."], "en", "es")
    assert texts(segments) == ["¿Dónde está la estación?", "", "Tengo un perro."]
    assert segments[0].source == "Where is the station?"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: s2st.transcribe(pause(1), "en"), "needs their rate"),
        (lambda: s2st.transcribe(np.zeros((2, 2, 2)), "en", rate=8000), "is not audio"),
        (lambda: s2st.transcribe(pause(1), "en", rate=16), "16 samples a second"),
        (lambda: s2st.transcribe(["Hello"], "en"), "text is not audio"),
        (lambda: s2st.translate("Hello there", "en", "es"), "cannot read Hello there"),
        (lambda: s2st.Chain("en", coupling="all"), "no coupling 'all'"),
        (lambda: s2st.Chain("en", jobs=0), "jobs cannot be 0"),
        (lambda: s2st.save([], "a.doc", "en"), "names no format"),
    ],
)
def test_misuse_gets_a_message(call, message):
    with pytest.raises(s2st.S2stError, match=message):
        call()
