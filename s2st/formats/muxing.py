"""Adding a subtitle track and a sound track to a container, packet by packet."""

import errno
import heapq
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import av
import langcodes
from av.stream import Disposition

from s2st.audio.ffmpeg import open_container, open_output
from s2st.formats import matroska
from s2st_models.errors import BadInput
from s2st_models.progress import notice

DUB_RATE, DUB_BITS = 48_000, 48_000  # a second
MILLISECONDS = Fraction(1, 1000)
H264_OPTIONS = {"crf": "18", "preset": "veryfast"}  # for video that the container cannot hold
# The MP4 tag of these codecs selects a variant: Apple's players accept hvc1 and reject hev1.
TAGGED_CODECS = "hevc", "h264", "prores"

# FFmpeg's subtitle encoders take their default style from a header in the ASS format.
_STYLE = (
    b"[Script Info]\nScriptType: v4.00+\n\n[V4+ Styles]\n"
    b"Format: Name, Fontname, Fontsize, PrimaryColour, Alignment\n"
    b"Style: Default,Arial,16,&Hffffff,2\n\n[Events]\nFormat: Layer, Start, End, Style, Text\n"
)


class Container(NamedTuple):
    name: str
    subtitles: str
    sound: str


CONTAINERS = {
    ".mp4": Container("mp4", "mov_text", "aac"),
    ".m4v": Container("mp4", "mov_text", "aac"),
    ".mov": Container("mov", "mov_text", "aac"),
    ".mkv": Container("matroska", "subrip", "libopus"),
    ".webm": Container("webm", "webvtt", "libopus"),
}


class _Output(NamedTuple):
    stream: Any
    convert_packet: Callable[[Any], Iterable[Any]]  # takes an empty packet at the end


def add_tracks(original: Path, cues: Path, dub: Path | None, language: str, path: Path) -> None:
    kind = CONTAINERS[path.suffix]
    tags = {"language": langcodes.Language.get(language).to_alpha3()}
    try:
        with ExitStack() as stack:
            source = stack.enter_context(
                open_container(stack.enter_context(original.open("rb")), original)
            )
            options = {"fflags": "+bitexact"}  # or each run gets random identifiers
            display_sizes = _find_display_sizes(source, kind.name)
            if display_sizes:
                options["write_crc32"] = "0"
            copy = stack.enter_context(open_output(f"file:{path}", kind.name, options))
            copy.metadata.update(source.metadata)
            copy.set_chapters(source.chapters())
            origin = Fraction(source.start_time or 0, 1_000_000)
            outputs = _add_original_streams(source, copy, original)
            display_sizes = {outputs[i].stream.index: size for i, size in display_sizes.items()}
            for index in display_sizes:
                metadata = copy.streams[index].metadata
                metadata["title"] = metadata.get("title", "") + matroska.TITLE_PADDING
            tracks = [_convert_packets(source, outputs)]
            if dub:
                tracks.append(_sound(dub, copy, kind.sound, tags, origin))
            tracks.append(_subtitles(cues, copy, kind.subtitles, tags, origin))
            for packet in heapq.merge(*tracks, key=_time):
                copy.mux(packet)
    except (av.FFmpegError, ValueError) as error:
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise BadInput(
            f"{original} cannot be copied with new tracks ({getattr(error, 'strerror', error)}); "
            "ask for --format srt,wav instead"
        ) from error
    if display_sizes:
        matroska.write_display_sizes(path, display_sizes)


def _time(packet: Any) -> float:
    return (packet.pts or 0 if packet.dts is None else packet.dts) * float(packet.time_base or 0)


def _find_display_sizes(source: Any, format_name: str) -> dict[int, matroska.DisplaySize]:
    """Return the sizes to write for anamorphic video streams, by index; MP4 needs none."""
    sizes = {}
    for stream in source.streams.video if format_name in ("matroska", "webm") else ():
        is_cover_art = stream.disposition & Disposition.attached_pic
        if is_cover_art or not stream.codec_context or _get_pixel_aspect_ratio(stream) == 1:
            continue
        width = stream.codec_context.width * _get_pixel_aspect_ratio(stream)
        height = stream.codec_context.height
        if format_name == "webm" or not height:
            sizes[stream.index] = matroska.DisplaySize(round(width), height, matroska.PIXELS)
        else:
            ratio = (width / height).limit_denominator()
            sizes[stream.index] = matroska.DisplaySize(
                ratio.numerator, ratio.denominator, matroska.ASPECT_RATIO
            )
    return sizes


def _get_pixel_aspect_ratio(stream: Any) -> Fraction:
    """The container's value, which overrides the codec's; an unknown ratio is 1."""
    ratio = stream.sample_aspect_ratio
    return Fraction(ratio.numerator, ratio.denominator) if ratio else Fraction(1)


def _add_original_streams(source: Any, copy: Any, original: Path) -> dict[int, _Output]:
    """Add a stream to `copy` for each stream of `source` that it can hold, by source index."""
    outputs = {}
    for stream in source.streams:
        if stream.type == "data":  # time codes and sensors' logs, which muxers refuse
            continue
        try:
            output = _add_remuxed_stream(stream, copy)
        except ValueError:
            if stream.type not in ("video", "audio"):
                notice(f"warning: the copy of {original} cannot hold its track {stream.index}")
                continue
            if not stream.codec_context:
                raise
            output = _add_transcoded_stream(stream, copy)
            notice(
                f"The {stream.codec_context.name} {stream.type} of {original} cannot be copied "
                f"into {copy.format.long_name}, so it is encoded again."
            )
        if stream.type == "video" and (ratio := _get_pixel_aspect_ratio(stream)) != 1:
            output.stream.codec_context.sample_aspect_ratio = ratio
        output.stream.metadata.update(stream.metadata)
        output.stream.disposition = stream.disposition.value
        outputs[stream.index] = output
    return outputs


def _add_remuxed_stream(stream: Any, copy: Any) -> _Output:
    output = copy.add_stream_from_template(stream, opaque=True)
    is_quicktime = stream.container.format.name.startswith("mov") and copy.format.name in (
        "mp4",
        "mov",
    )
    if is_quicktime and stream.type == "video" and stream.codec_context.name in TAGGED_CODECS:
        output.codec_context.codec_tag = stream.codec_context.codec_tag
    return _Output(output, partial(_remux_packet, output))


def _remux_packet(output: Any, packet: Any) -> list[Any]:
    if not packet.size:
        return []
    packet.stream = output
    if packet.pts is None:
        packet.pts = packet.dts
    return [packet]


def _add_transcoded_stream(stream: Any, copy: Any) -> _Output:
    """Encode video as H.264 and audio, without further loss, as FLAC or ALAC."""
    decoder = stream.codec_context
    if stream.type == "audio":
        codec = "flac" if "flac" in copy.supported_codecs and copy.format.name != "mov" else "alac"
        layout = av.AudioLayout(f"{decoder.channels}c")  # the default for this channel count
        is_specified = decoder.layout.channels[0].name != "NONE"
        output = copy.add_stream(
            codec, decoder.sample_rate, layout=decoder.layout if is_specified else layout
        )
    else:
        is_even = decoder.width % 2 == decoder.height % 2 == 0  # as 4:2:0 subsampling requires
        output = copy.add_stream(
            "libx264",
            stream.guessed_rate or 25,
            H264_OPTIONS,
            width=decoder.width,
            height=decoder.height,
            pix_fmt="yuv420p" if is_even else "yuv444p",
        )
        output.codec_context.time_base = stream.time_base
    return _Output(output, _Transcoder(output).convert_packet)


class _Transcoder:
    def __init__(self, output: Any) -> None:
        self._output = output
        self._next_time = Fraction(0)  # seconds; the timestamp for a frame that has none

    def convert_packet(self, packet: Any) -> Iterator[Any]:
        time_base = Fraction(packet.stream.time_base.numerator, packet.stream.time_base.denominator)
        with suppress(av.InvalidDataError):  # a corrupt frame is dropped, as a player drops it
            for frame in packet.decode():
                self._set_timestamp(frame, time_base)
                yield from self._output.encode(frame)
        if not packet.size and packet.pts is None:
            yield from self._output.encode()

    def _set_timestamp(self, frame: Any, time_base: Fraction) -> None:
        """Encoders need increasing timestamps, and would copy the source's frame types."""
        time = max(self._next_time, (frame.pts or 0) * time_base)
        if isinstance(frame, av.AudioFrame):
            time_base, duration = Fraction(1, frame.sample_rate), frame.samples
        else:
            frame.pict_type, duration = av.video.frame.PictureType.NONE, 1
        frame.pts, frame.time_base = round(time / time_base), time_base
        self._next_time = time + duration * time_base


def _convert_packets(source: Any, outputs: dict[int, _Output]) -> Iterator[Any]:
    for packet in source.demux():
        if output := outputs.get(packet.stream.index):
            yield from output.convert_packet(packet)


def _sound(
    dub: Path, copy: Any, codec: str, tags: dict[str, str], origin: Fraction
) -> Iterator[Any]:
    stream = copy.add_stream(codec, DUB_RATE, layout="mono", bit_rate=DUB_BITS)
    stream.metadata.update(tags | dict.fromkeys(("title", "handler_name"), "Synthesised dub"))
    stream.disposition = Disposition.dub.value

    def packets() -> Iterator[Any]:
        with av.open(f"file:{dub}") as speech:
            for frame in speech.decode(audio=0):
                frame.pts = (frame.pts or 0) + round(origin * frame.sample_rate)
                yield from stream.encode(frame)
        yield from stream.encode()

    return packets()


def _subtitles(
    cues: Path, copy: Any, codec: str, tags: dict[str, str], origin: Fraction
) -> Iterator[Any]:
    stream = copy.add_stream(codec, time_base=MILLISECONDS)
    stream.codec_context.subtitle_header = _STYLE
    stream.metadata.update(tags)

    def packets() -> Iterator[Any]:
        with av.open(f"file:{cues}", format="webvtt" if codec == "webvtt" else "srt") as file:
            for cue in filter(lambda cue: cue.size, file.demux()):
                text = bytes(cue)
                packet = av.Packet(len(text).to_bytes(2) + text if codec == "mov_text" else text)
                packet.stream, packet.time_base = stream, MILLISECONDS
                packet.pts = packet.dts = (cue.pts or 0) + round(origin * 1000)
                packet.duration = cue.duration
                yield packet

    return packets()
