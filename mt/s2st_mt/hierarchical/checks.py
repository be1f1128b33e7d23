"""What the chart decoder takes on trust of a stored table."""

import numpy as np

from s2st_models.bundles import require
from s2st_models.vocabulary import BEGIN, END
from s2st_mt.phrases.table import PhraseTable


def check_gaps(table: PhraseTable, gap_word: int) -> None:
    """Each of a source's gaps is in its targets once, and no other is."""
    fault, first = "its rules' gaps do not fit together", table.first_child
    gaps, level = np.zeros(len(table.word), np.int64), slice(0, int(first[0]))
    gaps[gap_word] = 1
    while first[level.start] < first[level.stop]:
        children = slice(int(first[level.start]), int(first[level.stop]))
        require(children.start == level.stop, fault)
        inherited = gaps[level].repeat(np.diff(first[level.start : level.stop + 1]))
        gaps[children], level = inherited + (table.word[children] == gap_word), children
    of_rows = gaps.repeat(np.diff(table.first_row))
    require(of_rows.max() <= 2, fault)
    for number, marker in enumerate((BEGIN, END), 1):
        places = np.flatnonzero(table.tokens[:, 0] == marker)
        rows = np.searchsorted(table.first_token, places, "right") - 1
        require(np.array_equal(rows, np.flatnonzero(of_rows >= number)), fault)
