"""The defaults of live interpreting; importing this loads nothing heavy."""

from s2st_models.errors import S2stError

PAUSE = 0.4  # seconds of silence that end a sentence
LONG, LONGEST = 6.0, 15.0  # seconds of speech after which a breath will do, and a cut is forced
LINGERING = 0.7  # of a pause may be sound that the speech detector is slow to let go of
PORT, HOST = 8765, "127.0.0.1"


def check_pause(seconds: float) -> float:
    if not 0.2 <= seconds <= 3:
        raise S2stError(f"the pause cannot be {seconds:g}; give from 0.2 to 3 seconds")
    return seconds
