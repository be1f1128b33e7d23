"""The Python Lattice Format of Moses, cdec and Joshua: one lattice a line.

A line lists nodes, a node lists its arcs, and an arc is `('word', score, nodes to advance)`.
It looks like Python, but is only ever matched against patterns.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from s2st_models.errors import S2stError
from s2st_models.files import read_lines
from s2st_models.lattice.graph import EPSILON, Arc, Lattice
from s2st_models.lattice.nonspeech import is_nonspeech_token
from s2st_models.lattice.trimming import trimmed_lattice

NO_WORD = "*EPS*"

_WORD = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\""""
_SCORE = r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?"
_ARC = re.compile(rf"\(\s*+({_WORD})\s*+,((?:\s*+{_SCORE}\s*+,)++)\s*+(-?\d{{1,9}})\s*+,?\s*+\)")
_OUTLINE = re.compile(r"(?:\((?:\((?:A,?)*+\),?)*+\))?")  # a line with A for each arc
_ESCAPE = re.compile(r"\\(.)")
_LARGEST_SCORE = 1e30  # sums of them stay finite in float32
_ZERO_TOLERANCE, _MAX_PROBABILITY = 1e-4, 1.01  # allow for rounding by the writing program
_MIN_PROBABILITY_MAJORITY = 9  # scores in (0, 1] for each score that cannot be a probability


def read_plf(path: Path) -> list[Lattice]:
    """One lattice for each line, empty lines included."""
    lines, lattices = read_lines(path), list[Lattice]()
    try:
        lattices.extend(parse_plf(lines))
    except ValueError as error:
        line = len(lattices) + 1
        raise S2stError(f"{path}, line {line}: {error}; write the lattice again") from error
    return lattices


def parse_plf(lines: Sequence[str]) -> Iterator[Lattice]:
    """Yield a lattice for each of `lines`; raise ValueError on reaching an invalid one."""
    as_probabilities = _holds_probabilities(lines)
    return (_parse(line, as_probabilities) for line in lines)


def _holds_probabilities(lines: Iterable[str]) -> bool:
    """Return whether the scores are probabilities, as in Moses, and not logarithms.

    The scores vote, so that one outlier cannot change how the whole file is read. Scores near
    zero are valid in both conventions and do not vote.
    """
    probability_count = logarithm_count = 0
    for line in lines:
        for _, listed, _ in _ARC.findall(line):
            for score in _scores(listed):
                probability_count += _ZERO_TOLERANCE < score <= _MAX_PROBABILITY
                logarithm_count += not _is_probability(score)
    return probability_count > _MIN_PROBABILITY_MAJORITY * logarithm_count


def _is_probability(score: float) -> bool:
    return -_ZERO_TOLERANCE <= score <= _MAX_PROBABILITY


def _scores(listed: str) -> list[float]:
    return list(map(float, listed.split(",")[:-1]))


def _parse(line: str, as_probabilities: bool) -> Lattice:
    pieces = _ARC.split(line)
    between = pieces[::4]
    outline = "".join("A".join(between).split())
    if not _OUTLINE.fullmatch(outline) or outline.count("A") != len(between) - 1:
        raise ValueError("not a PLF lattice such as ((('sí', 0.6, 1), ('si', 0.4, 1),),)")
    end = max(outline.count("(") - 1, 0)
    node, arcs = 0, []
    for before, word, listed, distance in zip(*(pieces[n::4] for n in range(4)), strict=False):
        node += before.count(")")
        target, scores = node + int(distance), _scores(listed)
        if not node < target <= end:
            fault = "leads past the last node" if target > end else "makes a cycle"
            raise ValueError(f"the arc {word} {fault}")
        if as_probabilities and not all(map(_is_probability, scores)):
            raise ValueError(
                f"the arc {word} has a score outside 0 to 1, but the file's other scores are "
                "probabilities"
            )
        if as_probabilities and min(scores) <= 0:
            continue
        score = sum(map(math.log, scores) if as_probabilities else scores)
        if not abs(score) < _LARGEST_SCORE:
            raise ValueError(f"the score of the arc {word} is out of range")
        arcs.append(Arc(node, target, _unquote(word), score))
    return trimmed_lattice(arcs, 0, end)


def _unquote(quoted: str) -> str | None:
    word = quoted[1:-1]
    if word in ("", NO_WORD) or is_nonspeech_token(word):
        return None
    return _ESCAPE.sub(r"\1", word) if "\\" in word else word


def _quote(word: str) -> str:
    escaped = word.replace("\\", "\\\\").replace("'", "\\'")
    is_reserved = word == NO_WORD or is_nonspeech_token(word)
    return f"'\\{escaped}'" if is_reserved else f"'{escaped}'"


def format_plf(lattice: Lattice) -> str:
    """One line in Moses's convention: a path's probabilities multiply to its posterior."""
    from s2st_models.lattice.paths import node_scores  # reading needs no Numba

    _, to_end = node_scores(lattice, summed=True)
    shares = np.exp(lattice.scores + to_end[lattice.target] - to_end[lattice.source])
    shares = np.fmax(shares, np.finfo(float).tiny)  # an arc of probability zero would be dropped
    nodes = [""] * (lattice.nodes - 1)
    columns = (lattice.source, lattice.target, lattice.word, shares)
    for source, target, word, share in zip(*(column.tolist() for column in columns), strict=True):
        quoted = f"'{NO_WORD}'" if word == EPSILON else _quote(lattice.words[word])
        nodes[source] += f"({quoted},{share:.7g},{target - source}),"
    return "(" + "".join(f"({arcs})," for arcs in nodes) + ")"
