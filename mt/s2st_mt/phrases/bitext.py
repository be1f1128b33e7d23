"""Word-aligned text, seen token by token. Positions count from the start of the corpus."""

from typing import NamedTuple

import numpy as np

from s2st_models.arrays import IntArray
from s2st_models.vocabulary import Sentences
from s2st_mt.alignment.links import Links

UNLINKED = -1


class Side(NamedTuple):
    words: IntArray  # (tokens,)
    starts: IntArray  # (sentences + 1,)
    linked: IntArray  # (links,) each link's token on this side
    low: IntArray  # (tokens,) the first token of the other side that it is linked to, or UNLINKED
    high: IntArray  # (tokens,) the last


class Bitext(NamedTuple):
    source: Side
    target: Side

    @classmethod
    def of(cls, source: Sentences, target: Sentences, links: Links) -> "Bitext":
        in_source, in_target = (
            np.repeat(text.starts[:-1].astype(np.int32), np.diff(links.starts)) + position
            for text, position in ((source, links.source), (target, links.target))
        )
        return cls(_side(source, in_source, in_target), _side(target, in_target, in_source))


def _side(text: Sentences, own: IntArray, other: IntArray) -> Side:
    high = np.full(len(text.words), UNLINKED, np.int32)
    np.maximum.at(high, own, other)
    low = high.copy()
    np.minimum.at(low, own, other)
    return Side(text.words, text.starts, own, low, high)
