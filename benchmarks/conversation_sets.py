"""Seeded conversations joined from single clips, and the count of sentences lost from them."""

import zlib
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import jiwer
import numpy as np
import soundfile
import soxr

from conditions import CONDITIONS
from s2st_asr.recognizer import SAMPLE_RATE
from speech_sets import Clip, normalise, read_clips

MANIFESTS = {
    ("en", "dev"): ["librispeech/dev.tsv", "prompts/dev-en.tsv"],
    ("en", "test"): ["librispeech/test.tsv"],
    ("es", "dev"): ["spanish-speech/dev.tsv", "prompts/dev-es.tsv"],
    ("es", "test"): ["spanish-speech/test.tsv"],
}
SHORT_REPLY_MANIFESTS = {
    ("en", "dev"): "an4/train.tsv",
    ("en", "test"): "an4/test.tsv",
    ("es", "dev"): "prompts/dev-es.tsv",
    ("es", "test"): "spanish-speech/test.tsv",
}
MUSIC_DIRECTORY = Path("/usr/share/asterisk/moh")  # Debian's asterisk-moh-opsound-wav
MAX_TURN_SECONDS = 7.0
TURN_RMS = 0.05
TRIM_FRAME, TRIM_DECIBELS = SAMPLE_RATE // 50, -30


class Turn(NamedTuple):
    start: float  # seconds
    end: float
    text: str
    language: str


class Conversation(NamedTuple):
    samples: np.ndarray  # (samples,) float32, mono, at SAMPLE_RATE
    turns: list[Turn]


class Source(NamedTuple):
    """A trimmed clip at `TURN_RMS`."""

    samples: np.ndarray
    text: str
    language: str

    def attenuate(self, decibels: float) -> "Source":
        return self._replace(samples=self.samples * 10 ** (-decibels / 20))


def trim_clip(clip: Clip, language: str) -> Source:
    """Remove the leading and trailing frames below `TRIM_DECIBELS` of the loudest."""
    samples = clip.samples - clip.samples.mean()
    levels = samples[: len(samples) // TRIM_FRAME * TRIM_FRAME].reshape(-1, TRIM_FRAME).std(axis=1)
    active = np.flatnonzero(levels > levels.max() * 10 ** (TRIM_DECIBELS / 20))
    samples = samples[max(active[0] - 1, 0) * TRIM_FRAME : (active[-1] + 2) * TRIM_FRAME]
    return Source(samples * TURN_RMS / samples.std(), clip.verbatim, language)


@cache
def read_sentences(corpora: Path, language: str, split: str) -> list[Source]:
    """Return the clips of four words or more that last at most `MAX_TURN_SECONDS`."""
    clips = [clip for name in MANIFESTS[language, split] for clip in read_clips(corpora / name)]
    sources = [trim_clip(clip, language) for clip in clips if len(clip.verbatim.split()) >= 4]
    return [source for source in sources if len(source.samples) <= MAX_TURN_SECONDS * SAMPLE_RATE]


@cache
def read_short_replies(corpora: Path, language: str, split: str) -> list[Source]:
    """Return the clips with the fewest words: one, where there are any."""
    clips = read_clips(corpora / SHORT_REPLY_MANIFESTS[language, split])
    min_count = min(len(clip.verbatim.split()) for clip in clips)
    return [trim_clip(clip, language) for clip in clips if len(clip.verbatim.split()) == min_count]


@cache
def read_music() -> np.ndarray:
    tracks = [soundfile.read(path, dtype="float32") for path in sorted(MUSIC_DIRECTORY.iterdir())]
    return np.concatenate([soxr.resample(samples, rate, SAMPLE_RATE) for samples, rate in tracks])


def add_music(samples: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Mix in music 10 dB below `TURN_RMS`."""
    offset = random.integers(len(read_music()) - len(samples))
    music = read_music()[offset : offset + len(samples)]
    return samples + music / music.std() * TURN_RMS * 10 ** (-10 / 20)


def join_turns(sources: Sequence[Source], gap_seconds: float) -> Conversation:
    gap, margin = np.zeros(round(gap_seconds * SAMPLE_RATE)), np.zeros(SAMPLE_RATE // 2)
    pieces, turns, offset = [margin], [], len(margin)
    for samples, text, language in sources:
        times = offset / SAMPLE_RATE, (offset + len(samples)) / SAMPLE_RATE
        turns.append(Turn(*times, text, language))
        pieces += [samples, gap]
        offset += len(samples) + len(gap)
    return Conversation(np.concatenate([*pieces, margin], dtype=np.float32), turns)


class Scenario(NamedTuple):
    """Three turns; `middle` is another sentence, a short reply, or the first turn again."""

    middle: str = "sentence"
    attenuation: float = 0.0  # of the middle turn, in decibels
    gap_seconds: float = 0.0
    distort: Callable[[np.ndarray, np.random.Generator], np.ndarray] = CONDITIONS["clean"]


SCENARIOS = {
    "quick turns": Scenario(),
    "10 dB down": Scenario(attenuation=10),
    "echo": Scenario(attenuation=5, gap_seconds=0.2, distort=CONDITIONS["echo"]),
    "music beneath": Scenario(gap_seconds=0.2, distort=add_music),
    "short replies": Scenario("reply", gap_seconds=0.3),
    "repeats": Scenario("repeat", gap_seconds=0.3),
}


def draw_sources(
    sources: Sequence[Source], count: int, random: np.random.Generator
) -> list[Source]:
    """Draw `count` of `sources`, using each once before any is used again."""
    permutations = [random.permutation(len(sources)) for _ in range(count // len(sources) + 1)]
    return [sources[index] for index in np.concatenate(permutations)[:count]]


def build_conversations(
    corpora: Path, language: str, split: str, scenario: Scenario, count: int, seed: str
) -> list[Conversation]:
    random = np.random.default_rng(zlib.crc32(seed.encode()))
    sentences = draw_sources(read_sentences(corpora, language, split), 3 * count, random)
    conversations = []
    for index in range(count):
        first, middle, last = sentences[3 * index : 3 * index + 3]
        if scenario.middle == "reply":
            (middle,) = draw_sources(read_short_replies(corpora, language, split), 1, random)
        elif scenario.middle == "repeat":
            middle = last = first
        sources = [first, middle.attenuate(scenario.attenuation), last]
        samples, turns = join_turns(sources, scenario.gap_seconds)
        distorted = scenario.distort(samples, random).astype(np.float32)
        conversations.append(Conversation(distorted, turns))
    return conversations


def build_long_recording(corpora: Path, language: str, split: str, seconds: float) -> Conversation:
    """Join whole clips at their own levels, 0.5 s apart, in a seeded random order."""
    clips = [clip for name in MANIFESTS[language, split] for clip in read_clips(corpora / name)]
    clips = [clips[index] for index in np.random.default_rng(0).permutation(len(clips))]
    count = np.searchsorted(np.cumsum([clip.seconds + 0.5 for clip in clips]), seconds)
    return join_turns(
        [Source(clip.samples, clip.verbatim, language) for clip in clips[:count]], 0.5
    )


def build_two_way_conversation(corpora: Path, split: str, count: int, gap: float) -> Conversation:
    """Alternate `count` English and Spanish turns, `gap` seconds apart."""
    random = np.random.default_rng(0)
    sides = [
        draw_sources(read_sentences(corpora, language, split), count // 2, random)
        for language in ("en", "es")
    ]
    return join_turns([source for pair in zip(*sides, strict=True) for source in pair], gap)


def find_lost_turns(turns: Sequence[Turn], hypothesis: str, language: str) -> list[Turn]:
    """Return the `turns` missing from `hypothesis`, by one word alignment of all of them.

    A turn is lost if more than half of its words are deleted, or if it has four words or more
    and none is right.
    """
    references = [normalise(turn.text, language) for turn in turns]
    reference = " ".join(word for words in references for word in words)
    result = jiwer.process_words(reference, " ".join(normalise(hypothesis, language)))
    operations = [
        chunk.type
        for chunk in result.alignments[0]
        for _ in range(chunk.ref_start_idx, chunk.ref_end_idx)
    ]
    lost_turns, offset = [], 0
    for turn, words in zip(turns, references, strict=True):
        span, offset = operations[offset : offset + len(words)], offset + len(words)
        if 2 * span.count("delete") > len(span) or (len(span) >= 4 and "equal" not in span):
            lost_turns.append(turn)
    return lost_turns
