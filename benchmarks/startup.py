"""Whole processes, warm: the time for one sentence, and the peak memory of speech to speech."""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import median

import numpy as np
import soundfile

from processes import S2ST, measure
from s2st_asr.catalogue import choose_recognizer
from s2st_asr.recognizer import SAMPLE_RATE
from speech_sets import read_clips

COMMANDS = {
    'python -c "import numba"': [sys.executable, "-c", "import numba"],
    "s2st --help": [S2ST, "--help"],
    "s2st translate - --from en --to es": [S2ST, "translate", "-", "--from", "en", "--to", "es"],
    "s2st translate - --from es --to en": [S2ST, "translate", "-", "--from", "es", "--to", "en"],
}
SENTENCES = {"en": "¿Dónde está la estación?\n", "es": "Where is the station?\n"}  # by target
SPEECH = [
    ("en", "es", "gmm", "librispeech/test.tsv"),
    ("en", "es", None, "librispeech/test.tsv"),
    ("es", "en", None, "prompts/test-es.tsv"),
]


def start_up(runs):
    times = {name: [] for name in COMMANDS}
    for _ in range(runs + 1):  # by turns, so that all meet the same load; the first warms up
        for name, command in COMMANDS.items():
            times[name].append(measure(*command, text=SENTENCES.get(command[-1], "")).wall)
    medians = {name: median(seconds[1:]) for name, seconds in times.items()}
    numba = next(iter(medians.values()))
    print(f"| Command | Seconds, median of {runs} | Against Numba's import |\n|---|---|---|")
    for name, seconds in medians.items():
        print(f"| `{name}` | {seconds:.2f} | {seconds / numba:.1f}x |", flush=True)


def speech_to_speech(corpora, clips):
    print("\n| Speech to speech, all cores | Audio, s | Wall, s | Peak MB |\n|---|---|---|---|")
    for source, target, name, manifest in SPEECH:
        name = choose_recognizer(name, source)
        pieces = [clip.samples for clip in read_clips(corpora / manifest, clips)]
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "talk.wav")
            command = [S2ST, "translate", file, "--from", source, "--to", target]
            for samples in (pieces[0], np.concatenate(pieces)):  # the first warms up
                soundfile.write(file, samples.clip(-1, 1), SAMPLE_RATE)
                run = measure(*command, "--recognizer", name, "--format=txt,wav", "--out", folder)
        print(
            f"| {source} to {target}, `{name}` | {len(samples) / SAMPLE_RATE:.0f} "
            f"| {run.wall:.1f} | {run.megabytes:.0f} |",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, default=Path("../shared/corpora"))
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--clips", type=int, default=30, help="joined into the recording")
    given = parser.parse_args()
    start_up(given.runs)
    if given.clips:
        speech_to_speech(given.corpora, given.clips)


if __name__ == "__main__":
    main()
