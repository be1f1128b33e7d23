"""Recordings of synthesised words, strung together at random in several voices."""

import numpy as np
import pytest
import soundfile
import soxr

import s2st
from synthesised import pause, said

WORDS = "one two three four five six seven eight nine".split()


def strung(words, random, pitch=1.0, language="en"):
    """The samples, and when each word starts."""
    parts, starts = [pause(0.3)], []
    for word in words:
        starts.append(sum(map(len, parts)) / 16000)
        parts.append(soxr.resample(said(word, language), pitch * random.uniform(0.96, 1.04), 1))
        parts.append(pause(random.uniform(0.02, 0.15)))
    samples = np.concatenate([*parts, pause(0.3)])
    return (samples + random.normal(0, 0.003, len(samples))).astype(np.float32), starts


@pytest.fixture(scope="session")
def speak():
    return lambda text, **choices: strung(text.split(), np.random.default_rng(1), **choices)


@pytest.fixture(scope="session")
def record(tmp_path_factory):
    """Write a manifest of these texts, in mixed formats and rates; `written` stands in a row."""

    def write(texts, language="en", written=None, pitches=(0.9, 0.95, 1, 1.05, 1.1)):
        folder, random, rows = tmp_path_factory.mktemp("speech"), np.random.default_rng(0), []
        for number, text in enumerate(texts):
            pitch, (suffix, rate) = pitches[number % len(pitches)], FORMATS[number % len(FORMATS)]
            samples, _ = strung(text.split(), random, pitch, language)
            soundfile.write(
                folder / f"{number}.{suffix}", soxr.resample(samples, 16000, rate), rate
            )
            rows.append(
                f"{number}\t{number}.{suffix}\t{pitch}\t{(written or {}).get(number, text)}\n"
            )
        (folder / "train.tsv").write_text("id\taudio\tspeaker\ttext\n" + "".join(rows), "utf-8")
        return folder / "train.tsv"

    return write


FORMATS = [("wav", 16000), ("flac", 44100), ("wav", 22050)]


@pytest.fixture(scope="session")
def digits(record):
    """One row has another's transcript, one has figures and marks, and one's audio is broken."""
    texts = [" ".join(np.random.default_rng(n).choice(WORDS, 6)) for n in range(55)]
    texts[4], texts[5] = "one two three four five six", "seven one nine two"
    manifest = record(texts, written={4: "nine nine seven eight", 5: "Seven, 1, 9... TWO!"})
    (manifest.parent / "6.wav").write_bytes(b"RIFF")
    return manifest


@pytest.fixture(scope="session")
def trained(digits, tmp_path_factory):
    return s2st.train_recognizer(digits, "en", out=tmp_path_factory.mktemp("trained") / "digits")


@pytest.fixture(scope="session")
def hear():
    def heard(bundle, samples, language="en", **choices):
        found = s2st.transcribe(
            samples, language, rate=16000, recognizer=bundle, verbatim=True, **choices
        )
        return " ".join(segment.text for segment in found).lower().translate(dict.fromkeys(b".,?"))

    return heard
