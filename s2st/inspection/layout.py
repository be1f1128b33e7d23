"""Findings as plain text in columns."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from s2st.inspection.explanation import Explanation

PHRASES_ACROSS = 8  # columns that fit a terminal


def format_facts(facts: Mapping[str, Any]) -> str:
    """A name and a value on each line, with nested facts indented."""
    return columns(list(_fact_rows(facts, "")), left=2)


def _fact_rows(facts: Mapping[str, Any], indent: str) -> Iterator[tuple[str, str]]:
    for name, value in facts.items():
        if isinstance(value, list) and any(isinstance(item, Mapping) for item in value):
            value = {str(number): item for number, item in enumerate(value, 1)}
        if isinstance(value, Mapping):
            yield indent + name, ""
            yield from _fact_rows(value, indent + "  ")
        elif value not in ("", None):
            yield indent + name, _value(value)


def _value(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_value, value))
    if isinstance(value, float):
        return f"{value:,.1f}" if abs(value) >= 100 else f"{value:.4g}"
    return f"{value:,}" if type(value) is int else str(value)


def format_explanation(explanation: "Explanation") -> str:
    steps = explanation.steps
    phrases = [("", "words", "source", "target")]
    for number, step in enumerate(steps, 1):
        start, stop = step.source_span
        span = f"{start + 1}-{stop}" if stop > start + 1 else str(stop)
        phrases.append((f"#{number}", span, step.source, step.target))
    drawing = _tree(explanation) if any(step.rule for step in steps) else columns(phrases, left=4)
    parts = [f"{explanation.source}\n{explanation.text}", drawing]
    for first in range(0, len(steps), PHRASES_ACROSS):
        parts.append(_shares(explanation, range(len(steps))[first : first + PHRASES_ACROSS]))
    return "\n\n".join(parts)


def _tree(explanation: "Explanation") -> str:
    """Under each rule, what fills its gaps, in the target's order."""
    steps, rows = explanation.steps, []

    def goes_on(number: int, depth: int) -> bool:
        return next((one.depth for one in steps[number + 1 :] if one.depth <= depth), -1) == depth

    for number, step in enumerate(steps):
        lines = ["│  " if goes_on(number, depth) else "   " for depth in range(1, step.depth)]
        lines += ["├─ " if goes_on(number, step.depth) else "└─ "] * bool(step.depth)
        rows.append(
            (f"#{number + 1}", "".join(lines) + (step.rule or f"{step.source} → {step.target}"))
        )
    return columns(rows, left=2)


def _shares(explanation: "Explanation", shown: range) -> str:
    """A row for each feature and a column for each of these phrases."""
    steps = [explanation.steps[number] for number in shown]
    rows = [["feature", "weight", *(f"#{number + 1}" for number in shown), "all"]]
    for name, total in explanation.shares.items():
        shares = (f"{step.shares[name]:z.2f}" if name in step.shares else "" for step in steps)
        rows.append([name, f"{explanation.weights[name]:.3f}", *shares, f"{total:z.2f}"])
    rows.append(
        ["score", "", *(f"{step.score:z.2f}" for step in steps), f"{explanation.score:z.2f}"]
    )
    return columns(rows, left=1)


def columns(rows: Sequence[Sequence[str]], left: int) -> str:
    """Align the first `left` columns to the left and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    sides = "<" * left + ">" * len(widths)
    return "\n".join("  ".join(map("{:{}{}}".format, row, sides, widths)).rstrip() for row in rows)
