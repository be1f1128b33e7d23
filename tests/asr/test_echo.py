"""A synthesised voice from a simulated loudspeaker, with and without a person talking over it."""

import numpy as np
import pytest

from conditions import from_loudspeaker
from s2st_asr.echo.canceller import EchoCanceller
from s2st_asr.recognizer import SAMPLE_RATE
from s2st_asr.segmentation import Segmenter
from synthesised import FIRST, pause, said

LINES = ["Sí.", "La ciudad tiene mucha gente y pocos parques.", "Mañana iremos todos al mercado."]
ROOMS = {
    "near": {"delay": 0.04},
    "wireless": {"delay": 0.45},
    "cheap": {"delay": 0.15, "overdrive": 1.5, "drift": 5e-5},
}


@pytest.fixture(scope="module")
def played():
    return np.concatenate([part for line in LINES * 2 for part in (said(line, "es"), pause(1.4))])


def room(played, seed=0, **kind):
    random = np.random.default_rng(seed)
    return 0.05 * from_loudspeaker(played, random=random, **kind) + random.normal(
        0, 2e-4, len(played)
    )


def person_in(played):
    voice, start = said(FIRST) / 2, len(played) - 4 * SAMPLE_RATE
    return np.pad(voice, (start, len(played) - start - len(voice)))


def spans(sounds):
    segmenter = Segmenter()
    found = [speech for sound in sounds for speech in segmenter.push(sound)]
    return [(speech.start, speech.end) for speech in [*found, *segmenter.finish()]]


@pytest.mark.parametrize("kind", ROOMS.values(), ids=ROOMS)
def test_only_the_person_is_heard_and_clearly(played, kind):
    echo, person = room(played, **kind), person_in(played)
    sounds = list(EchoCanceller().clean(echo + person, played))
    (first, *_, last), ((start, end),) = np.flatnonzero(person), spans(sounds)
    assert start < first / SAMPLE_RATE < start + 0.8
    assert end > last / SAMPLE_RATE
    left = np.concatenate([sound.samples for sound in sounds])[first:last] - person[first:last]
    assert left.std() < echo[first:last].std() / 5


@pytest.mark.parametrize("before", [0, 1], ids=["headphones pulled out", "moved"])
def test_a_new_way_for_the_echo_is_not_taken_for_speech(played, before):
    heard = np.concatenate([before * room(played, delay=0.05), room(played, 1, delay=0.2)])
    assert spans(EchoCanceller().clean(heard, np.tile(played, 2))) == []


def test_with_headphones_no_sample_is_changed_or_lost_however_the_blocks_fall(played):
    played = np.concatenate([played, pause(2)])
    person, canceller = person_in(played), EchoCanceller()
    cuts = np.sort(np.random.default_rng(0).integers(0, len(played), 200))
    blocks = zip(np.split(person, cuts), np.split(played, cuts), strict=True)
    passed = np.concatenate([one.samples for block in blocks for one in canceller.clean(*block)])
    assert len(person) - len(passed) < 320
    np.testing.assert_array_equal(passed, person[: len(passed)])
