"""The running transcript, translation and subtitles, each sentence written as it is finished."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from s2st.chain.segments import Segment
from s2st.formats.plain import TextWriter
from s2st.formats.subtitles import SrtWriter
from s2st.formats.writer import Context, Printer
from s2st_models.errors import S2stError
from s2st_models.progress import notice

WRITERS: dict[str, Callable[[Path, Context], Printer]] = {"txt": TextWriter, "srt": SrtWriter}


class Record:
    """Each language's files hold all that was said, whether in it or translated into it."""

    def __init__(self, folder: Path, languages: Sequence[str]) -> None:
        self._folder, self._count = folder, 0
        self.has_failed = False
        try:
            folder.mkdir(parents=True, exist_ok=True)
            stem = _claim_name(folder, languages[0])
            self._writers = [
                (language, writer(folder / f"{stem}.{language}.{name}", Context(language, None)))
                for language in languages
                for name, writer in WRITERS.items()
            ]
        except OSError as error:
            raise S2stError(
                f"cannot write in {folder}: {error.strerror}; choose another --out"
            ) from error
        notice(f"Writing {folder / stem}.*")

    def show(self, segment: Segment) -> None:
        if not segment.final or self.has_failed:
            return
        try:
            for language, writer in self._writers:
                is_heard = language == segment.language
                writer.write(
                    self._count, replace(segment, translation=None) if is_heard else segment
                )
                writer.finish()  # a cue cannot wait for the next
                writer.flush()
        except OSError as error:  # the people in the room still need their interpreter
            self.has_failed = True
            notice(f"error: cannot write in {self._folder}: {error.strerror}; the record ends here")
        self._count += 1

    def close(self) -> None:
        for _, writer in self._writers:
            with suppress(OSError):  # whatever is left to write has been reported
                writer.close()


def _claim_name(folder: Path, language: str) -> str:
    """One that no other run has, or can get."""
    stem = first = time.strftime("live-%Y%m%d-%H%M%S")
    for number in count(2):
        if not any(folder.glob(f"{stem}.*")):
            with suppress(FileExistsError):
                (folder / f"{stem}.{language}.txt").touch(exist_ok=False)
                break
        stem = f"{first}-{number}"
    return stem
