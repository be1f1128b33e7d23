"""Finding and undoing the repetitions into which Whisper's decoder can fall."""

import re
from collections.abc import Sequence

# Tokens are matched as characters. People do say "no, no, no", so a match only raises a doubt.
_DOUBTFUL = re.compile(r"(.{4,})\1|(.+)\2{3}", re.DOTALL)
_RUN = re.compile(r"(.+?)\1{2,}", re.DOTALL)
_OFFSET = 0x10000  # past the surrogates


def _as_text(tokens: Sequence[int]) -> str:
    return "".join(chr(_OFFSET + token) for token in tokens)


def repeats(tokens: Sequence[int]) -> bool:
    """Whether a phrase comes twice in a row, or a word four times."""
    return bool(_DOUBTFUL.search(_as_text(tokens)))


def without_loops(tokens: Sequence[int]) -> list[int]:
    """The tokens with each run of three or more copies, and a last broken one, cut to one."""
    text = _as_text(tokens)
    while run := _RUN.search(text):
        rest = text[run.end() :]
        text = text[: run.end(1)] + ("" if run[1].startswith(rest) else rest)
    return [ord(character) - _OFFSET for character in text]
