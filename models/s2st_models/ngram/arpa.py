r"""The ARPA text format of n-gram models: `log10 probability, words, log10 back-off weight`.

An ordinary word that is spelled like a marker is written after a backslash: `\<s>`.
"""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from s2st_models.arrays import BoolArray, FloatArray, IntArray, offsets_of
from s2st_models.errors import S2stError
from s2st_models.fields import (
    LINE_FEED,
    MINUS,
    POINT,
    SPACE,
    TAB,
    ZERO,
    Block,
    WordNumbers,
    read_blocks,
)
from s2st_models.files import atomic_file, open_file
from s2st_models.kernels import kernel, step
from s2st_models.ngram.estimation import NEVER
from s2st_models.ngram.model import NgramModel, sort_into_levels
from s2st_models.vocabulary import BEGIN, END, MARKERS, UNKNOWN, Vocabulary

LOG_TEN = math.log(10)
UNLISTED = -100 * LOG_TEN  # the score of an unknown word if the file has no <unk>, as in KenLM

_MARKER_LIKE = re.compile(r"\\*(?:<s>|</s>|<unk>|<UNK>)")
_COUNT = re.compile(r"ngram\s+(\d{1,3})\s*=\s*(\d{1,18})")
_DECIMALS = 6
_ROWS_AT_ONCE = 1 << 16


def is_arpa(path: Path) -> bool:
    return bool(re.search(r"\.(arpa|lm)(\.gz|\.xz)?$", path.name.lower()))


def escape_marker(word: str) -> str:
    return f"\\{word}" if _MARKER_LIKE.fullmatch(word) else word


def unescape_marker(word: str) -> str:
    return word.removeprefix("\\") if _MARKER_LIKE.fullmatch(word) else word


class _Ngrams(NamedTuple):
    words: IntArray  # (ngrams, n) int32
    score: FloatArray  # (ngrams,) float32 natural logs
    backoff: FloatArray  # (ngrams,)


class _Fault(Exception):
    pass


def read_arpa(path: Path) -> NgramModel:
    reader = _Reader()
    try:
        for block in read_blocks(path):
            reader.feed(block)
        return reader.finish()
    except _Fault as fault:
        raise S2stError(f"{path}: {fault}; give a whole ARPA model, as text") from fault


class _Reader:
    def __init__(self) -> None:
        self.started = self.ended = False
        self.promised: list[int] = []
        self.sections: list[list[_Ngrams]] = []
        self.numbers = WordNumbers([*MARKERS, "<UNK>"])  # the last is another name for the first

    def feed(self, block: Block) -> None:
        headings = np.flatnonzero(block.text[block.start[block.first[:-1]]] == ord("\\"))
        row = 0
        for heading in [*headings.tolist(), len(block.line)]:
            if self.ended:
                return
            if self.sections and row < heading:
                self.sections[-1].append(self._ngrams(block, np.arange(row, heading)))
            elif self.started:
                self._counts(block, range(row, heading))
            if heading < len(block.line):
                self._heading(block.line_text(heading).lower(), block.line[heading])
            row = heading + 1

    def _heading(self, text: str, line: int) -> None:
        if not self.started:
            self.started = text == "\\data\\"
            return
        done = len(self.sections)
        if done and (found := sum(len(part.score) for part in self.sections[-1])) != (
            promised := self.promised[done - 1]
        ):
            raise _Fault(f"it promises {promised:,} {done}-grams but has {found:,}")
        self.ended = done == len(self.promised)
        if text != (expected := "\\end\\" if self.ended else f"\\{done + 1}-grams:"):
            raise _Fault(f"line {line} should be {expected}")
        if not self.ended:
            nothing = np.zeros(0, np.float32)
            self.sections.append([_Ngrams(np.zeros((0, done + 1), np.int32), nothing, nothing)])

    def _counts(self, block: Block, rows: range) -> None:
        for row in rows:
            count, order = _COUNT.fullmatch(block.line_text(row).lower()), len(self.promised) + 1
            if not count or int(count[1]) != order:
                raise _Fault(f"line {block.line[row]} should be like `ngram {order}=1000`")
            self.promised.append(int(count[2]))

    def _ngrams(self, block: Block, rows: IntArray) -> _Ngrams:
        def check(sound: BoolArray, fault: str) -> None:
            if not sound.all():
                raise _Fault(f"line {block.line[rows[np.argmin(sound)]]} {fault}")

        order, first = len(self.sections), block.first[rows]
        extra = block.first[rows + 1] - first - order - 1
        check((extra == 0) | (extra == 1), f"is not a score, a {order}-gram and a back-off weight")
        score, backoff = block.numbers(first), np.zeros(len(rows))
        backoff[extra == 1] = block.numbers(first[extra == 1] + order + 1)
        check(score <= 0, "does not start with the logarithm of a probability")
        check(backoff < 100, "does not end with the logarithm of a back-off weight")
        fields, known = (first[:, None] + np.arange(1, order + 1)).ravel(), self.numbers.count
        words = self.numbers.number(block, fields).reshape(-1, order)
        if order > 1 and self.numbers.count > known:
            check(words.max(axis=1) < known, "has a word that is not among the 1-grams")
        words[words == len(MARKERS)] = UNKNOWN
        words -= words > len(MARKERS)
        logs = (np.maximum(log10 * LOG_TEN, UNLISTED) for log10 in (score, backoff))
        return _Ngrams(words, *(log.astype(np.float32) for log in logs))

    def finish(self) -> NgramModel:
        if not self.ended or not self.sections:
            raise _Fault("it is cut short" if self.started else "it has no \\data\\ line")
        tables = [
            _Ngrams(*map(np.concatenate, zip(*parts, strict=True))) for parts in self.sections
        ]
        self.sections.clear()
        listed, size = tables[0], self.numbers.count - 1
        for marker in (BEGIN, END):
            if marker not in listed.words:
                raise _Fault(f"{MARKERS[marker]} is not among its 1-grams")
        score, backoff = np.full(size, UNLISTED, np.float32), np.zeros(size, np.float32)
        score[listed.words[:, 0]], backoff[listed.words[:, 0]] = listed.score, listed.backoff
        score[BEGIN] = NEVER
        tables[0] = _Ngrams(np.arange(size, dtype=np.int32)[:, None], score, backoff)
        vocabulary = Vocabulary(map(unescape_marker, self.numbers.words[len(MARKERS) + 1 :]))
        return NgramModel.from_levels(vocabulary, sort_into_levels(*zip(*tables, strict=True)))


def write_arpa(model: NgramModel, path: Path) -> None:
    with atomic_file(path, private=True) as draft, open_file(draft, "wb") as file:
        file.writelines(_arpa_pieces(model))


def _arpa_pieces(model: NgramModel) -> Iterator[bytes]:
    words = [*MARKERS, *map(escape_marker, model.vocabulary.words[len(MARKERS) :])]
    spelled = [word.encode() for word in words]
    letters, offsets = np.frombuffer(b"".join(spelled), np.uint8), offsets_of([*map(len, spelled)])
    levels = model.levels()
    yield b"\\data\\\n"
    yield from (b"ngram %d=%d\n" % (n, len(level.word)) for n, level in enumerate(levels, 1))
    ngrams = np.zeros((1, 0), np.int32)
    for n, level in enumerate(levels, 1):
        yield b"\n\\%d-grams:\n" % n
        ngrams = np.column_stack([ngrams[level.history], level.word])
        score = np.minimum(level.score, 0)  # rounding can leave a certain word just above
        for row in range(0, len(ngrams), _ROWS_AT_ONCE):
            rows = slice(row, row + _ROWS_AT_ONCE)
            part = _Ngrams(ngrams[rows], score[rows], level.backoff[rows])
            yield _format_ngrams(part, letters, offsets).tobytes()
    yield b"\n\\end\\\n"


@kernel
def _format_ngrams(ngrams: _Ngrams, letters: IntArray, offsets: IntArray) -> IntArray:
    size = 64 * len(ngrams.score)  # room for two numbers
    for word in ngrams.words.flat:
        size += offsets[word + 1] - offsets[word] + 1
    text, end = np.empty(size, np.uint8), 0
    for row in range(len(ngrams.score)):
        end = _format_log(text, end, ngrams.score[row])
        for position in range(ngrams.words.shape[1]):
            word = ngrams.words[row, position]
            text[end], end = SPACE if position else TAB, end + 1
            for letter in range(offsets[word], offsets[word + 1]):
                text[end], end = letters[letter], end + 1
        if ngrams.backoff[row] != 0:
            text[end] = TAB
            end = _format_log(text, end + 1, ngrams.backoff[row])
        text[end], end = LINE_FEED, end + 1
    return text[:end]


@step
def _format_log(text: IntArray, start: int, log: float) -> int:
    """Write a natural logarithm to the base ten, and return where it ends."""
    digits = int(abs(log) / LOG_TEN * 10**_DECIMALS + 0.5)
    if log < 0:
        text[start], start = MINUS, start + 1
    point, whole = start + 1, digits // 10**_DECIMALS
    while whole >= 10:
        point, whole = point + 1, whole // 10
    for position in range(point + _DECIMALS, start - 1, -1):
        if position == point:
            text[position] = POINT
        else:
            text[position], digits = ZERO + digits % 10, digits // 10
    return point + _DECIMALS + 1
