"""A development set, translated under any weights into pools of scored candidates."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain
from typing import TypeAlias

import numpy as np

from s2st_models.arrays import FloatArray, IntArray, offsets_of
from s2st_models.errors import S2stError
from s2st_models.text.sentences import balance_marks, split_sentences
from s2st_models.text.tokens import detokenize, is_word, tokenize
from s2st_models.threads import in_parallel
from s2st_models.vocabulary import Sentences, Vocabulary, join_sentences, select_sentences
from s2st_mt.model import Model
from s2st_mt.options import Options
from s2st_mt.search.graphs import Graphs, join_graphs
from s2st_mt.source.reading import Item
from s2st_mt.translator import Translator
from s2st_mt.tuning.metrics import Candidates, Metric
from s2st_mt.tuning.pool import Pool

Source: TypeAlias = Item | list[Item]  # a list holds the sentences of one recording

_BATCH = 125  # lines
_LONGEST_REFERENCE = 1000  # tokens


@dataclass(frozen=True)
class _Spelling:
    """How tokens become the metric's units. Case is left out, as no feature decides it."""

    language: str
    metric: Metric
    punctuation: bool

    def units(self, lines: Iterable[Sequence[str]], numbers: dict[str, int]) -> Sentences:
        """New units are added to `numbers`."""
        units, lengths = [], []
        for line in lines:
            written = (t if t.isalpha() else detokenize([t], self.language) for t in line)
            written = (token for token in written if self.punctuation or is_word(token))
            own = [unit for token in written for unit in self.metric.units(token.lower())]
            units += [numbers.setdefault(unit, len(numbers)) for unit in own]
            lengths.append(len(own))
        return Sentences(np.array(units, np.int32), offsets_of(lengths))


@lru_cache(2)
def _spelled(words: Vocabulary, spelling: _Spelling) -> tuple[Sentences, dict[str, int]]:
    """Kept, since adapting tries many models with one vocabulary."""
    numbers: dict[str, int] = {}
    return spelling.units(([word] for word in words.words), numbers), numbers


class DevelopmentSet:
    """Sources as graphs and references as the metric's units, prepared once for all rounds."""

    def __init__(
        self,
        model: Model,
        sources: Sequence[Source],
        references: Sequence[Sequence[str]],
        metric: Metric,
        punctuation: bool = True,
    ) -> None:
        self.translator = Translator(model)
        self.metric = metric
        self.language = model.target_language
        lines = [
            [piece for item in items for piece in self.translator.reader.pieces(item)]
            for items in (one if isinstance(one, list) else [one] for one in sources)
        ]
        tokens = [[self._tokenize(line) for line in reference] for reference in references]
        usable = [
            number
            for number, (pieces, *wanted) in enumerate(zip(lines, *tokens, strict=True))
            if pieces and 0 < max(map(len, wanted)) <= _LONGEST_REFERENCE
        ]
        if not usable:
            raise S2stError("there is nothing to tune on; give sentences that have translations")
        self.size = len(usable)
        spelling = _Spelling(self.language, metric, punctuation)
        known, numbers = _spelled(model.lm.vocabulary, spelling)
        units = partial(spelling.units, numbers=dict(numbers))
        self.references = [units(reference[n] for n in usable) for reference in tokens]
        encoded = self.translator.encoder.encode([piece for n in usable for piece in lines[n]])
        self.graphs = join_graphs(encoded.graphs, offsets_of([len(lines[n]) for n in usable]))
        self.words = [word for n in usable for piece in lines[n] for word in piece.words]
        self.known_words = len(model.lm.vocabulary)
        copies = (encoded.copies.get(arc, ()) for arc in range(len(encoded.spellings)))
        self.spellings = join_sentences([known, units(copies)])

    def _tokenize(self, line: str) -> list[str]:
        sentences = split_sentences(tokenize(line, self.language))
        return list(chain.from_iterable(map(balance_marks, sentences)))

    def score(self, weights: Mapping[str, float], jobs: int) -> float:
        weights = self.translator.model.on_topic(weights, self.words)
        return self.translate(weights, Options(), jobs).metric_of_best(self.metric)

    def translate(self, weights: Mapping[str, float], options: Options, jobs: int) -> Pool:
        """Each sentence's n-best list, best first."""

        def translate_batch(start: int) -> tuple[FloatArray, FloatArray, IntArray]:
            first_arc = self.graphs.first_arc[start : start + _BATCH + 1]
            graphs: Graphs = self.graphs._replace(first_arc=first_arc)
            decoded = self.translator.decode(graphs, weights, options)
            found, (words, first_word) = decoded.derivations, decoded.target_words()
            units = select_sentences(
                self.spellings, np.where(words < 0, self.known_words - 1 - words, words)
            )
            sizes = np.diff(found.first)
            candidates = Candidates(
                Sentences(units.words, units.starts[first_word]),
                np.repeat(start + np.arange(len(sizes)), sizes),
            )
            statistics = self.metric.statistics(candidates, self.references).astype(np.float32)
            return decoded.totals(), statistics, sizes

        batches = in_parallel(translate_batch, range(0, self.size, _BATCH), jobs)
        features, statistics, sizes = map(np.concatenate, zip(*batches, strict=True))
        return Pool(features, statistics, offsets_of(sizes))
