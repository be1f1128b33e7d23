"""Finding the words of a transcript that sound like one of the user's terms."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel, Levenshtein
from rapidfuzz.process import cdist

from s2st_asr.pronunciation.english import are_homophones, is_listed
from s2st_asr.recognizer import Word
from s2st_models.languages import language_of
from s2st_models.text.folding import fold
from s2st_models.text.sentences import ENDINGS
from s2st_models.wordlist import WordList

EXTRA_WORDS = 2  # a term may be heard as so many more words than it has
# Words need this likeness to a term if the model guessed them, and the second if it was sure.
IF_GUESSED, IF_SURE = 0.6, 0.9
MIN_KNOWN_WORD_CONFIDENCE = 0.35  # replaces the dictionary lookup in languages that have none
RELIABLE_CONFIDENCE = 0.8  # known words at or above it are replaced only by a homophone
UNKNOWN_WORD_PRIORITY = 0.1  # added to a candidate that replaces an unknown word, as most wins do

_SAME_SOUNDS = [
    (re.compile(letters), sound)
    for letters, sound in [
        (r"[\W_]", ""),
        ("ph", "f"),
        ("c(?=[eiy])|z", "s"),
        ("c(?!h)|qu?", "k"),
        ("x", "ks"),
        ("y|ee|ea", "i"),
        ("w|oo|ou", "u"),
        ("v", "b"),
        ("(?<![cst])h", ""),
        (r"(.)\1+", r"\1"),
    ]
]
_WORD = re.compile(r"\w+(?:'\w+)*")
_VOWELS = re.compile("[aeiou]+")
_UNVOICED = str.maketrans("bdg", "ptk")
_AFFIXES = re.compile(r"(\W*)(.*?)((?:['’]s)?\W*)")  # punctuation and possessives stay


def sound_key(text: str) -> str:
    """A spelling in which letters that sound alike, in English or in Spanish, are the same."""
    key = fold(text)
    for letters, sound in _SAME_SOUNDS:
        key = letters.sub(sound, key)
    return key


def _outline(key: str) -> str:
    """What survives mishearing best: the kinds of consonant, and where the vowels are."""
    return _VOWELS.sub("a", key).translate(_UNVOICED)


def have_same_consonants(first_text: str, second_text: str) -> bool:
    """Return whether two spellings differ only in vowel quality and voicing."""
    return _outline(sound_key(first_text)) == _outline(sound_key(second_text))


class NearMiss(NamedTuple):
    span: slice  # of the recognised words
    term: str
    recognized_text: str  # those words, without `affixes`
    affixes: tuple[str, str]  # the punctuation before and after them, and a possessive
    spelling: str  # the term or its respelling, whichever matched; capitalised if they are
    priority: float  # by how much the similarity exceeds its threshold
    confidence: float  # the lowest among the words that would be replaced
    replaces_known_words: bool  # false if one of them looks like a guessed spelling
    replaces_name: bool  # they have a capital that does not start a sentence
    is_homophone: bool

    def overlaps(self, span: slice) -> bool:
        return self.span.start < span.stop and span.start < self.span.stop

    def add_affixes(self, text: str) -> str:
        return text.join(self.affixes)

    def build_minimal_pairs(self) -> list[str]:
        """Return `spelling` with the recognised letters at each run of differences in turn.

        "hyperkelenia" and "hypokalemia" give "hyperkalemia", "hypokelemia" and "hypokalenia".
        A spelling with the same `sound_key` is left out.
        """
        spelling, recognized = self.spelling, self.recognized_text
        edits = Levenshtein.opcodes(_lowercase_letters(spelling), _lowercase_letters(recognized))
        runs = [
            list(run)
            for is_equal, run in groupby(edits, lambda e: e.tag == "equal")
            if not is_equal
        ]
        competitors = (
            spelling[: run[0].src_start]
            + recognized[run[0].dest_start : run[-1].dest_end]
            + spelling[run[-1].src_end :]
            for run in runs
        )
        return [text for text in competitors if sound_key(text) != sound_key(spelling)]


class Likeness:
    def __init__(self, words: WordList) -> None:
        spellings = [(term.text, term.text) for term in words.terms] + [
            (term.text, term.sounds.respelling)
            for term in words.terms
            if term.sounds and term.sounds.respelling
        ]
        self._terms = [term for term, _ in spellings]
        self._spellings = [spelling for _, spelling in spellings]
        self._abbreviations = language_of(words.source_language).abbreviations
        self._is_english = words.source_language == "en"
        self._keys = [sound_key(spelling) for _, spelling in spellings]
        self._outlines = list(map(_outline, self._keys))
        self._listed = {term.casefold() for term in self._terms}
        self._longest = max(len(spelling.split()) for _, spelling in spellings) + EXTRA_WORDS

    def near_misses(self, words: Sequence[Word]) -> list[NearMiss]:
        """The most promising first. A term that was heard already can only grow into a longer."""
        spans = [
            slice(first, stop)
            for first in range(len(words))
            for stop in range(first + 1, min(first + self._longest, len(words)) + 1)
        ]
        heard = [span for span in spans if self._is_listed(*_affixes(words[span]))]
        kept: list[NearMiss] = []
        for miss in sorted(self._alike(words, spans), key=lambda miss: -miss.priority):
            spoils = any(
                miss.overlaps(span) and not _extends(miss.term, words[span]) for span in heard
            )
            if not spoils and not any(k.term == miss.term and k.overlaps(miss.span) for k in kept):
                kept.append(miss)
        return kept

    def _is_listed(self, before: str, bare: str, after: str) -> bool:
        return not self._listed.isdisjoint([bare.casefold(), (bare + after[:2]).casefold()])

    def _alike(self, words: Sequence[Word], spans: list[slice]) -> Iterator[NearMiss]:
        parts = [_affixes(words[span]) for span in spans]
        keys = [sound_key(bare) for _, bare, _ in parts]
        likeness = cdist(keys, self._keys, scorer=Indel.normalized_similarity)
        likeness += cdist(
            list(map(_outline, keys)), self._outlines, scorer=Indel.normalized_similarity
        )
        likeness /= 2
        sureness = np.array([np.mean([word.confidence for word in words[span]]) for span in spans])
        promise = likeness - (IF_GUESSED + (IF_SURE - IF_GUESSED) * sureness[:, None])
        for row, column in np.argwhere(promise > 0).tolist():
            if keys[row]:
                miss = self._build_near_miss(words, spans[row], column, promise[row, column])
                is_reliable = miss.replaces_known_words and miss.confidence >= RELIABLE_CONFIDENCE
                if miss.is_homophone or not is_reliable:
                    yield miss

    def _build_near_miss(
        self, words: Sequence[Word], span: slice, term_index: int, priority: float
    ) -> NearMiss:
        before, text, after = _affixes(words[span])
        term, spelling = self._terms[term_index], self._spellings[term_index]
        shared_words = set(map(fold, spelling.split()))
        replaced_words = [
            word for word in words[span] if fold(_affixes([word])[1]) not in shared_words
        ]
        confidence = min((word.confidence for word in replaced_words), default=0.0)
        is_homophone = sound_key(text) == self._keys[term_index]
        if self._is_english:
            pieces = _WORD.findall(" ".join(_affixes([word])[1] for word in replaced_words))
            is_known = all(piece.isdigit() or is_listed(fold(piece)) for piece in pieces)
            is_homophone = are_homophones(_WORD.findall(text), _WORD.findall(spelling))
        else:
            is_known = confidence >= MIN_KNOWN_WORD_CONFIDENCE
        if spelling.islower() and text[0].isupper():
            spelling = spelling.capitalize()
        previous_word = words[span.start - 1].text if span.start else "."
        starts_sentence = (
            previous_word[-1] in ENDINGS and previous_word[:-1].lower() not in self._abbreviations
        )
        return NearMiss(
            span=span,
            term=term,
            recognized_text=text,
            affixes=(before, after),
            spelling=spelling,
            priority=priority + UNKNOWN_WORD_PRIORITY * (not is_known),
            confidence=confidence,
            replaces_known_words=is_known,
            replaces_name=text[0].isupper() and text[1:2].isalpha() and not starts_sentence,
            is_homophone=is_homophone,
        )


def _lowercase_letters(text: str) -> list[str]:
    """Return one item per character of `text`; `str.lower` can change the length, as for "İ"."""
    return [letter.lower() for letter in text]


def _affixes(words: Sequence[Word]) -> tuple[str, str, str]:
    parts = _AFFIXES.fullmatch(" ".join(word.text for word in words))
    assert parts
    return parts[1], parts[2], parts[3]


def _extends(term: str, words: Sequence[Word]) -> bool:
    return set(_affixes(words)[1].casefold().split()) < set(term.casefold().split())
