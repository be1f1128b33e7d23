"""Kaldi's lattices of telephone calls against their one-best, each system tuned for its input.

BLEU is on four references, in lower case and without punctuation, as in the corpus's paper.
"""

import sys
import time

from s2st.metrics.scorer import Scorer
from s2st.metrics.words import Style
from s2st_models.files import read_lines
from s2st_models.lattice.plf import read_plf
from s2st_mt.options import TrainingOptions, TuningOptions
from s2st_mt.training.pipeline import train
from s2st_mt.translator import Translator
from s2st_mt.tuning.loop import tune
from text_sets import GENERAL, arguments, print_table, read_set

SYSTEMS = {"calls": ["conversation"], "general": ["conversation", *GENERAL]}
TUNING = TuningOptions(punctuation=False)
STYLE = Style(lowercase=True, punctuation=False)


def read_split(corpora, split):
    folder = corpora / "conversation"
    inputs = {
        "one-best": read_lines(folder / f"{split}.best.es"),
        "lattice": read_plf(folder / f"{split}.plf.xz"),
        "oracle": read_lines(folder / f"{split}.oracle.es"),
    }
    return inputs, [read_lines(folder / f"{split}.en.{n}") for n in range(4)]


def main():
    parser = arguments(__doc__)
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    given = parser.parse_args()
    (dev, wanted), (test, references) = (read_split(given.corpora, s) for s in ("dev", "test"))
    scorer, rows = Scorer(references, STYLE, ["bleu"]), []
    for system in given.systems:
        corpus = tuple(
            [
                line
                for name in SYSTEMS[system]
                for line in read_set(given.corpora, name, "train", side)
            ]
            for side in ("es", "en")
        )
        model = train(corpus, ("es", "en"), TrainingOptions(), jobs=2)
        statistics, seconds = {}, {}
        for name, items in test.items():
            if name != "oracle":  # which goes by the lattice's weights
                translator = Translator(tune(model, dev[name], wanted, TUNING, jobs=2))
                print(system, name, translator.model.about, translator.weights, file=sys.stderr)
            began = time.process_time()
            texts = [result.text for result in translator.translate(items)]
            seconds[name], statistics[name] = time.process_time() - began, scorer.statistics(texts)
        best, lattice, oracle = (
            scorer.scores(one, statistics["one-best"])["bleu"] for one in statistics.values()
        )
        gain = "{:+.1f} ({:+.1f} to {:+.1f})".format(lattice.gain, *lattice.gain_interval)
        times = f"{seconds['lattice']:.1f} / {seconds['one-best']:.1f}"
        ratio = seconds["lattice"] / seconds["one-best"]
        scores = (f"{one.score:.1f}" for one in (best, lattice, oracle))
        rows.append([system, *scores, gain, f"{lattice.p:.3f}", f"{times} = {ratio:.1f}x"])
    header = ["Trained on", "One-best", "Lattice", "Oracle", "Gain (95%)", "p", "CPU seconds"]
    print_table(header, rows)


if __name__ == "__main__":
    main()
