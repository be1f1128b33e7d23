"""Refusing a corpus whose sides are not text, or are plainly in each other's language."""

import re
from collections.abc import Sequence

from s2st_models.errors import S2stError
from s2st_models.language_identification import (
    MIN_CERTAIN_LOG_ODDS,
    measure_wrong_language,
    sample_lines,
)
from s2st_models.tables.language_names import normalize_language_code

_NON_TEXT_SHARE = 0.8
# A number, date, identifier, address or file name: no spaces, and ASCII only.
_IDENTIFIER = re.compile(r"(?=.*(?:\d|_|://|@|\w\.[a-z]{2,4}$))[!-~]+")
_MIN_LABELLED_ROW_COUNT, _MAX_LABEL_WORDS, _ROWS_PER_LABEL = 10, 2, 5
_SAMPLE_ROW_COUNT = 2000
_MIN_SWAPPED_LOG_ODDS = 10.0  # nats; enough when both sides point to each other's language


def check_corpus_content(
    sides: Sequence[Sequence[str]], names: Sequence[str], languages: Sequence[str]
) -> None:
    """Raise `S2stError` unless the source and target lines in `sides` can be in `languages`.

    `names` describes each side in the message. A language that the identifier lacks is unchecked.
    """
    samples = list(map(sample_lines, sides))
    for sample, name in zip(samples, names, strict=True):
        _check_is_text(sample, name)
    source, target = map(normalize_language_code, languages)
    log_odds = [
        measure_wrong_language(samples[0], source, target),
        measure_wrong_language(samples[1], target, source),
    ]
    is_swapped = min(log_odds) > _MIN_SWAPPED_LOG_ODDS
    for side in 0, 1:
        if is_swapped or log_odds[side] > MIN_CERTAIN_LOG_ODDS:
            remedy = (
                "swap the two sides, or --from and --to"
                if min(log_odds) > 0
                else "give text and its translation"
            )
            raise S2stError(
                f"{names[side]} is in {languages[1 - side]}, not {languages[side]}; {remedy}"
            )


def check_not_labels(pairs: Sequence[tuple[str, str]], name: str, languages: Sequence[str]) -> None:
    """Raise `S2stError` if one side of a table's `pairs` repeats a few labels, such as "web"."""
    if len(pairs) < _MIN_LABELLED_ROW_COUNT:
        return
    step = 1 + len(pairs) // _SAMPLE_ROW_COUNT
    values = [{pair[side] for pair in pairs[::step]} - {""} for side in (0, 1)]
    for side in 0, 1:
        are_short = all(
            len(value.split()) <= _MAX_LABEL_WORDS and value[-1].isalnum() for value in values[side]
        )
        if are_short and 0 < _ROWS_PER_LABEL * len(values[side]) <= len(values[1 - side]):
            raise S2stError(
                f"{name}: the {languages[side]} column only repeats labels such as "
                f"{min(values[side])!r}; head the two columns of text {' and '.join(languages)}"
            )


def _check_is_text(sample: Sequence[str], name: str) -> None:
    non_text_lines = [
        line
        for line in sample
        if "\0" in line or not any(map(str.isalpha, line)) or _IDENTIFIER.fullmatch(line)
    ]
    if len(non_text_lines) > _NON_TEXT_SHARE * len(sample):
        raise S2stError(
            f"{name} is not text: it holds numbers, identifiers or binary data, such as "
            f"{non_text_lines[0][:40]!r}; give sentences and their translations"
        )
