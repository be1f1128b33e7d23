"""A recording against one a tenth as long: time should follow the length, and memory should not.

The long one is the short one ten times over, so both hold the same speech.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import soundfile

from processes import S2ST, measure
from s2st_asr.recognizer import SAMPLE_RATE
from speech_sets import read_clips


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, default=Path("../shared/corpora"))
    parser.add_argument("--minutes", type=float, default=60, help="of the long recording")
    parser.add_argument("--recognizers", nargs="+", default=["gmm", "hybrid", "whisper"])
    given = parser.parse_args()
    clips = read_clips(given.corpora / "librispeech/test.tsv")
    speech = np.concatenate([clip.samples for clip in clips])
    tenth = np.resize(speech, round(given.minutes * 6 * SAMPLE_RATE))
    print("| Recogniser | Minutes | Words | CPU seconds | Peak MB |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        warm_up, short, long = (Path(folder, f"{name}.wav") for name in ("warm", "short", "long"))
        soundfile.write(warm_up, clips[0].samples, SAMPLE_RATE)
        soundfile.write(short, tenth, SAMPLE_RATE)
        soundfile.write(long, np.tile(tenth, 10), SAMPLE_RATE)
        for name in given.recognizers:
            command = [S2ST, "transcribe", "--from", "en", "--recognizer", name, "--jobs", 1]
            measure(*command, warm_up)
            runs = [measure(*command, file) for file in (short, long)]
            for minutes, run in zip((given.minutes / 10, given.minutes), runs, strict=True):
                print(
                    f"| `{name}` | {minutes:g} | {len(run.output.split()):,} "
                    f"| {run.cpu:.1f} ({run.cpu / runs[0].cpu:.1f}x) "
                    f"| {run.megabytes:.0f} ({run.megabytes / runs[0].megabytes:.2f}x) |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
