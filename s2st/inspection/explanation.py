"""How a sentence was translated: its phrases, and what each feature gave to the score."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from s2st_models.errors import S2stError
from s2st_mt.options import Options
from s2st_mt.shipped import find_translator


@dataclass(frozen=True)
class Step:
    source: str
    target: str
    source_span: tuple[int, int]  # tokens, end excluded
    score: float
    shares: Mapping[str, float]  # of each feature that has one: its value times its weight
    rule: str = ""  # if it has gaps
    depth: int = 0  # how many gaps it lies in


@dataclass(frozen=True)
class Explanation:
    source: str
    text: str
    score: float
    steps: tuple[Step, ...]  # in the order of the translation
    shares: Mapping[str, float]  # they add up to the score
    weights: Mapping[str, float]


def explain_translation(bundle: str | Path, sentence: str) -> Explanation:
    from s2st_mt.translator import Translator

    if not sentence.strip():
        raise S2stError("there is nothing to translate; give a sentence")
    translator = Translator.load(find_translator(bundle))
    (translation,) = translator.translate([sentence], Options(details=True))

    weights = translator.all_weights

    def weighted(features: Mapping[str, float]) -> dict[str, float]:
        shares = {name: value * weights[name] for name, value in features.items()}
        return {name: share for name, share in shares.items() if share}

    steps = []
    for phrase in translation.phrases:
        source, target = " ".join(phrase.source), " ".join(phrase.target)
        shares = weighted(phrase.features)
        score, place = sum(shares.values()), (phrase.rule, phrase.depth)
        steps.append(Step(source, target, phrase.source_span, score, shares, *place))
    shares = weighted(translation.features)
    return Explanation(sentence, translation.text, translation.score, tuple(steps), shares, weights)
