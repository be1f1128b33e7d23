"""New text in an old translator's terms: its words, its word classes and its bilingual tokens."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from s2st_models.arrays import IntArray
from s2st_models.text.casing import Truecaser
from s2st_models.vocabulary import MARKERS, Sentences, Vocabulary
from s2st_mt.features import FEATURES
from s2st_mt.model import Model
from s2st_mt.options import LONGEST_PHRASE
from s2st_mt.phrases.bitext import Bitext
from s2st_mt.phrases.fingerprints import Keys
from s2st_mt.phrases.table import ONE, Phrases, list_phrases
from s2st_mt.source.unknown import kind_of_copy
from s2st_mt.training.streams import bilingual_keys

_CREDIBLE = np.log(0.02)  # both probabilities of a pair that the aligner is told of
_ENDING = 3  # letters, by which a new word gets the class of old ones


class Base:
    """The translator being adapted. All that is needed of its training text is in its table."""

    def __init__(self, model: Model) -> None:
        self.model, self.languages = model, (model.source_language, model.target_language)
        self.vocabularies = model.source_words, model.lm.vocabulary
        self.phrases = list_phrases(model.table)

    def truecaser(self, side: int, lines: Iterable[Sequence[str]]) -> Truecaser:
        """The old one, and for the words that it lacks what these lines show."""
        old = self.model.target_truecaser if side else self.model.truecaser
        new = [form for form in Truecaser.train(lines).usual_forms if not old.knows(form)]
        return Truecaser([*old.usual_forms, *new])

    def vocabulary(self, side: int, lines: Iterable[Sequence[str]]) -> Vocabulary:
        old = self.vocabularies[side]
        new = set(chain.from_iterable(lines)) - old.ids.keys()
        return Vocabulary([*old.words[len(MARKERS) :], *sorted(new)])

    def classes(self, vocabulary: Vocabulary) -> IntArray:
        """Of each target word."""
        tokens, classes = self.phrases.target.words, np.zeros(len(vocabulary), np.int32)
        classes[tokens[:, 0]] = tokens[:, 1]
        words, copied = vocabulary.words, self.model.table.tokens[:, 1]
        endings = np.unique(
            [word[-_ENDING:] * word.islower() for word in words], return_inverse=True
        )[1]
        votes = np.zeros((endings.max() + 1, classes.max() + 1), np.int32)
        np.add.at(votes, (endings, classes), (classes > 0) & (endings > 0))
        for word in np.flatnonzero(classes == 0)[len(MARKERS) :]:
            classes[word] = votes[endings[word]].argmax() or copied[kind_of_copy(words[word])]
        return classes

    def bilingual_tokens(self, bitext: Bitext) -> IntArray:
        source, target = bitext
        keys = bilingual_keys(target.words, target.linked, source.words[source.linked])
        distinct, which = np.unique(keys, return_inverse=True)
        old_keys, old_tokens = self._bilingual
        place = Keys(old_keys).find(distinct)
        new = self.model.bilingual_lm.states["first"][1] + np.cumsum(place < 0) - 1
        return np.where(place < 0, new, old_tokens[place]).astype(np.int32)[which]

    @cached_property
    def _bilingual(self) -> tuple[IntArray, IntArray]:
        """The keys of its bilingual tokens, and those."""
        source, (tokens, starts), links, _ = self.phrases
        numbers, example = np.unique(tokens[:, 2], return_index=True)
        row = np.searchsorted(starts, example, side="right") - 1
        linked, position = np.nonzero(links[example, None] >> np.arange(LONGEST_PHRASE) & 1)
        partners = source.words[source.starts[row[linked]] + position]
        return bilingual_keys(tokens[example, 0], linked, partners), numbers

    def hints(self, source: Sentences, target: Sentences) -> Phrases:
        """Its credible translations of single words, among the words of some text."""
        phrases = self.phrases
        likelihoods = phrases.values[:, list(map(FEATURES.index, ("phrase", "inverse_phrase")))]
        is_single = (np.diff(phrases.source.starts) == 1) & (np.diff(phrases.target.starts) == 1)
        singles = phrases.only(np.flatnonzero(is_single & (likelihoods.min(1) > _CREDIBLE * ONE)))
        fits = np.isin(singles.source.words, source.words)
        return singles.only(
            np.flatnonzero(fits & np.isin(singles.target_words.words, target.words))
        )
