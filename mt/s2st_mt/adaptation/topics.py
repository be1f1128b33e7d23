"""Topics of unlabelled sentence pairs, as a mixture of bags of the words of both sides, by EM."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.special import softmax

from s2st_models.arrays import FloatArray
from s2st_models.vocabulary import Sentences
from s2st_mt.adaptation.corpus import Corpus
from s2st_mt.adaptation.tables import Table
from s2st_mt.model import topic_names
from s2st_mt.phrases.table import fixed_point

TOPICS = 8
STRENGTH = 0.15  # the weight that a document's topics share
_ROUNDS, _SMOOTHING = 12, 0.1  # the share of all the text in each topic
_COMMONEST = 100  # words, which tell style more than subject


class Topics(NamedTuple):
    source: FloatArray  # (words, TOPICS) log probabilities
    target_ratios: FloatArray  # (words, TOPICS) log p(word | topic) / p(word)

    def added_to(self, table: Table) -> Table:
        """A column for each topic: how much likelier it makes a pair's target words."""
        phrases = table.phrases
        ratios = _bags(phrases.target_words, len(self.target_ratios)) @ self.target_ratios
        phrases = phrases._replace(values=np.hstack([phrases.values, fixed_point(ratios)]))
        return Table(phrases, table.weights | dict.fromkeys(topic_names(TOPICS), STRENGTH / TOPICS))


def find_topics(corpus: Corpus) -> Topics:
    sides = zip((corpus.source, corpus.stream(0)), corpus.vocabularies, strict=True)
    bags = [_bags(text, len(vocabulary)) for text, vocabulary in sides]
    both = hstack(bags, format="csr")
    seen = both.sum(axis=0)
    commonest = min(_COMMONEST, np.count_nonzero(seen) // 20)
    telling = both[:, np.argsort(-seen, kind="stable")[commonest:]]
    belonging = np.random.default_rng(0).dirichlet(np.ones(TOPICS), both.shape[0])
    for number in range(_ROUNDS):
        scores = telling @ _word_logs(telling, belonging)[0] + np.log(belonging.mean(axis=0) + 1e-9)
        belonging = softmax(scores * min((number + 1) / 4, 1), axis=1)  # cooling slowly
    (source, _), (target, overall) = (_word_logs(bag, belonging) for bag in bags)
    return Topics(source.astype(np.float32), (target - overall).astype(np.float32))


def _bags(text: Sentences, words: int) -> csr_array:
    ones = np.ones(len(text.words), np.float32)
    return csr_array((ones, text.words.copy(), text.starts.copy()), (len(text.starts) - 1, words))


def _word_logs(bags: csr_array, belonging: FloatArray) -> tuple[FloatArray, FloatArray]:
    """In each topic, and overall. A word seen once or never says little of topics."""
    counts = bags.T @ belonging
    seen = counts.sum(axis=1, keepdims=True)
    overall, trust = (seen + 1) / (seen + 1).sum(), (1 - _SMOOTHING) * seen / (seen + 2)
    own = counts / (counts.sum(axis=0) + 1e-9)
    return np.log(trust * own + (1 - trust) * overall), np.log(overall)
