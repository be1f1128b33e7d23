"""Dividing a segment's text into cues that can be read: two short lines, a few seconds."""

import math
import textwrap
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from s2st.chain.segments import Cue, Segment
from s2st.chain.subtitles import TURN
from s2st.formats.breaks import LINE, breaks, lines_for
from s2st_models.errors import S2stError

LONGEST = 7.0  # seconds


def cues(segment: Segment, bilingual: bool = False) -> Iterator[Cue]:
    """In order and without overlap. A translation keeps pace with the words that were heard."""
    if segment.is_unrecognized:
        return iter([Cue(segment.start or 0, segment.end or 0, segment.labelled)])
    if not segment.words:
        raise S2stError("only speech has the times that subtitles need; choose another format")
    heard = [Cue(word.start, word.end, word.text) for word in segment.words]
    source = segment.source if bilingual and segment.translation else None
    return _divided(segment.labelled, source, heard, LONGEST)


def shares(segment: Segment) -> Iterator[tuple[Cue, str]]:
    """The cues that a sentence of subtitles is in, each with its part of the translation.

    Where there are fewer words than cues, the last word stays for as long as they do.
    """
    words, (cue, *later) = segment.text.split(), segment.cues
    dash = TURN * cue.text.startswith(TURN)
    while later and len(words) > 1:
        share = len(cue.text) / sum(len(one.text) for one in (cue, *later))
        most = max(len(words) - len(later), 1)
        place = next(place for place in breaks(words, share) if place <= most)
        yield cue, dash + " ".join(words[:place])
        words, (cue, *later), dash = words[place:], later, ""
    rest = Cue(cue.start, segment.cues[-1].end, " ".join(one.text for one in (cue, *later)))
    yield rest, dash + " ".join(words)


def refilled(cue: Cue, text: str, bilingual: bool) -> Iterator[Cue]:
    """A cue with another text, divided within its own time only if that does not fit."""
    return _divided(text, cue.text if bilingual else None, [cue], math.inf)


def _divided(text: str, source: str | None, heard: Sequence[Cue], longest: float) -> Iterator[Cue]:
    rows = [_timed(row, heard) for row in (source, text) if row is not None]
    return _halved(rows, longest) if any(rows) else iter(())


def _timed(text: str, heard: Sequence[Cue]) -> list[Cue]:
    """Give each word the times at which the same share of the original had been said."""
    words = [piece for word in text.split() for piece in textwrap.wrap(word, LINE)]
    heard_edges = list(accumulate((len(word.text) + 1 for word in heard), initial=0))
    edges = list(accumulate((len(word) + 1 for word in words), initial=0))

    def time(edge: int, ending: bool) -> float:
        position = edge * heard_edges[-1] / edges[-1]
        n = bisect_right(heard_edges, position - ending * 1e-6) - 1
        share = (position - heard_edges[n]) / (heard_edges[n + 1] - heard_edges[n])
        return heard[n].start + share * (heard[n].end - heard[n].start)

    return [Cue(time(edges[n], False), time(edges[n + 1], True), w) for n, w in enumerate(words)]


def _halved(rows: list[list[Cue]], longest: float) -> Iterator[Cue]:
    """Each row is a language. The longest gives the times, and the other breaks where it does."""
    texts = [[word.text for word in row] for row in rows]
    lead = max(range(len(rows)), key=lambda n: (len(rows[n]) > 1, len(" ".join(texts[n]))))
    words = rows[lead] or max(rows, key=len)
    start, end = words[0].start, words[-1].end
    layout = [lines_for(row, most=2 // len(rows)) for row in texts]
    if None not in layout and (end - start <= longest or len(words) == 1):
        lines = [line for some in layout for line in some or ()]
        yield Cue(start, min(end, start + longest), "\n".join(lines))
        return
    place = breaks(texts[lead])[0]
    share = len(" ".join(texts[lead][:place])) / len(" ".join(texts[lead]))
    places = [place if row is texts[lead] else [*breaks(row, share), 1][0] for row in texts]
    first = [row[:at] for row, at in zip(rows, places, strict=True)]
    second = [row[at:] for row, at in zip(rows, places, strict=True)]
    middle = words[place].start
    yield from _halved(_within(first, start, words[place - 1].end), longest)
    yield from _halved(_within(second, middle, end), longest)


def _within(rows: list[list[Cue]], start: float, end: float) -> list[list[Cue]]:
    """Each row stretched to begin and end at these times."""

    def stretched(row: list[Cue]) -> list[Cue]:
        scale = (end - start) / max(row[-1].end - row[0].start, 1e-9)
        origin = start - scale * row[0].start
        return [Cue(origin + scale * w.start, origin + scale * w.end, w.text) for w in row]

    return [stretched(row) if row and len(rows) > 1 else row for row in rows]
