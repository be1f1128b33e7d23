"""Identifying the form in which a caller passes audio that is not a path."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from inspect import iscoroutinefunction
from itertools import chain, islice
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from s2st.audio.pcm import MAX_SURROUND_CHANNELS, create_sample_array, is_byte_buffer
from s2st.audio.reading import BlockStream, Source
from s2st.audio.sources import SIGNATURE_BYTES, ChunkReader, FileSource, has_media_signature
from s2st_models.errors import S2stError
from s2st_tts.voice import Audio

ToIterator: TypeAlias = Callable[[Iterable[Any]], Iterator[Any]]

READ_BYTES = 4096  # 128 ms of 16-bit PCM at 16 kHz
MPEG_PROBE_BYTES, MPEG_PROBE_FRAMES = 8192, 4
_MPEG_SYNC = re.compile(rb"\xff[\xe2-\xe5\xf0-\xf5\xf8-\xfd]")  # MP2, MP3 or ADTS


def create_source(audio: Any, rate: int | None, to_iterator: ToIterator, is_live: bool) -> Source:
    """Wrap an array, `Audio`, bytes, a binary file object or an iterable of blocks.

    Bytes are an encoded file, unless `rate` is given and they start with no known header. An
    encoded stream that cannot seek is read to its end first, unless `is_live`. `to_iterator` wraps
    the caller's stream, for example to defer its exceptions.
    """
    if isinstance(audio, Audio):
        return create_sample_array(audio.samples, audio.rate)
    if is_byte_buffer(audio):
        return _wrap_file(io.BytesIO(audio), "the byte string", rate, to_iterator, is_live)
    if hasattr(audio, "read"):
        name = getattr(audio, "filename", None) or getattr(audio, "name", None)
        name = name if isinstance(name, str) else "the file object"
        return _wrap_file(audio, name, rate, to_iterator, is_live)
    if _is_array(audio):
        return create_sample_array(audio, rate)
    return _wrap_iterator(to_iterator(audio), "the stream", rate, is_live)


def _is_array(audio: Any) -> bool:
    """A list is an array if it holds samples or frames, and a stream if it holds blocks."""
    if isinstance(audio, list | tuple) and audio:
        first = audio[0]
        is_frame = isinstance(first, list | tuple) and len(first) <= MAX_SURROUND_CHANNELS
        return is_frame or isinstance(first, Real | np.number)
    is_buffer = isinstance(audio, memoryview) or hasattr(audio, "typecode")
    return is_buffer or hasattr(audio, "__array__") or not isinstance(audio, Iterable)


def _wrap_file(
    file: Any, name: str, rate: int | None, to_iterator: ToIterator, is_live: bool
) -> Source:
    try:
        is_binary = not iscoroutinefunction(file.read) and isinstance(file.read(0), bytes)
    except (OSError, ValueError) as error:
        raise S2stError(f"cannot read {name}: {error}; pass a file open in mode 'rb'") from error
    if not is_binary:
        raise S2stError(
            f"{name} is not a synchronous binary file; open it in mode 'rb', or pass its bytes"
        )
    if hasattr(file, "seekable") and file.seekable():
        position = file.tell()
        file.seek(0)
        if rate is None or _is_encoded(file.read(MPEG_PROBE_BYTES)):
            return FileSource(file, name)
        file.seek(position)
        if not file.read(2)[1:]:
            raise S2stError(f"{name} holds no samples after offset {position}; rewind it")
        file.seek(position)
    chunks = iter(partial(getattr(file, "read1", file.read), READ_BYTES), b"")
    return _wrap_iterator(to_iterator(chunks), name, rate, is_live)


def _wrap_iterator(items: Iterator[Any], name: str, rate: int | None, is_live: bool) -> Source:
    first_items = list(islice(items, 1))
    if not first_items or not is_byte_buffer(first_items[0]):
        return BlockStream(chain(first_items, items), rate, name)
    prefix = bytes(first_items[0])
    while len(prefix) < (MPEG_PROBE_BYTES if _MPEG_SYNC.match(prefix) else SIGNATURE_BYTES):
        if (item := next(items, None)) is None:
            break
        prefix += bytes(item)
    if rate is not None and not _is_encoded(prefix):
        return BlockStream(chain([prefix], items), rate, name)
    chunks = chain([prefix], map(bytes, items))
    return FileSource(ChunkReader(chunks) if is_live else io.BytesIO(b"".join(chunks)), name)


def _is_encoded(prefix: bytes) -> bool:
    """Raw PCM may start like an MPEG frame by chance, so that case is decided by decoding."""
    if not _MPEG_SYNC.match(prefix):
        return has_media_signature(prefix)
    import av

    from s2st.audio.ffmpeg import open_container

    with suppress(S2stError, av.FFmpegError), open_container(io.BytesIO(prefix), "") as container:
        frames = list(islice(container.decode(audio=0), MPEG_PROBE_FRAMES))
        return container.format.name in ("mp3", "aac") and len(frames) == MPEG_PROBE_FRAMES
    return False
