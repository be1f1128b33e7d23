"""Tuning: translate a development set, pool the n-best lists, optimise the weights, repeat."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from s2st_models.arrays import BoolArray, FloatArray
from s2st_models.progress import task
from s2st_mt.features import FIRST_INPUT, FIRST_OWN, HEARD, INPUT, feature_names, unit_of
from s2st_mt.model import Model
from s2st_mt.options import Options, TuningOptions
from s2st_mt.tuning.development import DevelopmentSet, Source
from s2st_mt.tuning.mert import minimize_errors
from s2st_mt.tuning.metrics import METRICS
from s2st_mt.tuning.pool import Pool, merge, scores_of
from s2st_mt.tuning.risk import minimize_risk

OPTIMIZERS = {"risk": minimize_risk, "mert": minimize_errors}
NBEST = 80
_SHARPENING = (1, 1, 1, 3, 1)  # of each round of a second pass; in the end only the best counts
_FEWEST_LINES, _FEWEST_SHARE = 25, 0.2


def tune(
    model: Model,
    sources: Sequence[Source],
    references: Sequence[Sequence[str]],
    options: TuningOptions,
    jobs: int,
    search: Options | None = None,
    frozen: Collection[str] = (),
    recognizer: str | None = None,
) -> Model:
    """The model with the weights of the best round. `references` holds whole sets of lines.

    If a `recognizer` made the sources, the weights of its scores are kept under its name.
    """
    others = {name: _normalized(model.weights)[name] for name in HEARD}
    model = replace(model, weights=model.weights_for(recognizer))
    metric = METRICS[options.metric]
    search = replace(search or Options(), nbest=NBEST, second_pass=False)
    development = DevelopmentSet(model, sources, references, metric, options.punctuation)
    names, frozen = feature_names(model.weights), {*frozen, *model.topic_names}
    free = np.array([name not in frozen for name in names])
    weights, pool, rounds = _normalized(model.on_topic(model.weights, development.words)), None, []
    with task("Tuning", options.rounds + 1) as advance:
        for number in range(options.rounds + 1):
            is_last = number == options.rounds
            found = development.translate(
                weights, replace(search, nbest=1) if is_last else search, jobs
            )
            rounds.append((found.metric_of_best(metric), weights))
            if not is_last:
                pool = found if pool is None else merge(pool, found)
                start, seed = np.array(list(weights.values())), options.seed * 1000 + number
                better = OPTIMIZERS[options.optimizer](
                    pool, metric, start, free & ~_rare(pool), seed, jobs
                )
                weights = _normalized(
                    dict(zip(names, better.tolist(), strict=True)), model.weights, pool
                )
            advance(1)
    score, weights = max(reversed(rounds), key=lambda result: result[0])
    record = {
        "optimizer": options.optimizer,
        "metric": options.metric,
        "sentences": development.size,
        "before": round(abs(rounds[0][0]), 2),
        "after": round(abs(score), 2),
    }
    if recognizer:
        own = [weights[name] for name in HEARD]
        model = replace(model, recognizers={**model.recognizers, recognizer: own})
        weights = weights | others
    model = replace(model, weights=weights, about={**model.about, "tuning": record})
    if model.second_pass and options.rounds:
        return tune_second_pass(model, sources, references, options, jobs)
    return model


def tune_second_pass(
    model: Model,
    sources: Sequence[Source],
    references: Sequence[Sequence[str]],
    options: TuningOptions,
    jobs: int,
) -> Model:
    """Its lists do not depend on its weights, so one translation of the sources is enough."""
    assert model.second_pass
    second_pass, metric = model.second_pass, METRICS[options.metric]
    development = DevelopmentSet(model, sources, references, metric, options.punctuation)
    first = _normalized(model.on_topic(model.weights, development.words))
    with task("Tuning the second pass"):
        pool = development.translate(first, Options(nbest=second_pass.depth), jobs)
        own, others = np.hsplit(pool.features, [len(first)])
        own = scores_of(own.copy(), np.array([*first.values()])).astype(np.float32)
        pool = pool._replace(features=np.column_stack([own, others]))
        free = np.arange(pool.features.shape[1]) > 0
        weights: FloatArray = 1.0 * ~free
        before = pool.metric_of_best(metric, weights)
        for number, factor in enumerate(_SHARPENING):
            weights = OPTIMIZERS[options.optimizer](
                pool, metric, factor * weights, free, options.seed + number, jobs
            )
    found = dict(
        zip(second_pass.weights, (weights[1:] / weights[0]).round(6).tolist(), strict=True)
    )
    scores = {"before": before, "after": pool.metric_of_best(metric, weights)}
    record = {"metric": options.metric, "sentences": development.size}
    about = {
        **model.about,
        "second_pass_tuning": record | {n: round(abs(s), 2) for n, s in scores.items()},
    }
    return replace(model, second_pass=replace(second_pass, weights=found), about=about)


def _rare(pool: Pool) -> BoolArray:
    """The input features that so few lines have that their weights would only fit noise."""
    lines = np.logical_or.reduceat(pool.features != 0, pool.first[:-1]).sum(axis=0)
    is_rare = lines < min(_FEWEST_LINES, _FEWEST_SHARE * (len(pool.first) - 1))
    is_rare[:FIRST_INPUT] = is_rare[FIRST_OWN:] = False
    return is_rare


def _normalized(
    weights: Mapping[str, float],
    original: Mapping[str, float] | None = None,
    pool: Pool | None = None,
) -> dict[str, float]:
    """Weights in their own unit. Input features that the pool says nothing about keep their say."""
    unit = unit_of(weights)
    scaled = {name: weights[name] / unit for name in feature_names(weights)}
    if original and pool:
        for name, column in zip(INPUT, pool.features[:, FIRST_INPUT:FIRST_OWN].T, strict=True):
            if not column.any():
                scaled[name] = original[name] / unit_of(original)
    return {name: round(weight, 6) for name, weight in scaled.items()}
