"""Small media files with pure tones, so that a test can tell which audio was read."""

from fractions import Fraction

import av
import numpy as np

from s2st_asr.recognizer import SAMPLE_RATE

FRAME_RATE = 25


def create_tone(frequency, seconds=1.0, rate=SAMPLE_RATE):
    times = np.arange(round(seconds * rate)) / rate
    return (0.5 * np.sin(2 * np.pi * frequency * times)).astype(np.float32)


def find_frequency(samples):
    return round(np.abs(np.fft.rfft(samples)).argmax() * SAMPLE_RATE / len(samples), -1)


def join_blocks(blocks):
    return np.concatenate(list(blocks))


def write_media(target, tracks, codec, *, rate=SAMPLE_RATE, format_name=None, video=None):
    """Write `tracks`, dicts with `samples` and optionally `layout`, `language` and `disposition`.

    `video` is a dict with `codec` and the attributes of its codec context.
    """
    with av.open(target, "w", format_name) as container:
        if video:
            attributes = {"width": 64, "height": 48} | video
            video_stream = container.add_stream(attributes.pop("codec"), FRAME_RATE)
            for name, value in attributes.items():
                setattr(video_stream.codec_context, name, value)
        streams = []
        for track in tracks:
            stream = container.add_stream(codec, rate, layout=track.get("layout", "mono"))
            stream.codec_context.bit_rate = 64_000
            stream.disposition = track.get("disposition", 0)
            if "language" in track:
                stream.metadata["language"] = track["language"]
            streams.append(stream)
        for index in range(FRAME_RATE if video else 0):
            frame = av.VideoFrame.from_ndarray(np.full((48, 64, 3), 10 * index, np.uint8))
            frame.pts, frame.time_base = index, Fraction(1, FRAME_RATE)
            container.mux(video_stream.encode(frame))
        container.mux(video_stream.encode() if video else [])
        for stream, track in zip(streams, tracks, strict=True):
            interleaved = np.ascontiguousarray(track["samples"], np.float32).reshape(1, -1)
            frame = av.AudioFrame.from_ndarray(interleaved, "flt", track.get("layout", "mono"))
            frame.rate, frame.pts, frame.time_base = rate, 0, Fraction(1, rate)
            container.mux(stream.encode(frame) + stream.encode())
    return target
