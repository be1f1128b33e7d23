"""A copy of a video with subtitles and a dub added as tracks."""

from pathlib import Path
from tempfile import TemporaryDirectory

from s2st.chain.segments import Segment
from s2st.formats.speech import WavWriter
from s2st.formats.subtitles import SrtWriter, VttWriter
from s2st.formats.writer import Context, Writer

KEPT_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".webm")


def video_suffix(original: Path) -> str:
    """Matroska holds what other containers do."""
    return original.suffix.lower() if original.suffix.lower() in KEPT_SUFFIXES else ".mkv"


class VideoWriter(Writer):
    def __init__(self, path: Path | None, context: Context) -> None:
        assert path
        self._path, self._context = path, context
        self._folder = TemporaryDirectory(dir=path.parent)
        is_web = path.suffix == ".webm"
        self._cues = Path(self._folder.name, "cues.vtt" if is_web else "cues.srt")
        self._writers: list[Writer] = [(VttWriter if is_web else SrtWriter)(self._cues, context)]
        self._dub = Path(self._folder.name, "dub.wav") if context.voice else None
        if self._dub:
            self._writers.append(WavWriter(self._dub, context))

    def write(self, index: int, segment: Segment) -> None:
        for writer in self._writers:
            writer.write(index, segment)

    def finish(self) -> None:
        from s2st.formats.muxing import add_tracks

        for writer in self._writers:
            writer.finish()
            writer.close()
        context = self._context
        assert context.path
        language = context.target_language or context.source_language
        add_tracks(context.path, self._cues, self._dub, language, self._path)

    def close(self) -> None:
        with self._folder:
            for writer in self._writers:
                writer.close()
