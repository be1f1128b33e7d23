"""Several systems' lines in, one out; and tuning how far each system is trusted."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import reduce
from itertools import pairwise

import numpy as np

from s2st_models.arrays import FloatArray, IntArray, offsets_of
from s2st_models.languages import language_of
from s2st_models.ngram.estimation import estimate
from s2st_models.progress import task
from s2st_models.text.folding import fold
from s2st_models.threads import in_parallel
from s2st_models.vocabulary import Sentences, encode_sentences, join_sentences, select_sentences
from s2st_mt.combination.ballot import SHARED, Ballot, ballot_of, starting_weights
from s2st_mt.combination.networks import Likeness
from s2st_mt.combination.search import Paths, best_paths
from s2st_mt.options import TuningOptions
from s2st_mt.tuning.metrics import METRICS, Candidates
from s2st_mt.tuning.pool import Pool, merge
from s2st_mt.tuning.risk import minimize_risk

LONGEST_LINE = 2000  # tokens
# Unlike the translator's tokens, these leave every sign as the systems wrote it.
_TOKEN = re.compile(r"\w+(?:(?:['’-]|(?<=\d)[.,:](?=\d))\w+)*|\S")
_STEM = 5  # letters
_VARIATIONS, _SCATTER = 4, 0.25  # of the weights, in each round, for paths that differ throughout
_DICTATING = 100.0
_CAUTION = 0.3  # scales the scores down for the optimiser, since a line's are large


class Combiner:
    def __init__(
        self, outputs: Sequence[Sequence[str]], language: str, reorders: bool = True
    ) -> None:
        """`outputs` has each system's lines."""
        self._segment, self._reorders = language_of(language).segment, reorders
        self._lines = list(zip(*outputs, strict=True))
        self.tokens = [list(map(self._tokenize, lines)) for lines in self._lines]
        text, self._words = encode_sentences([own for line in self.tokens for own in line])
        self._model = estimate(text, self._words, order=3).automaton
        stems = [fold(word)[:_STEM] for word in self._words.words]
        is_mark = np.array([not word[0].isalnum() for word in self._words.words])
        self._likeness = Likeness(np.unique(stems, return_inverse=True)[1], is_mark)

    def _tokenize(self, line: str) -> list[str]:
        return _TOKEN.findall(" ".join(self._segment(line)) if self._segment else line)

    def _ballot(self, line: int) -> Ballot:
        hypotheses = list(map(self._words.encode, self.tokens[line]))
        return ballot_of(hypotheses, self._likeness, self._reorders)

    def combine(self, weights: FloatArray, jobs: int) -> list[str]:
        def best(line: int) -> str:
            if not any(self.tokens[line]):
                return ""
            (words, starts), features = best_paths(self._ballot(line), self._model, weights)
            chosen = int((features @ weights).argmax())
            return self._written(
                line, self._words.decode(words[starts[chosen] : starts[chosen + 1]])
            )

        return list(in_parallel(best, range(len(self.tokens)), jobs))

    def _written(self, line: int, tokens: list[str]) -> str:
        """Two tokens touch if they do in most hypotheses; failing that, if each tends to."""
        touching = Counter[tuple[str, str]]()
        for text, own in zip(self._lines[line], self.tokens[line], strict=True):
            position = 0
            for before, token in pairwise(["", *own]):
                start = max(text.find(token, position), position)
                for key in ((before, token), (before, ""), ("", token)) if before else ():
                    touching[key] += 1 if start == position else -1
                position = start + len(token)

        def touch(before: str, token: str) -> bool:
            if touching[before, token] or (self._segment is None and (before + token).isalnum()):
                return touching[before, token] > 0
            sides = [(before, "")] * (before in "([¿¡“«$") + [("", token)] * (not token.isalnum())
            return self._segment is not None or any(touching[side] > 0 for side in sides)

        return "".join(
            " " * bool(before and not touch(before, token)) + token
            for before, token in pairwise(["", *tokens])
        )

    def tune(
        self, references: Sequence[Sequence[str]], options: TuningOptions, jobs: int
    ) -> tuple[FloatArray, float, float]:
        """The weights of the best round, and the metric before and with them."""
        metric, random = METRICS[options.metric], np.random.default_rng(options.seed)
        lines = [n for n, own in enumerate(self.tokens) if any(own)]
        numbers: dict[str, int] = {}

        def units(tokens: Sequence[str]) -> list[int]:
            return [numbers.setdefault(u, len(numbers)) for t in tokens for u in metric.units(t)]

        wanted = [_packed([units(self._tokenize(own[n])) for n in lines]) for own in references]
        spellings = _packed([units([word]) for word in self._words.words])
        ballots = list(in_parallel(self._ballot, lines, jobs))

        def paths(weights: FloatArray) -> Pool:
            found: list[Paths] = list(
                in_parallel(lambda b: best_paths(b, self._model, weights), ballots, jobs)
            )
            words, starts = join_sentences([own.text for own in found])
            spelled = select_sentences(spellings, words)
            sizes = [len(own.features) for own in found]
            candidates = Candidates(
                Sentences(spelled.words, spelled.starts[starts]),
                np.arange(len(sizes)).repeat(sizes),
            )
            statistics = metric.statistics(candidates, wanted).astype(np.float32)
            return Pool(np.vstack([own.features for own in found]), statistics, offsets_of(sizes))

        systems, rounds = len(self._lines[0]), []
        weights, trusting = starting_weights(systems), _DICTATING * np.eye(systems)
        # The pool starts with what each system would say if it alone were trusted.
        pool = reduce(
            merge, (paths(weights + np.pad(own, (len(SHARED), 2 * systems))) for own in trusting)
        )
        with task("Tuning", options.rounds + 1) as advance:
            for number in range(options.rounds + 1):
                rounds.append(((found := paths(weights)).metric_of_best(metric, weights), weights))
                pool = merge(pool, found)
                for _ in range(_VARIATIONS * (number < options.rounds)):
                    change = random.normal(0, _SCATTER, len(weights)) * (abs(weights) + 0.1)
                    pool = merge(pool, paths(weights + change))
                free = np.arange(len(weights)) > 0
                weights = minimize_risk(pool, metric, _CAUTION * weights, free, 0, jobs) / _CAUTION
                advance(1)
        score, weights = max(rounds, key=lambda result: result[0])
        return weights, abs(rounds[0][0]), abs(score)


def _packed(lines: Sequence[Sequence[int]]) -> Sentences:
    words: IntArray = np.array([unit for line in lines for unit in line], np.int32)
    return Sentences(words, offsets_of(list(map(len, lines))))
