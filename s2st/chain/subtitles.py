"""Reading SubRip and WebVTT files, and finding the sentences that run through their cues."""

import html
import re
from collections.abc import Iterator
from itertools import groupby, takewhile
from pathlib import Path
from typing import NamedTuple

from s2st.chain.segments import Cue, Segment
from s2st_models.errors import S2stError
from s2st_models.files import SMALL_FILE, read_text
from s2st_models.text.sentences import ENDINGS
from s2st_models.text.tokens import CLOSERS, tokenize

LONGEST_GAP, MOST_WORDS = 2.0, 60  # seconds between cues, and words, in one sentence
TURN = "- "  # opens a line in which another person speaks

_TIME = r"(?:(\d{1,4}):)?(\d{1,2}):(\d{1,2})(?:[.,:](\d{1,3}))?"
_TIMES = re.compile(rf"{_TIME}\s*-+>\s*{_TIME}(?:\s.*)?")
_MARKUP = re.compile(
    r"</?(?:[ibusc]|v|font|lang|ruby|rt|span|br)(?:[ ./][^<>]*)?>|<[\d:.]+>|\{\\[^{}]*\}", re.I
)
_DASH = re.compile(r"[-–—]\s*(?=\D)")


def read_subtitles(path: Path) -> list[Cue]:
    """The cues that have text, in order of time, without their styles."""
    lines = [line.strip() for line in re.split(r"\r*\n|\r", read_text(path, SMALL_FILE))]
    is_vtt = lines[0].startswith("WEBVTT")
    starts = [n for n, line in enumerate(lines) if re.match(r"-?\d+:[\d:.,\s]*-+>", line)]
    if not starts:
        raise S2stError(f"{path} has no cues; give subtitles in the SubRip or WebVTT format")
    cues = []
    for at, stop in zip(starts, [*starts[1:], len(lines)], strict=True):
        times = _TIMES.fullmatch(lines[at])
        if not times or (start := _seconds(times.groups()[:4])) > (
            end := _seconds(times.groups()[4:])
        ):
            raise S2stError(
                f"{path}, line {at + 1}: these are not a cue's start and end; "
                "write them as 00:01:02,500 --> 00:01:04,000"
            )
        body = lines[at + 1 : stop]
        if is_vtt:  # what follows a blank line is a note, or the next cue's name
            body = list(takewhile(bool, body))
        elif stop < len(lines):
            filled = list(filter(None, body))
            body = filled[:-1] if body and body[-1].isdigit() else filled
        text = "\n".join(filter(None, (_MARKUP.sub("", line).strip() for line in body)))
        if text := (html.unescape(text) if is_vtt else text).strip():
            cues.append(Cue(start, end, text))
    return sorted(cues, key=lambda cue: cue.start)


def _seconds(parts: tuple[str | None, ...]) -> float:
    hours, minutes, seconds = (int(part or 0) for part in parts[:3])
    return (hours * 60 + minutes) * 60 + seconds + float(f"0.{parts[3] or 0}")


class _Word(NamedTuple):
    text: str
    cue: int
    opens_turn: bool


def sentences_in(cues: list[Cue], language: str) -> list[Segment]:
    sentences: list[list[_Word]] = []
    for word in _words(cues):
        if not sentences or _ends(sentences[-1], word, cues, language):
            sentences.append([])
        sentences[-1].append(word)
    return [_segment(words, cues) for words in sentences]


def _words(cues: list[Cue]) -> Iterator[_Word]:
    for number, cue in enumerate(cues):
        for line in cue.text.split("\n"):
            dash = _DASH.match(line)
            for position, text in enumerate(line[dash.end() if dash else 0 :].split()):
                yield _Word(text, number, bool(dash) and not position)


def _ends(sentence: list[_Word], word: _Word, cues: list[Cue], language: str) -> bool:
    last = sentence[-1]
    marks = [token for token in tokenize(last.text, language) if token not in CLOSERS][-1:]
    if word.opens_turn or (not ENDINGS.isdisjoint(marks) and not word.text[0].islower()):
        return True
    if word.cue == last.cue:
        return False
    is_aside = last.text.endswith(("]", "♪")) or word.text.startswith(("[", "♪"))
    trails_off = marks == ["..."] and word.text[0].isupper()
    gap = cues[word.cue].start - cues[last.cue].end
    return is_aside or trails_off or not -0.5 < gap <= LONGEST_GAP or len(sentence) >= MOST_WORDS


def _segment(words: list[_Word], cues: list[Cue]) -> Segment:
    parts = [
        cues[number]._replace(text=" ".join(word.text for word in own))
        for number, own in groupby(words, lambda word: word.cue)
    ]
    source = " ".join(part.text for part in parts)
    parts[0] = parts[0]._replace(text=TURN * words[0].opens_turn + parts[0].text)
    return Segment(source, start=parts[0].start, end=parts[-1].end, cues=tuple(parts))
