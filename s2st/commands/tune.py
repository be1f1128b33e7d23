"""`s2st tune`, and what the commands that also tune share with it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from s2st.commands.parameters import Bundle, Jobs, RecognizerName
from s2st_models.progress import notice
from s2st_mt.options import Metric, Optimizer, TuningOptions

if TYPE_CHECKING:
    from s2st.training import Trained

OptimizerName = Annotated[Optimizer, Option(help="Minimum risk, or minimum error rate training.")]
MetricName = Annotated[Metric, Option(help="What tuning improves.")]
Rounds = Annotated[int, Option(metavar="N", help="Rounds of tuning; 0 keeps the weights.")]
Seed = Annotated[int, Option(metavar="N", help="The same seed gives the same bundle.")]

METRIC_NAMES = {"bleu": "BLEU", "chrf": "chrF", "ter": "TER"}


def tune(
    bundle: Annotated[
        Path, Argument(metavar="BUNDLE", help="A translator, or a shipped one such as en-es.")
    ],
    source: Annotated[Path, Argument(metavar="SOURCE", help="Text, lattices, or a manifest.")],
    out: Bundle,
    references: Annotated[
        list[Path] | None,
        Argument(
            metavar="[REFERENCE...]", help="Translations, line by line; a manifest has its own."
        ),
    ] = None,
    recognizer: RecognizerName = None,
    optimizer: OptimizerName = TuningOptions.optimizer,
    metric: MetricName = TuningOptions.metric,
    rounds: Rounds = TuningOptions.rounds,
    seed: Seed = TuningOptions.seed,
    punctuation: Annotated[
        bool, Option(help="Count punctuation in the metric.")
    ] = TuningOptions.punctuation,
    jobs: Jobs = None,
) -> None:
    """Choose a translator's weights anew, for text, lattices or recordings like yours."""
    from s2st import training

    options = TuningOptions(optimizer, metric, rounds, seed, punctuation)
    report_trained(
        training.tune(
            bundle,
            source,
            *references or (),
            out=out,
            options=options,
            recognizer=recognizer,
            jobs=jobs,
        )
    )


def report_trained(trained: "Trained") -> None:
    if tuning := trained.tuning:
        notice(
            f"Tuning took {METRIC_NAMES[tuning['metric']]} from {tuning['before']:.1f} to "
            f"{tuning['after']:.1f} on {tuning['sentences']:,} sentences (by token, in any case)."
        )
    notice(f"Wrote {trained.bundle}; use it with `s2st translate --translator {trained.bundle}`.")
