"""Combining eight systems' output from WMT24, tuned on one half and tested on the other."""

import time

import numpy as np
import sacrebleu

import s2st
from s2st_models.files import read_lines
from text_sets import arguments, bleu, print_table


def least_risky(lines):
    """The one with the highest mean sentence BLEU against the others."""
    metric = sacrebleu.BLEU(effective_order=True)
    return max(
        lines, key=lambda line: sum(metric.sentence_score(line, [other]).score for other in lines)
    )


def main(corpora):
    folder = corpora / "wmt24-systems"
    dev, test = (sorted(folder.glob(f"{split}.*.es")) for split in ("dev", "test"))
    outputs, wanted = list(map(read_lines, test)), read_lines(folder / "test.es")
    began = time.perf_counter()
    weights = s2st.tune_combination(*dev, references=[folder / "dev.es"], language="es")
    tuned = time.perf_counter()
    combined = s2st.combine(*test, language="es", weights=weights)
    seconds = f"{tuned - began:.0f} to tune, {time.perf_counter() - tuned:.1f} to combine"
    is_new = [
        line not in given for line, given in zip(combined, zip(*outputs, strict=True), strict=True)
    ]
    rows = [
        ["The best single system", max(bleu(lines, wanted) for lines in outputs)],
        [
            "Minimum Bayes risk among them",
            bleu(list(map(least_risky, zip(*outputs, strict=True))), wanted),
        ],
        ["`combine`, untuned", bleu(s2st.combine(*test, language="es"), wanted)],
        ["`combine`, tuned", bleu(combined, wanted)],
    ]
    print_table(["Output", "BLEU"], [[name, f"{score:.1f}"] for name, score in rows])
    print(f"Seconds: {seconds}. Lines that no system gave: {np.mean(is_new):.0%}.")


if __name__ == "__main__":
    main(arguments(__doc__).parse_args().corpora)
