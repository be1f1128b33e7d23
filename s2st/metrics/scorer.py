"""Scores with their intervals, and paired significance, by the bootstrap (Koehn 2004)."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TypeAlias

import numpy as np

from s2st.metrics import rates, sacre
from s2st.metrics.metric import Metric, References
from s2st.metrics.nist import Nist
from s2st.metrics.words import TOKENIZERS, Style
from s2st_models.arrays import FloatArray
from s2st_models.errors import S2stError

METRICS: dict[str, Callable[[References, Style], Metric]] = {
    "bleu": sacre.bleu,
    "nist": Nist,
    "chrf": sacre.chrf,
    "ter": sacre.Ter,
    "wer": rates.wer,
    "per": rates.per,
}
SAMPLES, SEED = 1000, 12345  # as in sacrebleu

Statistics: TypeAlias = Mapping[str, FloatArray]  # for each metric, (segments, statistics)


@dataclass(frozen=True)
class Score:
    name: str
    score: float  # per cent, but for NIST
    signature: str  # the settings that another run must share to be comparable
    low: float  # of the 95% interval
    high: float
    gain: float | None = None  # over a baseline, if there is one
    gain_interval: tuple[float, float] | None = None
    p: float | None = None  # the chance of so large a difference between equal systems


class Scorer:
    """`references` are whole sets of lines. An empty line is no reference, unless all are."""

    def __init__(
        self,
        references: Sequence[Sequence[str]],
        style: Style,
        metrics: Sequence[str] = tuple(METRICS),
    ) -> None:
        for name, choices in [(style.tokenizer, TOKENIZERS), *((one, METRICS) for one in metrics)]:
            if name not in choices:
                raise S2stError(f"cannot score with {name!r}; choose from {', '.join(choices)}")
        style = style.resolve_for([line for lines in references for line in lines])
        by_segment = [
            [style.applied(line) for line in lines if line.strip()] or [""]
            for lines in zip(*references, strict=True)
        ]
        self.style, self._segments = style, len(by_segment)
        self._metrics = {name: METRICS[name](by_segment, style) for name in metrics}
        # Systems agree on many lines.
        self._counters = {name: cache(one.statistics) for name, one in self._metrics.items()}

    def statistics(self, lines: Sequence[str]) -> Statistics:
        lines = list(map(self.style.applied, lines))
        return {
            name: np.array(list(map(count, range(len(lines)), lines)), float)
            for name, count in self._counters.items()
        }

    def score_of(self, name: str, statistics: Statistics, segments: Sequence[int]) -> float:
        return self._metrics[name].score(statistics[name][list(segments)].sum(axis=0).tolist())

    def scores(
        self, statistics: Statistics, baseline: Statistics | None = None
    ) -> dict[str, Score]:
        own, other = (self._resampled(one) if one else {} for one in (statistics, baseline))
        scores = {}
        for name, metric in self._metrics.items():
            value, samples = float(own[name][0]), own[name][1:]
            marks = "" if self.style.punctuation or "punct:" in metric.signature else "|punct:no"
            signature = f"{metric.signature}{marks}|bs:{SAMPLES}|seed:{SEED}"
            scores[name] = Score(metric.name, value, signature, *_interval(samples))
            if other:
                gain, gains = value - float(other[name][0]), samples - other[name][1:]
                as_extreme = int((np.abs(gains - gain) >= abs(gain) - 1e-9).sum())
                p = (as_extreme + 1) / (SAMPLES + 1)
                scores[name] = replace(scores[name], gain=gain, gain_interval=_interval(gains), p=p)
        return scores

    def _resampled(self, statistics: Statistics) -> dict[str, FloatArray]:
        """Each metric of the test set itself, then of each sample. All systems get the same."""
        random, size = np.random.default_rng(SEED), self._segments
        table = np.hstack([statistics[name] for name in self._metrics])
        totals = [table.sum(axis=0)]
        for _ in range(SAMPLES):
            totals.append(np.bincount(random.integers(size, size=size), minlength=size) @ table)
        edges = np.cumsum([statistics[name].shape[1] for name in self._metrics])[:-1]
        parts = zip(self._metrics.items(), np.hsplit(np.array(totals), edges), strict=True)
        return {name: np.array(list(map(one.score, part.tolist()))) for (name, one), part in parts}


def _interval(samples: FloatArray) -> tuple[float, float]:
    low, high = np.percentile(samples, [2.5, 97.5]).tolist()
    return low, high
