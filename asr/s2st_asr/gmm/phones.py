"""Phones, and the HMM of each in every context."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from s2st_models.arrays import FloatArray, IntArray, within
from s2st_models.bundles import Arrays, require

# Fillers may come between any two words. They have no context, and count as silence in others'.
SILENCE, BABBLE, HESITATION = "SIL", "+SPN+", "+UH+"
MOST_PHONES = 120  # the table of triphones grows with the cube of this


def is_filler(phone: str) -> bool:
    return phone == SILENCE or (len(phone) > 2 and phone[0] == phone[-1] == "+")


class Position(IntEnum):
    """Of a phone in its word."""

    INTERNAL = 0
    FIRST = 1
    LAST = 2
    ONLY = 3


class Triphones(NamedTuple):
    """Left-to-right HMMs, without skips, for every phone in every context."""

    phones: list[str]
    senones: IntArray  # (positions, phones, left phones, right phones, states)
    stay: FloatArray  # (phones, states) natural-log probability of the self-loop

    @classmethod
    def without_context(cls, phones: list[str], stay: FloatArray) -> "Triphones":
        own = np.arange(stay.size, dtype=np.int16).reshape(len(phones), 1, 1, -1)
        shape = len(Position), *[len(phones)] * 3, stay.shape[1]
        return cls(phones, np.broadcast_to(own, shape), stay)

    @property
    def fillers(self) -> dict[str, float]:
        """The log weight of entering each."""
        return {p: -10.0 if p == SILENCE else -60.0 for p in filter(is_filler, self.phones)}

    def encode(self, phones: Iterable[str]) -> tuple[int, ...]:
        return tuple(map(self.phones.index, phones))

    def owners(self, senones: int) -> IntArray:
        """(senones,) the phone and state of each, as an index into `stay.ravel()`."""
        owner = np.zeros(senones, np.int64)
        owner[self.senones] = np.arange(self.stay.size).reshape(len(self.phones), 1, 1, -1)
        return owner

    def to_arrays(self) -> Arrays:
        return {**self._asdict(), "phones": np.array(self.phones)}

    @classmethod
    def from_arrays(cls, arrays: Arrays, senones: int) -> "Triphones":
        phones, table, stay = arrays["phones"].tolist(), arrays["senones"], arrays["stay"]
        require(
            SILENCE in phones
            and table.shape == (len(Position), *[len(phones)] * 3, stay.shape[1])
            and table.dtype.kind == "i"
            and len(stay) == len(phones)
            and (stay < 0).all()
            and within(table, 0, senones),
            "its triphones do not fit its mixtures",
        )
        return cls(phones, table, stay)
