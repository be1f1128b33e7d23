"""`s2st train rescorer`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from s2st.commands.parameters import Bundle, Jobs
from s2st.commands.tune import report_trained
from s2st_mt.options import RescoringOptions


def train_rescorer(
    corpus: Annotated[
        list[Path],
        Argument(metavar="SOURCE [TARGET]", help="Best, the translator's training text."),
    ],
    translator: Annotated[Path, Option(metavar="BUNDLE", help="The translator to add it to.")],
    dev: Annotated[tuple[Path, Path], Option(metavar="SOURCE TARGET", help="Text to tune on.")],
    out: Bundle,
    scorers: Annotated[
        str, Option(metavar="LIST", help="Any of joint,ibm1,posteriors,mbr,long-lm.")
    ] = ",".join(RescoringOptions.scorers),
    depth: Annotated[
        int, Option(metavar="N", help="Translations to choose among.")
    ] = RescoringOptions.depth,
    jobs: Jobs = None,
) -> None:
    """Give a translator a second pass, which ranks its best translations anew."""
    from s2st import training

    options = RescoringOptions(tuple(scorers.lower().replace(",", " ").split()), depth)
    report_trained(
        training.train_rescorer(
            *corpus, translator=translator, dev=dev, out=out, options=options, jobs=jobs
        )
    )
