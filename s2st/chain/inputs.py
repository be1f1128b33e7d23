"""What users give: recordings, text and lattices, in files, folders, arrays or a pipe."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Literal, TypeAlias, cast

from s2st.audio.sources import SIGNATURE_BYTES, has_media_signature
from s2st_models.errors import S2stError
from s2st_models.files import (
    LONGEST_LINE,
    MEGABYTE,
    OPENERS,
    decode_text,
    overlong_line,
    reading,
    split_file,
    split_lines,
)
from s2st_models.progress import Advance

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from s2st.audio.decoding import Header, Span
    from s2st.audio.reading import Source
    from s2st_models.arrays import FloatArray
    from s2st_tts.voice import Audio

AudioData: TypeAlias = (
    "str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes] | NDArray[Any] | Audio"
    " | Iterable[Any]"
)
Given: TypeAlias = "AudioData | Sequence[str]"
Kind: TypeAlias = Literal["audio", "subtitles", "lattices", "text"]

VIDEO_SUFFIXES = frozenset(
    ".3g2 .3gp .asf .avi .divx .dv .dvr-ms .f4v .flv .m2t .m2ts .m4v .mkv .mov .mp4 .mpe .mpeg "
    ".mpg .mts .mxf .nut .ogm .ogv .qt .rm .rmvb .tod .ts .vob .webm .wmv .wtv".split()
)
_SOUND = (
    ".3ga .aac .ac3 .adts .aif .aifc .aiff .amr .ape .au .awb .bwf .caf .dsf .dss .dts .eac3 "
    ".flac .gsm .m4a .m4b .m4r .mka .mp2 .mp3 .mpc .mpga .oga .ogg .opus .ra .rf64 .snd .sph .spx "
    ".thd .tta .voc .w64 .wav .wave .weba .wma .wv"
)
_TYPESCRIPT_SUFFIXES = ".ts", ".mts"  # recordings only if their content is binary
KINDS: dict[str, Kind] = {
    **dict.fromkeys([*_SOUND.split(), *VIDEO_SUFFIXES], "audio"),
    **dict.fromkeys([".srt", ".vtt"], "subtitles"),
    **dict.fromkeys([".slf", ".lat", ".plf", ".nbest"], "lattices"),
    ".txt": "text",
}
TEXT_CHUNK = 1 << 18  # bytes that the translator gets at once, if that many are waiting
LATTICE_CHUNK = 200


@dataclass(frozen=True)
class Input:
    """`read` streams blocks of samples, or lists of lines, lattices or cues, as `kind` says.

    All but recordings tell its argument of each share of a file that has been read.
    """

    kind: Kind
    read: Callable[[Advance], Iterator[Any]]
    path: Path | None = None
    name: Path = Path("input")  # what its outputs are named after, below the output folder
    source: Source | None = None  # of a recording
    span: Span | None = None  # the part of the recording to read; times count from its start

    @cached_property
    def header(self) -> Header:
        """Of `span` alone, if there is one."""
        from s2st.audio.decoding import Header
        from s2st.audio.reading import describe_source

        header = Header() if self.source is None else describe_source(self.source)
        if self.span:
            start, end = self.span
            header = header._replace(
                seconds=max((header.seconds if end is None else end) - start, 0)
            )
        return header

    def select_audio(self, track: int | None, channel: int | None = None) -> Input:
        """Return this recording restricted to one audio track, and to one channel index of it."""
        if self.source is None:
            return self
        read = partial(_read_samples, self.source, track=track, channel=channel, span=self.span)
        selection = replace(self, read=read)
        vars(selection)["header"] = self.header  # or each channel would parse the file again
        return selection


def file_input(
    path: Path, name: Path | None = None, kind: Kind | None = None, span: Span | None = None
) -> Input:
    """Whatever is wrong with the file is raised when it is read. `span` applies to recordings."""
    kind = kind or named_kind(path) or _kind_by_content(path)
    name = name or Path(path.name)
    name = name.with_suffix("") if path.suffix.lower() in OPENERS else name
    if kind == "audio":
        return Input(kind, partial(_read_samples, path, span=span), path, name, path, span)
    readers: dict[Kind, Callable[..., Any]] = {
        "subtitles": _cues,
        "lattices": _lattices,
        "text": _file_lines,
    }
    return Input(kind, partial(readers[kind], path), path, name)


def named_kind(path: Path) -> Kind | None:
    """Return the kind that the suffix names, or "audio" for a recording with an unknown suffix."""
    suffix = _suffix(path)
    if suffix in _TYPESCRIPT_SUFFIXES:
        prefix = _read_prefix(path, 4096)
        return None if prefix and b"\0" not in prefix else "audio"
    if suffix not in KINDS and has_media_signature(_read_prefix(path, SIGNATURE_BYTES)):
        from s2st.audio.decoding import read_header

        return "audio" if read_header(path).tracks else None  # photographs share MP4's container
    return KINDS.get(suffix)


def _read_prefix(path: Path, byte_count: int) -> bytes:
    """Return no bytes for an unreadable file, or for a pipe, whose data reading would consume."""
    if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
        with suppress(S2stError), reading(path) as file:
            return bytes(file.read(byte_count))
    return b""


def _suffix(path: Path) -> str:
    return (path.with_suffix("") if path.suffix.lower() in OPENERS else path).suffix.lower()


def _kind_by_content(path: Path) -> Kind:
    """Text goes by any name, such as `test.es`, but never holds a NUL."""
    return "audio" if b"\0" in _read_prefix(path, 4096) else "text"


def as_input(
    given: Given,
    rate: int | None = None,
    to_iterator: Callable[[Iterable[Any]], Iterator[Any]] = iter,
) -> Input:
    """A string is a path, a sequence of strings is text, and all else is audio data."""
    if isinstance(given, str | os.PathLike):
        return file_input(Path(given))
    is_sequence = isinstance(given, Sequence) and not isinstance(
        given, bytes | bytearray | memoryview
    )
    if is_sequence and all(isinstance(line, str) for line in cast(Sequence[Any], given)):
        return Input("text", lambda advance: iter([list(cast(Sequence[str], given))]))
    return create_audio_input(given, rate, to_iterator)


def create_audio_input(
    audio: AudioData,
    rate: int | None = None,
    to_iterator: Callable[[Iterable[Any]], Iterator[Any]] = iter,
    is_live: bool = False,
) -> Input:
    """Wrap a recording's path, or any form that `s2st.audio.forms.create_source` accepts."""
    if isinstance(audio, str | os.PathLike):
        return file_input(Path(audio), kind="audio")
    from s2st.audio.forms import create_source

    source = create_source(audio, rate, to_iterator, is_live)
    return Input("audio", partial(_read_samples, source), source=source)


def standard_input() -> Input:
    return Input("text", lambda advance: standard_lines(), name=Path("stdin"))


def standard_lines() -> Iterator[list[str]]:
    return _lines(cast(io.BufferedIOBase, sys.stdin.buffer), "standard input")


def _read_samples(
    source: Source,
    advance: Advance,
    *,
    track: int | None = None,
    channel: int | None = None,
    span: Span | None = None,
) -> Iterator[FloatArray]:
    from s2st.audio.reading import read_audio

    return read_audio(source, channel, track=track, span=span)


def _file_lines(path: Path, advance: Advance) -> Iterator[list[str]]:
    def chunks() -> Iterator[list[str]]:
        with reading(path) as file:
            yield from _lines(cast(io.BufferedIOBase, file), str(path))

    # A first pass finds a bad line before anything is written. A pipe allows only one pass.
    total = sum(map(len, chunks())) if os.path.isfile(path) else None  # noqa: PTH113
    if total == 0:
        raise S2stError(f"{path} is empty; give text with a sentence or paragraph on each line")
    for chunk in chunks():
        yield chunk
        advance(len(chunk) / total if total else 0)


def _lines(stream: io.BufferedIOBase, name: str) -> Iterator[list[str]]:
    """All the whole lines that are waiting: thousands from a file, one from a terminal."""
    unfinished, number = bytearray(), 1
    while data := stream.read1(TEXT_CHUNK):
        whole, feed, rest = data.rpartition(b"\n")
        if feed:
            lines = split_lines(decode_text(bytes(unfinished) + whole + feed, name, number))
            yield lines
            number += len(lines)
            unfinished.clear()
        unfinished += rest
        if len(unfinished) > LONGEST_LINE * MEGABYTE:
            raise overlong_line(name, number)
    if unfinished:
        split = split_lines if number > 1 else split_file
        yield split(decode_text(bytes(unfinished), name, number))


def _lattices(path: Path, advance: Advance) -> Iterator[list[Any]]:
    from s2st_models.lattice.lists import read_nbest
    from s2st_models.lattice.plf import read_plf
    from s2st_models.lattice.slf import read_slf

    lattices = {".plf": read_plf, ".nbest": read_nbest}.get(_suffix(path), read_slf)(path)
    if not lattices:
        raise S2stError(f"{path} holds no lattices; write it again")
    for first in range(0, len(lattices), LATTICE_CHUNK):
        yield (chunk := lattices[first : first + LATTICE_CHUNK])
        advance(len(chunk) / len(lattices))


def _cues(path: Path, advance: Advance) -> Iterator[list[Any]]:
    from s2st.chain.subtitles import read_subtitles

    return iter([read_subtitles(path)])
