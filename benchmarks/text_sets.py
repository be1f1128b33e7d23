"""The text corpora that the translation benchmarks use, and how they print."""

import argparse
from pathlib import Path

import sacrebleu

from s2st_models.files import read_lines

SHARED = Path(__file__).resolve().parents[2] / "shared"
GENERAL = ("tatoeba", "europarl", "news", "un", "wikipedia", "textbooks")
TRAINING = {"tatoeba": ("tatoeba",), "prose": ("europarl", "news", "un", "wikipedia")}


def arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--corpora", type=Path, default=SHARED / "corpora")
    return parser


def read_set(corpora, name, split, language):
    """Prose is tuned on the first 1,000 lines of the news dev set and tested on news."""
    if name == "prose" and split == "train":
        return [line for one in TRAINING[name] for line in read_set(corpora, one, split, language)]
    if name == "prose":
        return read_set(corpora, "news", split, language)[: 1000 if split == "dev" else None]
    plain = corpora / name / f"{split}.{language}"
    return read_lines(plain if plain.exists() else plain.with_name(f"{plain.name}.xz"))


def write_lines(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def bleu(lines, *references):
    return sacrebleu.corpus_bleu(lines, references, force=True).score


def print_table(header, rows):
    for row in header, ["---"] * len(header), *rows:
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)
