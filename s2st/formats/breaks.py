"""Where a line or a cue is best broken."""

from collections.abc import Sequence
from itertools import accumulate

from s2st_models.languages import LANGUAGES

LINE = 42  # characters

# A break may be so much of the text's length off its place to follow a mark, to come before a new
# clause, or to keep an article or a preposition with its noun.
PULL = dict.fromkeys(".?!", 0.3) | dict.fromkeys(",;:", 0.2)
CLAUSE, DANGLING = 0.08, 0.2

_CLAUSES = frozenset(
    "and but or because that which who when where while if with in on for to "
    "y pero o porque que cuando donde mientras si con en para por".split()
)
_LEANING = frozenset().union(*(language.dangling for language in LANGUAGES.values())) | frozenset(
    "of to in on at for with from by his its i mr. mrs. dr. - "
    "una unos unas sus mis tu se le lo me no sr. sra.".split()
)


def breaks(words: Sequence[str], share: float = 0.5) -> list[int]:
    """The places between words, best first, for a break near this share of the text."""
    ends = list(accumulate(len(word) + 1 for word in words))

    def awkwardness(place: int) -> float:
        before, after = words[place - 1].lower(), words[place].lower()
        off = abs(ends[place - 1] / ends[-1] - share)
        if before in _LEANING:
            return off + DANGLING
        return off - PULL.get(before.rstrip("\"')")[-1:], CLAUSE * (after in _CLAUSES))

    return sorted(range(1, len(words)), key=awkwardness)


def lines_for(words: Sequence[str], most: int) -> list[str] | None:
    """The words on one line or, if `most` allows, on two; None if they do not fit."""
    text = " ".join(words)
    turns = [place for place, word in enumerate(words) if word == "-" and place]
    if len(text) <= LINE and not (turns and most > 1):
        return [text] if text else []
    if most == 1 or len(text) > 2 * LINE + 1:
        return None
    for place in [*turns, *breaks(words)]:
        lines = [" ".join(words[:place]), " ".join(words[place:])]
        if max(map(len, lines)) <= LINE:
            return lines
    return None
