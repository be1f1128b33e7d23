"""Word links for a corpus, their Pharaoh format, and their agreement with gold links."""

import re
from pathlib import Path
from typing import NamedTuple

from s2st_models.arrays import IntArray
from s2st_models.errors import S2stError
from s2st_models.files import read_lines

_LINK = re.compile(r"(\d{1,9})([-?p])(\d{1,9})", re.ASCII | re.IGNORECASE)

Link = tuple[int, int]


class Links(NamedTuple):
    source: IntArray  # (links,) int16 positions in the sentence, ascending
    target: IntArray  # (links,) int16
    starts: IntArray  # (sentences + 1,)

    def of(self, sentence: int) -> tuple[Link, ...]:
        span = slice(*self.starts[sentence : sentence + 2])
        return tuple(zip(self.source[span].tolist(), self.target[span].tolist(), strict=True))


class Gold(NamedTuple):
    sure: frozenset[Link]
    possible: frozenset[Link]  # the sure ones too


class Agreement(NamedTuple):
    precision: float
    recall: float
    f: float


def pharaoh(links: tuple[Link, ...]) -> str:
    return " ".join(f"{source}-{target}" for source, target in links)


def read_gold(path: Path) -> list[Gold]:
    """Read Pharaoh links, one sentence a line: `3-4` is sure, `3?4` or `3p4` only possible."""
    gold = []
    for number, line in enumerate(read_lines(path), 1):
        marked = []
        for text in line.split():
            if not (link := _LINK.fullmatch(text)):
                raise S2stError(f"{path}, line {number}: {text!r} is no link; write them as 3-4")
            marked.append((link[2], (int(link[1]), int(link[3]))))
        sure = frozenset(link for mark, link in marked if mark == "-")
        gold.append(Gold(sure, frozenset(link for _, link in marked)))
    return gold


def agreement(found: list[tuple[Link, ...]], gold: list[Gold]) -> Agreement:
    """Precision against the possible links and recall of the sure ones, in percent."""
    pairs = list(zip(found, gold, strict=True))
    allowed = sum(len(truth.possible.intersection(links)) for links, truth in pairs)
    needed = sum(len(truth.sure.intersection(links)) for links, truth in pairs)
    precision = 100 * allowed / max(sum(map(len, found)), 1)
    recall = 100 * needed / max(sum(len(truth.sure) for truth in gold), 1)
    return Agreement(precision, recall, 2 * precision * recall / (precision + recall or 1))
