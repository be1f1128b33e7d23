"""Text as the API takes it: a file, or its lines."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

from s2st_models.errors import S2stError
from s2st_models.files import read_lines

Text: TypeAlias = str | os.PathLike[str] | Sequence[str]


def lines_of(text: Text) -> list[str]:
    return read_lines(Path(text)) if isinstance(text, str | os.PathLike) else list(text)


def name_of(text: Text, role: str = "the text") -> str:
    """What to call it in a message."""
    return str(text) if isinstance(text, str | os.PathLike) else role


def nonblank_lines(text: Text) -> list[str]:
    if lines := list(filter(str.strip, lines_of(text))):
        return lines
    raise S2stError(f"there are no words in {name_of(text)}; give text with a sentence a line")
