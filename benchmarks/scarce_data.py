"""What a dictionary, morphology and local reordering add to few pairs; and unknown words."""

from dataclasses import replace

from s2st_mt.model import Model
from s2st_mt.options import TrainingOptions, TuningOptions
from s2st_mt.shipped import shipped_translator
from s2st_mt.training.dictionary import read_dictionary
from s2st_mt.training.pipeline import Supplements, train
from s2st_mt.translator import Translator
from s2st_mt.tuning.loop import tune
from text_sets import arguments, bleu, print_table, read_set

LANGUAGES = "es", "en"
STEPS = "Pairs alone", "And the dictionary", "And morphology", "And reordering"


def curve(corpora, name, split, sizes):
    """Every system has the language models of the whole set's English."""
    lines, dev, test = (
        [read_set(corpora, name, part, language) for language in LANGUAGES]
        for part in ("train", "dev", split)
    )
    entries = [
        pair[::-1] for pair in read_dictionary(corpora / "dictionary/en-es.tsv.xz", ("en", "es"))
    ]

    def measured(size, step):
        if not size and step not in (1, 2):
            return ""
        options = TrainingOptions(inflections=step >= 2, swaps=step >= 3)
        supplements = Supplements(entries if step else (), lines[1][size:])
        model = train((lines[0][:size], lines[1][:size]), LANGUAGES, options, 2, supplements)
        if step < 2:
            model = replace(model, weights={**model.weights, "inflected": -100.0})
        frozen = ["inflected"] * (step < 2)
        model = tune(model, dev[0][:600], [dev[1][:600]], TuningOptions(), 2, frozen=frozen)
        found = Translator(model).translate(test[0][-1500:], jobs=2)
        return f"{bleu([one.text for one in found], test[1][-1500:]):.1f}"

    sizes = [min(size, len(lines[0])) for size in sizes]
    rows = [[f"{size:,}", *(measured(size, step) for step in range(len(STEPS)))] for size in sizes]
    print_table([f"Pairs of `{name}`", *STEPS], rows)


def unknown_words(corpora, split):
    rows = []
    for source, target in LANGUAGES, LANGUAGES[::-1]:
        model = Model.load(shipped_translator(source, target))
        lines, wanted = (
            read_set(corpora, "news", split, language) for language in (source, target)
        )
        translator = Translator(model)
        unknown = [word for line in lines for word in translator.unknown_words(line)]
        left = [word for word in unknown if not translator.encoder.guesser.readings(word, False)]
        without = Translator(replace(model, weights={**model.weights, "inflected": -100.0}))
        scores = (
            bleu([t.text for t in one.translate(lines, jobs=2)], wanted)
            for one in (without, translator)
        )
        counts = (
            f"{sum(map(own, unknown)):,} / {sum(map(own, left)):,}" for own in (bool, str.islower)
        )
        rows.append([f"{source}-{target}", *counts, "{:.2f} / {:.2f}".format(*scores)])
    print_table(
        [
            "Shipped",
            "Unknown / left so",
            "Of those, in lower case",
            "BLEU without / with inflecting",
        ],
        rows,
    )


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--set", default="europarl")
    parser.add_argument("--split", default="test")
    parser.add_argument("--sizes", nargs="*", type=int, default=[0, 1000, 13_000, 10**9])
    given = parser.parse_args()
    unknown_words(given.corpora, given.split)
    curve(given.corpora, given.set, given.split, given.sizes)
