"""`s2st combine`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from s2st.batch.protection import OutputGuard
from s2st.commands.parameters import Jobs, Overwrite
from s2st_models.errors import S2stError
from s2st_models.files import write_text
from s2st_models.progress import notice
from s2st_mt.options import Metric, TuningOptions


def combine(
    outputs: Annotated[
        list[Path], Argument(metavar="OUTPUT...", help="Each system's translations or transcripts.")
    ],
    language: Annotated[str, Option("--to", metavar="LANG", help="Their language.")],
    references: Annotated[
        list[Path] | None,
        Option("--ref", metavar="REFERENCE", help="Tune on this, and write weights to --out."),
    ] = None,
    weights: Annotated[
        Path | None, Option(metavar="FILE", help="From tuning.  [default: trust all alike]")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="For the weights, or the text.  [default: print]")
    ] = None,
    reorder: Annotated[bool, Option(help="Let words move; transcripts do without.")] = True,
    metric: Annotated[Metric, Option(help="What tuning improves.")] = TuningOptions.metric,
    overwrite: Overwrite = False,
    jobs: Jobs = None,
) -> None:
    """Make one better output of several systems' translations or transcripts."""
    from s2st import combining

    producer = "combination weights" if references else "combination"
    guard = OutputGuard(producer, [out], [*outputs, *(references or ()), weights], overwrite)
    if not references:
        lines = combining.combine(
            *outputs, language=language, weights=weights, reorder=reorder, jobs=jobs
        )
        text = "".join(f"{line}\n" for line in lines)
        if not out:
            return print(text, end="")
        with guard.record_outputs():
            return write_text(out, text)
    if weights or not out:
        raise S2stError(
            "--ref makes new weights; name their file with --out, and give no --weights"
        )
    options = TuningOptions(metric=metric)
    tuned = combining.tune_combination(
        *outputs,
        references=references,
        language=language,
        reorder=reorder,
        options=options,
        jobs=jobs,
    )
    with guard.record_outputs():
        tuned.save(out)
    return notice(
        f"Tuning took {metric} from {tuned.before} to {tuned.after}; use --weights {out}."
    )
