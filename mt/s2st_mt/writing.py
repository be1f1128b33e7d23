"""From derivations to written translations."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from s2st_models.languages import language_of
from s2st_models.text.sentences import balance_marks
from s2st_models.text.tokens import detokenize
from s2st_mt.features import feature_names
from s2st_mt.model import Model
from s2st_mt.options import Options
from s2st_mt.phrases.table import is_gap
from s2st_mt.search.decoded import Decoded
from s2st_mt.search.derivations import NO_ARC
from s2st_mt.source.encoding import Encoded
from s2st_mt.source.reading import Piece
from s2st_mt.translation import Phrase, Translation


class Writer:
    """Writes out the derivations of one call of the decoder."""

    def __init__(self, model: Model, encoded: Encoded, decoded: Decoded, options: Options) -> None:
        self.model, self.spellings, self.decoded = model, encoded.spellings, decoded
        self.names = (
            *feature_names(model.weights),
            *(model.second_pass.weights if model.second_pass else ()),
        )
        self.found = found = decoded.derivations
        words, starts = decoded.target_words()
        known, language = model.lm.vocabulary.words, model.target_language
        copies = {
            arc: tokens[0] if len(tokens) == 1 else detokenize(tokens, language)
            for arc, tokens in encoded.copies.items()
        }
        self._words, self._language, self._agreed = words, language_of(language), set[int]()
        self.tokens = [known[word] if word >= 0 else copies[-1 - word] for word in words.tolist()]
        self.starts = starts.tolist()
        self.scores = found.score.tolist()
        self.first = found.first.tolist()
        arcs = found.arcs[: decoded.first_arc[-1]]
        for position in np.flatnonzero(np.isin(arcs, encoded.lost_capital)).tolist():
            self._restore_capital(position)
        self.totals = decoded.totals().tolist() if options.details or options.nbest else None
        each_step = np.arange(len(found.steps) + 1)
        self.by_step = decoded.features(each_step).tolist() if options.details else None

    def derivations(self, graph: int) -> range:
        """The numbers of one sentence's derivations, best first."""
        return range(self.first[graph], self.first[graph + 1])

    def distinct(self, numbers: Iterable[int]) -> Iterator[int]:
        seen = set()
        for number in numbers:
            if (target := tuple(self.target(number))) not in seen:
                seen.add(target)
                yield number

    def source(self, number: int) -> list[str]:
        return [self.spellings[arc] for arc in self._path(number)]

    def target(self, number: int) -> list[str]:
        """With its words made to agree; copies and forced words stay as they are."""
        first, stop = self.starts[number : number + 2]
        if number not in self._agreed:
            self._agreed.add(number)
            for place, word in self._language.agree(self.tokens[first:stop]):
                if self._words[first + place] >= 0:
                    self.tokens[first + place] = word
        return self.tokens[first:stop]

    def translation(self, number: int, piece: Piece) -> Translation:
        words = self.source(number) if piece.lattice else piece.words
        source = detokenize(words, self.model.source_language) if piece.is_speech else ""
        text = detokenize(balance_marks(self.target(number)), self.model.target_language)
        return Translation(
            piece.recase(self._language.contracted(text)),
            source and piece.recase(source),
            self.scores[number],
            tuple(self._phrases(number)) if self.by_step else (),
            dict(zip(self.names, self.totals[number], strict=False)) if self.totals else {},
        )

    def _symbols(self, first_step: int, stop_step: int) -> list[int]:
        """The arcs and gaps of some steps."""
        first, stop = self.decoded.first_arc[[first_step, stop_step]]
        return self.found.arcs[first:stop].tolist()

    def _path(self, number: int) -> list[int]:
        return sorted(set(self._symbols(*self.found.first_step[number : number + 2])) - {NO_ARC})

    def _tokens_of(self, number: int, step: int) -> list[int]:
        first, stop = self.starts[number : number + 2]
        return (first + np.flatnonzero(self.decoded.spelled.step[first:stop] == step)).tolist()

    def _links(self, step: int, tokens: list[int]) -> list[tuple[int, int]]:
        """Between its arcs and its tokens."""
        masks = self.model.table.links[self.decoded.spelled.place[tokens]].tolist()
        return [
            (arc, token)
            for symbol, arc in enumerate(self._symbols(step, step + 1))
            for token, mask in zip(tokens, masks, strict=True)
            if mask >> symbol & 1 and arc != NO_ARC
        ]

    def _restore_capital(self, position: int) -> None:
        step = int(np.searchsorted(self.decoded.first_arc, position, side="right")) - 1
        number = int(np.searchsorted(self.found.first_step, step, side="right")) - 1
        links = self._links(step, self._tokens_of(number, step))
        for token in [token for arc, token in links if arc == self.found.arcs[position]][-1:]:
            self.tokens[token] = self.tokens[token][0].upper() + self.tokens[token][1:]

    def _phrases(self, number: int) -> Iterator[Phrase]:
        assert self.by_step
        position, first = {arc: n for n, arc in enumerate(self._path(number))}, self.starts[number]
        for step in range(*self.found.first_step[number : number + 2].tolist()):
            symbols, tokens = self._symbols(step, step + 1), self._tokens_of(number, step)
            arcs = [arc for arc in symbols if arc != NO_ARC]
            yield Phrase(
                source_span=(position[arcs[0]], position[arcs[-1]] + 1),
                target_span=(tokens[0] - first, tokens[-1] + 1 - first),
                source=tuple(self.spellings[arc] for arc in arcs),
                target=tuple(self.tokens[token] for token in tokens),
                links=tuple((position[i], j - first) for i, j in self._links(step, tokens)),
                features=dict(zip(self.names, self.by_step[step], strict=False)),
                rule=self._rule(step, symbols, tokens) if NO_ARC in symbols else "",
                depth=int(self.found.steps["depth"][step]),
            )

    def _rule(self, step: int, symbols: list[int], tokens: list[int]) -> str:
        table, row, gaps = self.model.table, self.found.steps["row"][step], iter((1, 2))
        source = [f"[{next(gaps)}]" if arc == NO_ARC else self.spellings[arc] for arc in symbols]
        words = iter(self.tokens[token] for token in tokens)
        own = table.tokens[table.first_token[row] : table.first_token[row + 1], 0].tolist()
        return " ".join([*source, "→", *(f"[{w}]" if is_gap(w) else next(words) for w in own)])


def _shifted(phrase: Phrase, source: int, target: int) -> Phrase:
    return replace(
        phrase,
        source_span=(phrase.source_span[0] + source, phrase.source_span[1] + source),
        target_span=(phrase.target_span[0] + target, phrase.target_span[1] + target),
        links=tuple((i + source, j + target) for i, j in phrase.links),
    )


def join_sentences(
    sentences: Sequence[list[Translation]], given: str | None, nbest: int
) -> Translation:
    """One translation of a whole line, from the ranked translations of each of its sentences."""
    if not nbest:
        return _in_a_row([ranked[0] for ranked in sentences], given)
    lines: dict[str, Translation] = {}
    for choice in _best_combinations(sentences, nbest):
        line = _in_a_row(choice, given)
        lines.setdefault(line.text, line)
    alternatives = tuple(lines.values())
    return replace(alternatives[0], alternatives=alternatives)


def _best_combinations(
    sentences: Sequence[list[Translation]], count: int
) -> list[list[Translation]]:
    best: list[tuple[float, tuple[tuple[int, int], ...]]] = [(0.0, ())]  # loss, (sentence, rank)s
    for number, ranked in enumerate(sentences):
        changed = [
            (loss + ranked[0].score - other.score, (*changes, (number, rank)))
            for place, (loss, changes) in enumerate(best, 1)
            for rank, other in enumerate(ranked[1 : count // place], 1)
        ]
        best = heapq.nsmallest(count, best + changed)
    ranks = [dict(changes) for _, changes in best]
    return [[ranked[rank.get(n, 0)] for n, ranked in enumerate(sentences)] for rank in ranks]


def _in_a_row(parts: Sequence[Translation], given: str | None) -> Translation:
    source = " ".join(part.source for part in parts) if given is None else given
    if len(parts) == 1:
        return Translation(
            parts[0].text, source, parts[0].score, parts[0].phrases, parts[0].features
        )
    phrases: list[Phrase] = []
    features: Counter[str] = Counter()
    source_tokens = target_tokens = 0
    for part in parts:
        features.update(part.features)
        phrases += [_shifted(phrase, source_tokens, target_tokens) for phrase in part.phrases]
        source_tokens += sum(len(phrase.source) for phrase in part.phrases)
        target_tokens += sum(len(phrase.target) for phrase in part.phrases)
    text, score = " ".join(part.text for part in parts), sum(part.score for part in parts)
    return Translation(text, source, float(score), tuple(phrases), dict(features))
