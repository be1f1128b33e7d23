"""SubRip and WebVTT subtitles, in which users' text is never markup."""

import html
from abc import abstractmethod
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from s2st.chain.segments import Cue, Segment
from s2st.formats.timeline import Timeline
from s2st.formats.writer import Context, Printer

# SubRip has no escapes, and players read <tags>, {overrides} and \N in it.
_LOOKALIKES = str.maketrans("<>{}\\", "‹›()⧵")


class _CueWriter(Printer):
    def __init__(self, path: Path | None, context: Context) -> None:
        super().__init__(path, context)
        self._timeline, self._numbers = Timeline(context.bilingual), count(1)

    def write(self, index: int, segment: Segment) -> None:
        self._put_cues(self._timeline.add(segment))

    def finish(self) -> None:
        self._put_cues(self._timeline.flush())

    @abstractmethod
    def _put_cues(self, cues: Iterable[Cue]) -> None:
        """Print these in the format's own syntax."""


class SrtWriter(_CueWriter):
    def _put_cues(self, cues: Iterable[Cue]) -> None:
        for cue in cues:
            text = cue.text.translate(_LOOKALIKES)
            self.put(f"{next(self._numbers)}\n{_times(cue, ',')}\n{text}\n\n")


class VttWriter(_CueWriter):
    _head = "WEBVTT\n\n"  # held back until there is something to say

    def _put_cues(self, cues: Iterable[Cue]) -> None:
        self.put(self._head)
        self._head = ""
        for cue in cues:
            self.put(f"{_times(cue, '.')}\n{html.escape(cue.text, quote=False)}\n\n")


def _times(cue: Cue, point: str) -> str:
    def clock(time: float) -> str:
        seconds, milliseconds = divmod(round(time * 1000), 1000)
        minutes, seconds = divmod(seconds, 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}{point}{milliseconds:03}"

    return f"{clock(cue.start)} --> {clock(cue.end)}"
