"""A recogniser of a handful of commands, each one HMM, which lets other speech pass.

Its features are the English phones' posteriors (Hazen, Shen and White 2009), in any language: they
differ so little between voices that three examples of a command serve strangers too.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from s2st_asr.gmm.features import PERIOD, WINDOW, FrontEnd
from s2st_asr.gmm.mixtures import Mixtures, Scorer
from s2st_asr.gmm.warping import best_warp
from s2st_asr.recognizer import FULL_EFFORT, Effort, Speech, Utterance
from s2st_asr.search.decoder import SearchOptions, SearchSpace, decode
from s2st_asr.search.lexicon import Entry, Lexicon
from s2st_asr.search.lookahead import build_lookahead
from s2st_asr.search.network import PAUSE, START, Emitter, NetworkBuilder, Way
from s2st_asr.search.transcript import respell, spellings, utterance_of
from s2st_asr.search.viterbi import Pruning, Weights
from s2st_models.arrays import FloatArray
from s2st_models.bundles import Arrays, part, prefixed, require
from s2st_models.lattice.graph import Lattice
from s2st_models.lattice.paths import best_path
from s2st_models.neural import log_softmax
from s2st_models.ngram.estimation import estimate
from s2st_models.vocabulary import encode_sentences

OPTIONS = SearchOptions(Weights(1.0, -40.0), Pruning(400.0, 200.0, 3000), posterior_scale=0.05)
QUIET_STATES = 4  # the first senones; any of them may take a frame of a pause
# In nats a frame below the best state.
MOST_MISFIT = 11.0  # of speech that is taken for commands
_STRAY_SOUND, _AUDIBLE = 40.0, 2.0
_FEWEST_FRAMES, _TEMPERATURE, _PHONE_STATES = 10, 3.0, 3


def phone_posteriors(monophones: Scorer, candidates: FloatArray) -> tuple[FloatArray, FloatArray]:
    """From cepstra under each warp: the roots of (frames, phones) posteriors, and the loudness."""
    cepstra = candidates[best_warp(candidates, monophones)]
    scores = np.vstack(list(monophones.mixtures.score(monophones.features(cepstra))))
    states = np.exp(log_softmax(scores / _TEMPERATURE))
    return np.sqrt(states.reshape(len(states), -1, _PHONE_STATES).sum(axis=2)), cepstra[:, 0]


@dataclass(frozen=True, eq=False)
class WholeWordRecognizer:
    front_end: FrontEnd
    monophones: Scorer
    states: Mixtures
    space: SearchSpace
    options: SearchOptions = OPTIONS

    def recognize(
        self, segments: Iterable[Speech], effort: Effort = FULL_EFFORT
    ) -> Iterator[Utterance]:
        for speech in segments:
            lattice = self._commands(speech) or decode(self.space, self.options, [], speech.start)
            yield utterance_of(speech, respell(lattice, spellings(lattice)))

    def _commands(self, speech: Speech) -> Lattice | None:
        """None unless commands and pauses account for all of it."""
        if len(speech.samples) < WINDOW:
            return None
        candidates = self.front_end.warped_cepstra(speech.samples)
        scores = np.vstack(
            list(self.states.score(phone_posteriors(self.monophones, candidates)[0]))
        )
        best, quiet = scores.max(axis=1), scores[:, :QUIET_STATES].max(axis=1)
        scores[:, 0] = np.maximum(quiet, best - _STRAY_SOUND)
        lattice = decode(self.space, self.options, [scores], speech.start)
        misfit = best.sum() - lattice.acoustic[best_path(lattice).arcs].sum()
        frames = max(int((quiet < best - _AUDIBLE).sum()), _FEWEST_FRAMES)
        return lattice if misfit < MOST_MISFIT * frames else None

    def to_arrays(self) -> Arrays:
        return {
            **prefixed("front_end", self.front_end._asdict()),
            **prefixed("monophones", self.monophones.to_arrays()),
            **prefixed("states", self.states._asdict()),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays, space: SearchSpace) -> "WholeWordRecognizer":
        monophones = Scorer.from_arrays(part("monophones", arrays))
        phones = monophones.mixtures.senones / _PHONE_STATES
        states = Mixtures.from_arrays(part("states", arrays), phones)
        require(states.senones == space.emissions > QUIET_STATES, "its parts do not fit")
        return cls(FrontEnd.from_arrays(part("front_end", arrays)), monophones, states, space)


def command_space(commands: Sequence[str], stays: Sequence[FloatArray]) -> SearchSpace:
    """`stays` has each command's probabilities of self-loops; their senones follow in a row."""
    model = estimate(*encode_sentences([[command] for command in commands]), order=1)
    builder, senone, ids = NetworkBuilder(junctions=1), QUIET_STATES, model.vocabulary.ids
    builder.connect(START, [builder.way(Emitter(0), PAUSE, junction=START)], weight=-1.0)
    for command, stay in zip(commands, stays, strict=True):
        onward: list[Way] = []
        for state in reversed(range(len(stay))):
            emitter = Emitter(senone + state, np.log(stay[state]), np.log1p(-stay[state]))
            ending = {} if onward else {"junction": START}
            onward = [builder.way(emitter, ids[command], onward, **ending)]
        builder.connect(START, onward)
        senone += len(stay)
    lexicon = Lexicon([Entry((word,), word) for word in ids.values()], len(model.vocabulary))
    lookahead = build_lookahead(model.automaton, lexicon)
    return SearchSpace.of(builder.build(), lookahead, model, senone, PERIOD)
