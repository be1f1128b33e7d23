"""The network of a lexicon's phones as triphone HMMs, with context across words too.

Triphones that begin with the same senones share those states. A word's first phone has a variant
for each phone before it, and its last phone fans out to one for each phone after.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from s2st_asr.gmm.phones import SILENCE, Position, Triphones, is_filler
from s2st_asr.search.lexicon import Lexicon, Prefix
from s2st_asr.search.network import NONE, PAUSE, SAME, START, Emitter, Network, NetworkBuilder, Way


class _Branch(NamedTuple):
    """One triphone, and what comes after it."""

    senones: Sequence[int]
    span: int
    onward: Sequence[Way] = ()
    junction: int = NONE


class TriphoneCompiler:
    """Makes networks that all have the same junctions."""

    def __init__(self, triphones: Triphones) -> None:
        self._phones, self._senones = triphones.phones, triphones.senones
        self._transitions = np.dstack([triphones.stay, np.log1p(-np.exp(triphones.stay))]).tolist()
        self._silence = self._phones.index(SILENCE)
        spoken = [number for number, name in enumerate(self._phones) if not is_filler(name)]
        contexts = (*spoken, self._silence)
        self.junctions = {(self._silence, contexts): START}  # by last phone and next phones
        self._endings = {
            (position, phone, left): self._ending(position, phone, left, contexts)
            for position in (Position.LAST, Position.ONLY)
            for phone in spoken
            for left in contexts
        }

    def _ending(
        self, position: Position, phone: int, left: int, rights: Sequence[int]
    ) -> list[_Branch]:
        """A word's last phone, with a junction for each set of next phones that it treats alike."""
        alike, known = defaultdict(list), self.junctions
        by_right = self._senones[position, phone, left].tolist()
        for right in rights:
            alike[tuple(by_right[right])].append(right)
        return [
            _Branch(senones, SAME, junction=known.setdefault((phone, tuple(group)), len(known)))
            for senones, group in alike.items()
        ]

    def compile(self, lexicon: Lexicon, fillers: Mapping[str, float] = {}) -> Network:
        """Of a lexicon's words, and of the sounds that may come between them."""
        self._builder = builder = NetworkBuilder(len(self.junctions))
        self._emitter = cache(self._new_emitter)
        self._fan_out = cache(lambda *key: self._merge(key[1], self._endings[key], SAME))
        roots = {root.unit: (root, self._after(root)) for root in lexicon.roots}
        pauses = [(self._filler(self._phones.index(name)), fillers[name]) for name in fillers]

        @cache
        def beginnings(left: int, phone: int) -> list[Way]:
            return self._enter(left, *roots[phone], begins_word=True) if phone in roots else []

        for (left, rights), junction in self.junctions.items():
            builder.connect(junction, [way for right in rights for way in beginnings(left, right)])
            if self._silence in rights:
                for ways, weight in pauses:
                    builder.connect(junction, ways, weight)
        return builder.build()

    def _filler(self, phone: int) -> list[Way]:
        senones = self._senones[Position.ONLY, phone, self._silence, self._silence].tolist()
        return self._merge(phone, [_Branch(senones, PAUSE, junction=START)], PAUSE)

    def _after(self, prefix: Prefix) -> list[list[Way]]:
        """The ways into each prefix that is one phone longer."""
        return [self._enter(prefix.unit, longer, self._after(longer)) for longer in prefix.longer]

    def _enter(
        self, left: int, prefix: Prefix, after: list[list[Way]], begins_word: bool = False
    ) -> list[Way]:
        """The ways into a prefix's last phone, both where words go on and where they end."""
        going_on, ending = (
            (Position.FIRST, Position.ONLY) if begins_word else (Position.INTERNAL, Position.LAST)
        )
        phone = prefix.unit
        branches = [
            _Branch(self._senones[going_on, phone, left, longer.unit].tolist(), longer.span, onward)
            for longer, onward in zip(prefix.longer, after, strict=True)
        ]
        endings = [
            (state, entry.word, entry.weight)
            for entry in prefix.ending
            for state, _, _ in self._fan_out(ending, phone, left)
        ]
        return self._merge(phone, branches, prefix.span) + endings

    def _merge(self, phone: int, branches: list[_Branch], span: int, depth: int = 0) -> list[Way]:
        """The ways into the triphones' states from `depth` on; `span` covers all the branches."""
        groups = defaultdict(list)
        for branch in branches:
            groups[branch.senones[depth]].append(branch)
        ways = []
        for senone, group in groups.items():
            emitter, first = self._emitter(senone, phone, depth), group[0]
            narrowed = first.span if len(group) == 1 else span
            if depth + 1 < len(first.senones):
                onward = self._merge(phone, group, narrowed, depth + 1)
            else:
                onward = [way for branch in group for way in branch.onward]
            junction = NONE if onward else first.junction
            ways.append(self._builder.way(emitter, narrowed, onward, junction))
        return ways

    def _new_emitter(self, senone: int, phone: int, depth: int) -> Emitter:
        return Emitter(senone, *self._transitions[phone][depth])
