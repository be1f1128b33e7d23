"""Linking the words of two texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from s2st.pictures import check_picture
from s2st.texts import Text, lines_of, name_of
from s2st_models.errors import S2stError
from s2st_models.files import atomic_file
from s2st_models.languages import check_language_code
from s2st_models.progress import notice
from s2st_models.text.tokens import tokenize
from s2st_models.threads import check_jobs
from s2st_models.vocabulary import encode_sentences
from s2st_mt.alignment import aligner
from s2st_mt.alignment.lexicon import LONGEST_SENTENCE
from s2st_mt.alignment.links import Agreement, Gold, Link, agreement, read_gold
from s2st_mt.corpus.reading import equally_long
from s2st_mt.options import AlignmentOptions


@dataclass(frozen=True)
class Alignment:
    source: tuple[str, ...]
    target: tuple[str, ...]
    links: tuple[Link, ...]  # (source word, target word), from 0

    def draw(self, path: str | Path, gold: Gold | None = None) -> None:
        """Save the matrix as a picture; gold links appear as rings."""
        from matplotlib.figure import Figure

        check_picture(Path(path))
        columns, rows = max(len(self.source), 1), max(len(self.target), 1)
        figure = Figure(figsize=(0.25 * columns, 0.25 * rows))
        axes = figure.add_axes((0, 0, 1, 1), xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5, -0.5))
        axes.xaxis.tick_top()
        axes.set_xticks(
            range(len(self.source)), self.source, rotation=60, ha="left", parse_math=False
        )
        axes.set_yticks(range(len(self.target)), self.target, parse_math=False)
        axes.tick_params(length=0)
        axes.vlines([i + 0.5 for i in range(columns)], -1, rows, color="0.85", linewidth=0.5)
        axes.hlines([j + 0.5 for j in range(rows)], -1, columns, color="0.85", linewidth=0.5)
        found, wanted = (
            np.reshape(list(links), (-1, 2))
            for links in (self.links, gold.possible if gold else ())
        )
        axes.scatter(found[:, 0], found[:, 1], 250, "#2b5d8a", marker="s", linewidths=0)
        axes.scatter(wanted[:, 0], wanted[:, 1], 90, "none", edgecolors="#f0932b", linewidths=2)
        with atomic_file(Path(path)) as draft:
            figure.savefig(draft, dpi=120, bbox_inches="tight")


def align(
    source: Text,
    target: Text,
    *,
    languages: tuple[str, str] | None = None,
    learn_from: tuple[Text, Text] | None = None,
    options: AlignmentOptions | None = None,
    jobs: int | None = None,
) -> list[Alignment]:
    """One alignment for each pair of lines, learned from them and from `learn_from`.

    A word is whatever lies between spaces, unless `languages` asks for tokenising.
    """
    jobs, pairs = check_jobs(jobs), _pairs(source, target, languages)
    everything = pairs + (_pairs(*learn_from, languages) if learn_from else [])
    usable = [
        n for n, pair in enumerate(everything) if all(0 < len(s) <= LONGEST_SENTENCE for s in pair)
    ]
    if not usable or usable[0] >= len(pairs):
        raise S2stError(
            f"{name_of(source)} and {name_of(target, 'its translation')} have nothing to align; "
            f"give lines of 1 to {LONGEST_SENTENCE} words"
        )
    if skipped := len(everything) - len(usable):
        notice(f"Pairs left unlinked, being empty or over {LONGEST_SENTENCE} words: {skipped:,}")
    sources, targets = (encode_sentences([everything[n][side] for n in usable]) for side in (0, 1))
    links = aligner.align(sources, targets, options or AlignmentOptions(), jobs)
    found = {n: links.of(sentence) for sentence, n in enumerate(usable) if n < len(pairs)}
    return [Alignment(*pair, found.get(n, ())) for n, pair in enumerate(pairs)]


def _pairs(
    source: Text, target: Text, languages: tuple[str, str] | None
) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
    names = [name_of(source, "the source"), name_of(target, "the target")]
    pairs = zip(*equally_long([lines_of(source), lines_of(target)], names), strict=True)
    if not languages:
        return [(tuple(one.split()), tuple(other.split())) for one, other in pairs]
    first, second = map(check_language_code, languages)
    return [(tuple(tokenize(one, first)), tuple(tokenize(other, second))) for one, other in pairs]


def gold_for(alignments: Sequence[Alignment], path: str | Path) -> list[Gold]:
    """The gold links in a Pharaoh file, after checking that they fit these sentences."""
    gold = read_gold(Path(path))
    if len(gold) < len(alignments) or any(truth.possible for truth in gold[len(alignments) :]):
        raise S2stError(
            f"{path} has {len(gold):,} lines but the text has {len(alignments):,}; give gold "
            "links for each line, and any further text with --learn-from"
        )
    for number, (pair, truth) in enumerate(zip(alignments, gold, strict=False), 1):
        for i, j in truth.possible:
            if i >= len(pair.source) or j >= len(pair.target):
                raise S2stError(
                    f"{path}, line {number}: {i}-{j} lies outside the sentences; "
                    "put the source word first and count from 0"
                )
    return gold[: len(alignments)]


def score_alignments(alignments: Sequence[Alignment], gold: str | Path) -> Agreement:
    """Precision, recall and F, in percent, against a Pharaoh file."""
    return agreement([pair.links for pair in alignments], gold_for(alignments, gold))
