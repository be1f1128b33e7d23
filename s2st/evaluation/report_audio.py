"""The URLs from which the report plays recordings: links to them, or embedded excerpts."""

import base64
import io
import os
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import numpy as np
import soundfile

from s2st.audio.decoding import Span
from s2st.audio.reading import read_audio
from s2st_asr.recognizer import SAMPLE_RATE
from s2st_models.errors import S2stError

MAX_EXCERPT_SECONDS = 30.0


def build_link_url(audio: Path, span: Span | None, report_directory: Path) -> str:
    """Return a URL for `audio`, relative to `report_directory`, with `span` as a media fragment."""
    audio = audio.parent.resolve() / audio.name
    try:
        url = quote(
            os.fsencode(Path(os.path.relpath(audio, report_directory.resolve())).as_posix())
        )
    except ValueError:  # another Windows drive has no relative path
        url = audio.as_uri()
    times = [f"{time:.2f}" for time in span or () if time is not None]
    return f"{url}#t={','.join(times)}" if times else url


def build_data_url(audio: Path, span: Span | None, language: str, track: int | None) -> str | None:
    """Return the start of `span` of `audio` as MP3 in a data URL; None if it has no sound."""
    start, end = span or (0.0, None)
    excerpt_span = start, min(start + MAX_EXCERPT_SECONDS, end or np.inf)
    blocks = [np.zeros(0, np.float32)]
    with suppress(S2stError):  # the report lists the failure
        blocks.extend(read_audio(audio, track=track, language=language, span=excerpt_span))
    if not (samples := np.concatenate(blocks)).any():
        return None
    file = io.BytesIO()
    soundfile.write(file, 0.9 * samples / np.abs(samples).max(), SAMPLE_RATE, format="MP3")
    return f"data:audio/mpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
