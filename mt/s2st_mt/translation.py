"""What the translator returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Phrase:
    """One step of a translation. Spans count the tokens of all its phrases, end excluded."""

    source_span: tuple[int, int]
    target_span: tuple[int, int]
    source: tuple[str, ...]
    target: tuple[str, ...]
    links: tuple[tuple[int, int], ...]  # (source, target) tokens, counted as the spans are
    features: Mapping[str, float]  # unweighted
    rule: str = ""  # if it has gaps, such as `turn [1] off → apaga [1]`
    depth: int = 0  # how many rules' gaps it lies in; each comes after the rule that it is in


@dataclass(frozen=True)
class Translation:
    text: str
    source: str  # the text that was given; for a lattice, the path that was translated
    score: float
    phrases: tuple[Phrase, ...] = ()  # with `details`, in the target's order
    features: Mapping[str, float] = field(default_factory=dict)  # with `details` or `nbest`
    alternatives: tuple["Translation", ...] = ()  # with `nbest`: all distinct, this one first


def moses_nbest(index: int, translation: Translation) -> str:
    """The lines of an n-best list in Moses's format, which escapes the bar as &#124;."""
    lines = []
    for entry in translation.alternatives or (translation,):
        features = " ".join(f"{name}= {value:.6g}" for name, value in entry.features.items())
        text = entry.text.replace("|", "&#124;")
        lines.append(f"{index} ||| {text} ||| {features} ||| {entry.score:.6g}\n")
    return "".join(lines)
