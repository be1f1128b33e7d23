"""Recognisers as bundles."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from xxhash import xxh3_64_hexdigest

from s2st_asr.catalogue import KIND, Request, edition_of, family_of
from s2st_asr.embedded import ABOUT, LAYOUT
from s2st_asr.gmm.model import AcousticModel
from s2st_asr.gmm.recognizer import OPTIONS, GmmRecognizer, load_gmm, phone_space
from s2st_asr.gmm.whole_words import WholeWordRecognizer
from s2st_asr.recognizer import Recognizer
from s2st_asr.search.decoder import SearchOptions, SearchSpace
from s2st_asr.training.language import expecting_terms
from s2st_models.bundles import (
    Arrays,
    Bundle,
    load_bundle,
    part,
    prefixed,
    reading_bundle,
    require,
    save_bundle,
    write_bundle,
)
from s2st_models.cache import cached
from s2st_models.errors import S2stError
from s2st_models.files import restrict_to_owner
from s2st_models.ngram.mixture import mix
from s2st_models.ngram.model import NgramModel
from s2st_models.progress import task

GMM, HYBRID, WHOLE_WORDS = FAMILIES = "gmm", "hybrid", "whole words"
FIELD_SHARE = 0.4  # of the n-grams that come with an adapted translator


@dataclass(frozen=True, eq=False)
class Stored:
    language: str
    family: str
    space: SearchSpace
    sounds: Arrays  # of the acoustic model; `hybrid` has its own in the cache
    language_weight: float = OPTIONS.weights.language  # for `gmm`
    about: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, recognizer: GmmRecognizer, about: Mapping[str, Any]) -> "Stored":
        model, weight = recognizer.model, recognizer.options.weights.language
        return cls(
            model.pronouncer.language, GMM, recognizer.space, model.to_arrays(), weight, about
        )

    @classmethod
    def of_commands(
        cls, recognizer: WholeWordRecognizer, language: str, about: Mapping[str, Any]
    ) -> "Stored":
        return cls(language, WHOLE_WORDS, recognizer.space, recognizer.to_arrays(), about=about)

    @property
    def options(self) -> SearchOptions:
        return OPTIONS.scaled(self.language_weight)

    @property
    def model(self) -> AcousticModel:
        return AcousticModel.from_arrays(self.sounds)

    def space_for(self, ngrams: NgramModel) -> SearchSpace:
        """For the same sounds and another language model."""
        if self.family == GMM:
            return phone_space(self.model, ngrams, self.options)
        from s2st_asr.hybrid.letters import Spelling
        from s2st_asr.hybrid.recognizer import letter_space

        return letter_space(ngrams, Spelling())

    def recognizer(self, request: Request) -> Recognizer:
        if self.family == HYBRID:
            from s2st_asr.hybrid.recognizer import load_hybrid

            return load_hybrid(request.threads, request.words, space=self.space)
        if self.family == GMM:
            return GmmRecognizer(self.model, self.space, self.options).favouring(request.words)
        return WholeWordRecognizer.from_arrays(self.sounds, self.space)

    def save(self, folder: Path) -> None:
        save_bundle(folder, self.to_bundle())

    def to_bundle(self) -> Bundle:
        manifest = {"kind": KIND, "language": self.language, "family": self.family}
        arrays = {
            **prefixed("sounds", self.sounds),
            **prefixed("lm", self.space.language_model.to_arrays()),
            **prefixed("search", self.space.to_arrays()),
        }
        weight = {"language_weight": self.language_weight}
        return Bundle({**manifest, **weight, **self.about}, arrays)

    @classmethod
    def load(cls, folder: Path) -> "Stored":
        bundle = load_bundle(folder, KIND)
        with reading_bundle(folder):
            about, arrays = dict(bundle.manifest), bundle.arrays
            names = "kind", "language", "family", "language_weight"
            _, language, family, weight = map(about.pop, names)
            require(family in FAMILIES and 0.1 < weight < 100, "it is of an unknown sort")
            ngrams = NgramModel.from_arrays(part("lm", arrays))
            space = SearchSpace.from_arrays(part("search", arrays), ngrams)
            stored = cls(language, family, space, part("sounds", arrays), weight, about)
            if family == GMM:
                senones = stored.sounds["hmms.weights"].shape[1]
                require(senones == space.emissions, "its parts do not fit")
            if family != HYBRID:
                stored.recognizer(Request(language, 1, 1, None))
            return stored


def open_recognizer(name: str, families: tuple[str, ...], purpose: str) -> Stored:
    """A bundle or a built-in recogniser, if it is of a family that serves the purpose."""
    if family_of(name) not in families:
        choices = ", ".join(families)
        raise S2stError(f"{name} cannot be used {purpose}; choose {choices}, or a bundle like it")
    if name == GMM:
        return Stored.of(load_gmm(), ABOUT)
    if name == HYBRID:
        from s2st_asr.hybrid.recognizer import english_letters

        return Stored("en", HYBRID, english_letters(), {}, about=ABOUT)
    return Stored.load(Path(name))


def knowing_the_field(name: str, speech: NgramModel) -> str:
    """The recogniser with a field's n-grams mixed in, if it has any n-grams; made once."""
    if family_of(name) not in (GMM, HYBRID):
        return name

    def build(folder: Path) -> None:
        stored = open_recognizer(name, FAMILIES, "here")
        with task("Teaching the recogniser the translator's field, once"):
            shares = 1 - FIELD_SHARE, FIELD_SHARE
            ngrams = expecting_terms(mix([stored.space.language_model, speech], shares))
            write_bundle(folder, replace(stored, space=stored.space_for(ngrams)).to_bundle())
        restrict_to_owner(folder)  # `speech` holds n-grams of the user's adaptation text

    digest = xxh3_64_hexdigest(
        speech.automaton.slots.tobytes() + speech.vocabulary.to_array().tobytes()
    )
    return str(cached(f"recognisers/{edition_of(name)}-{LAYOUT}-{digest}", build))
