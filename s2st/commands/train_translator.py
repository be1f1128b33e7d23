"""`s2st train translator`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from s2st.commands.parameters import Bundle, Dictionary, From, Jobs, TargetText, To
from s2st.commands.tune import MetricName, OptimizerName, Rounds, Seed, report_trained
from s2st_models.errors import S2stError
from s2st_models.progress import notice
from s2st_mt.options import (
    AlignmentModel,
    AlignmentOptions,
    Symmetrization,
    TrainingOptions,
    TranslationModel,
    TuningOptions,
)


def train_translator(
    source: From,
    target: To,
    out: Bundle,
    files: Annotated[
        list[Path] | None,
        Argument(
            metavar="SOURCE [TARGET]",
            help="Two line-aligned files; one TSV, CSV, TMX or PO file; a moses.ini to import; "
            "or two translators that share a language.",
        ),
    ] = None,
    dev: Annotated[
        tuple[Path, Path] | None,
        Option(metavar="SOURCE TARGET", help="Text to tune on.  [default: held-out pairs]"),
    ] = None,
    dictionary: Dictionary = None,
    text: TargetText = None,
    model: Annotated[
        TranslationModel, Option(help="Rules with gaps suit languages of unlike word order.")
    ] = TrainingOptions.model,
    swaps: Annotated[
        bool | None, Option(help="Learn which neighbours change places.  [default: by size]")
    ] = None,
    alignment: Annotated[
        AlignmentModel, Option(help="The word alignment model.")
    ] = AlignmentOptions.model,
    symmetrization: Annotated[
        Symmetrization, Option(help="How its two directions are merged.")
    ] = AlignmentOptions.symmetrization,
    longest_phrase: Annotated[
        int, Option(metavar="N", help="Words.")
    ] = TrainingOptions.longest_phrase,
    significant_from: Annotated[
        int | None,
        Option(metavar="N", help="Prune chance pairs of N or more words.  [default: by size]"),
    ] = None,
    most_ngrams: Annotated[
        int, Option(metavar="N", help="Prune the language model to about this size.")
    ] = TrainingOptions.most_ngrams,
    optimizer: OptimizerName = TuningOptions.optimizer,
    metric: MetricName = TuningOptions.metric,
    rounds: Rounds = TuningOptions.rounds,
    seed: Seed = TuningOptions.seed,
    jobs: Jobs = None,
) -> None:
    """Train and tune a translator on your own parallel text."""
    from s2st import training
    from s2st_mt.shipped import find_translator

    aligning = AlignmentOptions(alignment, symmetrization)
    options = TrainingOptions(
        aligning, longest_phrase, significant_from, most_ngrams, swaps=swaps, model=model
    )
    tuning = TuningOptions(optimizer, metric, rounds, seed)
    corpus, has_options = files or [], dictionary or text or options != TrainingOptions()
    if len(corpus) == 2 and all(find_translator(one).is_dir() for one in corpus):
        if has_options:
            raise S2stError(
                "two translators are joined as they are; keep only the options of tuning"
            )
        languages = source.lower(), target.lower()
        trained = training.triangulate(
            *corpus, out=out, languages=languages, dev=dev, tuning=tuning, jobs=jobs
        )
    elif corpus and corpus[0].suffix.lower() == ".ini":
        if len(corpus) > 1 or dev or has_options or tuning != TuningOptions():
            raise S2stError(
                f"{corpus[0]} is a finished system; import it alone, then `s2st tune` it"
            )
        trained = training.import_moses(
            corpus[0], source_language=source, target_language=target, out=out
        )
    else:
        trained = training.train_translator(
            *corpus,
            source_language=source,
            target_language=target,
            out=out,
            dev=dev,
            dictionary=dictionary,
            text=text,
            options=options,
            tuning=tuning,
            jobs=jobs,
        )
    if trained.pairs:
        counts = dict(trained.pairs)
        used, entries = counts.pop("used"), counts.pop("entries", 0)
        skipped = ", ".join(f"{n:,} {why}" for why, n in counts.items())
        notice(
            f"Learned from {used:,} pairs"
            + f" and {entries:,} forms of dictionary entries" * bool(entries)
            + (f"; skipped {skipped}." if skipped else ".")
        )
    report_trained(trained)
