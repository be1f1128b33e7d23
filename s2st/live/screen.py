"""The terminal: finished sentences, and below them the words under way and a level meter."""

import json
import sys
from dataclasses import asdict
from typing import Any

from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from s2st.chain.segments import Segment
from s2st_models.progress import notice

METER = 12  # characters
LONGEST_PARTIAL = 300  # characters; the end is shown


def caption(segment: Segment) -> dict[str, Any]:
    """A segment as scripts and the caption page get it."""
    fields: dict[str, Any] = {
        "final": segment.final,
        "language": segment.language,
        "source": segment.source,
    }
    if not segment.final:
        return fields | {"settled": segment.settled}
    times = (round(time or 0, 2) for time in (segment.start, segment.end))
    fields |= {"text": segment.text} | dict(zip(("start", "end"), times, strict=True))
    return fields | {"warnings": list(map(asdict, segment.warnings))}


class Screen:
    """Without a terminal, only results are printed, and changes of state as notices."""

    def __init__(self, as_json: bool, keys: str) -> None:
        self._as_json, self._keys = as_json, keys
        self._partial = Text()
        self._state: tuple[int, str, str] | None = None
        console = Console(stderr=True)
        self._live = None
        if console.is_terminal:
            on_top = sys.stdout.isatty()
            self._live = Live(
                console=console, auto_refresh=False, transient=True, redirect_stdout=on_top
            )
            self._live.start()

    def show(self, segment: Segment) -> None:
        rest = segment.source[len(segment.settled) :]
        self._partial = Text() if segment.final else Text.assemble(segment.settled, (rest, "dim"))
        for warning in segment.warnings:
            notice(f"warning: {warning.message}")
        if self._live and segment.final and segment.source:
            self._live.console.print(Text(segment.source, "cyan"))
        if self._as_json:
            print(json.dumps(caption(segment), ensure_ascii=False), flush=True)
        elif segment.final and segment.text:
            print(segment.text, flush=True)
        self._draw()

    def set_state(self, level: float, why_deaf: str, remark: str) -> None:
        state = round(level * METER), why_deaf, remark
        if not self._live and why_deaf != (self._state[1] if self._state else None):
            notice(f"Not listening: {why_deaf}." if why_deaf else "Listening.")
        if state != self._state:
            self._state = state
            self._draw()

    def close(self) -> None:
        if self._live:
            self._live.stop()

    def _draw(self) -> None:
        if not self._live or not self._state:
            return
        bars, why_deaf, remark = self._state
        status = Text.assemble(
            ("█" * bars, "red" if bars == METER else "green"),
            ("·" * (METER - bars) + " ", "dim"),
            (f" NOT LISTENING: {why_deaf} ", "bold reverse red") if why_deaf else "Listening",
            (f"  {remark}" if remark else "", "yellow"),
            (f"  {self._keys}", "dim"),
            no_wrap=True,
            overflow="ellipsis",
        )
        partial = self._partial[max(len(self._partial) - LONGEST_PARTIAL, 0) :]
        self._live.update(Group(partial, status), refresh=True)
