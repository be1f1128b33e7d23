"""Ways to make one phrase table of a general one and a field's."""

from typing import NamedTuple

import numpy as np

from s2st_models.arrays import BoolArray, FloatArray, IntArray
from s2st_models.ngram.mixture import best_shares
from s2st_mt.features import FEATURES, FIRST_NGRAM, FIRST_ORIENTATION
from s2st_mt.phrases.fingerprints import Keys, fingerprints, pair_fingerprints
from s2st_mt.phrases.table import ONE, Phrases, fixed_point, join_phrases

PHRASE, INVERSE, LEXICAL, INVERSE_LEXICAL, NOISY_OR, INVERSE_NOISY_OR = range(6)
SEEN_ONCE, RARITY, FREQUENCY = map(FEATURES.index, ("seen_once", "rarity", "frequency"))
_FIELD_SCORES = [f"field_{name}" for name in FEATURES[:NOISY_OR]]
_MISSING = np.log(1e-3)  # the probability of a pair in a table that lacks it
_SHARES = (0.05, 0.95)


class Table(NamedTuple):
    phrases: Phrases
    weights: dict[str, float]  # of its own features, to start from


class Overlap(NamedTuple):
    """The pairs of both tables, each once. On the first axis, the general table comes first."""

    phrases: Phrases  # with the field's links and values, where it has the pair
    values: IntArray  # (2, pairs, FIRST_NGRAM) a table that lacks a pair has the other's
    has: BoolArray  # (2, pairs)
    knows: BoolArray  # (2, 2, pairs) by side and table: whether it has that side's phrase at all
    keys: IntArray  # (pairs,)

    @classmethod
    def of(cls, general: Phrases, field: Phrases) -> "Overlap":
        field = field._replace(values=field.values[:, :FIRST_NGRAM])
        keys = [pair_fingerprints(own.source, own.target_words) for own in (general, field)]
        in_general = Keys(keys[0]).find(keys[1])
        rest = np.flatnonzero(Keys(keys[1]).find(keys[0]) < 0)
        phrases = join_phrases([field, general.only(rest)])
        values, has = np.stack([phrases.values] * 2), np.ones((2, len(phrases.values)), bool)
        shared = np.flatnonzero(in_general >= 0)
        values[0, shared] = general.values[in_general[shared]]
        has[0, : len(in_general)], has[1, len(in_general) :] = in_general >= 0, False
        knows = []
        for side in phrases.source, phrases.target_words:
            phrase = np.unique(fingerprints(side), return_inverse=True)[1]
            knows.append([np.bincount(phrase, own)[phrase] > 0 for own in has])
        return cls(phrases, values, has, np.array(knows), np.concatenate([keys[1], keys[0][rest]]))

    def logs(self, column: int) -> FloatArray:
        """(2, pairs)"""
        return self.values[:, :, column] / np.float32(ONE)

    def having(self, values: IntArray, own: dict[str, tuple[float, FloatArray]]) -> Table:
        """With these values, and features of its own, each with a weight."""
        columns = [fixed_point(column.astype(np.float32)) for _, column in own.values()]
        phrases = self.phrases._replace(values=np.column_stack([values, *columns]))
        return Table(phrases, {name: weight for name, (weight, _) in own.items()})


def least_perplexing(overlap: Overlap, dev: Phrases) -> list[float]:
    """The field's share, for each direction, that best predicts these pairs (Sennrich 2012)."""
    rows = Keys(overlap.keys).find(pair_fingerprints(dev.source, dev.target_words))
    counts, shares = np.exp(dev.values[:, FREQUENCY] / ONE), []
    for side in PHRASE, INVERSE:
        telling = (rows >= 0) & overlap.knows[side][:, rows].all(axis=0)
        probabilities = np.exp(overlap.logs(side)[:, rows[telling]]) * overlap.has[:, rows[telling]]
        shares.append(float(np.clip(best_shares(probabilities, counts[telling])[1], *_SHARES)))
    return shares


def interpolated(overlap: Overlap, shares: list[float]) -> Table:
    """A table has no say on the translations of a phrase that it has never seen."""
    values = overlap.phrases.values.copy()
    for column in (*range(6), *range(FIRST_ORIENTATION, FIRST_NGRAM)):
        share = shares[column % 2]
        say = np.array([[1 - share], [share]], np.float32)
        probabilities = np.exp(overlap.logs(column))
        if column in (PHRASE, INVERSE):
            say, probabilities = say * overlap.knows[column], probabilities * overlap.has
        values[:, column] = fixed_point(np.log((say * probabilities).sum(0) / say.sum(0) + 1e-30))
    seen = _seen(overlap).sum(axis=0)
    values[:, [SEEN_ONCE, RARITY, FREQUENCY]] = fixed_point(
        np.column_stack([seen < 1.5, 1 / seen, np.log(seen)])
    )
    return overlap.having(values, {})


def _seen(overlap: Overlap) -> FloatArray:
    return np.exp(overlap.logs(FREQUENCY)) * overlap.has


def log_linear(overlap: Overlap) -> Table:
    """Both tables score every pair, each with weights of its own."""
    values, own = overlap.values[0].copy(), {}
    for column, name in enumerate(_FIELD_SCORES):
        logs = overlap.logs(column)
        if column in (PHRASE, INVERSE):
            logs = np.where(overlap.has, logs, _MISSING)
        values[:, column], own[name] = fixed_point(logs[0]), (0.1 * (column <= INVERSE), logs[1])
    return overlap.having(values, own)


def alternative_paths(general: Phrases, field: Phrases) -> Table:
    """Each table offers its own pairs (Koehn and Schroeder 2007), with its own weights."""
    own = np.column_stack([field.values[:, :NOISY_OR], np.full(len(field.values), ONE, np.int16)])
    field = field._replace(values=np.hstack([field.values[:, :FIRST_NGRAM], own]))
    return Table(join_phrases([field, general]), dict.fromkeys(_FIELD_SCORES, 0.0) | {"field": 0.3})


def filled_up(overlap: Overlap) -> Table:
    """The field's pairs, and the general ones that it lacks (Bisazza, Ruiz and Federico 2011)."""
    return overlap.having(overlap.phrases.values, {"general": (-0.3, ~overlap.has[1])})


def with_provenance(overlap: Overlap, shares: list[float]) -> Table:
    """Interpolation, with features for where and how often each pair was seen."""
    own = {
        "general": (-0.1, ~overlap.has[1]),
        "field": (0.0, ~overlap.has[0]),
        "unused_in_field": (-0.1, overlap.knows[0, 1] & ~overlap.has[1]),
        "field_frequency": (0.05, np.log1p(_seen(overlap)[1])),
    }
    return overlap.having(interpolated(overlap, shares).phrases.values, own)
