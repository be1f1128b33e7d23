"""Train, tune and translate beside Moses, on the same data, one after the other."""

import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import s2st
from processes import S2ST, measure
from s2st_mt.translator import Translator
from text_sets import SHARED, TRAINING, arguments, bleu, print_table, read_set, write_lines

BEAMS = (1, 2, 4, 8, 16, 64)
POP_LIMITS = "10 30 100 400"
WITHIN = 0.2  # BLEU below Moses2's best that still counts as equal quality


class Point(NamedTuple):
    setting: int
    bleu: float
    speed: float  # words per CPU second, loading aside


class Result(NamedTuple):
    training: float  # seconds on two cores
    tuning: float
    curve: list[Point]


def run_moses(driver, moses, folder, source, target):
    prefixes = (folder / split for split in ("train", "dev", "test"))
    command = [sys.executable, driver, moses, folder / "moses", source, target, *prefixes]
    environment = os.environ | {"POP": POP_LIMITS}
    log = subprocess.run(
        command, env=environment, check=True, capture_output=True, text=True
    ).stdout
    training, tuning = (float(re.search(rf"{n} ([\d.]+)s", log)[1]) for n in ("training", "tuning"))
    points = re.findall(r"pop (\d+): BLEU ([\d.]+), (\d+) words", log)
    return Result(training, tuning, [Point(int(a), float(b), float(c)) for a, b, c in points])


def translate_once(bundle, lines, beam):
    """Unlike Moses2's, this time includes tokenising, truecasing and their reverse."""
    translator = Translator.load(bundle)
    translator.translate(["."])
    began = time.process_time()
    results = translator.translate(lines, s2st.Options(beam=beam))
    return [result.text for result in results], time.process_time() - began


def run_s2st(folder, source, target):
    train, dev, test = (
        [folder / f"{split}.{side}" for side in (source, target)]
        for split in ("train", "dev", "test")
    )
    bundle, common = folder / "bundle", ("--out", folder / "bundle", "--jobs", 2)
    learn = (S2ST, "train", "translator", "--from", source, "--to", target, *common)
    measure(*learn, *dev, "--dev", *dev, "--rounds", 1)  # so that nothing is left to compile
    training = measure(*learn, *train, "--rounds", 0).wall
    tuning = measure(S2ST, "tune", bundle, *dev, *common).wall
    lines, references = (path.read_text(encoding="utf-8").split("\n")[:-1] for path in test)
    words, curve = sum(len(line.split()) for line in lines), []
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:  # no cache of words carries over
        for beam in BEAMS:
            texts, seconds = fresh.submit(translate_once, bundle, lines, beam).result()
            curve.append(Point(beam, bleu(texts, references), words / seconds))
    return Result(training, tuning, curve)


def compare(ours, moses):
    best = max(point.bleu for point in moses.curve)
    fastest = [
        max((point.speed for point in one.curve if point.bleu >= best - WITHIN - 1e-9), default=0)
        for one in (ours, moses)
    ]
    default = next(point.bleu for point in ours.curve if point.setting == s2st.Options.beam)
    return [
        f"{default:.1f} / {best:.1f}",
        f"{fastest[0]:,.0f} / {fastest[1]:,.0f} = {fastest[0] / fastest[1]:.1f}x",
        f"{ours.training:.1f} / {moses.training:.0f} = 1/{moses.training / ours.training:.1f}",
        f"{ours.tuning:.1f} / {moses.tuning:.0f} = 1/{moses.tuning / ours.tuning:.0f}",
    ]


def print_curves(setting, results):
    curves = zip(*(result.curve for result in results.values()), strict=True)
    rows = [
        [points[0].setting, *(f"{p.bleu:.1f} at {p.speed:,.0f}" for p in points)]
        for points in curves
    ]
    print_table([setting, *results], rows)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--moses", type=Path, help="an installation with bin/ and scripts/")
    parser.add_argument("--driver", type=Path, default=SHARED / "tools" / "moses_peer.py")
    parser.add_argument("--sets", nargs="+", default=list(TRAINING), choices=list(TRAINING))
    parser.add_argument("--directions", nargs="+", default=["es-en", "en-es"])
    given = parser.parse_args()
    if not given.moses:
        print("No --moses installation was given, so s2st is measured alone.\n")
    ours, theirs = {}, {}
    for name in given.sets:
        for direction in given.directions:
            languages, title = direction.split("-"), f"{name} {direction}"
            with tempfile.TemporaryDirectory() as temporary:
                folder = Path(temporary)
                for split in "train", "dev", "test":
                    for language in languages:
                        write_lines(
                            folder / f"{split}.{language}",
                            read_set(given.corpora, name, split, language),
                        )
                ours[title] = run_s2st(folder, *languages)
                if given.moses:
                    theirs[title] = run_moses(given.driver, given.moses, folder, *languages)
            print(title, ours[title], theirs.get(title), file=sys.stderr, flush=True)
    print("BLEU at words per CPU second\n")
    print_curves("s2st, beam", ours)
    if theirs:
        print_curves("Moses2, pop limit", theirs)
        header = ["s2st / Moses", "BLEU", "Words per CPU second", "Training, s", "Tuning, s"]
        print_table(header, [[title, *compare(ours[title], theirs[title])] for title in ours])


if __name__ == "__main__":
    main()
