"""Recordings and videos in any container, made with PyAV."""

from fractions import Fraction

import av
import numpy as np
import soxr

from s2st_asr.recognizer import SAMPLE_RATE

# By suffix: the sound's codec, rate and bits a second, and the picture's codec.
KINDS = {
    ".wav": ("pcm_s24le", 44_100, 0, None),
    ".flac": ("flac", 44_100, 0, None),
    ".mp3": ("libmp3lame", 44_100, 64_000, None),
    ".ogg": ("libopus", 48_000, 48_000, None),
    ".opus": ("libopus", 48_000, 24_000, None),
    ".m4a": ("aac", 44_100, 64_000, None),
    ".wma": ("wmav2", 44_100, 64_000, None),
    ".mp4": ("aac", 48_000, 64_000, "libx264"),
    ".mov": ("aac", 48_000, 64_000, "mpeg4"),
    ".mkv": ("ac3", 48_000, 96_000, "libx264"),
    ".webm": ("libopus", 48_000, 48_000, "libvpx"),
    ".avi": ("libmp3lame", 44_100, 64_000, "mpeg4"),
}
FRAMES = 5  # pictures a second


def encode(path, samples, sound_from=0.0):
    """The sound of a video may start so many seconds after its picture."""
    codec, rate, bits, picture = KINDS[path.suffix]
    with av.open(f"file:{path}", "w") as container:
        if picture:
            video = container.add_stream(picture, FRAMES, width=64, height=48)
        sound = container.add_stream(codec, rate, layout="mono", bit_rate=bits)
        wave = soxr.resample(samples, SAMPLE_RATE, rate).clip(-1, 1).astype(np.float32)
        for second in range(int(np.ceil(sound_from + len(wave) / rate))):
            for number in range(second * FRAMES, (second + 1) * FRAMES if picture else 0):
                frame = av.VideoFrame.from_ndarray(np.full((48, 64, 3), number % 256, np.uint8))
                frame.pts, frame.time_base = number, Fraction(1, FRAMES)
                container.mux(video.encode(frame))
            if len(piece := wave[second * rate : (second + 1) * rate]):
                frame = av.AudioFrame.from_ndarray(piece[None], "flt", "mono")
                frame.rate, frame.time_base = rate, Fraction(1, rate)
                frame.pts = round((second + sound_from) * rate)
                container.mux(sound.encode(frame))
        container.mux(sound.encode() + (video.encode() if picture else []))
    return path
