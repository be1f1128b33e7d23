"""The graph of HMM states that the search walks, whatever the acoustic model.

Words run from *junction* to junction. A junction emits nothing, and leads to the words that may
follow: with triphones there is one for each last phone and set of next phones. Junctions are the
first states, so that two networks for one acoustic model can be joined at them.
"""

from array import array
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import numpy as np

from s2st_models.arrays import IntArray, Records, moderate, offsets_of, read_only, within
from s2st_models.bundles import require
from s2st_models.vocabulary import BEGIN

START = 0  # the junction at which every utterance begins
NONE = -1
SAME = -1  # the span of an arc that tells nothing new about the word
PAUSE = BEGIN  # the span of silence and noise, which the language model does not see

STATE = np.dtype(
    [
        ("first", "<i4"),  # its arcs end where the next state's begin
        ("junction", "<i4"),  # where a word that ends in this state leads, or NONE
        ("leave", "<f4"),  # the natural-log probability of going there
    ],
    align=True,
)
ARC = np.dtype(
    [
        ("target", "<i4"),
        ("emission", "<i4"),  # the target's column in a frame of scores
        ("span", "<i4"),  # see lexicon.py; a single word by the time the word ends
        ("weight", "<f4"),  # natural log
    ],
    align=True,
)

Way: TypeAlias = tuple[int, int, float]  # into a state: it, the span from there on, a log weight


class Network(NamedTuple):
    states: Records  # (states + 1,) STATE; the last only ends the arcs
    arcs: Records  # (arcs,) ARC, self-loops included

    def check(self, emissions: int, spans: int) -> None:
        states, arcs = self
        count = len(states) - 1
        require((states.dtype, arcs.dtype) == (STATE, ARC), "its network has a foreign layout")
        require(
            within(states["first"], 0, len(arcs) + 1)
            and within(states["junction"], NONE, count)
            and within(arcs["target"], 0, count)
            and within(arcs["emission"], 0, emissions)
            and within(arcs["span"], SAME, spans)
            and states.ndim == arcs.ndim == 1
            and all(moderate(own[own != -np.inf]) for own in (states["leave"], arcs["weight"])),
            "its network does not fit its models",
        )

    def joined(self, other: "Network", junctions: int) -> "Network":
        """The network of the words of both, which must begin with the same junctions."""
        own = len(self.states) - 1
        number = np.arange(len(other.states) - 1)
        number[junctions:] += own - junctions
        added = other.arcs.copy()
        added["target"] = number[added["target"]]
        sources = [
            np.repeat(np.arange(own), np.diff(self.states["first"])),
            np.repeat(number, np.diff(other.states["first"])),
        ]
        states = np.concatenate([self.states[:-1], other.states[junctions:]], dtype=STATE)
        return _sorted(
            states, np.concatenate([self.arcs, added], dtype=ARC), np.concatenate(sources)
        )


def _sorted(states: Records, arcs: Records, source: IntArray) -> Network:
    states["first"] = offsets_of(np.bincount(source, minlength=len(states) - 1))
    return Network(read_only(states), read_only(arcs.take(np.argsort(source, kind="stable"))))


class Emitter(NamedTuple):
    """What makes an HMM state, apart from its place in the network."""

    emission: int
    stay: float = 0.0  # natural-log probabilities
    leave: float = 0.0


class NetworkBuilder:
    def __init__(self, junctions: int) -> None:
        self._emitters = [Emitter(NONE)] * junctions
        self._junctions = array("i", [NONE] * junctions)
        self._arcs = array("i")  # source, target, span; and again
        self._weights = array("f")
        self._shared: dict[tuple[object, ...], int] = {}

    def add_state(self, emitter: Emitter, junction: int = NONE) -> int:
        state = len(self._emitters)
        self._emitters.append(emitter)
        self._junctions.append(junction)
        self._arcs.extend((state, state, SAME))
        self._weights.append(emitter.stay)
        return state

    def connect(self, source: int, ways: Iterable[Way], weight: float = 0.0) -> None:
        weight += self._emitters[source].leave
        for target, span, own in ways:
            self._arcs.extend((source, target, span))
            self._weights.append(weight + own)

    def way(
        self, emitter: Emitter, span: int, onward: Iterable[Way] = (), junction: int = NONE
    ) -> Way:
        """A way into a state with this future, which is made once: words share their endings."""
        ways = [(state, SAME if then == span else then, weight) for state, then, weight in onward]
        key = (emitter, junction, *ways)
        if (state := self._shared.get(key)) is None:
            state = self._shared[key] = self.add_state(emitter, junction)
            self.connect(state, ways)
        return state, span, 0.0

    def build(self) -> Network:
        source, target, span = np.array(self._arcs).reshape(-1, 3).T
        arcs = np.zeros(len(source), ARC)
        arcs["target"], arcs["span"], arcs["weight"] = target, span, self._weights
        arcs["emission"] = np.array([emitter.emission for emitter in self._emitters])[target]
        states = np.zeros(len(self._emitters) + 1, STATE)
        states["junction"][:-1] = self._junctions
        states["leave"][:-1] = [emitter.leave for emitter in self._emitters]
        return _sorted(states, arcs, source)
