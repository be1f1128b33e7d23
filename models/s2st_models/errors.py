"""The one kind of error that users see."""

import re

_ENDLESS = re.compile(r"^(.{600}).{20,}(.{300})$", re.MULTILINE)
_UNPRINTABLE = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029]|\n(?!error: )")


class S2stError(Exception):
    """Bad input or a missing resource, in one line: the file, the cause and the way out."""

    def __str__(self) -> str:
        """What it quotes of a file can neither flood a terminal nor command it."""
        message = _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], super().__str__())
        return _ENDLESS.sub(r"\1...\2", message)


class BadInput(S2stError):
    """A fault of one input, which need not stop the others."""


class CutShort(BadInput):
    """Raised after all that a damaged recording could give."""


class OutOfMemoryError(S2stError, MemoryError):
    """An allocation failed; the model or input that was being loaded is not at fault."""
