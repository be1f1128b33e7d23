"""The search as Python sees it: feed it blocks of emission scores, and ask for the lattice."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from s2st_asr.search.lookahead import LookAhead, new_memo
from s2st_asr.search.network import ARC, NONE, PAUSE, START, STATE, Network
from s2st_asr.search.viterbi import (
    BOUNDARY,
    HISTOGRAM_BINS,
    LINK,
    TALLY,
    TOKEN,
    Beam,
    Graph,
    Pruning,
    Trace,
    Weights,
    closing_scores,
    consume,
)
from s2st_models.arrays import FloatArray, Records
from s2st_models.bundles import Arrays, part, prefixed, require
from s2st_models.lattice.graph import EPSILON, Lattice, Scales
from s2st_models.lattice.paths import node_scores, prune
from s2st_models.ngram.model import NgramModel

_ROOM = 6  # for candidates and word ends, as a multiple of the tokens that may survive


@dataclass(frozen=True)
class SearchOptions:
    weights: Weights
    pruning: Pruning
    posterior_scale: float  # turns a path's score into its log posterior
    term_bonus: float = 0.0  # added to the log probability of each of the user's terms
    lattice_beam: float = 8.0  # in log posterior, below the best path
    arcs_per_second: float = 80.0  # narrows that beam where the speech is unclear

    def scaled(self, language: float) -> "SearchOptions":
        """For frame scores that call for this weight of the language model."""
        ratio, (beam, word_beam, tokens) = language / self.weights.language, self.pruning
        return replace(
            self,
            weights=Weights(language, ratio * self.weights.word),
            pruning=Pruning(ratio * beam, ratio * word_beam, tokens),
            posterior_scale=self.posterior_scale / ratio,
        )

    def narrowed(self) -> "SearchOptions":
        beam, word_beam, tokens = self.pruning
        return replace(self, pruning=Pruning(0.8 * beam, 0.8 * word_beam, tokens // 3))


@dataclass(frozen=True, eq=False)
class SearchSpace:
    """A network and its language model, for frames of `emissions` scores every `period` seconds."""

    network: Network
    lookahead: LookAhead
    language_model: NgramModel
    emissions: int
    period: float
    words: Sequence[str]  # the spelling of each span that is a single word

    @classmethod
    def of(
        cls,
        network: Network,
        lookahead: LookAhead,
        model: NgramModel,
        emissions: int,
        period: float,
    ) -> "SearchSpace":
        """A space with no words but the language model's, checked so that the search is safe."""
        network.check(emissions, spans=len(model.vocabulary) + len(lookahead.ranges))
        lookahead.check(model.automaton)
        network = Network(network.states.view(STATE), network.arcs.view(ARC))
        return cls(network, lookahead, model, emissions, period, model.vocabulary.words)

    def to_arrays(self) -> Arrays:
        """All but the language model, which several spaces may share."""
        return {
            **prefixed("network", self.network._asdict()),
            **prefixed("lookahead", self.lookahead._asdict()),
            "emissions": np.array([self.emissions]),
            "period": np.array([self.period]),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays, language_model: NgramModel) -> "SearchSpace":
        network = Network(**part("network", arrays))
        lookahead = LookAhead(**part("lookahead", arrays))
        emissions, period = arrays["emissions"].item(), arrays["period"].item()
        require(0.001 < period < 1, "its frames have no length")
        return cls.of(network, lookahead, language_model, emissions, period)


class Search:
    """The search through one utterance. Any number may share a space, each in its own thread."""

    def __init__(self, space: SearchSpace, options: SearchOptions) -> None:
        self._space, self._options = space, options
        capacity = _ROOM * options.pruning.tokens
        self._beam = Beam(
            survivors=np.empty(capacity, TOKEN),
            candidates=np.empty(capacity, TOKEN),
            table=np.empty(1 << capacity.bit_length(), np.int32),
            histogram=np.empty(HISTOGRAM_BINS + 1, np.int64),
            memo=new_memo(),
            tally=np.array([(0, 1, 1, 0, options.pruning.beam)], TALLY),
        )
        self._trace = Trace(np.empty(4 * capacity, BOUNDARY), np.empty(4 * capacity, LINK))
        self._beam.survivors[0] = (START, space.language_model.start, NONE, 0, 0.0, 0.0)
        self._trace.boundaries[0] = (0, space.language_model.start, 0.0)

    def feed(self, scores: FloatArray) -> None:
        """Take the next (frames, emissions) natural-log scores."""
        space, options = self._space, self._options
        if scores.ndim != 2 or scores.shape[1] != space.emissions:
            raise ValueError(f"expected {space.emissions} scores a frame, not {scores.shape}")
        graph = Graph(space.network, space.language_model.automaton, space.lookahead)
        scores = np.require(scores, np.float32, ["C", "W"])
        while True:
            taken = consume(
                graph, options.weights, options.pruning, self._beam, self._trace, scores
            )
            scores = scores[taken:]
            if not len(scores):
                return
            self._trace = Trace(*(np.resize(rows, 2 * len(rows)) for rows in self._trace))

    def lattice(self, start: float = 0.0) -> Lattice:
        """The likely paths so far, up to the latest frame at which a word or a pause ended."""
        options, tally = self._options, self._beam.tally[0]
        boundaries = self._trace.boundaries[: tally["boundaries"]]
        links = np.concatenate([self._trace.links[: tally["links"]], self._closing(boundaries)])
        links = links[np.argsort(links["source"])]
        scale, weights = options.posterior_scale, options.weights
        whole = Lattice(
            source=links["source"].copy(),
            target=links["target"].copy(),
            word=np.where(links["word"] == PAUSE, EPSILON, links["word"]),
            acoustic=links["acoustic"],
            language=links["language"],
            time=start + np.append(boundaries["frame"], tally["frames"]) * self._space.period,
            words=self._space.words,
            scales=Scales(scale, scale * weights.language, scale * weights.word),
        )
        seconds = max(tally["frames"] * self._space.period, 1.0)
        return _at_most(prune(whole, options.lattice_beam), int(options.arcs_per_second * seconds))

    def _closing(self, boundaries: Records) -> Records:
        """Links that end the sentence, from the latest boundaries to one more node."""
        first = np.searchsorted(boundaries["frame"], boundaries["frame"][-1])
        links = np.zeros(len(boundaries) - first, LINK)
        links["source"] = np.arange(first, len(boundaries))
        links["target"], links["word"] = len(boundaries), PAUSE
        links["language"] = closing_scores(self._space.language_model.automaton, boundaries[first:])
        return links


def _at_most(lattice: Lattice, arcs: int) -> Lattice:
    """Prune to about this many arcs; the path that crosses the limit stays whole."""
    if len(lattice.word) <= arcs:
        return lattice
    forward, backward = node_scores(lattice, summed=False)
    loss = forward[-1] - forward[lattice.source] - lattice.scores - backward[lattice.target]
    return prune(lattice, max(np.partition(loss, arcs)[arcs], 0.0))


def decode(
    space: SearchSpace, options: SearchOptions, blocks: Iterable[FloatArray], start: float = 0.0
) -> Lattice:
    """The lattice of a whole utterance."""
    search = Search(space, options)
    for scores in blocks:
        search.feed(scores)
    return search.lattice(start)
