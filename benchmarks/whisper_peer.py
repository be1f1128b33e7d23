"""A folder of short Spanish sentences: `s2st transcribe` against faster-whisper.

Both are whole processes on one thread, with the same 8-bit model and a beam of five.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import soundfile

from processes import S2ST, measure
from s2st_asr.recognizer import SAMPLE_RATE
from s2st_asr.whisper.conversion import REPOS, whisper_folder
from speech_sets import read_clips, word_error_rate

PEER = """
import sys
from faster_whisper import WhisperModel
model = WhisperModel(sys.argv[1], device="cpu", compute_type="int8", cpu_threads=1)
for file in sys.argv[2:]:
    print("".join(segment.text for segment in model.transcribe(file, language="es")[0]))
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, default=Path("../shared/corpora"))
    parser.add_argument("--manifest", default="spanish-speech/test.tsv")
    parser.add_argument("--clips", type=int, help="how many; by default all")
    parser.add_argument("--recognizer", choices=REPOS, default="whisper")
    given = parser.parse_args()
    clips = read_clips(given.corpora / given.manifest, given.clips)
    model = whisper_folder(given.recognizer)
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{number:04}.wav") for number in range(len(clips))]
        for file, clip in zip(files, clips, strict=True):
            soundfile.write(file, clip.samples.clip(-1, 1), SAMPLE_RATE)
        choices = ["--from", "es", "--recognizer", given.recognizer, "--verbatim", "--jobs", 1]
        ours = measure(S2ST, "transcribe", folder, "--out", folder, *choices)
        our_texts = [file.with_suffix(".es.txt").read_text("utf-8") for file in files]
        peer = measure(sys.executable, "-c", PEER, model, *files)

    print(f"{len(clips)} clips, {sum(clip.seconds for clip in clips):.0f} s, {given.manifest}\n")
    print("| System | WER | CPU seconds | Share of the peer's time | Peak MB |")
    print("|---|---|---|---|---|")
    for name, run, texts in [
        ("faster-whisper", peer, peer.output.splitlines()),
        (f"s2st `{given.recognizer}`", ours, our_texts),
    ]:
        wer = word_error_rate([clip.verbatim for clip in clips], texts, "es")
        share = run.cpu / peer.cpu
        print(f"| {name} | {wer:.1f} | {run.cpu:.1f} | {share:.2f} | {run.megabytes:.0f} |")


if __name__ == "__main__":
    main()
