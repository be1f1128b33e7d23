"""`s2st adapt translator`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from s2st.commands.parameters import Bundle, Dictionary, From, Jobs, TargetText, To
from s2st.inspection.layout import columns
from s2st_models.progress import notice
from s2st_mt.options import AdaptationMethod


def adapt_translator(
    source: From,
    target: To,
    out: Bundle,
    corpus: Annotated[
        list[Path] | None,
        Argument(metavar="[SOURCE TARGET]", help="The field's pairs: two files, or one table."),
    ] = None,
    dev: Annotated[
        tuple[Path, Path] | None,
        Option(metavar="SOURCE TARGET", help="Text to choose and tune on.  [default: held out]"),
    ] = None,
    translator: Annotated[
        Path | None, Option(metavar="BUNDLE", help="What to adapt.  [default: the shipped one]")
    ] = None,
    method: Annotated[
        AdaptationMethod, Option(metavar="NAME", help="auto tries all that apply.")
    ] = "auto",
    dictionary: Dictionary = None,
    text: TargetText = None,
    source_text: Annotated[
        Path | None, Option(metavar="FILE", help="The field's text in the source language alone.")
    ] = None,
    general: Annotated[
        tuple[Path, Path] | None,
        Option(metavar="SOURCE TARGET", help="General pairs, to weigh and select from."),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the comparison as JSON.")] = False,
    jobs: Jobs = None,
) -> None:
    """Fit a translator to your field, and compare the ways of doing so."""
    from s2st import adapting

    adapted = adapting.adapt_translator(
        *corpus or (),
        source_language=source,
        target_language=target,
        out=out,
        dev=dev,
        translator=translator,
        method=method,
        general=general,
        dictionary=dictionary,
        text=text,
        source_text=source_text,
        jobs=jobs,
    )
    if as_json:
        print(json.dumps({"method": adapted.method, "trials": list(map(asdict, adapted.trials))}))
    else:
        rows = [["method", "dev BLEU", "gain", "general BLEU", "gain", ""]]
        first = adapted.trials[0]
        for one in adapted.trials:
            figures = *_figures(one.dev, first.dev), *_figures(one.general, first.general)
            rows.append([one.method, *figures, "chosen" * (one.method == adapted.method)])
        print(columns(rows, left=1))
    notice(f"Wrote {out}; use it with `s2st translate --translator {out}`.")


def _figures(score: float | None, before: float | None) -> tuple[str, str]:
    return (
        ("", "") if score is None or before is None else (f"{score:.1f}", f"{score - before:+z.1f}")
    )
