"""A translator as a small bundle of compressed, rounded arrays, and back."""

from collections.abc import Iterable, Mapping

import numpy as np

from s2st_models.arrays import IntArray, offsets_of
from s2st_models.bundles import Arrays, Bundle, part, prefixed
from s2st_models.ngram.automaton import build_automaton, list_levels
from s2st_models.packing import (
    compress,
    decompress,
    from_steps,
    pack_levels,
    to_steps,
    unpack_levels,
)
from s2st_mt.features import (
    DISTANCE,
    FEATURES,
    FIRST_OWN,
    NGRAM,
    STREAMS,
    feature_names,
)
from s2st_mt.model import KIND, Model
from s2st_mt.phrases.table import ONE, PhraseTable, Streams, with_estimates
from s2st_mt.training.streams import ORDERS

PACKED_KIND = f"packed {KIND}"
_AS_THEY_ARE = {
    "source_words": "u1",
    "casing": "u1",
    "lm.words": "u1",
    "lm.order": "i8",
    "punctuation.weights": "i1",
    "punctuation.classes": "u1",
}
# Values are rounded to a quarter, or to this where their weights call for more or less.
_STEPS = dict.fromkeys(("lexical", "inverse_lexical", "noisy_or"), 1.0) | {
    "inverse_noisy_or": 0.5,
    "frequency": 0.5,
    "rarity": 0.125,
}
_SWAP_STEP = 1 / 32


def _stored_columns(weights: Mapping[str, float]) -> tuple[IntArray, IntArray]:
    """Of the table's values, all but the n-gram estimates; and the step of each."""
    names = [*FEATURES[:DISTANCE], *feature_names(weights)[FIRST_OWN:]]
    columns = np.array([column for column, name in enumerate(names) if name not in NGRAM])
    return columns, np.array([ONE * _STEPS.get(names[n], 0.25) for n in columns], np.int16)


def pack(model: Model) -> Bundle:
    """Of a plain translator, as the recipes train it."""
    bundle = model.to_bundle()
    arrays = {name: bundle.arrays[name] for name in _AS_THEY_ARE if name in bundle.arrays}
    arrays |= prefixed("table", _pack_table(model.table, model.weights))
    if model.swaps is not None:
        arrays["swaps"] = np.rint(model.swaps / _SWAP_STEP).astype(np.int16)
    for name, stream in zip(NGRAM, model.streams, strict=True):
        arrays |= prefixed(f"{name}.levels", pack_levels(list_levels(stream, ORDERS[name])))
    manifest = {**bundle.manifest, "kind": PACKED_KIND}
    return Bundle(manifest, {name: compress(array) for name, array in arrays.items()})


def unpack_plain(packed: Bundle, names: Iterable[str]) -> dict[str, IntArray]:
    """Those of the named arrays that the bundle has, if they were only compressed."""
    return {
        name: decompress(packed.arrays[name]).astype(_AS_THEY_ARE[name])
        for name in names
        if name in packed.arrays
    }


def unpack(packed: Bundle) -> Bundle:
    def opened(prefix: str) -> dict[str, IntArray]:
        return {name: decompress(array) for name, array in part(prefix, packed.arrays).items()}

    arrays = unpack_plain(packed, _AS_THEY_ARE)
    streams = tuple(build_automaton(unpack_levels(opened(f"{name}.levels"))) for name in NGRAM)
    for name, stream in zip(NGRAM, streams, strict=True):
        arrays |= prefixed(name, stream._asdict())
    table = _unpack_table(opened("table"), streams, packed.manifest["weights"])
    arrays |= prefixed("table", table._asdict())
    if "swaps" in packed.arrays:
        arrays["swaps"] = (decompress(packed.arrays["swaps"]) * _SWAP_STEP).astype(np.float32)
    return Bundle({**packed.manifest, "kind": KIND}, arrays)


def _pack_table(table: PhraseTable, weights: Mapping[str, float]) -> dict[str, IntArray]:
    """A word all but decides its other tokens, so they are stored above its least ones."""
    words, children = table.tokens[:, 0], np.diff(table.first_child)
    columns, steps = _stored_columns(weights)
    least = np.full((words.max() + 1, STREAMS - 1), table.tokens.max())
    np.minimum.at(least, words, table.tokens[:, 1:])
    return {
        "children": children,
        "word": to_steps(table.word[table.first_child[0] :], children),
        "rows": np.diff(table.first_row),
        "lengths": np.diff(table.first_token),
        "target": words,
        "least": least,
        "more": table.tokens[:, 1:] - least[words],
        "links": table.links,
        "values": np.rint(table.values[:, columns] / steps).astype(np.int16),
    }


def _unpack_table(arrays: Arrays, streams: Streams, weights: Mapping[str, float]) -> PhraseTable:
    children, words = arrays["children"], arrays["target"]
    single_words = len(children) - len(arrays["word"])
    columns, steps = _stored_columns(weights)
    values = np.zeros((len(arrays["values"]), len(columns) + STREAMS), np.int16)
    values[:, columns] = arrays["values"] * steps
    indices = (
        single_words + offsets_of(children),
        np.concatenate([np.arange(single_words), from_steps(arrays["word"], children)]),
        offsets_of(arrays["rows"]),
        offsets_of(arrays["lengths"]),
    )
    tokens = np.column_stack([words, arrays["least"][words] + arrays["more"]])
    links = arrays["links"].astype(np.uint16)
    table = PhraseTable._make(
        [*(array.astype(np.int32) for array in indices), tokens, links, values]
    )
    return with_estimates(table, streams)
