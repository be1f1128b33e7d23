"""Where the errors are: by speaker, by how well a segment was heard, by word and by segment."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from s2st.evaluation.experiment import Experiment
from s2st.evaluation.hearing import as_said
from s2st.metrics.scripts import space_characters, split_tokens
from s2st.metrics.words import spoken_words

COMMONEST, WORST, MOST_SPEAKERS = 15, 15, 100
WER_BANDS = {"0": 0, "1–15": 15, "16–30": 30, "31–50": 50, "over 50": np.inf}


class Group(NamedTuple):
    name: str
    segments: int
    wer: float | None  # of the one-best
    bleu: dict[str, float]  # by condition


def by_speaker(experiment: Experiment) -> list[Group]:
    members, spellings = defaultdict(list), dict[str, str]()
    for number, row in enumerate(experiment.manifest.rows):
        members[spellings.setdefault(row.speaker.casefold(), row.speaker)].append(number)
    largest = sorted(members, key=lambda name: -len(members[name]))[:MOST_SPEAKERS]
    return [_group(experiment, name, members[name]) for name in largest] if any(members) else []


def by_wer(experiment: Experiment) -> list[Group]:
    if not experiment.errors or not experiment.scorer:
        return []
    errors, words = experiment.errors["one-best"]["wer"].T
    bands = np.searchsorted(list(WER_BANDS.values()), 100 * errors / np.maximum(words, 1))
    members = {name: np.flatnonzero(bands == n).tolist() for n, name in enumerate(WER_BANDS)}
    return [_group(experiment, name, rows) for name, rows in members.items() if rows]


def _group(experiment: Experiment, name: str, rows: Sequence[int]) -> Group:
    scorer, listener = experiment.scorer, experiment.listener
    return Group(
        name,
        len(rows),
        listener.score_of("wer", experiment.errors["one-best"], rows) if listener else None,
        {
            n: scorer.score_of("bleu", one, rows)
            for n, one in experiment.statistics.items()
            if scorer
        },
    )


def confusions(experiment: Experiment) -> list[tuple[tuple[str, str], int]]:
    """Runs of words said, and what was heard instead."""
    if not experiment.said:
        return []
    found: Counter[tuple[str, str]] = Counter()
    for said, heard in zip(experiment.said, experiment.outputs["one-best"].sources, strict=True):
        one, other = (
            space_characters(line).split()
            for line in (said, as_said(heard, experiment.chain.source_language))
        )
        done, other_done = 0, 0
        for start, other_start, size in Levenshtein.editops(one, other).as_matching_blocks():
            pair = one[done:start], other[other_done:other_start]
            if any(pair) and max(map(len, pair)) <= 3:
                found[" ".join(pair[0]), " ".join(pair[1])] += 1
            done, other_done = start + size, other_start + size
    return found.most_common(COMMONEST)


def unknown_words(experiment: Experiment) -> list[tuple[str, int]]:
    translator, lines = experiment.chain.translator, next(iter(experiment.outputs.values())).sources
    assert translator
    found = Counter(word for line in lines for word in translator.unknown_words(line))
    return found.most_common(2 * COMMONEST)


def worst(experiment: Experiment, condition: str) -> list[int]:
    """The rows with the most edits, relative to a length that short ones cannot win by."""
    if experiment.scorer:
        errors, words = experiment.statistics[condition]["ter"].T
    else:
        errors, words = experiment.errors[condition]["wer"].T
    order = np.argsort(-errors / (words + 5), kind="stable")[:WORST]
    return order[errors[order] > 0].tolist()


def most_changed(experiment: Experiment, condition: str) -> list[int]:
    """The rows where this system and the other are furthest apart, either way."""
    if condition not in experiment.other or not experiment.scorer:
        return []
    theirs = experiment.scorer.statistics(experiment.other[condition])["ter"][:, 0]
    apart = np.abs(experiment.statistics[condition]["ter"][:, 0] - theirs)
    order = np.argsort(-apart, kind="stable")[:WORST]
    return order[apart[order] > 0].tolist()


def marked(line: str, other: str) -> Iterator[tuple[str, bool]]:
    """Each token with its space, and whether it differs from `other` beyond case and marks."""
    words = split_tokens(line)
    own, theirs = (
        ["".join(spoken_words(w)) for w in some] for some in (words, split_tokens(other))
    )
    blocks = Levenshtein.editops(own, theirs).as_matching_blocks()
    same = {start + n for start, _, size in blocks for n in range(size)}
    return ((word, n not in same) for n, word in enumerate(words))
