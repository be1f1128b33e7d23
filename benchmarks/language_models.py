"""Perplexity by smoothing, and time and agreement beside KenLM.

usage: python benchmarks/language_models.py [--kenlm FOLDER] [--lines N]
FOLDER holds `lmplz` and `build_binary`; without it only the `kenlm` module is compared.
"""

import argparse
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import get_args

import kenlm
import numpy as np

from s2st import LanguageModel, LanguageModelOptions, train_language_model
from s2st_models.files import read_lines
from s2st_models.ngram.options import Smoothing

SETS = {"tatoeba": ["tatoeba"], "prose": ["europarl", "news", "un", "wikipedia"]}
TESTS = {"tatoeba": "tatoeba/test.en", "prose": "news/test.en"}
ORDERS = (2, 3, 5)


def cpu_seconds(work: Callable[[], object], repeats: int = 2) -> float:
    """The least CPU time, child processes included; the first run may compile."""

    def now() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    times = []
    for _ in range(repeats):
        start = now()
        work()
        times.append(now() - start)
    return min(times)


def tokenized(train: list[str], test: list[str]) -> list[list[str]]:
    model = train_language_model(train, language="en", options=LanguageModelOptions(order=1))
    return [list(map(" ".join, model.sentences(text))) for text in (train, test)]


def trained(
    text: list[str] | Path, order: int, smoothing: Smoothing = "kneser-ney"
) -> LanguageModel:
    options = LanguageModelOptions(order, smoothing)
    return train_language_model(text, options=options, pretokenized=True)


def compare_smoothings(texts: dict[str, list[list[str]]]) -> None:
    columns = [(name, order) for name in texts for order in ORDERS]
    print("| Perplexity of known words |", " | ".join(f"{n}, order {o}" for n, o in columns), "|")
    print("|---" * (len(columns) + 1) + "|")
    for smoothing in get_args(Smoothing):
        fits = [trained(texts[n][0], o, smoothing).perplexity(texts[n][1]) for n, o in columns]
        print(f"| {smoothing} |", " | ".join(f"{fit.perplexity_of_known:.1f}" for fit in fits), "|")


def compare_with_kenlm(lines: list[str], test: list[str], tools: Path | None, work: Path) -> None:
    text, ours, theirs, bundle = (work / name for name in ("text", "a.arpa", "b.arpa", "bundle"))
    text.write_text("\n".join(lines) + "\n", encoding="utf-8")
    quiet = kenlm.Config()
    quiet.show_progress, quiet.arpa_complain = False, kenlm.ARPALoadComplain.NONE

    def run(tool: str, *arguments: object) -> None:
        subprocess.run([f"{tools}/{tool}", *map(str, arguments)], check=True, capture_output=True)

    def lmplz() -> None:
        run("lmplz", "-o", 5, "-S", "500M", "-T", work, "--text", text, "--arpa", theirs)

    def to_binary() -> None:
        lmplz()
        run("build_binary", theirs, work / "binary")

    def row(job: str, own: Callable[[], object], peer: Callable[[], object]) -> None:
        own_time, peer_time = cpu_seconds(own), cpu_seconds(peer)
        print(f"| {job} | {own_time:.3f} | {peer_time:.3f} | {peer_time / own_time:.1f}x |")

    tokens = sum(len(line.split()) for line in lines)
    print(
        f"\n| CPU seconds, order 5, {tokens:,} tokens | s2st | KenLM | Speed |\n|---|---|---|---|"
    )
    if tools:
        row("Text to a loadable model", lambda: trained(text, 5).save(bundle), to_binary)
        row(
            "Load that model",
            lambda: LanguageModel.load(bundle),
            lambda: kenlm.Model(str(work / "binary"), quiet),
        )
        row("Text to ARPA", lambda: trained(text, 5).write_arpa(ours), lmplz)
    else:
        trained(text, 5).write_arpa(ours)
    row("Read ARPA", lambda: LanguageModel.load(ours), lambda: kenlm.Model(str(ours), quiet))
    model, peer = LanguageModel.load(ours), kenlm.Model(str(ours), quiet)
    many = test * 10
    row(
        "Score text from Python", lambda: model.perplexity(many), lambda: sum(map(peer.score, many))
    )

    scores = np.array([model.ngrams.score(line.split()) for line in test]) / np.log(10)
    gap = np.abs(scores - [peer.score(line) for line in test]).max()
    print(f"\nOn one ARPA file, log10 sentence scores differ from KenLM's by at most {gap:.1e}.")
    if tools:
        own, other = (
            LanguageModel.load(path).perplexity(test).perplexity for path in (ours, theirs)
        )
        print(f"Perplexity with unknown words: {own:.2f} trained here, {other:.2f} by lmplz.")
    else:
        print("Training was not compared; give --kenlm with the folder of lmplz and build_binary.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, default=Path("../shared/corpora"))
    parser.add_argument("--kenlm", type=Path, metavar="FOLDER")
    parser.add_argument("--lines", type=int, help="of each training set; all by default")
    parser.add_argument("--times-only", action="store_true")
    arguments = parser.parse_args()
    texts = {}
    for name, folders in SETS.items():
        files = [next((arguments.corpora / folder).glob("train.en*")) for folder in folders]
        train = [line for file in files for line in read_lines(file)][: arguments.lines]
        texts[name] = tokenized(train, read_lines(arguments.corpora / TESTS[name]))
    if not arguments.times_only:
        compare_smoothings(texts)
    with tempfile.TemporaryDirectory() as work:
        compare_with_kenlm(*texts["prose"], arguments.kenlm, Path(work))


if __name__ == "__main__":
    main()
