"""Large text files of space-separated fields, such as ARPA models and phrase tables.

They are scanned in blocks, and no field becomes a Python object.
"""

import codecs
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from s2st_models.arrays import FloatArray, IntArray
from s2st_models.files import LONGEST_LINE, MEGABYTE, decode_text, overlong_line, reading
from s2st_models.kernels import inline, kernel, step

BLOCK_SIZE = 1 << 21  # bytes
FREE = -1
TAB, LINE_FEED, RETURN, SPACE, PLUS, MINUS, POINT, ZERO, NINE, SMALL_E, BIG_E = b"\t\n\r +-.09eE"
_MINUS_INFINITY = tuple(b"-inf")
_POWERS_OF_TEN = 10.0 ** np.arange(-300, 301)


class Block(NamedTuple):
    """Whole lines of a file, without the blank ones."""

    text: IntArray  # (bytes,) uint8, valid UTF-8
    start: IntArray  # (fields,) offsets into text
    stop: IntArray  # (fields,)
    first: IntArray  # (lines + 1,) each line's first field
    line: IntArray  # (lines,) numbers in the file, from 1

    def line_text(self, row: int) -> str:
        start, stop = self.start[self.first[row]], self.stop[self.first[row + 1] - 1]
        return self.text[start:stop].tobytes().decode()

    def numbers(self, fields: IntArray) -> FloatArray:
        """The value of each of these fields; NaN if it is no decimal number."""
        return _parse_numbers(self.text, self.start[fields], self.stop[fields])


class _Table(NamedTuple):
    """A hash table of words, with room for half as many as it has slots."""

    slots: IntArray  # (a power of two,) int32 word numbers, or FREE
    spelled: IntArray  # (bytes,) uint8 each word and a line feed
    offsets: IntArray  # (words + 1,) into spelled


class WordNumbers:
    """Numbers the words in fields, in order of appearance, from one block to the next."""

    def __init__(self, words: Sequence[str] = ()) -> None:
        self.count = 0
        self._table = _Table(np.zeros(0, np.int32), np.zeros(0, np.uint8), np.zeros(1, np.int64))
        block = split_text(" ".join(words))
        self.number(block, np.arange(len(block.start)))

    @property
    def words(self) -> list[str]:
        _, spelled, offsets = self._table
        return spelled[: offsets[self.count]].tobytes().decode().split("\n")[:-1]

    def number(self, block: Block, fields: IntArray) -> IntArray:
        numbers, done = np.empty(len(fields), np.int32), 0
        while True:
            done, self.count = _number(self._table, self.count, block, fields, numbers, done)
            if done == len(fields):
                return numbers
            self._grow(letters=int((block.stop - block.start).max()))

    def _grow(self, letters: int) -> None:
        slots, spelled, offsets = self._table
        size = max(2 * len(slots), 1024) if self.count >= len(slots) // 4 else len(slots)
        self._table = _Table(
            slots=np.full(size, FREE, np.int32),
            spelled=np.resize(spelled, 2 * offsets[self.count] + letters + 8 * size),
            offsets=np.resize(offsets, size // 2 + 1),
        )
        _enter_again(self._table, self.count)


def split_text(text: str) -> Block:
    return _scan(text.encode(), 1)[0]


def read_blocks(path: Path) -> Iterator[Block]:
    line = 1
    with reading(path) as file:
        while data := file.read(BLOCK_SIZE) + file.readline(LONGEST_LINE * MEGABYTE):
            if len(data) >= LONGEST_LINE * MEGABYTE:
                raise overlong_line(str(path), line + data.count(b"\n"))
            decode_text(data, str(path), line)
            if line == 1:
                data = data.removeprefix(codecs.BOM_UTF8)
                data = data if b"\n" in data else data.replace(b"\r", b"\n")  # old Mac line ends
            block, line = _scan(data, line)
            yield block


def _scan(data: bytes, line: int) -> tuple[Block, int]:
    text = np.frombuffer(data + b"\n", np.uint8)
    *fields, next_line = _split(text, line)
    return Block(text, *fields), next_line


@inline
def _is_blank(byte: int) -> bool:
    return byte <= SPACE and byte in (SPACE, TAB, LINE_FEED, RETURN)


@kernel
def _split(text: IntArray, line: int) -> tuple[IntArray, IntArray, IntArray, IntArray, int]:
    """The arrays of a `Block` whose text has a line feed added, and the next line's number."""
    most = len(text) // 2 + 1
    start, stop = np.empty(most, np.int64), np.empty(most, np.int64)
    first, numbers = np.zeros(most + 1, np.int64), np.empty(most, np.int64)
    fields = lines = position = 0
    while position < len(text):
        if not _is_blank(text[position]):
            start[fields] = position
            while not _is_blank(text[position]):
                position += 1
            stop[fields] = position
            fields += 1
        if text[position] == LINE_FEED:
            if fields > first[lines]:
                numbers[lines], first[lines + 1] = line, fields
                lines += 1
            line += 1
        position += 1
    return start[:fields], stop[:fields], first[: lines + 1], numbers[:lines], line - 1


@inline
def _digits(text: IntArray, position: int, value: float) -> tuple[float, int]:
    """`value` with the digits from here appended, and where they end."""
    while ZERO <= text[position] <= NINE:
        value, position = value * 10 + (text[position] - ZERO), position + 1
    return value, position


@inline
def _sign(text: IntArray, position: int) -> tuple[int, int]:
    return -1 if text[position] == MINUS else 1, position + (text[position] in (PLUS, MINUS))


@step
def _parse_number(text: IntArray, start: int, stop: int) -> float:
    sign, begin = _sign(text, start)
    value, position = _digits(text, begin, 0.0)
    digits, exponent = position - begin, 0.0
    if text[position] == POINT:
        value, end = _digits(text, position + 1, value)
        digits, exponent, position = digits + end - position - 1, position + 1.0 - end, end
    if text[position] in (SMALL_E, BIG_E):
        exponent_sign, begin = _sign(text, position + 1)
        written, position = _digits(text, begin, 0.0)
        digits, exponent = digits * (position > begin), exponent + exponent_sign * written
    if digits and position == stop:
        return sign * value * _POWERS_OF_TEN[int(min(max(exponent, -300), 300)) + 300]
    if stop - start == len(_MINUS_INFINITY):
        spelled = (text[start], text[start + 1], text[start + 2], text[start + 3])
        return -np.inf if spelled == _MINUS_INFINITY else np.nan
    return np.nan


@kernel
def _parse_numbers(text: IntArray, start: IntArray, stop: IntArray) -> FloatArray:
    values = np.empty(len(start))
    for field in range(len(start)):
        values[field] = _parse_number(text, start[field], stop[field])
    return values


@inline
def _hash(text: IntArray, start: int, stop: int) -> int:
    value = 0
    for position in range(start, stop):
        value = (value + text[position] + 1) * 0x2545F4914F6CDD1D
    return value ^ (value >> 32)


@inline
def _is_word(table: _Table, word: int, text: IntArray, start: int, stop: int) -> bool:
    shift = table.offsets[word] - start
    for position in range(start, stop):
        if text[position] != table.spelled[position + shift]:
            return False
    return table.spelled[stop + shift] == LINE_FEED


@inline
def _slot(table: _Table, text: IntArray, start: int, stop: int) -> int:
    """The slot that holds this word, or the free one where it belongs."""
    mask = len(table.slots) - 1
    slot = _hash(text, start, stop) & mask
    while table.slots[slot] != FREE and not _is_word(table, table.slots[slot], text, start, stop):
        slot = (slot + 1) & mask
    return slot


@kernel
def _enter_again(table: _Table, count: int) -> None:
    for word in range(count):
        start, stop = table.offsets[word], table.offsets[word + 1] - 1
        table.slots[_slot(table, table.spelled, start, stop)] = word


@kernel
def _number(
    table: _Table, count: int, block: Block, fields: IntArray, numbers: IntArray, done: int
) -> tuple[int, int]:
    """Go on until the table is full; return how many fields are done and how many words known."""
    for place in range(done, len(fields)):
        start, stop = block.start[fields[place]], block.stop[fields[place]]
        end = table.offsets[count] + stop - start
        if count + 1 == len(table.offsets) or end >= len(table.spelled):
            return place, count
        slot = _slot(table, block.text, start, stop)
        if table.slots[slot] == FREE:
            for position in range(start, stop):
                table.spelled[end - stop + position] = block.text[position]
            table.spelled[end], table.offsets[count + 1] = LINE_FEED, end + 1
            table.slots[slot], count = count, count + 1
        numbers[place] = table.slots[slot]
    return len(fields), count
