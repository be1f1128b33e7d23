"""The channels of a call as one conversation."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from s2st.chain.segments import Segment
from s2st_models.errors import CutShort

AT_ONCE = 0.3  # seconds
FEWEST_WORDS = 3  # two people may well say "good bye" at once


def in_turn(channels: Sequence[Iterator[Segment]]) -> Iterator[Segment]:
    """All the segments by their starts, each with its channel's number."""
    segments, fault = [], None
    for number, channel in enumerate(channels, 1):
        try:
            for segment in channel:
                segments.append(replace(segment, speaker=number))
        except CutShort as error:
            fault = error
    previous = None
    for segment in sorted(segments, key=lambda segment: segment.start or 0):
        if not (previous and _is_copy(segment, previous)):
            yield (previous := segment)
    if fault:
        raise fault


def _is_copy(segment: Segment, other: Segment) -> bool:
    """Whether it is one voice on two channels."""
    apart = (segment.start or 0) - (other.start or 0)
    is_same = segment.source == other.source and segment.speaker != other.speaker
    return is_same and apart <= AT_ONCE * (len(segment.words) >= FEWEST_WORDS)
