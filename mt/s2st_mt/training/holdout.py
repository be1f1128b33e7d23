"""Setting sentence pairs aside to tune on, when the user gives no development set."""

from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

from s2st_models.text.folding import fold

FEWEST = 100  # with fewer pairs, tuning would only fit noise
_MOST_TO_TRAIN_ON = 150_000  # weights carry over from a model this large to a larger one


class Split(NamedTuple):
    training: list[int]
    development: list[int]


def letters_of(line: str) -> str:
    """What is the same in a sentence, however it is cased and punctuated."""
    return "".join(filter(str.isalnum, fold(line)))


def hold_out(
    sources: Sequence[str], targets: Sequence[str], seed: int, share: float = 0.1, most: int = 2000
) -> Split | None:
    """Split by source sentence, so that no held-out one is trained on."""
    by_source: dict[int, list[int]] = {}
    for number, (source, target) in enumerate(zip(sources, targets, strict=True)):
        if (letters := letters_of(source)) and target.strip():
            by_source.setdefault(crc32(f"{letters}{seed}".encode()), []).append(number)
    groups = [numbers for _, numbers in sorted(by_source.items())]
    held = min(most, int(share * len(groups)))
    if held < FEWEST:
        return None
    training = [number for numbers in groups[held:] for number in numbers][:_MOST_TO_TRAIN_ON]
    return Split(sorted(training), sorted(numbers[0] for numbers in groups[:held]))
