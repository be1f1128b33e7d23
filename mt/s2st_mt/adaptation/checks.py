"""Noticing text in the wrong language, and dev sentences that would be trained on."""

from collections.abc import Sequence

import numpy as np

from s2st_models.errors import S2stError
from s2st_models.text.tokens import tokenize
from s2st_mt.adaptation.materials import Pairs
from s2st_mt.model import Model
from s2st_mt.training.holdout import letters_of

_COMMONEST, _SAMPLE, _FEWEST_WORDS = 150, 300, 30
_LARGE = 20_000  # words; such a vocabulary holds most of any text in its language
_LEAST_KNOWN, _LEAST_COMMON = 0.7, 0.03


class LanguageCheck:
    def __init__(self, model: Model) -> None:
        self._languages = model.source_language, model.target_language
        self._vocabularies = model.source_words, model.lm.vocabulary
        frequencies = (
            np.diff(model.table.first_child[: len(model.source_words) + 1]),
            model.lm.automaton.slots["score"][: len(model.lm.vocabulary)],
        )
        self._commonest = [
            {word.lower() for word in words.decode(np.argsort(-own, kind="stable")[:_COMMONEST])}
            for words, own in zip(self._vocabularies, frequencies, strict=True)
        ]

    def check(self, lines: Sequence[str], side: int, name: str, is_prose: bool = True) -> None:
        sample = lines[:: 1 + len(lines) // _SAMPLE]
        tokens = (token for line in sample for token in tokenize(line, self._languages[side]))
        if (
            len(words := [token for token in tokens if token.isalpha() and token.islower()])
            < _FEWEST_WORDS
        ):
            return
        known = [np.mean([word in own for word in words]) for own in self._vocabularies]
        common = [np.mean([word in own for word in words]) for own in self._commonest]
        evidence = common if is_prose else known
        wanted, other = self._languages[side], self._languages[1 - side]
        if evidence[1 - side] > 1.5 * evidence[side] and known[1 - side] > known[side]:
            raise S2stError(
                f"{name} is in {other}, not {wanted}; swap the two sides, or --from and --to"
            )
        is_large = len(self._vocabularies[side]) > _LARGE
        if is_prose and (
            known[side] < _LEAST_KNOWN * is_large or common[side] < _LEAST_COMMON * is_large
        ):
            raise S2stError(
                f"{name} does not seem to be in {wanted}: the translator knows "
                f"{known[side]:.0%} of its words; give text in it, or another --translator"
            )


def seen_in(dev: Pairs, lines: Sequence[str], side: int) -> list[int]:
    """The numbers of the lines that one side of the dev set has too, in any case or punctuation."""
    held = set(map(letters_of, dev[side])) - {""}
    return [number for number, line in enumerate(lines) if letters_of(line) in held] if held else []
