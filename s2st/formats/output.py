"""Passing one input's segments to the writers of several formats at once."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack, closing
from pathlib import Path

from s2st.chain.segments import Segment
from s2st.formats import FORMATS
from s2st.formats.writer import Context
from s2st_models.files import atomic_file


def write(segments: Iterable[Segment], paths: Mapping[str, Path | None], context: Context) -> int:
    """Write the segments as they come, and count them. With no path, a format is printed."""
    with ExitStack() as files:
        writers = [
            files.enter_context(closing(FORMATS[name].writer(path, context)))
            for name, path in paths.items()
        ]
        count = 0
        for count, segment in enumerate(segments, 1):
            for writer in writers:
                writer.write(count - 1, segment)
        for writer in writers:
            writer.finish()
    return count


def write_file(segments: Iterable[Segment], name: str, path: Path, context: Context) -> None:
    """One format, into a file that appears whole or not at all."""
    with atomic_file(path) as draft:
        write(segments, {name: draft}, context)
