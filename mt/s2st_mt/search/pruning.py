"""How much of the search space is explored (Zens and Ney 2008)."""

import math
from typing import NamedTuple


class Pruning(NamedTuple):
    observations: int  # observation pruning: translations tried for a source phrase
    candidates: int  # extensions scored in full for a stack
    hypotheses: int  # of those, how many are extended in turn
    coverages: int  # coverage pruning: distinct sets of translated words among them
    per_coverage: int  # lexical pruning: hypotheses that share such a set
    margin: float  # how far below the best a score may fall, in each of these


def pruning_for(beam: int, unit: float, translations: int = 1) -> Pruning:
    """All the limits from one number; `unit` is the weights' scale. A list needs a wider margin."""
    return Pruning(
        observations=min(4 + 2 * beam, 64),
        candidates=3 * beam + 2,
        hypotheses=beam,
        coverages=1 + 2 * beam // 3,
        per_coverage=1 + 2 * beam // 3,
        margin=unit * (2.0 + 0.5 * math.log2(beam) + 0.6 * math.log2(translations)),
    )
