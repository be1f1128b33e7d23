from itertools import pairwise

import numpy as np
import pytest
from scipy import signal

from s2st_asr.recognizer import SAMPLE_RATE
from s2st_asr.segmentation import Segmenter, Sound, segment
from speech_sets import read_clips
from synthesised import FIRST, SECOND, pause, said, talk

TIME = np.arange(20 * SAMPLE_RATE) / SAMPLE_RATE
WHITE = np.random.default_rng(0).standard_normal(len(TIME))
NOTES = 220 * 2 ** (np.random.default_rng(0).integers(0, 13, 80)[(TIME * 4).astype(int)] / 12)
TELEPHONE = signal.butter(8, [300, 3400], "bandpass", fs=SAMPLE_RATE, output="sos")


def spans(blocks):
    return [(speech.start, speech.end) for speech in segment(blocks)]


@pytest.mark.parametrize(
    "harm",
    [
        lambda samples: samples,
        lambda samples: samples / 1000,
        lambda samples: (samples * 20).clip(-1, 1),
        lambda samples: samples / 2 + 0.2,
        lambda samples: samples + 0.02 * WHITE[: len(samples)],
        lambda samples: signal.sosfilt(TELEPHONE, samples),
    ],
    ids=["clean", "very quiet", "clipped", "offset", "noisy", "telephone"],
)
def test_segments_hold_the_planted_sentences_and_little_else(harm):
    first_end = 1 + len(said(FIRST)) / SAMPLE_RATE
    planted = [(1, first_end), (first_end + 2, first_end + 2 + len(said(SECOND)) / SAMPLE_RATE)]
    for (start, end), (said_from, said_to) in zip(spans([harm(talk())]), planted, strict=True):
        assert said_from - 0.6 < start < said_from
        assert said_to < end < said_to + 0.7


@pytest.mark.parametrize(
    "sound",
    [
        0 * TIME,
        0.1 * WHITE,
        0.1 * WHITE * (TIME % 1 < 0.4),
        0.3 * np.sin(2 * np.pi * 440 * TIME) * (TIME % 2 < 1),
        0.3 * signal.chirp(TIME % 4, 100, 4, 3000),
        0.3 * signal.sawtooth(2 * np.pi * NOTES * TIME) * np.exp(-8 * (TIME % 0.25)),
    ],
    ids=["silence", "noise", "bursts", "beeps", "sweeps", "melody"],
)
def test_other_sounds_are_not_speech(sound):
    assert spans([sound]) == []


@pytest.mark.parametrize("seed", range(3))
def test_the_sizes_of_the_blocks_change_nothing(seed):
    samples = talk()
    cuts = np.sort(np.random.default_rng(seed).integers(0, len(samples), 300))
    for whole, pieced in zip(segment([samples]), segment(np.split(samples, cuts)), strict=True):
        assert whole.start == pieced.start
        np.testing.assert_array_equal(whole.samples, pieced.samples)


def test_speech_without_a_pause_is_cut_short_of_whispers_window_and_none_is_lost():
    samples = np.tile(said(SECOND), 45)
    found = spans([samples])
    assert max(end - start for start, end in found) < 25
    assert (found[0][0], found[-1][1]) == (0, len(samples) / SAMPLE_RATE)
    assert all(end == pytest.approx(start) for (_, end), (start, _) in pairwise(found))


def test_a_segment_comes_out_at_its_pause_and_not_at_the_end_of_the_stream():
    segmenter = Segmenter()
    assert not list(segmenter.push(Sound(said(FIRST))))
    assert len(list(segmenter.push(Sound(pause(1))))) == 1
    assert not list(segmenter.finish())


def test_no_samples_give_no_segments():
    assert spans([]) == spans([pause(0), pause(0.001)]) == []


def test_a_weak_voice_is_heard_after_a_strong_one(corpora):
    clips = sorted(read_clips(corpora / "spanish-speech/test.tsv"), key=lambda clip: clip.seconds)
    pieces = [np.pad(clip.samples, (0, 2 * SAMPLE_RATE)) for clip in clips[:45:5]]
    found = np.array(spans(pieces))
    for start, end in pairwise(np.cumsum([0, *map(len, pieces)]) / SAMPLE_RATE):
        assert ((found[:, 1] > start) & (found[:, 1] < end)).any()


def test_a_breath_before_a_sentence_is_not_its_onset(corpora):
    """Read speech begins loudly, so the level tells when."""
    errors = []
    for clip in read_clips(corpora / "librispeech/dev.tsv", 40):
        samples = np.concatenate([pause(1), clip.samples[: 3 * SAMPLE_RATE]])
        loud = np.argmax(np.abs(samples) > np.abs(samples).max() / 10) / SAMPLE_RATE
        errors.append(next(segment([samples])).onset - loud)
    assert np.mean(np.abs(errors) < 0.25) > 0.8
