"""Where sentences end among tokens, and the marks that open questions and exclamations."""

from collections.abc import Iterator

from s2st_models.text.tokens import CLOSERS, OPENERS, is_word

ENDINGS = frozenset(".?!")
OPENING_OF = {"?": "¿", "!": "¡"}
_MARKS = frozenset("¿?¡!")


def split_sentences(tokens: list[str]) -> list[list[str]]:
    if ENDINGS.isdisjoint(tokens[:-1]):
        return [tokens] if tokens else []
    starts = [0, *_later_starts(tokens)]
    return [tokens[start:stop] for start, stop in zip(starts, [*starts[1:], None], strict=True)]


def _later_starts(tokens: list[str]) -> Iterator[int]:
    ended = False
    for position, token in enumerate(tokens):
        if ended and ((token[0].isalnum() and not token[0].islower()) or token in OPENERS):
            yield position
        ended = token in ENDINGS or (ended and token in CLOSERS)


def balance_marks(sentence: list[str]) -> list[str]:
    """Give each ? and ! one ¿ or ¡ before it, and drop those that nothing closes.

    The models see these marks in every language: they tell an n-gram model, at the start of a
    sentence, what only its end would show.
    """
    if _MARKS.isdisjoint(sentence):
        return sentence
    balanced: list[str] = []
    starts = [0]  # where a missing mark belongs, in the sentence and in each open quotation
    opened: dict[str, int] = {}
    for token in sentence:
        if token in OPENING_OF.values():
            opened.setdefault(token, len(balanced))
            continue
        if token in OPENING_OF and any(map(is_word, balanced[starts[-1] :])):
            balanced.insert(opened.get(OPENING_OF[token], starts[-1]), OPENING_OF[token])
        balanced.append(token)
        if token in ENDINGS:
            starts[-1] = len(balanced)
            opened.clear()
        elif token in OPENERS:
            starts.append(len(balanced))
        elif token in CLOSERS and len(starts) > 1:
            starts.pop()
    return balanced
