"""Locating clauses that a sentence repeats, so that each copy is translated separately.

Decoded together, the copies are merged or interleaved, because the language model penalises the
repetition.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from s2st_models.speech.disfluencies import find_repetitions
from s2st_models.text.sentences import balance_marks
from s2st_models.text.tokens import is_word

_SEPARATORS = (",", ";", "...")


def split_repeated_clauses(tokens: Sequence[str]) -> Iterator[Sequence[str]]:
    """Split the sentence `tokens` before each later copy of a clause, and punctuate each part."""
    if not (starts := find_repeated_clause_starts(tokens)):
        yield tokens
        return
    for start, stop in pairwise([0, *starts, len(tokens)]):
        part = list(tokens[start:stop])
        if stop < len(tokens) and is_word(part[-1]):
            part.append(",")
        if tokens[-1] == "?" and part[-1] in _SEPARATORS:
            part[-1] = "?"
        yield part if {"¿", "¡"}.isdisjoint(tokens) else balance_marks(part)


def find_repeated_clause_starts(tokens: Sequence[str]) -> list[int]:
    """Return the index in `tokens` of each later copy of a clause of two or more words.

    The run of copies must be delimited by punctuation or by the ends of `tokens`.
    """
    indexes = [index for index, token in enumerate(tokens) if is_word(token)]
    words = [tokens[index].lower() for index in indexes]

    def is_boundary(offset: int) -> bool:
        return offset in (0, len(words)) or tokens[indexes[offset - 1] + 1] in _SEPARATORS

    starts: set[int] = set()
    for span in find_repetitions(words):
        phrase, stop = words[span.start : span.stop], span.stop
        while words[stop : stop + len(span)] == phrase:
            stop += len(span)
        is_clause = len(phrase) > 1 and all(map(_is_alphabetic, phrase))
        if is_clause and is_boundary(span.start) and is_boundary(stop):
            starts.update(indexes[offset] for offset in range(span.stop, stop, len(span)))
    return sorted(starts)


def _is_alphabetic(word: str) -> bool:
    return word.lstrip("'").isalpha()
