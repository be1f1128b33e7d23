"""Cues one after another: never two at once, and each long enough to be read."""

import math
from bisect import insort
from collections.abc import Iterator

from s2st.chain.segments import Cue, Segment
from s2st.formats.cues import LONGEST, cues, refilled, shares

SHORTEST, FLASH = 1.0, 0.4  # seconds: where there is room; even if the next cue must wait
READING, LINGER = 20, 0.5  # characters a second; the longest that a cue stays on for that


class Timeline:
    """Takes segments in order of their starts. A cue is given once the next one is known."""

    def __init__(self, bilingual: bool) -> None:
        self._bilingual = bilingual
        self._waiting: list[Cue] = []
        self._shown_until = 0.0
        self._given: tuple[Cue, str] | None = None  # a cue of subtitles, and its translation so far

    def add(self, segment: Segment) -> Iterator[Cue]:
        if segment.cues:
            yield from self._refill(segment)
            return
        for cue in cues(segment, self._bilingual):
            insort(self._waiting, cue, key=lambda cue: cue.start)
        while len(self._waiting) > 1 and self._waiting[1].start <= (segment.start or 0) + 1e-6:
            yield self._next()

    def flush(self) -> Iterator[Cue]:
        if self._given:
            yield from refilled(*self._given, self._bilingual)
            self._given = None
        while self._waiting:
            yield self._next()

    def _refill(self, segment: Segment) -> Iterator[Cue]:
        """Subtitles keep their own times, and a cue may hold parts of several sentences."""
        for cue, text in shares(segment):
            if self._given and self._given[0][:2] == cue[:2]:
                earlier, translated = self._given
                cue, text = cue._replace(text=f"{earlier.text} {cue.text}"), f"{translated} {text}"
            else:
                yield from self.flush()
            self._given = cue, text

    def _next(self) -> Cue:
        cue = self._waiting.pop(0)
        start = max(cue.start, self._shown_until)
        readable = min(start + len(cue.text) / READING, cue.end + LINGER)
        end = min(max(cue.end, readable, start + SHORTEST), start + LONGEST)
        following = self._waiting[0].start if self._waiting else math.inf
        self._shown_until = max(min(end, following), start + FLASH)
        return Cue(start, self._shown_until, cue.text)
