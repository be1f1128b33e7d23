"""What each model, alignment, constraint, phrase length and optimiser is worth, in test BLEU.

Every system is tuned for itself on the dev set.
"""

import sys
from collections import defaultdict
from dataclasses import replace
from unittest import mock

from s2st import AlignmentOptions, Options, TrainingOptions, TuningOptions
from s2st_models.vocabulary import UNKNOWN
from s2st_mt.features import ORIENTATION
from s2st_mt.source.unknown import Guesser
from s2st_mt.training.pipeline import train
from s2st_mt.translator import Translator
from s2st_mt.tuning.loop import tune
from text_sets import TRAINING, arguments, bleu, print_table, read_set

LONGEST = 7  # words in a phrase, as in Moses
ADDITIONS = {
    "lexical weights": ["lexical", "inverse_lexical"],
    "orientation model": list(ORIENTATION),
    "noisy-or lexicon": ["noisy_or", "inverse_noisy_or"],
    "count features": ["seen_once", "rarity", "frequency"],
    "unlinked words": ["dropped", "inserted", "dropped_content", "inserted_content"],
    "class language model": ["class_lm"],
    "bilingual language model": ["bilingual_lm"],
}


class Experiments:
    def __init__(self, corpora, name, languages, jobs):
        self.languages, self.jobs = languages, jobs
        self.training, self.dev, self.test = (
            tuple(read_set(corpora, name, split, language) for language in languages)
            for split in ("train", "dev", "test")
        )
        self.model = self.train()

    def train(self, longest_phrase=LONGEST, **options):
        options = TrainingOptions(longest_phrase=longest_phrase, **options)
        return train(self.training, self.languages, options, self.jobs)

    def score(self, model=None, without=(), search=None, **tuning):
        model = model or self.model
        model = replace(model, weights={**model.weights, **dict.fromkeys(without, 0.0)})
        model = tune(
            model, self.dev[0], self.dev[1:], TuningOptions(**tuning), self.jobs, search, without
        )
        results = Translator(model).translate(self.test[0], search, self.jobs)
        return f"{bleu([result.text for result in results], self.test[1]):.1f}"

    def rows(self):
        """(table, row, cell)"""
        usual = self.score()
        with mock.patch.object(Guesser, "guess", return_value=UNKNOWN):
            titles = [
                "phrase probabilities, language model, penalties",
                *(f"+ {name}" for name in ADDITIONS),
            ]
            for count, title in enumerate(titles):
                later = [feature for names in list(ADDITIONS.values())[count:] for feature in names]
                yield "Models", title, self.score(without=later)
        yield "Models", "+ guesses for unknown words", usual
        for method in "intersection", "union", "refined":
            model = self.train(alignment=AlignmentOptions(symmetrization=method))
            yield "Symmetrisation", method, self.score(model)
        yield "Symmetrisation", "grow-diag-final-and", usual
        for constraint in "monotone", "local", "ibm", "itg":
            yield "Reordering", constraint, self.score(search=Options(reordering=constraint))
        yield "Reordering", "distance", usual
        for words in 1, 2, 3, 5:
            yield "Longest phrase", words, self.score(self.train(longest_phrase=words))
        yield "Longest phrase", LONGEST, usual
        for words in 8, 3:
            model = self.train(significant_from=words)
            cell = f"{self.score(model)} with {len(model.table.values) / 1e6:.1f}M pairs"
            yield "Significance pruning", "none" if words == 8 else f"from {words} words", cell
        yield "Tuning", "none", self.score(rounds=0)
        seeds = (self.score(optimizer="mert", seed=seed) for seed in (1, 2, 3))
        yield "Tuning", "mert, three seeds", ", ".join(seeds)
        yield "Tuning", "risk", usual


def main():
    parser = arguments(__doc__)
    parser.add_argument("--sets", nargs="+", default=list(TRAINING), choices=list(TRAINING))
    parser.add_argument("--direction", default="es-en")
    parser.add_argument("--jobs", type=int, default=2)
    given = parser.parse_args()
    tables = defaultdict(lambda: defaultdict(list))
    for name in given.sets:
        experiments = Experiments(
            given.corpora, name, tuple(given.direction.split("-")), given.jobs
        )
        for table, row, cell in experiments.rows():
            print(name, table, row, cell, sep=": ", file=sys.stderr, flush=True)
            tables[table][row].append(cell)
    for table, rows in tables.items():
        print_table([table, *given.sets], [[row, *cells] for row, cells in rows.items()])


if __name__ == "__main__":
    main()
