"""Translating lines of text and lattices."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

from s2st_models.threads import in_parallel
from s2st_models.wordlist import WordList
from s2st_mt.attempts import Attempt, Stage
from s2st_mt.demands import Demands
from s2st_mt.features import unit_of
from s2st_mt.model import Model
from s2st_mt.options import Options
from s2st_mt.search.coverage import constraint_for
from s2st_mt.search.decoded import Decoded
from s2st_mt.search.decoder import decode
from s2st_mt.search.graphs import Graphs
from s2st_mt.search.pruning import pruning_for
from s2st_mt.source.encoding import Encoder
from s2st_mt.source.reading import Item, Reader, Transcribed
from s2st_mt.translation import Translation
from s2st_mt.writing import Writer, join_sentences

_CHUNK_WORDS = 4000  # enough that a thread seldom waits for the GIL
_LETTERS_PER_WORD, _LINES_FOR_A_TOPIC = 6, 500
_RUNNERS_UP = 20  # translations searched for one that keeps a name or a negation


class Translator:
    """Safe to use from several threads."""

    def __init__(self, model: Model, words: WordList | None = None) -> None:
        self.model, self.weights = model, model.weights
        self.source_language, self.target_language = model.source_language, model.target_language
        self.reader, self.encoder = Reader(model, words), Encoder(model)
        self._demands = Demands(model, self.reader.scribe.terms)

    @classmethod
    def load(cls, folder: Path, words: WordList | None = None) -> "Translator":
        return cls(Model.load(folder), words)

    def translate(
        self, items: Sequence[Item], options: Options | None = None, jobs: int = 1
    ) -> list[Translation]:
        """One translation for each line or lattice, whatever number of sentences it has."""
        options = options or Options()
        work = partial(self._on_topic(items)._translate_chunk, options)
        return list(
            chain.from_iterable(in_parallel(work, _chunks(items, options.nbest, jobs), jobs))
        )

    def hearing(self, recognizer: str) -> "Translator":
        """The same translator, with the weights for that recogniser's lattices."""
        other = copy(self)
        other.weights = self.model.weights_for(recognizer)
        return other

    def _on_topic(self, items: Sequence[Item]) -> "Translator":
        """Lines that come together are one document. Speech keeps the topics it was tuned on."""
        if self.model.topics is None or not all(isinstance(item, str) for item in items):
            return self
        pieces = chain.from_iterable(map(self.reader.pieces, items[:_LINES_FOR_A_TOPIC]))
        other = copy(self)
        other.weights = self.model.on_topic(self.weights, (w for one in pieces for w in one.words))
        return other

    def unknown_words(self, line: str) -> list[str]:
        """Those that have no translation of their own."""
        words = [word for piece in self.reader.pieces(line) for word in piece.words]
        known = self.encoder.translations[self.model.source_words.encode(words)]
        return [word for word, n in zip(words, known, strict=True) if word.isalpha() and not n]

    def decode(self, graphs: Graphs, weights: Mapping[str, float], options: Options) -> Decoded:
        model, unit, wanted = self.model, unit_of(weights), max(options.nbest, 1)
        second_pass = model.second_pass if options.second_pass else None
        count = max(wanted, second_pass.depth) if second_pass else wanted
        given = (model.table, model.streams, weights, graphs)
        pruning = pruning_for(options.beam, unit, count)
        if model.gap_word:
            from s2st_mt.hierarchical import decoder

            decoded = decoder.decode(*given, model.gap_word, pruning, count)
        else:
            constraint = constraint_for(options.reordering, options.distortion_limit)
            decoded = decode(*given, constraint, pruning, count)
        return second_pass.rescore(decoded, unit, wanted) if second_pass else decoded

    @property
    def all_weights(self) -> dict[str, float]:
        """With those of any second pass."""
        second = self.model.second_pass.weights if self.model.second_pass else {}
        return {**self.weights, **{name: unit_of(self.weights) * w for name, w in second.items()}}

    def _translate_chunk(self, options: Options, items: Sequence[Item]) -> list[Translation]:
        lines = list(map(self.reader.pieces, items))
        attempts = [Attempt.first(piece, self._demands) for piece in chain.from_iterable(lines)]
        sentences = iter(self._try(attempts, Stage.FREE, options))
        return [
            join_sentences(
                list(islice(sentences, len(line))),
                item if isinstance(item, str) else None,
                options.nbest,
            )
            for item, line in zip(items, lines, strict=True)
        ]

    def _try(
        self, attempts: list[Attempt], stage: Stage, options: Options
    ) -> list[list[Translation]]:
        """Each sentence's best translations that meet its demands."""
        encoded = self.encoder.encode([attempt.piece for attempt in attempts])
        spares = options.nbest // 4 + 2 * (options.nbest > 1)  # some become alike as they agree
        nbest = max(options.nbest + spares, _RUNNERS_UP * (stage == Stage.RUNNERS_UP))
        decoded = self.decode(encoded.graphs, self.weights, replace(options, nbest=nbest))
        writer, results, again = Writer(self.model, encoded, decoded, options), [], {}
        for graph, attempt in enumerate(attempts):
            numbers = writer.derivations(graph)
            good = (
                n for n in numbers if stage == Stage.FORCED or self._succeeds(attempt, writer, n)
            )
            kept = list(islice(writer.distinct(good), max(options.nbest, 1)))
            if not kept or (stage == Stage.FREE and kept[0] != numbers[0]):
                failed, kept = self._on_path(attempt, writer, numbers[0]), [numbers[0]]
                again[graph] = failed.after(stage, writer.target(numbers[0]), self._demands)
            results.append([writer.translation(number, attempt.sentence) for number in kept])
        if again:
            retried = self._try(list(again.values()), Stage(stage + 1), options)
            for graph, better in zip(again, retried, strict=True):
                results[graph] = [replace(one, source=results[graph][0].source) for one in better]
        return results

    def _on_path(self, attempt: Attempt, writer: Writer, number: int) -> Attempt:
        return (
            attempt.along(writer.source(number), self._demands)
            if attempt.sentence.lattice
            else attempt
        )

    def _succeeds(self, attempt: Attempt, writer: Writer, number: int) -> bool:
        return self._on_path(attempt, writer, number).succeeds(writer.target(number), self._demands)


def _chunks(items: Sequence[Item], nbest: int, jobs: int) -> Iterator[Sequence[Item]]:
    sizes = list(map(_size, items))
    wanted = min(_CHUNK_WORDS / (1 + nbest / 10), sum(sizes) / jobs)
    start, size = 0, 0.0
    for stop, words in enumerate(sizes, 1):
        size += words
        if size > wanted or stop == len(items):
            yield items[start:stop]
            start, size = stop, 0.0


def _size(item: Item) -> float:
    if isinstance(item, str):
        return len(item) / _LETTERS_PER_WORD
    return len(item.sentence.units) if isinstance(item, Transcribed) else len(item.word)
