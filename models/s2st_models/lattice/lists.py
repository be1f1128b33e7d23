"""N-best lists in Moses's format, read as lattices: `number ||| words ||| features ||| score`."""

import math
from collections import defaultdict
from pathlib import Path

from s2st_models.errors import S2stError
from s2st_models.files import read_lines
from s2st_models.lattice.graph import Lattice
from s2st_models.lattice.merging import ScoredPath, merge_paths
from s2st_models.lattice.nonspeech import is_nonspeech_token

LONGEST_GAP = 10_000  # sentences in a row with no entry


def read_nbest(path: Path) -> list[Lattice]:
    """One lattice for each number from 0 on. Without scores, each rank costs one nat."""
    entries: dict[int, list[ScoredPath]] = defaultdict(list)
    for line, text in enumerate(read_lines(path), 1):
        if not text.strip():
            continue
        try:
            first, words, *rest = filter(None, text.strip().split("|||"))
            paths = entries[number := int(first)]
            score = float(rest[min(len(rest) - 1, 1)]) if rest else -float(len(paths))
            if not math.isfinite(score) or not 0 <= number <= len(entries) + LONGEST_GAP:
                raise ValueError
        except ValueError:
            raise S2stError(
                f"{path}, line {line}: not an entry of an n-best list; write the sentence's number "
                "from 0, its words, any features and a log score, with ||| between them"
            ) from None
        # The format has no escape, so a bare `sp` may be a word that s2st exported.
        tokens = words.replace("&#124;", "|").split()
        paths.append(([t for t in tokens if t.isalpha() or not is_nonspeech_token(t)], score))
    return [merge_paths(entries[n] or [((), 0.0)]) for n in range(max(entries, default=-1) + 1)]
