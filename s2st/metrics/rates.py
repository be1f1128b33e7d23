"""Word error rate, and the position-independent error rate (Tillmann et al. 1997)."""

from collections import Counter
from collections.abc import Callable, Sequence
from importlib.metadata import version

import jiwer

from s2st.metrics.metric import References
from s2st.metrics.words import Style, spoken_words


def word_errors(words: list[str], reference: list[str]) -> int:
    found = jiwer.process_words(" ".join(reference), " ".join(words))
    return found.substitutions + found.deletions + found.insertions


def unordered_errors(words: list[str], reference: list[str]) -> int:
    return max(len(words), len(reference)) - (Counter(words) & Counter(reference)).total()


class _Rate:
    """Each line is held against the reference with which it has the fewest errors."""

    def __init__(
        self,
        name: str,
        errors: Callable[[list[str], list[str]], int],
        references: References,
        style: Style,
    ) -> None:
        self.name, self._errors, self._style = name, errors, style
        self.signature = f"nrefs:{max(map(len, references))}|case:lc|punct:no{style.unit_signature}"
        self._references = [
            list(filter(None, map(self._split_units, one))) or [[]] for one in references
        ]

    def statistics(self, segment: int, line: str) -> Sequence[float]:
        words = self._split_units(line)
        errors, minus_length = min(
            (self._errors(words, one), -len(one)) for one in self._references[segment]
        )
        return errors, -minus_length

    def _split_units(self, line: str) -> list[str]:
        return spoken_words(self._style.separate_units(line))

    def score(self, totals: Sequence[float]) -> float:
        return 100 * totals[0] / max(totals[1], 1)


def wer(references: References, style: Style) -> _Rate:
    rate = _Rate("WER", word_errors, references, style)
    rate.signature += f"|jiwer:{version('jiwer')}"
    return rate


def per(references: References, style: Style) -> _Rate:
    return _Rate("PER", unordered_errors, references, style)
