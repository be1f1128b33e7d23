"""The kinds of picture that can be saved."""

from pathlib import Path

from s2st_models.errors import S2stError

PICTURE_SUFFIXES = (".png", ".svg", ".pdf")


def check_picture(path: Path) -> None:
    if path.suffix.lower() not in PICTURE_SUFFIXES:
        raise S2stError(
            f"cannot draw {path}: it is not named like a picture; "
            f"end it in {', '.join(PICTURE_SUFFIXES)}"
        )
