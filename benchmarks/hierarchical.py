"""Hierarchical against phrase-based translation, and against Moses2's chart decoder."""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from processes import measure
from s2st_mt.options import Options, TrainingOptions, TuningOptions
from s2st_mt.training.pipeline import train
from s2st_mt.translator import Translator
from s2st_mt.tuning.loop import tune
from text_sets import arguments, bleu, print_table, read_set, write_lines

SETS = {"tanaka": ("ja", "en"), "tatoeba": ("es", "en")}
REPEATS = 4  # of the test set, for a steadier time
ROUNDS, STEP = 10, 0.4
TUNING_SEARCH = "-cube-pruning-pop-limit 100 -n-best-list nbest 100 distinct"
INI = """[input-factors]\n0\n[search-algorithm]\n3\n[inputtype]\n3\n[non-terminals]\nX
[mapping]\n0 T 0\n1 T 1\n[max-chart-span]\n20\n1000\n[feature]
UnknownWordPenalty\nWordPenalty\nPhrasePenalty
ProbingPT name=TranslationModel0 num-features=4 path=rules input-factor=0 output-factor=0 {limit}
PhraseDictionaryMemory name=TranslationModel1 num-features=1 path=glue input-factor=0 {factor}
KENLM name=LM0 factor=0 path=lm.bin order=5
[weight]\nUnknownWordPenalty0= 1
""".format(limit="table-limit=20", factor="output-factor=0")
GLUE = [
    "<s> [X] ||| <s> [S] ||| 1 ||| 0-0 ||| 0",
    "[X][S] </s> [X] ||| [X][S] </s> [S] ||| 1 ||| 0-0 1-1 ||| 0",
    "[X][S] [X][X] [X] ||| [X][S] [X][X] [S] ||| 2.718 ||| 0-0 1-1 ||| 0",
]
TRAINING = """
perl {scripts}/training/get-lexical.perl train.ja train.en links lex
extract-rules train.en train.ja links ex --MaxSpan 12 --MinHoleSource 1
lmplz -o 5 -S 1G -T . --discount_fallback < train.en > lm.arpa; build_binary lm.arpa lm.bin
export LC_ALL=C
(sort -S 2G ex > ex.s; score ex.s lex.f2e half --Hierarchical --GoodTuring) &
sort -S 2G ex.inv > ex.inv.s; score ex.inv.s lex.e2f inv --Hierarchical --Inverse; sort inv > inv.s
wait; consolidate half inv.s table --Hierarchical --GoodTuring half.coc
CreateProbingPT --num-scores 4 --log-prob --scfg --input-pt table --output-dir rules
"""


def ours(sets, languages, model, search):
    trained = train(sets["train"], languages, TrainingOptions(model=model), 2)
    return Translator(tune(trained, sets["dev"][0], [sets["dev"][1]], TuningOptions(), 2, search))


def point(translator, test, options, lowercase):
    translator.translate(test[0][:20], options)
    began = time.process_time()
    lines = [one.text for one in translator.translate(test[0] * REPEATS, options)][: len(test[0])]
    speed = REPEATS * len(" ".join(test[0]).split()) / (time.process_time() - began)
    return (
        f"{bleu(list(map(str.lower, lines)) if lowercase else lines, test[1]):.1f} at {speed:,.0f}"
    )


def moses_curve(moses, sets):
    """From our word links, tuned by batch MIRA. Its speed leaves out loading."""

    def shell(command):
        path = {"PATH": f"{moses}/bin:{os.environ['PATH']}"}
        subprocess.run(
            ["bash", "-ec", command], check=True, capture_output=True, env=os.environ | path
        )

    def write_ini(weights):
        lines = (f"{name}= {' '.join(map(str, own))}\n" for name, own in weights.items())
        Path("moses.ini").write_text(INI + "".join(lines))

    for split, sides in sets.items():
        for language, lines in zip(SETS["tanaka"], sides, strict=True):
            write_lines(Path(f"{split}.{language}"), lines)
    write_lines(Path("glue"), GLUE)
    shell(f"{sys.executable} -m s2st align train.ja train.en --out links")
    shell(TRAINING.format(scripts=moses / "scripts"))
    weights = {"WordPenalty0": [-1], "PhrasePenalty0": [0.2], "TranslationModel0": [0.2] * 4}
    weights, pools, rounds = weights | {"TranslationModel1": [1.0], "LM0": [0.5]}, "", []
    for number in range(ROUNDS):
        write_ini(weights)
        shell(f"moses2 -f moses.ini -threads 2 {TUNING_SEARCH} < dev.ja > best")
        rounds.append((bleu(Path("best").read_text().splitlines(), sets["dev"][1]), weights))
        print(f"Moses's dev BLEU: {rounds[-1][0]:.1f}", file=sys.stderr)
        shell(f"extractor --sctype BLEU --scfile s{number} --ffile f{number} -r dev.en -n nbest")
        names = re.findall(r"(\w+)=", Path("nbest").read_text().split("|||")[2])
        write_lines(Path("dense"), [f"{name}= {w}" for name in names for w in weights[name]])
        pools += f" --ffile f{number} --scfile s{number}"
        shell(f"kbmira --dense-init dense {pools} -r 1 -o mira")
        found = iter(float(line.split()[1]) for line in Path("mira").read_text().splitlines())
        # A whole step leads far outside what the pooled lists can vouch for.
        weights = {name: [w + STEP * (next(found) - w) for w in weights[name]] for name in names}
    write_ini(max(rounds, key=lambda one: one[0])[1])
    decoder = (moses / "bin/moses2", "-f", "moses.ini", "-threads", 1)
    sources, wanted = sets["test"]
    loading, text = measure(*decoder).cpu, "".join(f"{line}\n" for line in sources)
    for limit in 10, 30, 100, 400:
        run = measure(*decoder, "-cube-pruning-pop-limit", limit, text=text)
        speed = len(text.split()) / (run.cpu - loading)
        lines = [re.sub(r" ?</?s> ?", "", line) for line in run.output.splitlines()]
        yield [
            f"Moses2's chart, pop limit {limit}",
            f"{bleu(lines, wanted):.1f} at {speed:,.0f}",
            "",
        ]


def main(corpora, moses):
    """Tanaka is taken as it comes, cut into words and in lower case, as Moses takes it."""
    columns, every = [], {}
    for name, languages in SETS.items():
        sets = every[name] = {
            split: [read_set(corpora, name, split, language) for language in languages]
            for split in ("train", "dev", "test")
        }
        is_cut, column = name == "tanaka", {}
        languages = ("und", "und") if is_cut else languages
        for limit in 6, 20:
            search = Options(distortion_limit=limit)
            translator = ours(sets, languages, "phrases", search)
            column[f"Phrases, distortion limit {limit}"] = point(
                translator, sets["test"], search, is_cut
            )
        translator = ours(sets, languages, "hierarchical", None)
        for beam in 2, 4, 8, 16, 32, 64:
            column[f"Hierarchical, beam {beam}"] = point(
                translator, sets["test"], Options(beam), is_cut
            )
        columns.append(column)
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    if moses:
        with tempfile.TemporaryDirectory() as work:
            os.chdir(work)
            rows += moses_curve(moses, every["tanaka"])
    else:
        print("There is no Moses to compare with; give its folder with --moses.")
    print_table(["System", *(f"`{name}`" for name in SETS)], rows)


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--moses", type=lambda path: Path(path).resolve())
    main(**vars(parser.parse_args()))
