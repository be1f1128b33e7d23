"""What every format's writer takes."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from s2st.chain.segments import Segment

if TYPE_CHECKING:
    from s2st_tts.voice import Voice


@dataclass(frozen=True)
class Context:
    source_language: str
    target_language: str | None
    path: Path | None = None  # of the input
    voice: Voice | None = None
    nbest: int = 0  # how many of the recogniser's alternatives to list
    bilingual: bool = False  # whether subtitles show the source too


class Writer(Protocol):
    """Writes one input's segments."""

    def write(self, index: int, segment: Segment) -> None: ...

    def finish(self) -> None:
        """End the document after its last segment."""

    def close(self) -> None:
        """Let go of the file, whether the document is finished or not."""


class Printer(Writer):
    """A writer of text: into a file, or with no path to standard output."""

    def __init__(self, path: Path | None, context: Context) -> None:
        self.context = context
        # The name of an input need not be Unicode.
        self._file = path.open("w", encoding="utf-8", errors="replace") if path else None

    def put(self, text: str) -> None:
        print(text, end="", file=self._file, flush=not self._file)

    def flush(self) -> None:
        if self._file:
            self._file.flush()

    def close(self) -> None:
        if self._file:
            self._file.close()
