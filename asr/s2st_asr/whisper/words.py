"""From Whisper's tokens, with their times and probabilities, to words."""

import math
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from s2st_asr.recognizer import Word, count_spoken_letters

if TYPE_CHECKING:
    from tokenizers import Tokenizer

# The alignment gives a pause to the word after it, so a word's length is limited by its letters.
SHORTEST_LIMIT, SECONDS_PER_LETTER = 0.35, 0.09

_WORD = re.compile(r"\S+?(?:[。、，？！](?=\w)|(?!\S))")
# Thai, Lao, Tibetan, Burmese, Khmer, kana and Han.
_UNSPACED_LETTER = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff]")


def split_words(text: str) -> list[str]:
    """Split `text` at spaces, and after the punctuation of scripts without spaces."""
    return _WORD.findall(text)


def timed_words(
    tokenizer: "Tokenizer",
    tokens: Sequence[int],
    boundaries: Sequence[float],
    probabilities: Sequence[float],
) -> Iterator[Word]:
    """Yield one word for each of `split_words` of the decoded `tokens`.

    `boundaries` has the start time of each token, then the end time of the last.
    """
    text = tokenizer.decode(tokens)
    # A token may hold part of a character, so its offsets come from decoding each prefix.
    prefixes = [tokenizer.decode(tokens[:count]) for count in range(len(tokens) + 1)]
    token_ends = [len(prefix) for prefix in prefixes[1:]]
    token_starts = [len(prefix) - (not text.startswith(prefix)) for prefix in prefixes[:-1]]

    def build_word(start_offset: int, stop_offset: int) -> Word:
        offsets = range(start_offset, stop_offset)
        spoken = [offset for offset in offsets if _is_spoken(text[offset])] or offsets
        first = min(bisect_right(token_ends, spoken[0]), len(tokens) - 1)
        stop = max(bisect_left(token_starts, spoken[-1] + 1), first + 1)
        word_text = text[start_offset:stop_offset]
        max_seconds = SHORTEST_LIMIT + SECONDS_PER_LETTER * count_spoken_letters(word_text)
        start = max(boundaries[first], boundaries[stop] - max_seconds)
        return Word(word_text, start, boundaries[stop], math.prod(probabilities[first:stop]))

    for match in _WORD.finditer(text):
        inner_offsets = [
            offset
            for offset, prefix in zip(token_starts, prefixes, strict=False)
            if match.start() < offset < match.end()
            and offset == len(prefix)
            and _may_start_part(text[offset - 1], text[offset])
        ]
        word = build_word(*match.span())
        if inner_offsets:
            offsets = [match.start(), *dict.fromkeys(inner_offsets), match.end()]
            parts = tuple(build_word(*span) for span in pairwise(offsets))
            confidence = min(part.confidence for part in parts)
            word = replace(word, start=parts[0].start, confidence=confidence, parts=parts)
        yield word


def _is_spoken(character: str) -> bool:
    return unicodedata.category(character)[0] in "LNM"


def _may_start_part(previous: str, character: str) -> bool:
    """Whether a token that starts with `character` starts a word of a script without spaces."""
    return character.isalnum() and bool(_UNSPACED_LETTER.search(previous + character))
