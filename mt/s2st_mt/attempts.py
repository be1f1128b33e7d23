"""Translating a sentence as freely as its demands allow.

It is first left free, which keeps its best phrases. If something goes missing, its terms and
numbers are forced, its unspoken subjects are put in, and the runners-up are searched for one with
its names and negations. Failing that, those are forced too.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from s2st_mt.demands import Demand, Demands, forcing, fuses_numbers, unmet
from s2st_mt.source.reading import Piece


class Stage(IntEnum):
    FREE = 0
    RUNNERS_UP = 1
    FORCED = 2


class Attempt(NamedTuple):
    sentence: Piece
    exact: Sequence[Demand]  # not known for a lattice, until the search has chosen a path
    forced: Sequence[Demand]

    @classmethod
    def first(cls, sentence: Piece, demands: Demands) -> "Attempt":
        exact = [] if sentence.lattice else demands.exact(sentence.words)
        is_unlikely = any(demands.is_unlikely(one, sentence.words) for one in exact)
        return cls(sentence, exact, exact if is_unlikely else ())

    @property
    def piece(self) -> Piece:
        return forcing(self.sentence, self.forced) if self.forced else self.sentence

    def along(self, path: list[str], demands: Demands) -> "Attempt":
        """The attempt on one path of its lattice."""
        return Attempt(Piece(path, self.sentence.recase), demands.exact(path), ())

    def succeeds(self, target: list[str], demands: Demands) -> bool:
        if (not self.forced and unmet(self.exact, target)) or fuses_numbers(self.exact, target):
            return False
        given = self.sentence.words, self.exact, target
        return not (demands.lost(*given) or demands.lost_subjects(*given))

    def after(self, stage: Stage, target: list[str], demands: Demands) -> "Attempt":
        """What to try once this has given `target`."""
        if stage > Stage.FREE:
            return self._replace(
                forced=[*self.exact, *demands.loose(self.sentence.words, self.exact)]
            )
        attempt = self
        if subjects := demands.lost_subjects(self.sentence.words, self.exact, target):
            words = list(self.sentence.words)
            for subject in reversed(subjects):
                words.insert(subject.place, subject.pronoun)
            attempt = Attempt.first(Piece(words, self.sentence.recase), demands)
        return attempt._replace(forced=attempt.exact) if unmet(self.exact, target) else attempt
