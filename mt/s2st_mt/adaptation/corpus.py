"""Sentence pairs, aligned with an old translator's help, and what can be learned from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from s2st_models.arrays import FloatArray, IntArray, offsets_of
from s2st_models.collection import garbage_collection_paused
from s2st_models.text.casing import Truecaser
from s2st_models.threads import in_parallel
from s2st_models.vocabulary import (
    Sentences,
    Vocabulary,
    encode_sentences,
    join_sentences,
    run_positions,
    select_sentences,
)
from s2st_mt.adaptation.numbering import Base
from s2st_mt.alignment.aligner import align
from s2st_mt.alignment.links import Links
from s2st_mt.features import NGRAM
from s2st_mt.options import TrainingOptions
from s2st_mt.phrases.bitext import Bitext
from s2st_mt.phrases.table import Phrases, Streams, join_phrases
from s2st_mt.training.classes import CLASSES
from s2st_mt.training.pipeline import score_phrases
from s2st_mt.training.streams import stream_model

Lines = Sequence[list[str]]  # of tokens

_OPTIONS = TrainingOptions()


@dataclass(frozen=True, eq=False)
class Corpus:
    """Its numbers extend the base's."""

    base: Base
    vocabularies: tuple[Vocabulary, Vocabulary]
    truecaser: Truecaser  # of the source
    sizes: tuple[int, ...]  # of the n-gram models' vocabularies
    source: Sentences
    target: Sentences  # its words are (tokens, STREAMS)
    links: Links
    text: Sentences  # target text with no source; (tokens, 2) words and classes
    jobs: int

    @classmethod
    @garbage_collection_paused()
    def of(cls, base: Base, sources: Lines, targets: Lines, text: Lines, jobs: int) -> "Corpus":
        sides = []
        for side, lines in enumerate([sources, [*targets, *text]]):
            truecaser = base.truecaser(side, lines)
            lines = list(map(truecaser.truecase, lines))
            sides.append((*encode_sentences(lines, base.vocabulary(side, lines)), truecaser))
        (source, source_words, truecaser), (every, target_words, _) = sides
        numbers, classes = np.arange(len(every.starts) - 1), base.classes(target_words)
        target, alone = (select_sentences(every, own) for own in np.split(numbers, [len(targets)]))

        hints = base.hints(source, target)
        taught = (
            join_sentences([source, hints.source]),
            join_sentences([target, hints.target_words]),
        )
        links = align(
            (taught[0], source_words), (taught[1], target_words), _OPTIONS.alignment, jobs
        )
        links = _select_links(links, numbers[: len(targets)])
        bilingual = base.bilingual_tokens(Bitext.of(source, target, links))
        bilinguals = max(
            int(base.model.bilingual_lm.states["first"][1]), int(bilingual.max(initial=0)) + 1
        )
        return cls(
            base,
            (source_words, target_words),
            truecaser,
            (len(target_words), CLASSES, bilinguals),
            source,
            target._replace(
                words=np.column_stack([target.words, classes[target.words], bilingual])
            ),
            links,
            alone._replace(words=np.column_stack([alone.words, classes[alone.words]])),
            jobs,
        )

    def only(self, sentences: IntArray) -> "Corpus":
        source, target = (select_sentences(side, sentences) for side in (self.source, self.target))
        return replace(
            self, source=source, target=target, links=_select_links(self.links, sentences)
        )

    def stream(self, number: int) -> Sentences:
        """The target side as one n-gram model sees it."""
        return Sentences(np.ascontiguousarray(self.target.words[:, number]), self.target.starts)

    @property
    def bitext(self) -> Bitext:
        return Bitext.of(self.source, self.stream(0), self.links)

    def phrases(self, weights: FloatArray | None = None) -> Phrases:
        naming = self.vocabularies, self.base.languages
        return join_phrases(
            score_phrases(self.bitext, self.target.words, *naming, _OPTIONS, self.jobs, weights)
        )

    def streams(self) -> Streams:
        """Of the target side and the text."""

        def model(number: int) -> Streams:
            texts = [self.stream(number)]
            if number < self.text.words.shape[1]:
                texts.append(self.text._replace(words=self.text.words[:, number]))
            whole = join_sentences(texts)
            if not len(whole.words):  # a model needs a sentence, be it empty
                whole = Sentences(whole.words, offsets_of([0]))
            return (
                stream_model(list(NGRAM)[number], whole, self.sizes[number], _OPTIONS.most_ngrams),
            )

        return tuple(chain.from_iterable(in_parallel(model, range(len(NGRAM)), self.jobs)))


def _select_links(links: Links, sentences: IntArray) -> Links:
    positions, starts = run_positions(links.starts, sentences)
    return Links(links.source[positions], links.target[positions], starts)
