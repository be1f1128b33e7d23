"""What each scorer of the second pass adds to BLEU and to the time, from Spanish to English."""

import time
from dataclasses import replace
from timeit import repeat

from s2st_mt.options import RescoringOptions, TrainingOptions, TuningOptions
from s2st_mt.rescoring.second_pass import SCORERS, SecondPass
from s2st_mt.rescoring.training import train_second_pass
from s2st_mt.training.pipeline import train
from s2st_mt.translator import Translator
from s2st_mt.tuning.loop import tune, tune_second_pass
from text_sets import arguments, bleu, print_table, read_set

LANGUAGES, SETS, DEFAULT = ("es", "en"), ("tatoeba", "prose"), RescoringOptions()


def measured(model, sources, wanted):
    translator = Translator(model)
    lines = [one.text for one in translator.translate(sources)]
    seconds = min(repeat(lambda: translator.translate(sources), timer=time.process_time, number=1))
    return bleu(lines, wanted), seconds


def column(corpora, name):
    pairs, (sources, wanted), test = (
        [read_set(corpora, name, split, language) for language in LANGUAGES]
        for split in ("train", "dev", "test")
    )
    tuning = sources, [wanted], TuningOptions(), 2
    model = tune(train(pairs, LANGUAGES, TrainingOptions(), 2), *tuning)
    began = time.perf_counter()
    scorers = train_second_pass(model, pairs, RescoringOptions(tuple(SCORERS)), 2).scorers
    cells = {"Seconds to train them all": f"{time.perf_counter() - began:.0f}"}
    score, usual = measured(model, *test)
    cells["No second pass"] = f"{score:.1f}"
    for chosen in *zip(SCORERS), DEFAULT.scorers, SCORERS:
        untuned = SecondPass.untuned({one: scorers[one] for one in chosen}, DEFAULT.depth)
        tuned = tune_second_pass(replace(model, second_pass=untuned), *tuning)
        score, seconds = measured(tuned, *test)
        cells[f"`{','.join(chosen)}`"] = f"{score:.1f} in {seconds / usual:.1f}x"
    return cells


def main(corpora):
    columns = [column(corpora, name) for name in SETS]
    rows = [[name, *(cells[name] for cells in columns)] for name in columns[0]]
    print_table(["Scorers", *SETS], rows)


if __name__ == "__main__":
    main(**vars(arguments(__doc__).parse_args()))
