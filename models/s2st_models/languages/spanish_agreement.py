"""What must agree in a Spanish sentence: mending a translation, and finding unspoken subjects.

The phrases of a translation are chosen apart, and n-grams cannot tie a rare noun to its article.
Rules do that afterwards, as in DEPFIX (Rosa et al. 2012), but only where no parse is needed.
"""

import re
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from s2st_models.languages.language import Subject, words
from s2st_models.languages.spanish_words import (
    DETERMINERS,
    OBJECTS,
    Modifier,
    lexicon,
    third_plural,
)

Changes: TypeAlias = Iterator[tuple[int, str]]  # places, each with the word that belongs there

_DEGREES = words("muy tan más menos demasiado bastante")
_COPULAS = {
    "s": words("es era fue está estaba será sería sea parece"),
    "p": words("son eran fueron están estaban serán serían sean parecen"),
}
# Before other plural verbs, a singular noun is too often a time or an object.
_PLURAL_AUXILIARIES = words("pueden deben podrían deberían están estaban tienen")
_BEFORE_VERB = words("no nunca ya se me te le les lo la los las nos os")
_OPENERS = frozenset(["", "¿", "¡", "“", "«"])
_CLAUSE_OPENERS = _OPENERS | words("pero porque que cuando si aunque")
_CONJUNCTIONS = words("y e o u ni")
_PREPOSITIONS = words("de del a al en con por para sin sobre entre")
_ATTACHING = _CONJUNCTIONS | _PREPOSITIONS | words(", como")
_MEASURES = words("años meses semanas días horas")  # what follows describes someone else
_PRONOUNS = {"1s": "yo", "2s": "tú", "1p": "nosotros", "3p": "ellos"}
_THIRD_PERSONS = {"ella": "fs", "ellos": "mp", "ellas": "fp"}
_BEFORE_ITS_SOUND = {
    "y": (re.compile("h?[ií][^aeo]", re.I), "e"),
    "o": (re.compile("h?[oó].", re.I), "u"),
}
_REACH = 8  # tokens from an adjective back to a noun that it may belong to


def agree(tokens: Sequence[str]) -> Changes:
    nouns, verbs, _ = lexicon()
    padded = [*tokens, *[""] * 4]  # the blanks also stand before the first word, at -1 and so on
    for at, word in enumerate(tokens):
        if word in _BEFORE_ITS_SOUND and _BEFORE_ITS_SOUND[word][0].match(padded[at + 1]):
            yield at, _BEFORE_ITS_SOUND[word][1]
        elif word in _THIRD_PERSONS and padded[at - 1] in _CLAUSE_OPENERS:
            yield from _predicate(padded, at + 1, _THIRD_PERSONS[word])
        if word not in nouns or padded[at + 1] in nouns or padded[at + 1] == "@-@":
            continue
        if not (padded[at - 1] in OBJECTS and word in verbs and _may_precede_verb(padded, at - 1)):
            yield from _noun_phrase(padded, at)


def _may_precede_verb(tokens: list[str], at: int) -> bool:
    """Whether "los ayuda" may be a pronoun and a verb here."""
    return (
        lexicon().verbs.get(tokens[at - 1], "verb") == "verb"
        and tokens[at - 1] not in _PREPOSITIONS
    )


def _noun_phrase(tokens: list[str], noun: int) -> Changes:
    nouns, _, adjectives = lexicon()
    tag, start, stop = nouns[tokens[noun]], noun, noun + 1
    between = tokens[noun - 1] in adjectives
    if determiner := DETERMINERS.get(tokens[noun - 1 - between]):
        start -= 1 + between
        yield from _in_form(start, determiner, tag)
        if between:
            yield from _in_form(noun - 1, adjectives[tokens[noun - 1]], tag)
    is_attached = not _ATTACHING.isdisjoint([tokens[start - 1], tokens[start]])
    if tokens[noun] not in _MEASURES and (after := _adjective_at(tokens, stop)):
        adjective, stop = adjectives[tokens[after]], after + 1
        is_alone = not is_attached and tokens[start - 1] not in nouns
        if is_alone or not _may_belong(adjective, tokens[max(start - _REACH, 0) : start]):
            yield from _in_form(after, adjective, tag)
    if not is_attached and tokens[start - 1] in (_CLAUSE_OPENERS if determiner else _OPENERS):
        yield from _predicate(tokens, stop, tag)


def _adjective_at(tokens: list[str], at: int) -> int | None:
    """One that comes next, perhaps after "muy", and has no noun of its own after it."""
    at += tokens[at] in _DEGREES
    return (
        at if tokens[at] in lexicon().adjectives and tokens[at + 1] not in lexicon().nouns else None
    )


def _may_belong(adjective: Modifier, earlier: list[str]) -> bool:
    """Whether it suits an earlier noun, as in "casas de madera blancas", or several together."""
    if adjective.tag[1] == "p" and not _CONJUNCTIONS.isdisjoint(earlier):
        return True
    tags = (DETERMINERS[w].tag if w in DETERMINERS else lexicon().nouns.get(w) for w in earlier)
    return any(_suits(adjective, tag) for tag in tags if tag)


def _predicate(tokens: list[str], at: int, subject: str) -> Changes:
    while tokens[at] in ("no", "se") or tokens[at].endswith("mente"):
        at += 1
    verb = tokens[at]
    if subject[1] == "p" and lexicon().verbs.get(verb) == "3s":
        yield at, (verb := third_plural(verb))
    elif subject[1] == "s" and verb in _PLURAL_AUXILIARIES:
        yield at, (verb := verb.removesuffix("n"))
    if verb in _COPULAS[subject[1]] and (after := _adjective_at(tokens, at + 1)):
        yield from _in_form(after, lexicon().adjectives[tokens[after]], subject)


def _suits(word: Modifier, tag: str) -> bool:
    return word.tag[1] == tag[1] and (word.tag == tag or "?" in word.tag + tag)


def _in_form(at: int, word: Modifier, tag: str) -> Changes:
    if not _suits(word, tag):
        gender = f"{tag[0]}{word.tag[0]}m".replace("?", "")[0]
        yield at, word.forms[gender + tag[1]]


def unspoken_subjects(tokens: Sequence[str]) -> Iterator[Subject]:
    """Those that only the ending of a verb tells."""
    verbs = lexicon().verbs
    for at, word in enumerate(tokens):
        if (pronoun := _PRONOUNS.get(person := verbs.get(word, ""))) and pronoun not in tokens:
            start = at
            while start and tokens[start - 1] in _BEFORE_VERB:
                start -= 1
            if person != "3p" or _has_no_subject(tokens, start, at):
                yield Subject(start, pronoun, person)


def _has_no_subject(tokens: Sequence[str], start: int, verb: int) -> bool:
    """Of a plural verb: nothing comes before it, and no plural soon after."""
    is_first = _OPENERS.issuperset(tokens[:start]) and "se" not in tokens[start:verb]
    following = (lexicon().nouns.get(word, "") for word in tokens[verb + 1 : verb + 4])
    return is_first and not any(tag.endswith("p") for tag in following)
