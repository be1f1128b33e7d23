"""Single keys from the terminal, without waiting for any."""

import os
import select
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def has_keyboard() -> bool:
    """A job in the background must leave the terminal alone."""
    return sys.platform != "win32" and os.isatty(0) and os.tcgetpgrp(0) == os.getpgrp()


@contextmanager
def keyboard() -> Iterator[Callable[[], str]]:
    """Yields a function that returns the keys pressed since it was last called."""
    if not has_keyboard():
        yield lambda: ""
        return
    import termios
    import tty

    def pressed() -> str:
        return os.read(0, 64).decode("latin-1").lower() if select.select([0], [], [], 0)[0] else ""

    usual = termios.tcgetattr(0)
    tty.setcbreak(0)
    try:
        yield pressed
    finally:
        termios.tcsetattr(0, termios.TCSAFLUSH, usual)
