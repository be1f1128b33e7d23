"""Moses systems in and out, against a small one whose scores are worked by hand."""

import gzip
import random
from math import log

import pytest

from s2st_models import fields
from s2st_models.bundles import save_bundle
from s2st_models.errors import S2stError
from s2st_mt.model import Model
from s2st_mt.moses.exporting import export_moses
from s2st_mt.moses.importing import MOST_TRANSLATIONS, import_moses
from s2st_mt.options import Options
from s2st_mt.translator import Translator

SYSTEM = {
    "moses.ini": """[feature]
UnknownWordPenalty
WordPenalty
PhrasePenalty
PhraseDictionaryMemory name=TM num-features=4 path=/elsewhere/table input-factor=0
LexicalReordering num-features=6 type=wbe-msd-bidirectional-fe-allff path=orientations
Distortion
KENLM name=LM0 factor=0 path=lm.arpa order=2
[weight]
WordPenalty0= -0.5  # tuned
PhrasePenalty0= 0.25
TM= 0.1 0.2 0.3 0.4
LexicalReordering0= 0.11 0.12 0.13 0.14 0.15 0.16
Distortion0= 0.05
LM0= 0.7
""",
    "table": """casa ||| home ||| 0.1 0.1 0.1 0.1 ||| 0-0 ||| 3 9 1 ||| |||
casa ||| house ||| 0.9 0.8 0.7 0.6 ||| 0-0 ||| 8 9 7 ||| |||
de Juan ||| John &apos;s ||| 1 1 1 1 ||| 1-0 0-1
ex-jefe nuevo ||| new &lt;s&gt; ||| 1 1 1 1 ||| 0-1 1-0
verde ||| green ||| 0.5 0.4 0.3 0.2 ||| 0-0
""",
    "orientations": """verde ||| green ||| 0.2 0.3 0.5 0.1 0.8 0.1
casa ||| house ||| 0.3 0.6 0.1 0.4 0.35 0.25
casa ||| home ||| 0.4 0.3 0.3 0.4 0.3 0.3
otra ||| other ||| 0.4 0.3 0.3 0.4 0.3 0.3
""",
    "lm.arpa": """\\data\\
ngram 1=7
ngram 2=3

\\1-grams:
-4\t<unk>
0\t<s>\t-0.5
-2\t</s>
-2\tgreen\t-0.5
-2\thouse\t-0.5
-2\tJohn
-2\t&apos;s

\\2-grams:
-0.3\t<s> green
-0.2\tgreen house
-0.1\thouse </s>

\\end\\
""",
}
OLD_FEATURES = """SRILM path=lm.arpa
[weight]
WordPenalty0= -1
PhrasePenalty0= 0.25
TM= 0.2 0.2 0.2 0.2 0.5
SRILM0= 0.5
"""
SENTENCES = ["Casa verde", "Casa de Juan", "ex-jefe nuevo"]


@pytest.fixture
def load(tmp_path):
    def load(*changes):
        files = SYSTEM | {name: SYSTEM[name].replace(old, new) for name, old, new in changes}
        for name, text in files.items():
            (tmp_path / name).write_bytes(text.encode())
        (tmp_path / "table.gz").write_bytes(gzip.compress((tmp_path / "table").read_bytes()))
        (tmp_path / "table").unlink()
        return import_moses(tmp_path, "es", "en")

    return load


def translate(model, sentences=SENTENCES):
    return Translator(model).translate(sentences, Options(details=True))


@pytest.mark.parametrize("block_size", [10, 1000])
def test_an_imported_system_scores_as_worked_by_hand(load, tmp_path, monkeypatch, block_size):
    monkeypatch.setattr(fields, "BLOCK_SIZE", block_size)
    save_bundle(tmp_path / "bundle", load().to_bundle())
    green, johns, boss = translate(Model.load(tmp_path / "bundle"))
    assert [green.text, johns.text, boss.text] == ["Green house", "John's house", "new <s>"]
    table = (
        0.1 * log(0.9 * 0.5) + 0.2 * log(0.8 * 0.4) + 0.3 * log(0.7 * 0.3) + 0.4 * log(0.6 * 0.2)
    )
    orientation = 0.13 * log(0.5) + 0.12 * log(0.6) + 0.15 * log(0.8)  # a jump, then a swap
    counts = 0.5 * 2 + 0.25 * 2 - 0.05 * (1 + 2)
    to_the_end = 0.16 * log(0.25) - 0.05  # a last jump, which Moses does not charge
    expected = table + orientation + counts + to_the_end - 0.7 * 0.6 * log(10)
    assert green.score == pytest.approx(expected, abs=0.01)
    assert sorted(boss.phrases[0].links) == [(0, 1), (1, 1), (2, 1), (3, 0)]


def test_export_and_import_change_nothing(load, tmp_path):
    model = load()
    export_moses(model, tmp_path / "out")
    again = import_moses(tmp_path / "out" / "moses.ini", "es", "en")
    assert again.weights == pytest.approx(model.weights)
    for before, after in zip(translate(model), translate(again), strict=True):
        assert (after.text, after.score) == (before.text, pytest.approx(before.score, abs=1e-3))
    lines = (tmp_path / "out" / "phrase-table").read_text(encoding="utf-8").splitlines()
    assert lines == sorted(lines) and len(lines) == 5
    assert lines[2] == "de Juan ||| John &apos;s ||| 1 1 1 1 ||| 1-0 0-1"
    assert pytest.importorskip("kenlm").Model(str(tmp_path / "out" / "lm.arpa")).score(
        "green house"
    ) == pytest.approx(-0.6)
    with pytest.raises(S2stError, match="not an empty folder"):
        export_moses(model, tmp_path / "out")


def test_only_the_best_translations_are_kept(load):
    many = "".join(f"verde ||| w{n} ||| 0.01 0.01 0.01 {n / 1000}\n" for n in range(1, 100))
    model = load(("table", "de Juan", many + "de Juan"))
    kept = set(model.lm.vocabulary.decode(model.table.tokens[:, 0]))
    assert kept >= {"green", f"w{101 - MOST_TRANSLATIONS}"}
    assert f"w{100 - MOST_TRANSLATIONS}" not in kept


def test_an_old_system_with_five_scores_and_no_reordering_table(load):
    model = load(
        ("table", SYSTEM["table"], "casa ||| house ||| 1 1 1 1 2.718\r\n\r\n"),
        ("moses.ini", SYSTEM["moses.ini"].split("\n", 5)[5], OLD_FEATURES),
    )
    assert (model.weights["phrases"], model.weights["swap"]) == (0.75, 0)
    assert translate(model, ["casa"])[0].text == "house"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("moses.ini", "[feature]", "[ttable-file]"), r"no \[feature\] section"),
        (("moses.ini", "PhraseDictionaryMemory", "ProbingPT"), "ProbingPT is binary"),
        (("moses.ini", "Distortion\n", "OpSequenceModel\n"), "no place for OpSequenceModel0"),
        (("moses.ini", "Distortion\n", "KENLM name=LM1\n"), "no place for LM0"),
        (("moses.ini", "input-factor=0", "input-factor=0,1"), "TM uses factors"),
        (("moses.ini", "wbe-msd", "wbe-mslr"), "lacks the reordering type"),
        (("moses.ini", "0.3 0.4", "0.3"), "needs 4 numbers after TM="),
        (("moses.ini", "0.7", "0,7"), "LM0= has '0,7'"),
        (("moses.ini", "path=lm.arpa", "path=gone"), "gone, does not exist"),
        (("table", "0.9 0.8", "0.9"), "table.gz, line 2: not .* with 4 scores"),
        (("table", "0.5 0.4", "-0.7 0.4"), "line 5: a score is no probability"),
        (("table", "1-0 0-1", "1-0 0-2"), "line 3: a link"),
        (("table", SYSTEM["table"], "\n"), "has no phrase pairs"),
        (("orientations", "casa ||| home |||", "casa home"), "orientations, line 3"),
    ],
)
def test_a_fault_is_named(load, change, message):
    with pytest.raises(S2stError, match=message):
        load(change)


def test_a_mangled_system_is_refused_or_translates(load):
    chance, refused = random.Random(1), 0
    for name in ["moses.ini", "table", "orientations"] * 50:
        text = SYSTEM[name]
        at, noise = chance.randrange(len(text)), chance.choice(["", " ||| ", *" \n-9e="])
        try:
            model = load((name, text, text[:at] + noise + text[at + chance.randrange(5) :]))
        except S2stError:
            refused += 1
        else:
            assert all(line.text for line in translate(Model.from_bundle(model.to_bundle())))
    assert 30 < refused < 150
