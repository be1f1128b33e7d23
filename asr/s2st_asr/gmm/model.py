"""All that a recogniser knows of sound, and so all that forced alignment needs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from s2st_asr.alignment.aligner import Aligned, Hmms, align
from s2st_asr.alignment.graph import phone_graph
from s2st_asr.estimation.transforms import Evidence, log_jacobian, mapped
from s2st_asr.gmm.features import FrontEnd
from s2st_asr.gmm.frame_network import FrameNetwork
from s2st_asr.gmm.mixtures import BLOCK, Scorer
from s2st_asr.gmm.warping import best_warp, wordless_fit
from s2st_asr.pronunciation.pronouncer import Pronouncer
from s2st_models.arrays import FloatArray
from s2st_models.bundles import Arrays, part, prefixed

_FRAMES_TO_TELL = 48  # whether a segment is in the voice that has been adapted to


@dataclass(frozen=True, eq=False)
class AcousticModel:
    front_end: FrontEnd
    monophones: Scorer  # a senone for each state of each phone; they judge the warps
    hmms: Hmms
    pronouncer: Pronouncer
    network: FrameNetwork | None = None

    def warped(self, candidates: FloatArray) -> FloatArray:
        """Of cepstra under each warp, those that suit the model best."""
        return candidates[best_warp(candidates, self.monophones)]

    def features(self, cepstra: FloatArray, speaker: Evidence | None = None) -> FloatArray:
        """Adapted by what earlier speech has shown, unless this seems to be someone else's."""
        plain = self.hmms.scorer.features(cepstra)
        if speaker is None:
            return plain
        adapted, mixtures = mapped(plain, speaker.speaker_map), self.hmms.mixtures
        fit = wordless_fit(adapted, mixtures, _FRAMES_TO_TELL) + log_jacobian(speaker.speaker_map)
        return adapted if fit > wordless_fit(plain, mixtures, _FRAMES_TO_TELL) else plain

    def score(self, cepstra: FloatArray, features: FloatArray) -> Iterator[FloatArray]:
        """Blocks of (frames, senones) log likelihoods."""
        blocks = self.hmms.mixtures.score(features)
        if not (network := self.network):
            return blocks
        inputs = network.inputs(cepstra)
        return (network.joined(inputs[BLOCK * n :][:BLOCK], one) for n, one in enumerate(blocks))

    def align(self, features: FloatArray, words: Sequence[str]) -> Aligned | None:
        """Words that cannot be said are passed over."""
        triphones = self.hmms.triphones
        variants = self.pronouncer.variants(words, triphones.phones)
        text = [variants[word] for word in words if variants[word]]
        return align(self.hmms, phone_graph(text, triphones.phones, triphones.fillers), features)

    def to_arrays(self) -> Arrays:
        return {
            **prefixed("front_end", self.front_end._asdict()),
            **prefixed("monophones", self.monophones.to_arrays()),
            **prefixed("hmms", self.hmms.to_arrays()),
            **prefixed("network", self.network.to_arrays() if self.network else {}),
            "pronouncer": self.pronouncer.to_array(),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "AcousticModel":
        hmms, network = Hmms.from_arrays(part("hmms", arrays)), part("network", arrays)
        return cls(
            FrontEnd.from_arrays(part("front_end", arrays)),
            Scorer.from_arrays(part("monophones", arrays)),
            hmms,
            Pronouncer.from_array(arrays["pronouncer"]),
            FrameNetwork.from_arrays(network, hmms.mixtures.senones) if network else None,
        )
