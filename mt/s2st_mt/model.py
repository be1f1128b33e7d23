"""Everything that a translator knows, and its form as a bundle."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from s2st_models.arrays import FloatArray, moderate
from s2st_models.bundles import Bundle, load_bundle, part, prefixed, reading_bundle, require
from s2st_models.ngram.automaton import Automaton, Level, build_automaton
from s2st_models.ngram.mixture import best_shares
from s2st_models.ngram.model import NgramModel, automaton_from_arrays
from s2st_models.speech.punctuation import Punctuator
from s2st_models.text.casing import Truecaser
from s2st_models.vocabulary import MARKERS, UNKNOWN, Vocabulary
from s2st_mt.features import FEATURES, HEARD, INPUT, RECOGNIZER_WEIGHTS, feature_names, unit_of
from s2st_mt.hierarchical.checks import check_gaps
from s2st_mt.phrases.table import GAP, PhraseTable, Streams, table_from_arrays
from s2st_mt.rescoring.second_pass import SecondPass
from s2st_mt.source.homophones import Homophones
from s2st_mt.source.swaps import SLOTS

KIND = "translator"


def topic_names(count: int) -> list[str]:
    return [f"topic_{number + 1}" for number in range(count)]


def silent_stream() -> Automaton:
    """Stands in for an n-gram model that a translator lacks; it takes only the markers."""
    words, zeros = np.arange(len(MARKERS), dtype=np.int32), np.zeros(len(MARKERS), np.float32)
    return build_automaton([Level(np.zeros_like(words), words, zeros, zeros)])


@dataclass(frozen=True, eq=False)
class Model:
    source_language: str
    target_language: str
    source_words: Vocabulary
    table: PhraseTable
    lm: NgramModel  # its vocabulary is the target's
    class_lm: Automaton
    bilingual_lm: Automaton
    truecaser: Truecaser
    punctuator: Punctuator | None  # None if the training text was not written in sentences
    weights: Mapping[str, float]
    about: Mapping[str, Any] = field(default_factory=dict)  # provenance, credits and licence
    recognizers: Mapping[str, Sequence[float]] = field(default_factory=dict)  # tuned HEARD weights
    swaps: FloatArray | None = None  # see source/swaps.py
    topics: FloatArray | None = None  # (source words, topics) log probabilities
    field_speech: NgramModel | None = None  # of the source text that it was adapted to, as said
    second_pass: SecondPass | None = None
    homophones: Homophones | None = None

    @property
    def target_truecaser(self) -> Truecaser:
        """None is kept, but the unigrams show each word's usual form."""
        scores = self.lm.automaton.slots["score"][len(MARKERS) : len(self.lm.vocabulary)]
        # Of two forms of a word, a truecaser takes the later.
        return Truecaser(
            self.lm.vocabulary.decode(np.argsort(scores, kind="stable") + len(MARKERS))
        )

    @property
    def streams(self) -> Streams:
        return self.lm.automaton, self.class_lm, self.bilingual_lm

    @cached_property
    def gap_word(self) -> int:
        """The source word of a hierarchical model's gaps; UNKNOWN in a model of phrases."""
        return self.source_words.ids.get(GAP, UNKNOWN)

    @property
    def topic_names(self) -> list[str]:
        return topic_names(0 if self.topics is None else self.topics.shape[1])

    def on_topic(self, weights: Mapping[str, float], words: Iterable[str]) -> Mapping[str, float]:
        """The topics share their weight as they share this document."""
        if self.topics is None:
            return weights
        known, counts = np.unique(self.source_words.encode(words), return_counts=True)
        shares = best_shares(np.exp(self.topics[known].T, dtype=np.float64), counts)
        shares *= sum(weights[name] for name in self.topic_names)
        return {**weights, **dict(zip(self.topic_names, shares.tolist(), strict=True))}

    def weights_for(self, recognizer: str | None) -> Mapping[str, float]:
        """For a recogniser's lattices. Untuned, all sizes of Whisper share their weights."""
        usual = RECOGNIZER_WEIGHTS.get((recognizer or "").split("-")[0])
        if not (heard := self.recognizers.get(recognizer or "", usual)):
            return self.weights
        unit = unit_of(self.weights)
        return {**self.weights, **{name: unit * w for name, w in zip(HEARD, heard, strict=True)}}

    def to_bundle(self) -> Bundle:
        manifest = {
            "kind": KIND,
            "source": self.source_language,
            "target": self.target_language,
            "weights": {name: self.weights[name] for name in feature_names(self.weights)},
            **({"recognizers": dict(self.recognizers)} if self.recognizers else {}),
            **({"second_pass": self.second_pass.describe()} if self.second_pass else {}),
            **self.about,
        }
        arrays = {
            "source_words": self.source_words.to_array(),
            "casing": self.truecaser.to_array(),
            **prefixed("table", self.table._asdict()),
            **prefixed("lm", self.lm.to_arrays()),
            **prefixed("class_lm", self.class_lm._asdict()),
            **prefixed("bilingual_lm", self.bilingual_lm._asdict()),
            **(prefixed("punctuation", self.punctuator._asdict()) if self.punctuator else {}),
            **prefixed("field_speech", self.field_speech.to_arrays() if self.field_speech else {}),
            **prefixed("second_pass", self.second_pass.to_arrays() if self.second_pass else {}),
            **prefixed("homophones", self.homophones.to_arrays() if self.homophones else {}),
        }
        optional = {"swaps": self.swaps, "topics": self.topics}
        arrays |= {name: array for name, array in optional.items() if array is not None}
        return Bundle(manifest, arrays)

    @classmethod
    def load(cls, folder: Path) -> "Model":
        bundle = load_bundle(folder, KIND)
        with reading_bundle(folder):
            return cls.from_bundle(bundle)

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> "Model":
        about, arrays = dict(bundle.manifest), bundle.arrays
        _, source, target, weights = map(about.pop, ("kind", "source", "target", "weights"))
        require(isinstance(source, str) and isinstance(target, str), "it names no languages")
        weights = INPUT | weights  # a stored bundle may predate a feature of the input
        weights = {name: float(weights[name]) for name in feature_names(weights)}
        recognizers, second = dict(about.pop("recognizers", {})), about.pop("second_pass", None)
        require(all(len(heard) == len(HEARD) for heard in recognizers.values()), "a bad weight")
        every = chain(weights.values(), *recognizers.values())
        require(all(math.isfinite(w) and abs(w) < 1e9 for w in every), "a bad weight")
        source_words = Vocabulary.from_array(arrays["source_words"])
        lm = NgramModel.from_arrays(part("lm", arrays))
        others = [
            automaton_from_arrays(part(name, arrays)) for name in ("class_lm", "bilingual_lm")
        ]
        streams, more = (lm.automaton, *others), len(weights) - len(FEATURES)
        table = table_from_arrays(part("table", arrays), len(source_words), streams, more)
        if GAP in source_words:
            check_gaps(table, source_words.ids[GAP])
        swaps, topics = arrays.get("swaps"), arrays.get("topics")
        speech = part("field_speech", arrays)
        require(
            swaps is None or (swaps.shape == (SLOTS,) and moderate(swaps)), "its swaps are foreign"
        )
        if topics is not None:
            is_named = weights.keys() >= set(topic_names(topics.shape[1]))
            fits = topics.ndim == 2 and len(topics) == len(source_words) and moderate(topics)
            require(is_named and fits and topics.max() <= 0, "its topics are foreign")
        return cls(
            source_language=source,
            target_language=target,
            source_words=source_words,
            table=table,
            lm=lm,
            class_lm=others[0],
            bilingual_lm=others[1],
            truecaser=Truecaser.from_array(arrays["casing"]),
            punctuator=Punctuator.from_arrays(marks)
            if (marks := part("punctuation", arrays))
            else None,
            weights=weights,
            about=about,
            recognizers=recognizers,
            swaps=swaps,
            topics=topics,
            homophones=Homophones.from_arrays(own) if (own := part("homophones", arrays)) else None,
            second_pass=second and SecondPass.stored(second, part("second_pass", arrays)),
            field_speech=NgramModel.from_arrays(speech) if speech else None,
        )
