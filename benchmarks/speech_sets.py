"""The speech manifests of the corpora, and word error rates over them."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import jiwer
import numpy as np
import soundfile
import soxr
from num2words import num2words

from s2st_asr.recognizer import SAMPLE_RATE

# Recognisers and transcribers disagree on whether to abbreviate these.
SPELLED_OUT = {"en": {"mr": "mister", "mrs": "missus", "dr": "doctor", "ok": "okay"}}


class Clip(NamedTuple):
    name: str
    samples: np.ndarray  # (samples,) float32, mono, at SAMPLE_RATE
    verbatim: str

    @property
    def seconds(self) -> float:
        return len(self.samples) / SAMPLE_RATE


def read_rows(manifest: Path) -> list[dict[str, str]]:
    with manifest.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def read_clips(manifest: Path, limit: int | None = None) -> list[Clip]:
    """A manifest's recordings; a `limit` takes them evenly, so that all speakers stay."""
    rows = read_rows(manifest)
    if limit and limit < len(rows):
        rows = [rows[n * len(rows) // limit] for n in range(limit)]
    return [Clip(row["id"], _read(manifest.parent / row["audio"]), row["verbatim"]) for row in rows]


def _read(path: Path) -> np.ndarray:
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    return soxr.resample(samples.mean(axis=1), rate, SAMPLE_RATE)


def normalise(text: str, language: str = "en") -> list[str]:
    """The words as spoken: lower case, no punctuation, whole numbers and titles spelled out."""
    text = re.sub(r"(?<=\d)[,.](?=\d{3}\b)", "", text.lower().replace("’", "'"))
    text = re.sub(r"\d{1,15}", lambda number: f" {num2words(int(number[0]), lang=language)} ", text)
    spelled_out = SPELLED_OUT.get(language, {})
    return [spelled_out.get(word, word) for word in re.findall(r"\w+(?:'\w+)*", text)]


def word_errors(
    references: Sequence[str], hypotheses: Sequence[str], language: str = "en"
) -> tuple[int, int]:
    """The number of errors, and of reference words."""
    truth, heard = (
        [" ".join(normalise(text, language)) for text in texts]
        for texts in (references, hypotheses)
    )
    found = jiwer.process_words(truth, heard)
    missed = found.substitutions + found.deletions
    return missed + found.insertions, missed + found.hits


def word_error_rate(
    references: Sequence[str], hypotheses: Sequence[str], language: str = "en"
) -> float:
    """In percent."""
    errors, words = word_errors(references, hypotheses, language)
    return 100 * errors / words
