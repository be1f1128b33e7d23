"""Every way to say a text, as a graph of phones that each know their neighbours."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import log
from typing import NamedTuple, TypeAlias

import numpy as np

from s2st_asr.alignment.trellis import StateGraph
from s2st_asr.gmm.phones import SILENCE, Position, Triphones, is_filler
from s2st_asr.pronunciation.variation import Variant
from s2st_models.arrays import FloatArray, IntArray, offsets_of

BETWEEN = -1  # the word of a pause
_START, _END, _ANY = -2, -1, -1

# Nodes that a word may follow, by their phone as a context and the phone that they expect next.
_Ends: TypeAlias = dict[tuple[int, int], list[int]]


class PhoneGraph(NamedTuple):
    context: IntArray  # (nodes, 4) int8 position, phone, left phone and right phone
    word: IntArray  # (nodes,) its place in the text, or BETWEEN
    variant: IntArray  # (nodes,) int8 which way to say that word
    arcs: IntArray  # (arcs, 2) from and to; the start is -2 and the end -1
    weight: FloatArray  # (arcs,) natural logs

    def states(self, triphones: Triphones) -> StateGraph:
        """Each node becomes its HMM's states, which are numbered in a row."""
        senone, width = triphones.senones[tuple(self.context.T)].ravel(), triphones.stay.shape[1]
        stay = triphones.stay[self.context[:, 1]].ravel()
        leave, every = np.append(np.log1p(-np.exp(stay)), 0.0), np.arange(len(stay))
        inner, (before, after) = every[every % width < width - 1], self.arcs.T
        last = np.where(before == _START, len(stay), before * width + width - 1)
        first = np.where(after == _END, len(stay) + 1, after * width)
        source = np.concatenate([every, inner, last])
        order = np.argsort(source, kind="stable")
        return StateGraph(
            senone.astype(np.int32),
            offsets_of(np.bincount(source, minlength=len(stay) + 2)),
            np.concatenate([every, inner + 1, first])[order],
            np.concatenate([stay, leave[inner], leave[last] + self.weight])[order],
        )


def phone_graph(
    text: Sequence[Sequence[Variant]], phones: Sequence[str], fillers: Mapping[str, float]
) -> PhoneGraph:
    """Of words with their variants. Any run of `fillers`, at their weights, may part two words."""
    builder = _Builder(phones, fillers)
    ends: _Ends = {(builder.silence, _ANY): [_START]}
    for place, variants in enumerate(text):
        following = text[place + 1] if place + 1 < len(text) else ()
        ends = builder.add_word(place, variants, builder.add_pause(ends), following)
    for node in builder.before_silence(builder.add_pause(ends)):
        builder.arcs.append((node, _END, 0.0))
    nodes, arcs = np.array(builder.nodes, np.int32), np.array(builder.arcs)
    context, variant = nodes[:, :4].astype(np.int8), nodes[:, 5].astype(np.int8)
    ways, weight = arcs[:, :2].astype(np.int32), arcs[:, 2].astype(np.float32)
    return PhoneGraph(context, nodes[:, 4].copy(), variant, ways, weight)


class _Builder:
    def __init__(self, phones: Sequence[str], fillers: Mapping[str, float]) -> None:
        self.number = {phone: number for number, phone in enumerate(phones)}
        self.silence, self.fillers = self.number[SILENCE], fillers
        self.as_context = {p: self.silence if is_filler(p) else n for p, n in self.number.items()}
        self.nodes: list[tuple[int, ...]] = []
        self.arcs: list[tuple[int, int, float]] = []

    def add_node(self, node: tuple[int, ...], sources: Sequence[int], weight: float = 0.0) -> int:
        self.nodes.append(node)
        self.arcs += [(source, len(self.nodes) - 1, weight) for source in sources]
        return len(self.nodes) - 1

    @staticmethod
    def sources(ends: _Ends, phone: int) -> dict[int, list[int]]:
        """The nodes that this phone may follow, by their own phone."""
        found = defaultdict[int, list[int]](list)
        for (left, expected), nodes in ends.items():
            if expected in (phone, _ANY):
                found[left] += nodes
        return found

    def before_silence(self, ends: _Ends) -> list[int]:
        return [node for nodes in self.sources(ends, self.silence).values() for node in nodes]

    def add_pause(self, ends: _Ends) -> _Ends:
        silence, before = self.silence, self.before_silence(ends)
        own = range(len(self.nodes), len(self.nodes) + len(self.fillers))
        for node, (filler, weight) in zip(own, self.fillers.items(), strict=True):
            context = Position.ONLY, self.number[filler], silence, silence
            others = [other for other in own if other != node]
            self.add_node((*context, BETWEEN, 0), before + others, weight)
        return {**ends, (silence, _ANY): [*ends.get((silence, _ANY), ()), *own]}

    def add_word(
        self, place: int, variants: Sequence[Variant], ends: _Ends, following: Sequence[Variant]
    ) -> _Ends:
        after = sorted({self.silence, *(self.as_context[one.phones[0]] for one in following)})
        new_ends, likeliest = defaultdict(list), max(one.probability for one in variants)
        for number, (phones, probability, *_) in enumerate(variants):
            contexts = [self.as_context[phone] for phone in phones]
            sources, weight = self.sources(ends, contexts[0]), log(probability / likeliest)
            for at, phone in enumerate(phones):
                is_last = at == len(phones) - 1
                position, made = Position.FIRST * (at == 0) + Position.LAST * is_last, []
                for right in after if is_last else [contexts[at + 1]]:
                    for left, nodes in sources.items():
                        node = position, self.number[phone], left, right, place, number
                        made.append(self.add_node(node, nodes, weight))
                        if is_last:
                            new_ends[contexts[at], right].append(made[-1])
                sources, weight = {contexts[at]: made}, 0.0
        return new_ends
