"""The times of words and phones as Praat's TextGrid, NIST's CTM and JSON."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from s2st.recognizers.timing import SpeechAlignment, Timed
from s2st_models.errors import S2stError


def textgrid(alignment: SpeechAlignment, name: str) -> str:
    end = max(alignment.seconds, alignment.words[-1].end)
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", "xmin = 0"]
    lines += [f"xmax = {end}", "tiers? <exists>", "size = 2", "item []:"]
    tiers = {"words": alignment.words, "phones": alignment.phones}
    for number, (tier, spans) in enumerate(tiers.items(), 1):
        intervals = list(_without_gaps(spans, end))
        lines += [f"    item [{number}]:", '        class = "IntervalTier"']
        lines += [f'        name = "{tier}"', "        xmin = 0", f"        xmax = {end}"]
        lines.append(f"        intervals: size = {len(intervals)}")
        for place, one in enumerate(intervals, 1):
            text = one.text.replace('"', '""')
            fields = f"xmin = {one.start}", f"xmax = {one.end}", f'text = "{text}"'
            lines += [f"        intervals [{place}]:", *(" " * 12 + field for field in fields)]
    return "\n".join(lines) + "\n"


def _without_gaps(spans: Sequence[Timed], end: float) -> Iterator[Timed]:
    reached = 0.0
    for span in spans:
        if span.start > reached:
            yield Timed("", reached, span.start)
        yield span
        reached = span.end
    if end > reached:
        yield Timed("", reached, end)


def _ctm(spans: Sequence[Timed], name: str) -> str:
    name = "_".join(name.split())
    return "".join(
        f"{name} 1 {one.start:.2f} {one.end - one.start:.2f} {one.text}\n" for one in spans
    )


def _json(alignment: SpeechAlignment, name: str) -> str:
    words = [asdict(word) for word in alignment.words]
    for phone in (phone for word in words for phone in word["phones"]):
        del phone["phones"]
    return (
        json.dumps({"seconds": alignment.seconds, "words": words}, ensure_ascii=False, indent=1)
        + "\n"
    )


TIMING_FORMATS: dict[str, Callable[[SpeechAlignment, str], str]] = {
    "phones.ctm": lambda alignment, name: _ctm(alignment.phones, name),
    "ctm": lambda alignment, name: _ctm(alignment.words, name),
    "textgrid": textgrid,
    "json": _json,
}


def format_named(path: Path) -> str:
    if name := next((n for n in TIMING_FORMATS if path.name.lower().endswith(f".{n}")), None):
        return name
    raise S2stError(f"{path} names no format; end it in .TextGrid, .ctm, .phones.ctm or .json")
