"""What every metric implements."""

from collections.abc import Sequence
from typing import Protocol, TypeAlias

References: TypeAlias = Sequence[Sequence[str]]  # for each segment, at least one


class Metric(Protocol):
    """Made from all the references and a `Style`."""

    name: str
    signature: str

    def statistics(self, segment: int, line: str) -> Sequence[float]: ...

    def score(self, totals: Sequence[float]) -> float: ...
