"""Words as a recogniser gave them, apart from the marks that it may have put between them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from s2st_models.text.tokens import is_link, is_word, tokenize

_FEWEST_SPOKEN_WORDS = 3  # fewer are as likely a heading or a label


@dataclass
class Token:
    """A word token, with what lies in the gap before it."""

    text: str
    owner: int  # the recogniser's word that it is, or is part of
    marks: list[str] = field(default_factory=list)
    pause: float | None = None  # seconds
    attached: bool = False  # no space precedes it, as in "don|'t"
    broken: bool = False  # it ends in a dash: the speaker broke off


def heard_tokens(
    words: Sequence[str], pauses: Sequence[float] | None, language: str
) -> list[Token]:
    """The word tokens, and last an empty one that holds the closing marks."""
    tokens: list[Token] = []
    marks: list[str] = []
    for owner, word in enumerate(words):
        attached = False
        for text in tokenize(word, language):
            if is_word(text):
                pause = pauses[owner] if pauses and not attached else None
                tokens.append(Token(text, owner, marks, pause, attached))
                marks, attached = [], True
            elif text == "-" and attached:
                tokens[-1].broken = True
            else:
                marks.append(text)
    return [*tokens, Token("", len(words), marks)]


def is_written(words: Sequence[str]) -> bool:
    """Whether a recogniser writes case and marks itself."""
    text = "".join(words)
    mixed_case = not text.islower() and not text.isupper()
    return mixed_case or not all(map(is_word, words)) or any(mark in text for mark in ",?")


def looks_spoken(tokens: Sequence[str]) -> bool:
    """Whether a line is like a transcript: several words, with no capitals and no marks."""
    if len(tokens) < _FEWEST_SPOKEN_WORDS or not tokens[-1][-1].isalnum():
        return False
    return "".join(tokens).islower() and all(is_word(t) or is_link(t) or t == "-" for t in tokens)
