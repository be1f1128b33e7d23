"""A Moses system as a translation model."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from s2st_models.arrays import BoolArray, FloatArray, IntArray
from s2st_models.errors import S2stError
from s2st_models.fields import WordNumbers
from s2st_models.ngram.arpa import escape_marker, read_arpa, unescape_marker
from s2st_models.ngram.automaton import Level
from s2st_models.ngram.model import NgramModel
from s2st_models.progress import notice, task
from s2st_models.text.casing import Truecaser
from s2st_models.text.tokens import is_link, tokenize
from s2st_models.vocabulary import (
    MARKERS,
    UNKNOWN,
    Sentences,
    Vocabulary,
    encode_sentences,
    select_sentences,
)
from s2st_mt.features import DEFAULT_WEIGHTS, FEATURES, FIRST_NGRAM, INPUT, STREAMS, unit_of
from s2st_mt.model import Model, silent_stream
from s2st_mt.moses.configuration import Configuration, ScoreTable, read_configuration
from s2st_mt.moses.escapes import unescape
from s2st_mt.moses.rows import Rows, read_rows
from s2st_mt.options import LONGEST_PHRASE
from s2st_mt.phrases.fingerprints import Keys, fingerprints, pair_fingerprints
from s2st_mt.phrases.table import (
    Phrases,
    copying_phrases,
    fixed_point,
    index_phrases,
    join_phrases,
    with_estimates,
)

MOST_TRANSLATIONS = 30  # of one source phrase
_OUR_OWN = ("unknown", "names", *INPUT)  # features that keep our weights, on Moses's scale


class _Pairs(NamedTuple):
    phrases: Phrases  # in Moses's words
    keys: IntArray  # (pairs,) fingerprints, which find their rows in the reordering table
    source_keys: IntArray  # (pairs,)
    merits: FloatArray  # (pairs,) weighted scores; minus infinity for a pair that cannot be used


def import_moses(path: Path, source_language: str, target_language: str) -> Model:
    """The system that a `moses.ini`, or the folder that holds one, describes."""
    system = read_configuration(path)
    with task(f"Reading {system.lm.name}"):
        lm = read_arpa(system.lm)
    source_ids = WordNumbers()
    target_ids = WordNumbers([*MARKERS, *map(escape_marker, lm.vocabulary.words[len(MARKERS) :])])
    with task(f"Reading {system.phrases.path.name}"):
        pairs = _read_pairs(system, source_ids, target_ids)
    lm = _with_words(lm, target_ids.words[len(MARKERS) :])
    if system.reordering:
        with task(f"Reading {system.reordering.path.name}"):
            _add_orientations(pairs, system.reordering, source_ids, target_ids)

    phrases, source_words = _in_our_tokens(pairs.phrases, source_ids.words, source_language)
    del pairs
    table = index_phrases([copying_phrases(), phrases], len(source_words))
    class_lm = bilingual_lm = silent_stream()
    streams = (lm.automaton, class_lm, bilingual_lm)
    return Model(
        source_language=source_language,
        target_language=target_language,
        source_words=source_words,
        table=with_estimates(table, streams),
        lm=lm,
        class_lm=class_lm,
        bilingual_lm=bilingual_lm,
        truecaser=_truecaser(phrases.source, source_words),
        punctuator=None,
        weights=_all_weights(system.weights),
        about={"imported_from": "Moses"},
    )


def _read_pairs(system: Configuration, source: WordNumbers, target: WordNumbers) -> _Pairs:
    """Cut each part as it comes, so that a table larger than memory may still fit."""
    weights = np.array([system.weights.get(name, 0) for name in FEATURES[:FIRST_NGRAM]])
    parts, unfit = [], 0
    for rows in read_rows(system.phrases, source, target):
        marked = np.flatnonzero(rows.target.words < len(MARKERS))
        fits = _fits(rows.source) & _fits(rows.target)
        fits[np.searchsorted(rows.target.starts, marked, "right") - 1] = False
        unfit += int((~fits).sum())
        phrases = _as_phrases(rows, system.phrases.columns)
        merits = np.where(fits, phrases.values @ weights, -np.inf)
        parts.append(
            _best(
                _Pairs(
                    phrases,
                    pair_fingerprints(rows.source, rows.target),
                    fingerprints(rows.source),
                    merits,
                )
            )
        )
    if not any(len(part.keys) for part in parts):
        raise S2stError(f"{system.phrases.path} has no phrase pairs; give a trained system")
    if unfit:
        notice(f"Left out {unfit:,} pairs: empty, over {LONGEST_PHRASE} words, or with a bare <s>.")
    pieces, *columns = zip(*parts, strict=True)
    pairs = _Pairs(join_phrases(pieces), *map(np.concatenate, columns))
    del parts, pieces
    return _best(pairs)


def _fits(phrases: Sentences) -> BoolArray:
    lengths = np.diff(phrases.starts)
    return (lengths > 0) & (lengths <= LONGEST_PHRASE)


def _as_phrases(rows: Rows, columns: Sequence[str]) -> Phrases:
    values = np.zeros((len(rows.scores), FIRST_NGRAM))
    values[:, list(map(FEATURES.index, columns))] = rows.scores
    values[:, FEATURES.index("words")] = np.diff(rows.target.starts)
    values[:, FEATURES.index("phrases")] = 1
    tokens = np.full((len(rows.target.words), STREAMS), UNKNOWN, np.int32)
    tokens[:, 0] = rows.target.words
    source, target = rows.links.words.T
    token = np.repeat(rows.target.starts[:-1], np.diff(rows.links.starts)) + target
    links = np.zeros(len(tokens), np.uint16)
    np.bitwise_or.at(links, token, (1 << source).astype(np.uint16))
    return Phrases(rows.source, Sentences(tokens, rows.target.starts), links, fixed_point(values))


def _best(pairs: _Pairs) -> _Pairs:
    """The pairs that are among the best translations of their source phrase."""
    _, source, rivals = np.unique(pairs.source_keys, return_inverse=True, return_counts=True)
    crowded = np.flatnonzero(rivals[source] > MOST_TRANSLATIONS)
    crowded = crowded[np.lexsort([-pairs.merits[crowded], source[crowded]])]
    rank = np.arange(len(crowded)) - np.searchsorted(source[crowded], source[crowded])
    keep = np.isfinite(pairs.merits)
    keep[crowded[rank >= MOST_TRANSLATIONS]] = False
    return _Pairs(
        pairs.phrases.only(np.flatnonzero(keep)),
        pairs.keys[keep],
        pairs.source_keys[keep],
        pairs.merits[keep],
    )


def _add_orientations(pairs: _Pairs, table: ScoreTable, *ids: WordNumbers) -> None:
    """A pair that the table lacks keeps zeros, as in Moses."""
    keys, columns = Keys(pairs.keys), list(map(FEATURES.index, table.columns))
    found = 0
    for rows in read_rows(table, *ids):
        place = keys.find(pair_fingerprints(rows.source, rows.target))
        known = place >= 0
        pairs.phrases.values[place[known, None], columns] = fixed_point(rows.scores[known])
        found += known.sum()
    if not found:
        raise S2stError(f"{table.path} has none of the phrase table's pairs; give the whole file")


def _with_words(lm: NgramModel, words: Sequence[str]) -> NgramModel:
    """The model with its words unescaped and the table's added, as unlikely as an unknown word."""
    vocabulary = Vocabulary(unescape(unescape_marker(word)) for word in words)
    if len(vocabulary) == len(lm.vocabulary):
        return NgramModel(vocabulary, lm.automaton, lm.order)
    unigrams, *longer = lm.levels()
    word = np.arange(len(vocabulary), dtype=np.int32)
    like = np.where(word < len(lm.vocabulary), word, UNKNOWN)
    unigrams = Level(unigrams.history[like], word, unigrams.score[like], unigrams.backoff[like])
    return NgramModel.from_levels(vocabulary, [unigrams, *longer])


def _in_our_tokens(phrases: Phrases, words: list[str], language: str) -> tuple[Phrases, Vocabulary]:
    """Split source words as our tokeniser will: Moses's keeps `well-known` whole."""
    spellings, vocabulary = encode_sentences([_pieces(unescape(word), language) for word in words])
    pieces = select_sentences(spellings, phrases.source.words)
    source = Sentences(pieces.words, pieces.starts[phrases.source.starts])
    is_split = np.diff(source.starts) > np.diff(phrases.source.starts)
    links = phrases.links.copy()
    moved = np.flatnonzero(np.repeat(is_split, np.diff(phrases.target.starts)))
    links[moved] = 0
    for position in range(LONGEST_PHRASE):
        token = moved[phrases.links[moved] >> position & 1 == 1]
        pair = np.searchsorted(phrases.target.starts, token, "right") - 1
        word, origin = phrases.source.starts[pair] + position, source.starts[pair]
        low, high = pieces.starts[word] - origin, pieces.starts[word + 1] - origin
        links[token] |= ((1 << high) - (1 << low)).astype(np.uint16)
    split = phrases._replace(source=source, links=links)
    return split.only(np.flatnonzero(_fits(source))), vocabulary


def _pieces(word: str, language: str) -> list[str]:
    pieces = tokenize(word, language)
    return pieces if any(map(is_link, pieces)) else [word]


def _truecaser(source: Sentences, words: Vocabulary) -> Truecaser:
    """A word's usual form is the one that most pairs have."""
    counts = np.bincount(source.words, minlength=len(words))[len(MARKERS) :]
    rarest_first = words.decode(np.argsort(counts, kind="stable") + len(MARKERS))
    return Truecaser(sorted({word.lower(): word for word in rarest_first}.values()))


def _all_weights(given: Mapping[str, float]) -> dict[str, float]:
    weights = dict.fromkeys(FEATURES, 0.0) | dict(given)
    scale = unit_of(weights) / unit_of(DEFAULT_WEIGHTS)
    return weights | {name: scale * DEFAULT_WEIGHTS[name] for name in _OUR_OWN}
