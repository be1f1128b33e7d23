"""Walking through Sphinx's binary files."""

from math import log, prod
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from s2st_models.files import read_bytes

LOG_UNIT = log(1.0001)  # Sphinx's logarithms have this base


class Cursor:
    """Reading past the end of the file raises ValueError."""

    def __init__(self, path: Path) -> None:
        self._data = read_bytes(path)
        self.offset, self.order = 0, "<"

    def skip(self, size: int) -> None:
        self.offset += size

    def skip_past(self, mark: bytes) -> bytes:
        """Move beyond the next `mark`, and return what came before it."""
        start, end = self.offset, self._data.index(mark, self.offset)
        self.offset = end + len(mark)
        return self._data[start:end]

    def array(self, dtype: DTypeLike, *shape: int) -> NDArray[Any]:
        if min(shape) < 1:  # an empty array could claim any size on its other axes
            raise ValueError("an array in it has no size")
        array = np.frombuffer(self._data, dtype, prod(shape), self.offset)
        self.offset += array.nbytes
        return array.reshape(shape)

    def integers(self, count: int) -> list[int]:
        return self.array(f"{self.order}i4", count).tolist()


def open_parameters(path: Path) -> Cursor:
    file = Cursor(path)
    file.skip_past(b"endhdr\n\x44\x33\x22\x11")  # the text header, then a little-endian mark
    return file


def read_floats(path: Path) -> NDArray[np.float32]:
    """A file of one array with three axes."""
    file = open_parameters(path)
    *shape, _total = file.integers(4)
    return file.array("<f4", *shape)
