"""A Sphinx model's `mdef`, in text or binary: the senones of each phone in each context."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from s2st_asr.gmm.phones import MOST_PHONES, SILENCE, Position
from s2st_asr.sphinx.binary import Cursor
from s2st_models.arrays import IntArray, within
from s2st_models.bundles import require
from s2st_models.files import read_bytes, read_lines

_PHONE = np.dtype([("sequence", "<i4"), ("matrix", "<i4"), ("context", "u1", 4)])
_POSITIONS = {"i": Position.INTERNAL, "b": Position.FIRST, "e": Position.LAST, "s": Position.ONLY}
_MOST_STATES = 9


class Definition(NamedTuple):
    """The context-independent models come first."""

    phones: list[str]
    matrix: IntArray  # (phones,) of transitions
    states: IntArray  # (models, states) senones
    context: IntArray  # (models - phones, 4) position, phone, left phone and right phone

    def table(self) -> IntArray:
        """As `Triphones.senones`."""
        bases = len(self.phones)
        seen = np.full((len(Position), bases, bases, bases), -1, np.int32)
        seen[tuple(self.context.T)] = np.arange(bases, len(self.states))
        # An unseen triphone borrows from another position in the word, or ignores its context.
        model = seen
        for substitute in (*seen, np.arange(bases)[:, None, None]):
            model = np.where(model < 0, substitute, model)
        return self.states[model]

    def phone_of_senones(self) -> IntArray:
        phone = np.zeros(self.states.max() + 1, np.int64)
        phone[self.states] = np.append(np.arange(len(self.phones)), self.context[:, 1])[:, None]
        return phone


def read_definition(path: Path) -> Definition:
    found = _binary(path) if read_bytes(path).startswith(b"BMDF") else _text(path)
    require(SILENCE in found.phones, f"{path.name} has no phone {SILENCE}")
    require(len(found.phones) <= MOST_PHONES, f"{path.name} has over {MOST_PHONES} phones")
    require(0 < found.states.shape[1] <= _MOST_STATES, f"{path.name} has HMMs of a strange size")
    require(within(found.states, 0, 1 << 15), f"{path.name} has over 32,768 senones")
    return found


def _binary(path: Path) -> Definition:
    file = Cursor(path)
    file.skip_past(b"BMDF")
    _version, description = file.integers(2)
    file.skip(description)
    bases, models, states, _, _, _, sequences, _, tree_nodes, _ = file.integers(10)
    phones = [file.skip_past(b"\0").decode() for _ in range(bases)]
    file.skip(-file.offset % 4 + 8 * tree_nodes)  # the tree only indexes the table that follows
    table = file.array(_PHONE, models)
    file.skip(4)
    senones = file.array("<u2", sequences, states)[table["sequence"]].astype(np.int32)
    return Definition(phones, table["matrix"][:bases], senones, table["context"][bases:])


def _text(path: Path) -> Definition:
    """Each row: phone, left, right, position, attribute, matrix, the senones, and N."""
    lines = (line.split() for line in read_lines(path) if not line.startswith("#"))
    rows = [fields for fields in lines if len(fields) > 7]
    phones = [phone for phone, left, *_ in rows if left == "-"]
    number = {phone: n for n, phone in enumerate(phones)}
    context = [[_POSITIONS[row[3]], *(number[p] for p in row[:3])] for row in rows[len(phones) :]]
    numbers = np.array([row[5:-1] for row in rows], np.int32)
    return Definition(
        phones, numbers[: len(phones), 0], numbers[:, 1:], np.array(context, int).reshape(-1, 4)
    )
