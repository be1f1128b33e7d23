"""The live path through Python, fed faster than real time: accuracy, and an hour's flatness."""

import argparse
import time
from pathlib import Path

import numpy as np
import psutil

import s2st
from s2st_asr.recognizer import SAMPLE_RATE
from speech_sets import read_clips, word_error_rate
from text_sets import print_table

BLOCK = SAMPLE_RATE // 10


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, default=Path("../shared/corpora"))
    parser.add_argument("--manifest", default="librispeech/test.tsv")
    parser.add_argument("--direction", default="en-es")
    parser.add_argument("--clips", type=int, default=100)
    parser.add_argument("--minutes", type=float, default=60, help="filled by repeating the clips")
    given = parser.parse_args()
    source, target = given.direction.split("-")
    clips = read_clips(given.corpora / given.manifest, given.clips)
    talk = np.concatenate([np.pad(clip.samples, (0, SAMPLE_RATE // 2)) for clip in clips])
    seconds, reference = len(talk) / SAMPLE_RATE, " ".join(clip.verbatim for clip in clips)
    rounds = max(int(np.ceil(given.minutes * 60 / seconds)), 1)
    interpreter, marks = s2st.Interpreter(source, target), [(time.perf_counter(), 0)]

    def blocks():
        for _ in range(rounds):
            yield from (talk[start : start + BLOCK] for start in range(0, len(talk), BLOCK))
            marks.append((time.perf_counter(), psutil.Process().memory_info().rss / 1e6))

    heard = [[] for _ in range(rounds)]
    for segment in interpreter.stream(blocks(), SAMPLE_RATE):
        if segment.final:
            heard[int((segment.start + segment.end) / 2 // seconds)].append(segment.source)
    began = time.perf_counter()
    filed = [one.source for one in s2st.translate(talk, source, target, rate=SAMPLE_RATE)]

    def row(title, texts, spent, memory):
        wer = word_error_rate([reference], [" ".join(texts)], source)
        return [title, len(texts), f"{wer:.2f}", f"{spent:.0f}", memory]

    rows = [row("As a file", filed, time.perf_counter() - began, "")]
    for n, texts in enumerate(heard, 1):
        title = f"Live, to minute {n * seconds / 60:.0f}"
        rows.append(row(title, texts, marks[n][0] - marks[n - 1][0], f"{marks[n][1]:.0f}"))
    print_table([given.manifest, "Sentences", "WER", "Seconds", "Resident MB"], rows)


if __name__ == "__main__":
    main()
