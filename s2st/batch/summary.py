"""What became of each input of a run."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from s2st.chain.segments import SegmentWarning

Status: TypeAlias = Literal["done", "skipped", "failed"]


def format_warning(input_path: Path | None, warning: SegmentWarning) -> str:
    return f"{input_path or 'standard input'}: {warning.message}"


@dataclass(frozen=True)
class Outcome:
    input: Path | None  # None is standard input
    status: Status
    written: tuple[Path, ...] = ()
    kept: tuple[Path, ...] = ()  # outputs left alone, since someone else has written to them
    fault: str | None = None  # a recording that is cut short has one, and outputs as well
    warnings: tuple[SegmentWarning, ...] = ()  # of its segments; from the ledger if it was skipped


@dataclass(frozen=True)
class Summary:
    outcomes: tuple[Outcome, ...]  # in the order of the inputs
    seconds: float  # that the run took
    audio_seconds: float  # of the recordings that were done

    @property
    def ok(self) -> bool:
        return not any(outcome.fault for outcome in self.outcomes)

    def count(self, status: Status) -> int:
        return sum(outcome.status == status for outcome in self.outcomes)
