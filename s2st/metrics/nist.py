"""NIST (Doddington 2002), as mteval-v13a defines it for several references.

A matching n-gram earns log2(count of its first n - 1 words / its own count) in all references.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from s2st.metrics.metric import References
from s2st.metrics.sacre import create_bleu
from s2st.metrics.words import Style

ORDER = 5
_BETA = math.log(0.5) / math.log(1.5) ** 2  # two thirds of the length halve the score


class Nist:
    name = "NIST"

    def __init__(self, references: References, style: Style) -> None:
        self._tokenize = create_bleu(style)._preprocess_segment
        case = "lc" if style.lowercase else "mixed"
        self.signature = f"nrefs:{max(map(len, references))}|case:{case}|tok:{style.tokenizer}"
        self._references = [[self._tokenize(line).split() for line in one] for one in references]
        self._counts: Counter[tuple[str, ...]] = Counter()
        for words in (words for one in self._references for words in one):
            self._counts.update(_ngrams(words))
            self._counts[()] += len(words)

    def statistics(self, segment: int, line: str) -> Sequence[float]:
        words, references = self._tokenize(line).split(), self._references[segment]
        allowed = [Counter(_ngrams(reference)) for reference in references]
        earned, counts = [0.0] * ORDER, self._counts
        for ngram, count in Counter(_ngrams(words)).items():
            if ngram in counts and (most := max(one.get(ngram, 0) for one in allowed)):
                information = math.log2(counts[ngram[:-1]] / counts[ngram])
                earned[len(ngram) - 1] += min(count, most) * information
        sizes = [max(len(words) - n, 0) for n in range(ORDER)]
        return [*earned, *sizes, sum(map(len, references)) / len(references)]

    def score(self, totals: Sequence[float]) -> float:
        earned, sizes, wanted = totals[:ORDER], totals[ORDER:-1], totals[-1]
        if not sizes[0] or not wanted:
            return 0.0
        brevity = math.exp(_BETA * math.log(min(sizes[0] / wanted, 1)) ** 2)
        return brevity * sum(bits / max(size, 1) for bits, size in zip(earned, sizes, strict=True))


def _ngrams(words: list[str]) -> Iterator[tuple[str, ...]]:
    for n in range(1, ORDER + 1):
        yield from zip(*(words[shift:] for shift in range(n)), strict=False)
