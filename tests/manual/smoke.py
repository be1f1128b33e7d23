"""Transcribes an MP3 and a video of synthesised speech with the installed s2st; see test-install.

It writes into the current directory, and avoids the translator, whose kernels take a minute to
compile.
"""

import platform
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import av
import numpy as np
import soxr

import media
import s2st

SAMPLE_RATE = 16_000


def main() -> None:
    audio = s2st.speak("I would like to know more about you.", "en")
    samples = np.pad(soxr.resample(audio.samples, audio.rate, SAMPLE_RATE), SAMPLE_RATE // 2)
    command = [Path(sys.executable).with_name("s2st"), "transcribe", "--from=en", "--out=out"]
    for name, formats in ("talk.mp3", "txt"), ("lecture.mp4", "txt,video"):
        path = media.encode(Path(name), samples)
        arguments = [path, "--recognizer=whisper-tiny", f"--format={formats}"]
        subprocess.run([*command, *arguments], check=True)
        transcript = Path("out", f"{path.stem}.en.txt").read_text("utf-8")
        assert "more about you" in transcript, transcript
    with av.open("out/lecture.en.mp4") as container:
        assert {stream.type for stream in container.streams} == {"video", "audio", "subtitle"}
    versions = ", ".join(f"{name} {version(name)}" for name in ("av", "numpy", "numba"))
    print(f"Passed on Python {platform.python_version()} with {versions}.")


if __name__ == "__main__":
    main()
