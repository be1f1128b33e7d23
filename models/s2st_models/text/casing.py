"""Truecasing: undoing the capital that a word has only because it starts a sentence."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain

from s2st_models.arrays import IntArray
from s2st_models.text.sentences import balance_marks, split_sentences
from s2st_models.text.tokens import is_word
from s2st_models.vocabulary import MARKERS, Vocabulary

_LOWER_CASE_BIAS = 4  # titles and institutions give capitals to many ordinary words
_FIRST_WORD = re.compile(r"\W*(\w)\S*")
_NOT_PROSE = re.compile(r"[@_<{%/]|\w\.\w\w")


class Truecaser:
    def __init__(self, usual_forms: Sequence[str]) -> None:
        self.usual_forms = usual_forms

    @classmethod
    def train(cls, lines: Iterable[Sequence[str]]) -> "Truecaser":
        """Learn each word's usual form from tokenised lines, away from the starts of sentences."""
        inside: list[Sequence[str]] = []
        first_words: Counter[str] = Counter()
        for line in lines:
            for sentence in split_sentences(list(line)):
                first = _first_word(sentence)
                if not sentence[first].islower():  # else it may be a transcript, all lower case
                    inside.append(sentence[first + 1 :])
                    first_words[sentence[first]] += 1
        usual = {word.lower(): word for word in first_words if not word.istitle()}
        seen = Counter(chain.from_iterable(inside))
        for word in sorted(
            seen, key=lambda word: seen[word] * (_LOWER_CASE_BIAS if word.islower() else 1)
        ):
            usual[word.lower()] = word
        return cls(sorted(usual.values()))

    def to_array(self) -> IntArray:
        return Vocabulary(self.usual_forms).to_array()

    @classmethod
    def from_array(cls, array: IntArray) -> "Truecaser":
        return cls(Vocabulary.from_array(array).words[len(MARKERS) :])

    @cached_property
    def _usual(self) -> dict[str, str]:
        return dict(zip(map(str.lower, self.usual_forms), self.usual_forms, strict=True))

    def usual_form(self, word: str) -> str:
        return self._usual.get(word.lower(), word)

    def knows(self, word: str) -> bool:
        return word.lower() in self._usual

    def sentences(self, tokens: list[str]) -> list[list[str]]:
        """A line's sentences as the models see them: truecased, with their opening marks."""
        sentences = []
        for sentence in split_sentences(tokens):
            truecased, first = sentence.copy(), _first_word(sentence)
            truecased[first] = self.usual_form(sentence[first])
            sentences.append(balance_marks(truecased))
        return sentences

    def truecase(self, tokens: list[str]) -> list[str]:
        """The same, as one list."""
        return list(chain.from_iterable(self.sentences(tokens)))


def _first_word(sentence: list[str]) -> int:
    if sentence[0][0].isalnum():
        return 0
    return next((position for position, token in enumerate(sentence) if is_word(token)), 0)


def capitalize(text: str) -> str:
    """Start a sentence with a capital, unless it starts with an address or a name like eBay."""
    first = _FIRST_WORD.match(text)
    if not first or not first[0].islower() or _NOT_PROSE.search(first[0]):
        return text
    return text[: first.start(1)] + first[1].upper() + text[first.end(1) :]
