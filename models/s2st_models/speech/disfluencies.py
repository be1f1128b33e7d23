"""Detection of filled pauses, word fragments and false starts in recogniser output.

Deleting an intended word is worse than keeping a disfluency, so each rule accepts only token
sequences that have no fluent reading. A language without disfluency data loses only fragments.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from s2st_models.languages import Language
from s2st_models.numbers.finding import find_numbers
from s2st_models.speech.heard import Token
from s2st_models.text.sentences import ENDINGS

MAX_REPETITION_TOKENS = 6


def find_hesitations(tokens: Sequence[Token], language: Language) -> Iterator[int]:
    """Yield the indexes of filled pauses and word fragments; `tokens` ends with an empty token."""
    words = [token.text.lower() for token in tokens]
    interjection_indexes = {
        index
        for start, pair in enumerate(pairwise(words))
        if " ".join(pair) in language.interjections
        and words[max(start - 1, 0) : start + 3].count(pair[0]) < 3  # "uh uh uh" is a hesitation
        for index in (start, start + 1)
    }
    for index, (token, next_token) in enumerate(pairwise(tokens)):
        if token.attached or next_token.attached or index in interjection_indexes:
            continue
        if words[index] in language.fillers:
            if _is_filled_pause(tokens, index, language):
                yield index
        elif token.broken and _is_fragment_of(words[index], words[index + 1]):
            yield index


def _is_filled_pause(tokens: Sequence[Token], index: int, language: Language) -> bool:
    """Return whether the filler at `index` cannot be an acronym, a unit or a question tag."""
    token, next_token = tokens[index], tokens[index + 1]
    is_acronym = token.text.isupper() and not next_token.text.isupper()
    if is_acronym or "?" in next_token.marks:
        return False
    if token.text.lower() not in language.filler_homographs:
        return True
    is_delimited_before = (
        index == 0 or _has_punctuation(token) or tokens[index - 1].text.lower() in language.fillers
    )
    is_delimited_after = (
        _has_punctuation(next_token)
        or next_token.text.lower() in language.fillers | language.stutter_words
    )
    return is_delimited_before and is_delimited_after and bool(next_token.text)


def _has_punctuation(token: Token) -> bool:
    return any(mark in ENDINGS or mark in (",", "...") for mark in token.marks)


def _is_fragment_of(fragment: str, word: str) -> bool:
    """Return true for "tra- translation", and false for "pre- and post-operative"."""
    return fragment.isalpha() and len(word) > len(fragment) and word.startswith(fragment)


def find_repetitions(words: Sequence[str]) -> Iterator[range]:
    """Yield each index range of `words` that is immediately followed by a copy of itself."""
    for start, word in enumerate(words):
        for stop in range(start + 1, min(start + MAX_REPETITION_TOKENS + 1, len(words))):
            if word == words[stop] and words[start:stop] == words[stop : 2 * stop - start]:
                yield range(start, stop)
                break


def find_false_starts(
    tokens: Sequence[Token], language: Language, language_code: str
) -> Iterator[range]:
    """Yield the repeated index ranges that cannot be a complete phrase, such as "of the, of the".

    A repeated content word or complete phrase ("no, no", "alpha alpha", "help me, help me") may be
    intended, and is never yielded.
    """
    words = [token.text.lower() for token in tokens]
    for span in find_repetitions(words):
        if (
            _is_incomplete(words[span.start : span.stop], language)
            and _is_restart(tokens, span)
            and not _is_rotation(words, span)
            and not _is_dictation(tokens, span, language_code)
        ):
            yield span


def _is_incomplete(words: Sequence[str], language: Language) -> bool:
    if len(words) == 1 and words[0] in language.stutter_words:
        return True
    # A final single letter is also a label, as in "vitamin a", except in "we need a".
    is_unambiguous = len(words[-1]) > 1 or words[0] in language.stutter_words
    return words[-1] in language.nonfinal_words and is_unambiguous


def _is_restart(tokens: Sequence[Token], span: range) -> bool:
    """Return whether `span` and its copy are whole words of a sentence that then continues."""
    next_index = span.stop + len(span)
    if next_index >= len(tokens):
        return False
    first, copy, next_token = tokens[span.start], tokens[span.stop], tokens[next_index]
    marks = {mark for token in tokens[span.start + 1 : next_index + 1] for mark in token.marks}
    is_name = len(copy.text) > 1 and not copy.text.islower()  # "La La Land"
    splits_word = first.attached or copy.attached or next_token.attached
    return marks <= {",", "..."} and not is_name and not splits_word


def _is_rotation(words: Sequence[str], span: range) -> bool:
    """Return whether `span` lies inside a longer repetition: "cat the" in "the cat the cat the"."""
    start, stop, period = span.start, span.stop, len(span)
    while start > 0 and words[start - 1] == words[start - 1 + period]:
        start -= 1
    while stop < len(words) and words[stop] == words[stop - period]:
        stop += 1
    return bool((span.start - start) % period or (stop - span.start) % period)


def _is_dictation(tokens: Sequence[Token], span: range, language_code: str) -> bool:
    """Return whether `span` contains a number, or may be a spelled letter or a Roman numeral."""
    words = [token.text.lower() for token in tokens[span.start : span.stop]]
    if any(map(str.isdigit, "".join(words))) or find_numbers(words, language_code):
        return True
    if len(words) > 1 or len(words[0]) > 1:
        return False
    first, next_word = tokens[span.start], tokens[span.stop + 1].text.lower()
    starts_clause = span.start == 0 or (
        _has_punctuation(first) and len(tokens[span.start - 1].text) > 1
    )
    is_symbol = len(next_word) == 1 or bool(find_numbers([next_word] * 3, language_code))
    return not starts_clause or is_symbol or next_word[0].isdigit()
