"""The `start` and `end` of a manifest's rows, as spans of their recordings."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from s2st.audio.decoding import Span
from s2st.evaluation.manifest_columns import ManifestColumnMapper

_TIME_NAMES = {
    "start": "start|begin|onset|offset|from|inicio|desde",
    "end": "end|stop|to|fin|hasta",
    "duration": "duration|dur|duracion|length|seconds",
}
_SECONDS = "|s|sec|secs|seconds|segundos"
_MILLISECONDS = "ms|msec|millis|milliseconds"
_UNSUPPORTED_UNITS = "samples?|frames?|min|mins|minutes|cs|tc|timecode"
_TIME = re.compile(
    r"(?:(?:(\d{1,3}):)?(\d{1,4}):(?=[0-5]\d(?!\d)))?"  # hours and minutes
    r"((?:\d{1,9}(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?\d{1,2})?) ?s?"
)
_GROUPED_NUMBER = re.compile(r"[1-9]\d{0,2},\d{3}")


class _TimeColumn(NamedTuple):
    column_index: int
    heading: str
    unit_seconds: float


class SpanParser:
    """Reads `start` with `end` or `duration`. A duration alone only describes the recording."""

    def __init__(self, mapper: ManifestColumnMapper) -> None:
        self._mapper = mapper
        self._start, self._end = self._find_column("start"), self._find_column("end")
        self._duration = self._find_column("duration") if self._start and not self._end else None
        if bool(self._start) != bool(self._end or self._duration):
            present, missing = (self._start, "end") if self._start else (self._end, "start")
            assert present
            if present.heading.lower() in _TIME_NAMES:
                raise mapper.table.build_header_error(
                    f"{present.heading} has no {missing} beside it",
                    f"add a column named {missing}, or rename {present.heading} if it is no time",
                )
            self._start = self._end = None  # a lone `offset` or `to` is some other column
        cells = [
            cell
            for column in filter(None, (self._start, self._end, self._duration))
            for cell in mapper.table.get_column(column.column_index)
        ]
        self._has_decimal_comma = mapper.table.separator == ";" or any(
            "," in cell and not _GROUPED_NUMBER.fullmatch(cell) for cell in cells
        )

    def parse_span(self, cells: Sequence[str]) -> Span | None:
        """Return the span in the row `cells`, None if it has no times; raise ValueError if bad."""
        start, end, duration = (
            self._parse_time(cells, column) for column in (self._start, self._end, self._duration)
        )
        if start is None:
            if end is not None:
                raise ValueError("the span has an end but no start; fill it in")
            return None
        end = end if duration is None else round(start + duration, 6)
        if end is not None and end <= start:
            raise ValueError(f"the span ends at {end:g} s but starts at {start:g} s; correct it")
        return start, end

    def _find_column(self, name: str) -> _TimeColumn | None:
        pattern = re.compile(
            rf"(?:(?:segment|audio|clip|utterance) )?(?:{_TIME_NAMES[name]})(?: ?time)?(?: in)?"
            rf" ?(?:{_SECONDS}|({_MILLISECONDS})|({_UNSUPPORTED_UNITS})|hh? mm ss|mm? ss)"
        )
        mapper = self._mapper
        matches = {
            index: match
            for index, heading in enumerate(mapper.headings)
            if (match := pattern.fullmatch(" ".join(heading.words)))
            and (cells := mapper.table.get_column(index))
            and (match[0] == name or any(map(_TIME.fullmatch, cells)))
        }
        if not matches:
            return None
        exact_indices = [index for index, match in matches.items() if match[0] == name]
        index = mapper.choose_column(name, exact_indices or list(matches))
        heading = mapper.headings[index].text
        if matches[index][2]:
            raise mapper.table.build_header_error(
                f"{heading} is not in seconds", f"convert it to seconds and name it {name}"
            )
        return _TimeColumn(index, heading, 0.001 if matches[index][1] else 1.0)

    def _parse_time(self, cells: Sequence[str], column: _TimeColumn | None) -> float | None:
        if not column or not (cell := cells[column.column_index]):
            return None
        if not (match := _TIME.fullmatch(cell)):
            raise ValueError(
                f"{column.heading} is {cell!r}; give seconds such as 12.5 or a time such as "
                "1:02:03.5, or rename the column if it is no time in the recording"
            )
        if _GROUPED_NUMBER.fullmatch(cell) and not self._has_decimal_comma:
            raise ValueError(
                f"{column.heading} is {cell!r}, which may be a decimal or thousands; "
                "write it with a decimal point and no comma"
            )
        hours, minutes, seconds = (
            float((part or "0").replace(",", ".")) for part in match.groups()
        )
        return round((3600 * hours + 60 * minutes + seconds) * column.unit_seconds, 6)
