"""How words are really said: a noisy channel of probabilistic rewrite rules in context."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

from s2st_models.sounds import CONSONANTS, VOWELS

Phones: TypeAlias = tuple[str, ...]

EDGE = frozenset("#")  # of the word
MOST_VARIANTS = 6  # of one pronunciation


class Rule(NamedTuple):
    """A phone becomes another, or none, between phones of these kinds."""

    changes: Mapping[str, Phones]
    left: frozenset[str]
    right: frozenset[str]
    probability: float = 0.2  # until speech has shown otherwise


def _rules(language: str) -> dict[str, Rule]:
    vowel, consonant = VOWELS[language], CONSONANTS[language]
    anything = vowel | consonant | EDGE
    if language == "en":
        reduced = dict.fromkeys(["IH", "EH", "AE", "UH"], ("AH",))
        return {
            "final t deletion": Rule({"T": ()}, consonant, EDGE),
            "final d deletion": Rule({"D": ()}, consonant, EDGE),
            "flapping": Rule({"T": ("D",)}, vowel | {"R"}, vowel),
            "vowel reduction": Rule(reduced, consonant | EDGE, consonant),
        }
    return {
        "seseo": Rule({"Z": ("S",)}, anything, anything, 0.5),
        "yeísmo": Rule({"LL": ("Y",)}, anything, anything, 0.5),
        "s-aspiration": Rule({"S": ("J",)}, vowel, consonant | EDGE),
        "d deletion": Rule({"D": ()}, vowel, frozenset("O") | EDGE),
    }


RULES = {language: _rules(language) for language in VOWELS}


class Variant(NamedTuple):
    phones: Phones
    probability: float  # given the word
    choices: tuple[tuple[str, bool], ...] = ()  # each rule that could apply, and whether it did


class Channel:
    def __init__(self, rules: Mapping[str, Rule]) -> None:
        self._rules = defaultdict[str, list[tuple[str, Rule]]](list)
        for name, rule in rules.items():
            for phone in rule.changes if rule.probability else ():
                self._rules[phone].append((name, rule))

    def variants(self, phones: Sequence[str], share: float, least: float) -> list[Variant]:
        """What may become of phones that have this probability; down to `least` of the best."""
        found, copied, padded = [Variant((), share)], 0, ["#", *phones, "#"]
        for at, phone in enumerate(phones):
            for name, rule in self._rules.get(phone, ()):  # of which at most one fits
                if padded[at] not in rule.left or padded[at + 2] not in rule.right:
                    continue
                between, copied = tuple(phones[copied:at]), at + 1
                kept = (phone,), 1 - rule.probability, False
                outcomes = kept, (rule.changes[phone], rule.probability, True)
                found = [
                    Variant(said + between + more, so_far * chance, (*choices, (name, applied)))
                    for said, so_far, choices in found
                    for more, chance, applied in outcomes
                ]
                found = likeliest(found, least)
        return [one._replace(phones=(*one.phones, *phones[copied:])) for one in found]


def likeliest(variants: Sequence[Variant], least: float) -> list[Variant]:
    ranked = sorted(variants, key=lambda variant: -variant.probability)[:MOST_VARIANTS]
    return [one for one in ranked if one.probability >= least * ranked[0].probability]
