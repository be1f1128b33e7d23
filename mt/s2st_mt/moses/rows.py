"""Scanning Moses's tables: `source ||| target ||| scores ||| links ||| ...`, a pair a line."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from s2st_models.arrays import BoolArray, FloatArray, offsets_of
from s2st_models.errors import S2stError
from s2st_models.fields import Block, WordNumbers, read_blocks
from s2st_models.vocabulary import Sentences
from s2st_mt.moses.configuration import ScoreTable

LOWEST_SCORE = -100  # Moses's logarithm of zero
_LINK = re.compile(r"(\d{1,4})-(\d{1,4})")


class Rows(NamedTuple):
    source: Sentences
    target: Sentences
    scores: FloatArray  # (rows, columns) natural logs
    links: Sentences  # its words are (links, 2): a source and a target position


def read_rows(table: ScoreTable, source: WordNumbers, target: WordNumbers) -> Iterator[Rows]:
    """The table in parts."""
    for block in read_blocks(table.path):
        if len(block.line):
            rows = _parse(table, block)
            yield rows._replace(
                source=Sentences(source.number(block, rows.source.words), rows.source.starts),
                target=Sentences(target.number(block, rows.target.words), rows.target.starts),
            )


def _parse(table: ScoreTable, block: Block) -> Rows:
    """The words of the result are still fields."""

    def check(sound: BoolArray, fault: str, rows: Sentences | None = None) -> None:
        """`sound` is said of each line, or of each field of `rows`."""
        if not sound.all():
            first = np.argmin(sound)
            line = block.line[np.searchsorted(rows.starts, first, "right") - 1 if rows else first]
            raise S2stError(f"{table.path}, line {line}: {fault}; give a Moses table, as text")

    source, target, scores, links = _columns(block, 4)
    count = len(table.columns)
    sound = (np.diff(source.starts) > 0) & (np.diff(scores.starts) == count)
    check(sound, f"not `source ||| target ||| scores` with {count} scores")
    probabilities = block.numbers(scores.words)
    check((probabilities >= 0) & (probabilities < np.inf), "a score is no probability", scores)
    logs = np.log(np.maximum(probabilities, np.exp(LOWEST_SCORE))).reshape(-1, count)

    distinct = WordNumbers()
    which = distinct.number(block, links.words)
    positions = np.array(list(map(_link, distinct.words)), np.int32).reshape(-1, 2)[which]
    lengths = np.column_stack([np.diff(source.starts), np.diff(target.starts)])
    inside = positions < np.repeat(lengths, np.diff(links.starts), axis=0)
    check(inside[:, 0] & inside[:, 1], "a link is not like 0-1, or lies outside its phrases", links)
    return Rows(source, target, logs, Sentences(positions, links.starts))


def _columns(block: Block, count: int) -> list[Sentences]:
    """The fields of each line's first columns, between the triple bars."""
    bars = np.flatnonzero(block.stop - block.start == 3)
    for offset in range(3):
        bars = bars[block.text[block.start[bars] + offset] == ord("|")]
    first_bar = np.searchsorted(bars, block.first[:-1])
    bars = np.append(bars, [len(block.start)] * count)
    columns, start, line_end = [], block.first[:-1], block.first[1:]
    for column in range(count):
        stop = np.minimum(bars[first_bar + column], line_end)
        starts = offsets_of(stop - start)
        fields = np.repeat(start - starts[:-1], stop - start) + np.arange(starts[-1])
        columns.append(Sentences(fields, starts))
        start = np.minimum(stop + 1, line_end)
    return columns


def _link(text: str) -> tuple[int, int]:
    link, nowhere = _LINK.fullmatch(text), np.iinfo(np.int32).max
    return (int(link[1]), int(link[2])) if link else (nowhere, nowhere)
