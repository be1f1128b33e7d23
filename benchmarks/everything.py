"""Every feature as a whole process, on an input and on ten times as much, steepest growth last."""

import os
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile

from processes import S2ST, measure
from s2st_asr.recognizer import SAMPLE_RATE
from s2st_models.files import read_lines
from speech_sets import read_clips, read_rows
from text_sets import arguments, print_table, read_set, write_lines

EN_ES = "--from en --to es"
INPUTS = {
    "news": "300 lines",
    "calls": "300 lattices",
    "talk": "1 minute",
    "pairs": "4,000 pairs",
    "field": "200 pairs",
    "speech": "4 minutes",
}
# A command line, or after >>> a Python statement; and the input that grows.
JOBS = {
    "translate text": (f"translate news.en {EN_ES}", "news"),
    "translate text in Python": (">>> s2st.translate('news.en', 'en', 'es')", "news"),
    "translate lattices": ("translate calls.plf --from es --to en", "calls"),
    **{
        f"transcribe, {name}": (f"transcribe talk.wav --from en --recognizer {name}", "talk")
        for name in ("gmm", "hybrid", "whisper")
    },
    "translate to subtitles and speech": (
        f"translate talk.wav {EN_ES} --format srt,wav --out out",
        "talk",
    ),
    "translate speech in Python": (">>> s2st.translate('talk.wav', 'en', 'es')", "talk"),
    "interpret in Python": (
        ">>> import soundfile as f; "
        "list(s2st.interpret(f.blocks('talk.wav', 1600), 'en', 'es', rate=16000))",
        "talk",
    ),
    "align speech": ("align talk.wav talk.txt", "talk"),
    "speak": ("speak - --language es --out out.wav < news.es", "news"),
    "score": ("score A.es --ref news.es", "news"),
    "evaluate, with its page": (f"evaluate news.tsv {EN_ES} --out out", "news"),
    "combine": ("combine A.es B.es news.es --to es", "news"),
    "tune": ("tune en-es news.en news.es --out out", "news"),
    "inspect text": ("inspect pairs.en", "pairs"),
    "align text": ("align pairs.en pairs.es", "pairs"),
    "train lm": ("train lm pairs.en --language en --out out", "pairs"),
    "train translator": (f"train translator pairs.en pairs.es {EN_ES} --out out", "pairs"),
    "train translator, hierarchical": (
        f"train translator pairs.en pairs.es {EN_ES} --model hierarchical --rounds 0 --out out",
        "pairs",
    ),
    "train rescorer": (
        "train rescorer pairs.en pairs.es --translator en-es --dev dev.en dev.es --out out",
        "pairs",
    ),
    "adapt translator": (
        f"adapt translator field.en field.es {EN_ES} --dev dev.en dev.es --out out",
        "field",
    ),
    "train recognizer": ("train recognizer speech.tsv --from en --out out", "speech"),
    "adapt recognizer": ("adapt recognizer speech.tsv --from en --out out", "speech"),
}


def lasting(items, seconds_of, seconds):
    return items[: np.searchsorted(np.cumsum(list(map(seconds_of, items))), seconds) + 1]


def write_inputs(corpora, folder, times):
    """The small texts are every tenth line of the large ones."""
    folder.mkdir()

    def write(name, lines, count):
        write_lines(folder / name, lines := lines[: 10 * count : 10 // times])
        return lines

    for language in "en", "es":
        write(f"pairs.{language}", read_set(corpora, "europarl", "train", language), 4000)
        write(f"field.{language}", read_set(corpora, "medical", "train", language), 200)
        write_lines(folder / f"dev.{language}", read_set(corpora, "medical", "dev", language)[:200])
    news = [
        write(f"news.{one}", read_set(corpora, "news", "test", one), 300) for one in ("en", "es")
    ]
    write_lines(
        folder / "news.tsv", ["text\ttranslation", *map("\t".join, zip(*news, strict=True))]
    )
    for name, words in ("A.es", slice(1, None)), ("B.es", slice(-2)):
        write_lines(folder / name, [" ".join(line.split()[words]) for line in news[1]])
    write("calls.plf", read_lines(corpora / "conversation/test.plf.xz"), 300)

    clips = lasting(read_clips(corpora / "librispeech/test.tsv"), lambda c: c.seconds, 60 * times)
    soundfile.write(folder / "talk.wav", np.concatenate([c.samples for c in clips]), SAMPLE_RATE)
    write_lines(folder / "talk.txt", [clip.verbatim for clip in clips])
    rows = lasting(read_rows(corpora / "an4/train.tsv"), lambda r: float(r["seconds"]), 240 * times)
    lines = (f"{corpora / 'an4' / r['audio']}\t{r['speaker']}\t{r['verbatim']}" for r in rows)
    write_lines(folder / "speech.tsv", ["audio\tspeaker\ttext", *lines])


def run(job, folder):
    os.chdir(folder)
    shutil.rmtree("out", ignore_errors=True)
    if job.startswith(">>> "):
        return measure(sys.executable, "-c", f"import s2st; {job.removeprefix('>>> ')}")
    command, _, given = job.partition(" < ")
    return measure(S2ST, *shlex.split(command), text=given and Path(given).read_text("utf-8"))


def main(corpora, only):
    rows = []
    with tempfile.TemporaryDirectory() as work:
        folders = {times: Path(work, str(times)) for times in (1, 10)}
        for times, folder in folders.items():
            write_inputs(corpora.resolve(), folder, times)
        for name, (job, grows) in JOBS.items():
            if only in name:
                _, small, large = (run(job, folders[times]) for times in (1, 1, 10))  # one warms up
                seconds = f"{small.wall:.1f} / {large.wall:.1f}", round(large.wall / small.wall, 1)
                memory = f"{small.megabytes:.0f} / {large.megabytes:.0f}"
                rows.append([name, INPUTS[grows], *seconds, memory])
    header = ["Job", "Small input", "Seconds, small / ten times", "Ratio", "Peak MB"]
    print_table(header, sorted(rows, key=lambda row: row[3]))


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--only", default="", help="the jobs with this in their name")
    main(**vars(parser.parse_args()))
