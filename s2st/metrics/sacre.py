"""BLEU, chrF and TER, by the statistics that sacrebleu's own significance tests use."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from rapidfuzz.distance import Levenshtein
from sacrebleu.metrics import BLEU, CHRF, TER
from sacrebleu.metrics.lib_ter import translation_edit_rate

from s2st.metrics.metric import References
from s2st.metrics.rates import unordered_errors
from s2st.metrics.words import Style
from s2st_models.errors import S2stError

_EXACT_UP_TO = 25  # words; sacrebleu's edit distance has a beam of this width


class _Sacrebleu:
    def __init__(self, name: str, metric: Any, references: References) -> None:
        self.name, self._metric = name, metric
        self._references = metric._cache_references(list(zip_longest(*references)))
        self.signature = str(metric.get_signature())

    def statistics(self, segment: int, line: str) -> Sequence[float]:
        line = self._metric._preprocess_segment(line)
        return self._metric._compute_segment_statistics(line, self._references[segment])

    def score(self, totals: Sequence[float]) -> float:
        return self._metric._compute_score_from_stats(totals).score


def create_bleu(style: Style) -> BLEU:
    try:
        return BLEU(style.lowercase, True, style.tokenizer)
    except RuntimeError as error:  # sacrebleu's report of a missing MeCab
        raise S2stError(
            f"the tokenizer {style.tokenizer} is not installed; "
            f"run `pip install 'sacrebleu[{style.tokenizer[:2]}]'`, or choose char"
        ) from error


def bleu(references: References, style: Style) -> _Sacrebleu:
    return _Sacrebleu("BLEU", create_bleu(style), references)


def chrf(references: References, style: Style) -> _Sacrebleu:
    return _Sacrebleu("chrF2", CHRF(lowercase=style.lowercase), references)


class Ter(_Sacrebleu):
    """The search for shifts is slow, so it is left out where bounds settle its result."""

    def __init__(self, references: References, style: Style) -> None:
        separated = [list(map(style.separate_units, lines)) for lines in references]
        super().__init__("TER", TER(), separated)
        self._style = style
        self.signature += style.unit_signature

    def statistics(self, segment: int, line: str) -> Sequence[float]:
        words = self._metric._preprocess_segment(self._style.separate_units(line)).split()
        references = self._references[segment]["ref_words"]
        fewest = float("inf")
        for bound, reference in sorted((unordered_errors(words, one), one) for one in references):
            if bound >= fewest:
                break
            is_short = max(len(words), len(reference)) < _EXACT_UP_TO
            if is_short and Levenshtein.distance(words, reference) <= bound + 1:
                fewest = min(fewest, Levenshtein.distance(words, reference))
            else:
                fewest = min(fewest, translation_edit_rate(words, reference)[0])
        return fewest, sum(map(len, references)) / len(references)
