"""Training and adapting recognisers: error rates, time and memory, as whole processes."""

import json
import tempfile
from itertools import groupby
from pathlib import Path

import numpy as np

import s2st
from processes import S2ST, measure
from s2st_asr.catalogue import load_recognizer
from s2st_asr.segmentation import segment
from s2st_models.threads import in_parallel
from speech_sets import read_clips, read_rows, word_error_rate
from text_sets import arguments, print_table, read_set, write_lines


def error_rate(recognizer, manifest, language="en", only=None):
    """Each clip is heard by itself, with nothing known of its speaker."""
    clips = [clip for clip in read_clips(manifest) if only is None or clip.name in only]
    loaded = load_recognizer(str(recognizer), language)

    def hear(clip):
        return " ".join(heard.text for heard in loaded.recognize(segment([clip.samples])))

    heard = list(in_parallel(hear, clips, 2))
    return word_error_rate([clip.verbatim for clip in clips], heard, language)


def subset(manifest, rows, path):
    lines = [
        f"{r['id']}\t{manifest.parent / r['audio']}\t{r['speaker']}\t{r['verbatim']}" for r in rows
    ]
    return write_lines(path, ["id\taudio\tspeaker\tverbatim", *lines])


def train(manifest, language, out, *options):
    run = measure(S2ST, "train", "recognizer", manifest, "--from", language, "--out", out, *options)
    hours = sum(float(row["seconds"]) for row in read_rows(manifest)) / 3600
    return [f"{hours:.2f}", round(run.wall), f"{run.wall / 60 / hours:.2f}", round(run.megabytes)]


def english(corpora, work, split):
    an4, books = corpora / "an4", corpora / "librispeech"
    small = train(an4 / "train.tsv", "en", work / "an4", "--dictionary", an4 / "an4.dic")
    large = train(books / "train.tsv", "en", work / "books", "--language-model", "gmm")
    rows = [
        ["`an4`", *small, f"{error_rate(work / 'an4', an4 / 'test.tsv'):.1f}"],
        ["`librispeech`", *large, f"{error_rate(work / 'books', books / f'{split}.tsv'):.1f}"],
        ["The embedded model", *[""] * 4, f"{error_rate('gmm', books / f'{split}.tsv'):.1f}"],
    ]
    print_table(["Corpus", "Hours", "Seconds", "Minutes an hour", "Peak MB", "WER"], rows)
    print(json.loads((work / "books/manifest.json").read_text())["held_out"])


def spanish(corpora, work, split):
    text = write_lines(work / "text.es", read_set(corpora, "prose", "train", "es")[::2])
    rows = []
    for name, start in ("A flat start", []), ("`--start-from gmm`", ["--start-from", "gmm"]):
        seconds = train(corpora / "prompts/dev-es.tsv", "es", work / "es", *start)[1]
        s2st.adapt_recognizer(
            None, "es", recognizer=work / "es", texts=[text], out=work / "es-text"
        )
        tests = [
            (work / "es", corpora / "prompts/test-es.tsv"),
            (work / "es-text", corpora / "prompts/test-es.tsv"),
            (work / "es-text", corpora / f"spanish-speech/{split}.tsv"),
        ]
        rows.append([name, seconds, *(f"{error_rate(*test, 'es'):.1f}" for test in tests)])
    print_table(
        ["Spanish", "Seconds", "`prompts`", "With `--text`", "`spanish-speech`, with it"], rows
    )


def speakers(corpora, work, split):
    """On speakers of the training set, since only they have over five minutes each."""
    manifest, results = corpora / "librispeech/train.tsv", []
    everyone = [list(own) for _, own in groupby(read_rows(manifest), lambda row: row["speaker"])]
    clips = {clip.name: clip for clip in read_clips(manifest)}
    for rows in everyone[split == "test" :: 5]:
        first = np.searchsorted(np.cumsum([float(row["seconds"]) for row in rows]), 300)
        mine = subset(manifest, rows[:first], work / "mine.tsv")
        rest = subset(manifest, rows[first:], work / "rest.tsv")
        run = measure(S2ST, "adapt", "recognizer", mine, "--from", "en", "--out", work / "mine")
        whole = np.concatenate([clips[row["id"]].samples for row in rows[first:]])
        truth = " ".join(row["verbatim"] for row in rows[first:])
        unadapted = load_recognizer("gmm", "en").recognize(segment([whole]))
        going_on = s2st.transcribe(whole, "en", rate=16000, recognizer="gmm", verbatim=True)
        joined = (" ".join(one.text for one in heard) for heard in (unadapted, going_on))
        rates = [error_rate("gmm", rest), error_rate(work / "mine", rest)]
        rates += [word_error_rate([truth], [text]) for text in joined]
        results.append([len(truth.split()), run.wall, *rates])
    words, *columns = np.transpose(results)
    header = [
        "Speakers",
        "Seconds to adapt",
        "WER before",
        "After",
        "As one recording",
        "Adapting in it",
    ]
    print_table(header, [[len(words), *(f"{np.average(c, weights=words):.1f}" for c in columns)]])


PARTS = {"english": english, "spanish": spanish, "speakers": speakers}

if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for part in given.parts:
            PARTS[part](given.corpora, Path(folder), given.split)
