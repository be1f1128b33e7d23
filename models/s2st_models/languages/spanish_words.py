"""The gender, number and person of Spanish words.

A tag of gender and number is m, f or ?, then s or p; one of person is 1s, 2s, 3s, 1p or 3p. The
open classes are learned by `models/recipes/spanish_words.py`, which leaves out all it is unsure of.
"""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from s2st_models.files import read_lines

WORDS = Path(__file__).with_name("spanish_words.txt.gz")  # each line has a tag and its words
OBJECTS = "la", "los", "las"  # articles that are pronouns too
_TAGS = "ms", "fs", "mp", "fp"
UNSTRESSED = str.maketrans("áéíóú", "aeiou")
_PARADIGMS = (
    "el la los las|un una unos unas|este esta estos estas|ese esa esos esas|"
    "aquel aquella aquellos aquellas|nuestro nuestra nuestros nuestras|otro otra otros otras|"
    "algún alguna algunos algunas|mi mi mis mis|tu tu tus tus|su su sus sus|"
    "del de_la de_los de_las|al a_la a_los a_las"
)
_THIRD_PLURALS = {"es": "son", "fue": "fueron", "hay": "", "hace": ""}


class Modifier(NamedTuple):
    tag: str
    forms: dict[str, str]  # by tag


def _modifiers(forms: dict[str, str]) -> dict[str, Modifier]:
    return {
        form: Modifier(f"?{tag[1]}" if forms["ms"] == forms["fs"] else tag, forms)
        for tag, form in forms.items()
    }


DETERMINERS = {
    word: modifier
    for paradigm in _PARADIGMS.split("|")
    for word, modifier in _modifiers(
        dict(zip(_TAGS, (form.replace("_", " ") for form in paradigm.split()), strict=True))
    ).items()
}


def plural(word: str) -> str:
    if word[-1] in "aeiouáéó":
        return f"{word}s"
    return re.sub("z$", "c", word[:-2] + word[-2:].translate(UNSTRESSED)) + "es"


def forms_of(adjective: str) -> dict[str, str]:
    feminine = adjective
    if adjective.endswith("o"):
        feminine = f"{adjective[:-1]}a"
    elif adjective.endswith(("dor", "tor", "sor", "és", "án", "ón", "ñol")):
        feminine = adjective[:-2] + adjective[-2:].translate(UNSTRESSED) + "a"
    return dict(zip(_TAGS, (adjective, feminine, plural(adjective), plural(feminine)), strict=True))


def third_plural(verb: str) -> str:
    """Of a third person singular; empty for any other form, and for impersonal verbs."""
    if verb in _THIRD_PLURALS:
        return _THIRD_PLURALS[verb]
    for ending, plural_ending in (
        ("ió", "ieron"), ("yó", "yeron"), ("ó", "aron"), ("(?<=[aiu]j)o", "eron"),
        ("(?<=hi)zo", "cieron"), ("(?<=uv|ud|us)o", "ieron"), ("(?<=[aeá])", "n"),
    ):  # fmt: skip
        if (changed := re.sub(f"{ending}$", plural_ending, verb)) != verb:
            return changed
    return ""


class Lexicon(NamedTuple):
    nouns: dict[str, str]  # gender and number
    verbs: dict[str, str]  # person; just "verb" for a word that is mostly a noun
    adjectives: dict[str, Modifier]


@cache
def lexicon() -> Lexicon:
    found = Lexicon({}, {}, {})
    for tag, *words in map(str.split, read_lines(WORDS)):
        if tag == "adjective":
            for word in words:
                found.adjectives.update(_modifiers(forms_of(word)))
        else:
            (found.nouns if tag[0] in "mf?" else found.verbs).update(dict.fromkeys(words, tag))
    return found
