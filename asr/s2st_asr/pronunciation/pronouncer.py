"""A recogniser's lexicon: the ways to say any word of its language, with their probabilities."""

import json
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from s2st_asr.gmm.phones import BABBLE, HESITATION, MOST_PHONES, SILENCE
from s2st_asr.pronunciation.english import english_phones
from s2st_asr.pronunciation.graphones import GraphoneModel, train_graphones
from s2st_asr.pronunciation.spanish import spanish_phones
from s2st_asr.pronunciation.variation import RULES, Channel, Phones, Variant, likeliest
from s2st_models.arrays import IntArray
from s2st_models.errors import S2stError
from s2st_models.languages import language_of
from s2st_models.sounds import CONSONANTS, VOWELS

BUILT_IN = {"en": english_phones, "es": spanish_phones}
UNCLEAR = "<unk>"  # in a transcript, any sound that is no word
ENOUGH_TO_GUESS = 1000  # entries of a dictionary, from which to learn the sounds of letters
_MOST_TO_LEARN_FROM = 40_000
_PRIOR = 2.0  # sightings that the rules' opinion of a word, or a rule's old probability, is worth


@dataclass(frozen=True, eq=False)
class Pronouncer:
    language: str
    dictionary: Mapping[str, Sequence[str]] = field(default_factory=dict)  # phones, with spaces
    rules: Mapping[str, float] = field(default_factory=dict)  # learned probabilities
    heard: Mapping[str, Mapping[str, int]] = field(default_factory=dict)  # by word and phones

    @cached_property
    def has_usual_phones(self) -> bool:
        """Whether the built-in pronunciations and rules go with the dictionary's."""
        listed = {p for ways in self.dictionary.values() for way in ways for p in way.split()}
        usual = VOWELS.get(self.language, frozenset()) | CONSONANTS.get(self.language, frozenset())
        return bool(usual) and listed <= usual

    def pronounce(self, words: Collection[str]) -> dict[str, tuple[Phones, ...]]:
        """As in a dictionary. A word that cannot be said has no pronunciation."""
        found = {
            word: tuple(tuple(way.split()) for way in self.dictionary.get(word.lower(), ()))
            for word in words
        }
        return {**found, **self._guess([word for word, ways in found.items() if not ways])}

    def phones_in(self, words: Collection[str]) -> list[str]:
        """Those of the words' pronunciations, and the fillers."""
        found = {p for ways in self.pronounce(words).values() for way in ways for p in way}
        found |= {SILENCE, BABBLE, HESITATION}
        if len(found) > MOST_PHONES:
            raise S2stError(
                f"the text has {len(found):,} different phones or letters, and the most is "
                f"{MOST_PHONES}; train with a --dictionary that has fewer"
            )
        return sorted(found)

    def _guess(self, words: list[str]) -> Mapping[str, tuple[Phones, ...]]:
        if self.has_usual_phones:
            spelled = [word for word in words if not any(map(str.isdigit, word))]
            return BUILT_IN[self.language](spelled) if spelled else {}
        if not self.dictionary:
            return {word: (letters,) for word in words if (letters := _letters(word))}
        if not words or len(self.dictionary) < ENOUGH_TO_GUESS:
            return {}
        model, codes = self._graphones
        spelled = [word for word in words if codes.keys() >= set(map(ord, word.lower()))]
        guesses = model.pronounce([word.lower().translate(codes) for word in spelled])
        return {word: (phones,) for word, phones in zip(spelled, guesses, strict=True) if phones}

    @cached_property
    def _graphones(self) -> tuple[GraphoneModel, dict[int, int]]:
        """The model knows only printable ASCII, so the commonest letters get such codes."""
        words = list(self.dictionary)[:: 1 + len(self.dictionary) // _MOST_TO_LEARN_FROM]
        letters = [ord(letter) for letter, _ in Counter("".join(words)).most_common()]
        codes = dict(zip(letters, range(ord("!"), ord("~")), strict=False))
        coded = [(word.translate(codes), self.dictionary[word][0].split()) for word in words]
        return train_graphones([entry for entry in coded if entry[0].isascii()]), codes

    def variants(
        self, words: Collection[str], phones: Collection[str] | None = None, least: float = 0.0
    ) -> dict[str, list[Variant]]:
        """Those made of these `phones`, and at least `least` as likely as their word's best."""
        rules = RULES[self.language] if self.has_usual_phones else {}
        channel = Channel(
            {n: r._replace(probability=self.rules.get(n, r.probability)) for n, r in rules.items()}
        )
        known, found = None if phones is None else set(phones), {}
        for word, ways in self.pronounce(words).items():
            near = 0.0 if word in self.heard else least
            said = [one for way in ways for one in channel.variants(way, 1 / len(ways), near)]
            said = [one for one in said if known is None or known.issuperset(one.phones)]
            said = self._weighed(word, said) if len(said) > 1 else said
            found[word] = likeliest(said, least)
        fillers = dict.fromkeys(language_of(self.language).fillers, HESITATION) | {UNCLEAR: BABBLE}
        for word, filler in fillers.items():
            if word in found and (known is None or filler in known):
                found[word] = [Variant((filler,), 1.0)]
        return found

    def _weighed(self, word: str, variants: list[Variant]) -> list[Variant]:
        """Each string of phones once, as likely as the rules and its sightings together say."""
        merged: dict[Phones, Variant] = {}
        for one in variants:
            same = merged.get(one.phones, one._replace(probability=0.0))
            merged[one.phones] = same._replace(probability=same.probability + one.probability)
        if not (heard := self.heard.get(word)):
            return list(merged.values())
        total = sum(heard.values()) + _PRIOR
        return [
            Variant(phones, (heard.get(" ".join(phones), 0) + _PRIOR * prior) / total, choices)
            for phones, prior, choices in merged.values()
        ]

    def without_rules(self) -> "Pronouncer":
        """For triphones that were trained on a dictionary alone, and so already hold the rules."""
        return replace(self, rules=dict.fromkeys(RULES.get(self.language, ()), 0.0))

    def having_heard(self, said: Iterable[tuple[str, Variant]]) -> "Pronouncer":
        """With the probabilities that forced alignment found."""
        heard, choices = defaultdict[str, Counter[str]](Counter), Counter[tuple[str, bool]]()
        for word, variant in said:
            heard[word][" ".join(variant.phones)] += 1
            choices.update(variant.choices)
        rules = dict(self.rules)
        for name in sorted({name for name, _ in choices}):
            old = rules.get(name, RULES[self.language][name].probability)
            chances = choices[name, True] + choices[name, False]
            rules[name] = round((choices[name, True] + _PRIOR * old) / (chances + _PRIOR), 6)
        return replace(self, rules=rules, heard={**self.heard, **heard})

    def to_array(self) -> IntArray:
        parts = {name: getattr(self, name) for name in self.__dataclass_fields__}
        return np.frombuffer(json.dumps(parts, ensure_ascii=False).encode(), np.uint8)

    @classmethod
    def from_array(cls, array: IntArray) -> "Pronouncer":
        parts: dict[str, Any] = json.loads(array.tobytes())
        return cls(**parts)


def _letters(word: str) -> Phones:
    """With the vowel signs of scripts such as Devanagari, which are marks."""
    if any(map(str.isdigit, word)):
        return ()
    return tuple(sign for sign in word.lower() if unicodedata.category(sign)[0] in "LM")
