"""All that a language's file may say about it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

Kind: TypeAlias = Literal[
    "plain", "plural", "adverb", "infinitive", "gerund", "participle",
    "present", "past", "future", "conditional", "subjunctive",
]  # fmt: skip


class Form(NamedTuple):
    """An inflection, in terms that languages share."""

    kind: Kind
    person: str = ""  # 1s, 2s, 3s, 1p or 3p
    object: str = ""  # likewise, of an attached pronoun


class Subject(NamedTuple):
    """One that a sentence leaves unsaid."""

    place: int  # the token that it would stand before
    pronoun: str
    person: str


class Phonetic(NamedTuple):
    """For a script whose words can also be typed as they sound."""

    read: Callable[[str], list[tuple[str, str]]]  # a line's words, each with its sounds
    readings: Callable[[str], list[str]]  # all the sounds that a word may have
    plain: Callable[[str], str]  # a typed word's sounds, letter for letter
    is_typed: Callable[[str], bool]  # whether a text is written so


@dataclass(frozen=True)
class Language:
    segment: Callable[[str], list[str]] | None = None  # finds the words, if no spaces do
    require: Callable[[], None] = lambda: None  # says what to install, if translating it needs more
    marks: Mapping[str, str] = field(default_factory=dict)  # its own, as the models see them
    written_marks: Mapping[str, str] = field(default_factory=dict)  # and back
    copied: Callable[[str], str] = str  # what becomes of a word that has no translation
    phonetic: Phonetic | None = None
    abbreviations: frozenset[str] = frozenset()  # lower case; their full stop ends no sentence
    clitics: tuple[str, ...] = ()  # endings that are words of their own
    opens_questions: bool = False  # whether it writes ¿ and ¡
    inflects: bool = False  # whether an unknown first word is likelier a rare form than a name
    fillers: frozenset[str] = frozenset()  # filled pauses
    filler_homographs: frozenset[str] = frozenset()  # fillers that are also words or units
    interjections: frozenset[str] = frozenset()  # word pairs that contain a filler but have meaning
    dangling: frozenset[str] = frozenset()  # words that no sentence ends with
    nonfinal_words: frozenset[str] = frozenset()  # a phrase that ends in one is incomplete
    stutter_words: frozenset[str] = frozenset()  # other words that fluent speech never doubles
    prepositions: frozenset[str] = frozenset()
    subject_cues: frozenset[str] = frozenset()  # irregular verbs and others that follow a subject
    proper_homographs: frozenset[str] = frozenset()  # translatable names that are also common words
    nots: tuple[str, ...] = ()  # the plain negation, as it is best written first
    negations: frozenset[str] = frozenset()  # those, and all others that a translation must keep
    not_negations: frozenset[str] = frozenset()  # pairs of tokens in which one of them is none
    negatives: frozenset[str] = frozenset()  # the negations, and other words that can stand for one
    # The lemmas that a word may be a form of, likeliest first; most of them do not exist.
    analyse: Callable[[str], Iterable[tuple[str, Form]]] = lambda word: ()
    inflect: Callable[[str, Form], list[str]] = lambda lemma, form: []  # each may be several words
    reflexive: str = ""  # an ending with which some verbs are listed
    # The places of a translation's tokens that disagree with others, and the forms that agree.
    agree: Callable[[Sequence[str]], Iterable[tuple[int, str]]] = lambda tokens: ()
    contracted: Callable[[str], str] = str  # a translation with the words joined that must be
    unspoken_subjects: Callable[[Sequence[str]], Iterable[Subject]] = lambda tokens: ()
    # If it needs subjects, the words that show each person, in lower case.
    subjects: Mapping[str, frozenset[str]] = field(default_factory=dict)


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def phrases(text: str) -> frozenset[str]:
    return frozenset(text.split("|"))
