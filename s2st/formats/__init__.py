"""Writing segments as they come. A new format is a `Writer` and an entry in `FORMATS`."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, get_args

from s2st.chain.inputs import Kind
from s2st.formats.json_document import JsonWriter
from s2st.formats.plain import NbestWriter, PlfWriter, SlfWriter, TextWriter
from s2st.formats.speech import WavWriter
from s2st.formats.subtitles import SrtWriter, VttWriter
from s2st.formats.video import VideoWriter
from s2st.formats.writer import Context, Writer


class Format(NamedTuple):
    writer: Callable[[Path | None, Context], Writer]
    inputs: tuple[Kind, ...] = get_args(Kind)  # those that have what it shows
    in_source_language: bool = False
    uses: tuple[str, ...] = ()  # the choices that matter to it, beyond those of the chain

    @property
    def is_spoken(self) -> bool:
        return "voice" in self.uses


FORMATS = {
    "txt": Format(TextWriter),
    "json": Format(JsonWriter, uses=("nbest",)),
    "srt": Format(SrtWriter, ("audio", "subtitles"), uses=("bilingual",)),
    "vtt": Format(VttWriter, ("audio", "subtitles"), uses=("bilingual",)),
    "wav": Format(WavWriter, uses=("voice",)),
    "video": Format(VideoWriter, ("audio",), uses=("voice", "bilingual")),
    "slf": Format(SlfWriter, ("audio", "lattices"), in_source_language=True),
    "plf": Format(PlfWriter, ("audio", "lattices"), in_source_language=True),
    "nbest": Format(NbestWriter, uses=("nbest",)),
}
