"""The segments' text, spoken into a WAV file."""

import os
import wave
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from s2st.chain.inputs import file_input, named_kind
from s2st.chain.segments import Segment
from s2st.formats.writer import Context, Writer
from s2st_models.errors import BadInput, S2stError

if TYPE_CHECKING:
    from s2st_tts.voice import Audio

SILENT = 0.001
GAP = 0.15  # seconds between segments, at least
LATE, FASTEST = (0.0, 4.0), (1.4, 1.9)  # by how many seconds behind, the highest speed
SAMPLE_BYTES = 2
MOST_SAMPLES = (2**32 - 64) // SAMPLE_BYTES  # a WAV header counts bytes in 32 bits
MAX_CUE_GAP_HOURS = 4  # a longer silence between subtitles is taken for a mistyped time


class WavWriter(Writer):
    """A segment starts when it did in the original, and is sped up to end before the next."""

    def __init__(self, path: Path | None, context: Context) -> None:
        assert path and context.voice
        self._voice, self._original = context.voice, context.path
        self._check_cue_times()
        self._wav = wave.Wave_write(str(path))
        self._wav.setparams((1, SAMPLE_BYTES, self._voice.rate, 0, "NONE", ""))
        self._waiting: Segment | None = None

    def write(self, index: int, segment: Segment) -> None:
        if not segment.text and segment.start is not None:
            return  # it only carries a warning, and must not hurry or delay its neighbours
        self._speak_until(segment.start)
        self._waiting = segment

    def finish(self) -> None:
        seconds = _measure_recording(self._original)
        self._speak_until(seconds)
        self._pad(seconds or 0)

    def close(self) -> None:
        self._wav.close()

    def _check_cue_times(self) -> None:
        """Reject subtitles with an implausible time before any speech is synthesised."""
        from s2st.chain.subtitles import read_subtitles

        path = self._original
        if not path or named_kind(path) != "subtitles" or not os.path.isfile(path):  # noqa: PTH113
            return
        try:
            starts = [cue.start for cue in read_subtitles(path)]
        except S2stError as error:
            raise BadInput(error) from error
        for previous_start, start in pairwise(starts):
            if start - previous_start > MAX_CUE_GAP_HOURS * 3600:
                raise BadInput(
                    f"{path} has a cue at {_format_time(start)}, over {MAX_CUE_GAP_HOURS} hours "
                    f"after the one at {_format_time(previous_start)}; correct the time, or split "
                    "the file"
                )
        self._check_length(round(max(starts, default=0) * self._voice.rate))

    def _check_length(self, sample_count: int) -> None:
        if sample_count > MOST_SAMPLES:
            raise BadInput(
                f"the speech for {self._original or 'the text'} would last at least "
                f"{_format_time(sample_count / self._voice.rate)}, and a WAV file holds "
                f"{_format_time(MOST_SAMPLES / self._voice.rate)}; check its times, or split it"
            )

    def _speak_until(self, deadline: float | None) -> None:
        if not (segment := self._waiting):
            return
        now = self._wav.tell() / self._voice.rate
        start = max(segment.start or 0, now + GAP * (now > 0))
        audio = self._spoken(segment, 1.0)
        if deadline is not None and audio.seconds > (room := deadline - GAP - start):
            import numpy as np

            fastest = float(np.interp(start - (segment.start or 0), LATE, FASTEST))
            speed = min(audio.seconds / max(room, 1e-3), fastest)
            audio = self._spoken(segment, speed)
        self._pad(start)
        self._put((audio.samples * 32767).round().astype("int16").tobytes())

    def _spoken(self, segment: Segment, speed: float) -> "Audio":
        """On a timeline, the voice's own closing pause would only take up room."""
        try:
            audio = self._voice.speak(segment.text, speed)
        except S2stError as error:
            raise BadInput(f"{self._original}: {error}" if self._original else error) from error
        if segment.start is None:
            return audio
        sounding = (abs(audio.samples) > SILENT).nonzero()[0]
        return replace(audio, samples=audio.samples[: sounding.max(initial=-1) + 1])

    def _pad(self, seconds: float) -> None:
        rate = self._voice.rate
        self._check_length(round(seconds * rate))
        for left in range(round(seconds * rate) - self._wav.tell(), 0, -rate):
            self._put(bytes(min(left, rate) * SAMPLE_BYTES))

    def _put(self, samples: bytes) -> None:
        self._check_length(self._wav.tell() + len(samples) // SAMPLE_BYTES)
        self._wav.writeframesraw(samples)


def _format_time(seconds: float) -> str:
    """Return `seconds` as subtitles write it, such as 99:00:04."""
    minutes, whole_seconds = divmod(int(seconds), 60)
    return f"{minutes // 60:02}:{minutes % 60:02}:{whole_seconds:02}"


def _measure_recording(path: Path | None) -> float | None:
    """Return the seconds of the recording at `path`; None for any other input."""
    from s2st.audio.decoding import measure_duration

    return measure_duration(path) if path and file_input(path).kind == "audio" else None
