"""Whether text is plainly in the wrong one of two languages, by py3langid's naive Bayes model."""

from collections.abc import Sequence

MIN_CERTAIN_LOG_ODDS = 40.0  # nats

_SAMPLE_LINE_COUNT, _MAX_LINE_LENGTH = 200, 300
_MIN_LETTER_COUNT = 20  # less text identifies no language


def sample_lines(lines: Sequence[str]) -> list[str]:
    """Return a bounded, evenly spaced sample of the non-blank `lines`."""
    sample = lines[:: 1 + len(lines) // _SAMPLE_LINE_COUNT]
    return [line.strip()[:_MAX_LINE_LENGTH] for line in sample if line.strip()]


def measure_wrong_language(lines: Sequence[str], expected: str, other: str) -> float:
    """Return the log odds that `lines` are in the language `other` and not in `expected`.

    Return 0 if the text is too short or the model lacks either language.
    """
    text = "\n".join(dict.fromkeys(sample_lines(lines)))
    if expected == other or sum(map(str.isalpha, text)) < _MIN_LETTER_COUNT:
        return 0.0
    import py3langid

    scores = dict(py3langid.rank(text))
    if expected not in scores or other not in scores:
        return 0.0
    # Text in a third language is nearer to one of the two, but is not evidence of a swap.
    return scores[other] - scores[expected] - (max(scores.values()) - scores[other])
