"""Every method of adapting the shipped English-Spanish translator, on two fields."""

import json
import tempfile
import time
from pathlib import Path

from processes import S2ST, measure
from s2st_mt.adaptation.materials import Given, Materials
from s2st_mt.adaptation.methods import METHODS
from s2st_mt.adaptation.numbering import Base
from s2st_mt.adaptation.trials import Judge
from s2st_mt.model import Model
from s2st_mt.options import TuningOptions
from s2st_mt.shipped import shipped_translator
from s2st_mt.training.dictionary import read_dictionary
from s2st_mt.translator import Translator
from text_sets import GENERAL, arguments, bleu, print_table, read_set, write_lines

LANGUAGES = "en", "es"


def pairs(corpora, name, split):
    return tuple(read_set(corpora, name, split, language) for language in LANGUAGES)


def score(model, test):
    return bleu([one.text for one in Translator(model).translate(test[0], jobs=2)], test[1])


def seconds(model, lines):
    translator, times = Translator(model), []
    for _ in range(4):
        began = time.process_time()
        translator.translate(lines)
        times.append(time.process_time() - began)
    return min(times)


def every_method(corpora, base, field, news, wanted):
    """The last two methods get one side of the field's pairs alone."""
    train, dev, test = (pairs(corpora, field, split) for split in ("train", "dev", "test"))
    general = [
        [line for one in GENERAL for line in pairs(corpora, one, "train")[n]] for n in (0, 1)
    ]
    for entry in read_dictionary(corpora / "dictionary/en-es.tsv.xz", LANGUAGES):
        for side, word in zip(general, entry, strict=True):
            side.append(word)
    givens = {
        "language-model": Given(dev=dev, target_text=train[1]),
        "self-training": Given(dev=dev, source_text=train[0]),
    }
    found, materials = {"unadapted": [score(base.model, test), score(base.model, news)]}, {}
    for name in wanted:
        uses_general = "general" in METHODS[name].needs or name == "topics"
        given = givens.get(name) or Given(train, dev, tuple(general) if uses_general else ((), ()))
        key = name if name in givens else uses_general
        own = materials[key] = materials.get(key) or Materials(base, given, 2)
        model = Judge(own, TuningOptions(), test[0] + news[0]).tuned(METHODS[name].make(own))
        found[name] = [score(model, test), score(model, news)]
    return found


def automatic(corpora, base, field, news, work):
    files = [
        write_lines(work / f"{split}.{language}", read_set(corpora, field, split, language))
        for split in ("train", "dev")
        for language in LANGUAGES
    ]
    command = "adapt", "translator", *files[:2], "--from", "en", "--to", "es", "--dev", *files[2:]
    run = measure(S2ST, *command, "--out", work / "bundle", "--json")
    model, test = Model.load(work / "bundle"), pairs(corpora, field, "test")
    scores = f"{score(model, test):.1f}", f"{score(model, news):.1f}"
    slowness = seconds(model, test[0]) / seconds(base.model, test[0])
    costs = round(run.wall), round(run.megabytes), f"{slowness:.2f}"
    return [f"`{field}`", f"`{json.loads(run.output)['method']}`", *scores, *costs]


def main(corpora, fields, methods):
    base = Base(Model.load(shipped_translator(*LANGUAGES)))
    news = [side[:1000] for side in pairs(corpora, "news", "test")]
    with tempfile.TemporaryDirectory() as work:
        rows = [automatic(corpora, base, field, news, Path(work)) for field in fields]
    print_table(
        ["`auto` on", "Chose", "BLEU", "On news", "Seconds", "Peak MB", "Decoding time"], rows
    )
    found = [every_method(corpora, base, field, news, methods) for field in fields]
    rows = [[f"`{name}`", *(f"{s:.1f}" for one in found for s in one[name])] for name in found[0]]
    print_table(["Method", *(h for field in fields for h in (f"`{field}`", "Then on news"))], rows)


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--fields", nargs="+", default=["medical", "software"])
    parser.add_argument("--methods", nargs="*", default=list(METHODS))
    main(**vars(parser.parse_args()))
