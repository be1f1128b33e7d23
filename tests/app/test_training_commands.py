"""`train translator`, `tune` and `align`, as a user runs them."""

import gzip
import json
import lzma
import subprocess
import sys

import pytest

import s2st
from s2st_models.lattice.graph import Lattice
from s2st_models.lattice.plf import format_plf
from toy_corpus import toy_pairs

LANGUAGES = "--from", "en", "--to", "es"
PAIR = {"source_language": "en", "target_language": "es"}


def write(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def contents(bundle):
    return {file.name: file.read_bytes() for file in bundle.iterdir()}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    for name, count, seed in ("train", 2000, 0), ("dev", 60, 1):
        for language, lines in zip(("en", "es"), toy_pairs(count, seed), strict=True):
            write(folder / f"{name}.{language}", lines)
    s2st.train_translator(folder / "train.en", folder / "train.es", **PAIR, out=folder / "bundle")
    return folder


def test_compressed_text_trains_a_tuned_bundle_that_translates(run_s2st, folder, tmp_path):
    (tmp_path / "en.gz").write_bytes(gzip.compress((folder / "train.en").read_bytes() + b"\n"))
    (tmp_path / "es.xz").write_bytes(lzma.compress((folder / "train.es").read_bytes() + b"Hola\n"))
    dev = "--dev", folder / "dev.en", folder / "dev.es"
    done = run_s2st(
        "train", "translator", "en.gz", "es.xz", *LANGUAGES, *dev, "--out", "b", cwd=tmp_path
    )
    dev_lines = set(toy_pairs(60, 1)[0])
    overlap_count = sum(line in dev_lines for line in toy_pairs(2000, 0)[0])
    assert f"{overlap_count} training lines also in the dev set are held out" in done.stderr
    assert f"Learned from {2000 - overlap_count:,} pairs; skipped 1 empty." in done.stderr
    assert "on 60 sentences" in done.stderr
    done = run_s2st(
        "translate",
        "-",
        *LANGUAGES,
        "--translator",
        "b",
        input="Who sees a red house?\n",
        cwd=tmp_path,
    )
    assert done.stdout == "¿Quién ve una casa roja?\n"


def test_without_dev_it_tunes_on_held_out_pairs_and_learns_from_all(folder):
    manifest = json.loads((folder / "bundle" / "manifest.json").read_text())
    assert manifest["tuning"]["held_out"]
    assert manifest["pairs"] == {"used": 2000}


def test_the_bundle_is_the_same_on_any_number_of_cores(folder, tmp_path):
    for jobs in 1, 3:
        s2st.train_translator(
            folder / "train.en", folder / "train.es", **PAIR, out=tmp_path / "b", jobs=jobs
        )
        assert contents(tmp_path / "b") == contents(folder / "bundle")


def test_a_killed_run_leaves_the_old_bundle_whole(folder, tmp_path):
    s2st.train_translator(["house"], ["casa"], **PAIR, out=tmp_path / "b")
    before = contents(tmp_path / "b")
    dies_while_writing = (
        "import os, sys, numpy, s2st\n"
        "write, counter = numpy.lib.format.write_array, iter(range(3))\n"
        "numpy.lib.format.write_array = lambda file, *a, **k: (\n"
        "    os._exit(9) if next(counter, None) is None else write(file, *a, **k))\n"
        f"s2st.train_translator(['dog'], ['perro'], out=sys.argv[1], **{PAIR})"
    )
    assert (
        subprocess.run([sys.executable, "-c", dies_while_writing, tmp_path / "b"]).returncode == 9
    )
    assert contents(tmp_path / "b") == before


@pytest.mark.parametrize("metric", ["chrf", "ter"])
def test_tuning_takes_lattices_and_several_references(run_s2st, folder, tmp_path, metric):
    english, spanish = toy_pairs(30, seed=2)
    lattices = (Lattice.from_words(line.lower()[:-1].split()) for line in english)
    write(tmp_path / "dev.plf", map(format_plf, lattices))
    references = write(tmp_path / "odd", spanish[::-1]), write(tmp_path / "right", spanish)
    done = run_s2st(
        "tune",
        folder / "bundle",
        tmp_path / "dev.plf",
        *references,
        "--metric",
        metric,
        "--rounds",
        1,
        "--out",
        tmp_path / "b",
    )
    assert done.returncode == 0, done.stderr
    tuning = json.loads((tmp_path / "b" / "manifest.json").read_text())["tuning"]
    assert tuning["sentences"] == 30
    assert tuning["after"] > 90 if metric == "chrf" else tuning["after"] < 15


def test_align_prints_links_scores_them_and_draws_them(run_s2st, folder, tmp_path):
    write(tmp_path / "en", ["Tom sees a red house.", "", "$x^$ \\frac"])
    write(tmp_path / "es", ["Tom ve una casa roja.", "", "$x^$"])
    write(tmp_path / "gold", ["0-0 1-1 2-2 3-4 4-3 5-5", "", "0-0"])
    command = (
        "align",
        "en",
        "es",
        "--tokenize",
        "en",
        "es",
        "--learn-from",
        folder / "train.en",
        folder / "train.es",
    )
    done = run_s2st(
        *command,
        "--gold",
        "gold",
        "--out",
        "links",
        "--picture",
        "a.png",
        "--line",
        3,
        cwd=tmp_path,
    )
    assert (tmp_path / "links").read_text().split("\n")[:2] == ["0-0 1-1 2-2 3-4 4-3 5-5", ""]
    assert "recall 100.0" in done.stdout
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (
            "train translator train.en dev.es --from en --to es --out new",
            "train.en has 2,000 lines but dev.es has 60",
        ),
        ("train translator train.en nowhere --from en --to es --out new", "cannot read nowhere"),
        (
            "train translator train.en train.es --from english --to es --out new",
            "not a language code",
        ),
        ("train translator train.en train.es --from en --to es --out dev.en", "is not a bundle"),
        (
            "train translator dev.en dev.es --from en --to es --longest-phrase 0 --out new",
            "cannot be 0",
        ),
        ("tune bundle dev.en train.es --out new", "dev.en has 60 lines but train.es has 2,000"),
        ("tune nowhere dev.en dev.es --out new", "nowhere is not a bundle"),
        ("align dev.en dev.es --out dev.es", "also an input"),
        ("align dev.en dev.es --gold dev.es --out new", "is no link"),
        ("align dev.en dev.es --picture new", "not named like a picture"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(run_s2st, folder, command, message):
    done = run_s2st(*command.split(), cwd=folder)
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1
    assert message in done.stderr
    assert not (folder / "new").exists()
