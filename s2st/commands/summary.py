"""The end of `translate` and `transcribe`: a summary, and an exit status."""

import json
from collections.abc import Callable
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import get_args

from typer import Exit

from s2st.batch.summary import Status, Summary, format_warning
from s2st.commands.heap import share_one_heap
from s2st_models.errors import S2stError
from s2st_models.progress import notice

LISTED = 20  # the JSON has them all


def report(run: Callable[..., Summary], out: Path | None, as_json: bool) -> None:
    if as_json and not out:
        raise S2stError("--json sums up a run with --out DIR; for results, give --format json")
    share_one_heap()
    summary = run(out=out)
    counts = {status: summary.count(status) for status in get_args(Status)}
    kept = [path for outcome in summary.outcomes for path in outcome.kept]
    faults = [outcome for outcome in summary.outcomes if outcome.fault]
    warnings = [
        format_warning(outcome.input, warning)
        for outcome in summary.outcomes
        for warning in outcome.warnings
    ]
    if as_json:
        document = counts | {"warning_count": len(warnings)} | asdict(summary)
        print(json.dumps(document, default=str, indent=2))
    if out and (len(summary.outcomes) > 1 or counts["skipped"]):
        heard = f", with {_clock(summary.audio_seconds)} of sound" * bool(summary.audio_seconds)
        tally = ", ".join(f"{count:,} {status}" for status, count in counts.items())
        if warnings:
            tally += f", {len(warnings):,} warning{'s' * (len(warnings) > 1)}"
        notice(f"{tally} in {_clock(summary.seconds)}{heard}.")
        _list([f"{'Failed' if o.status == 'failed' else 'Partly done'}: {o.fault}" for o in faults])
        _list([f"Warning: {warning}" for warning in warnings])
    elif out:
        _list([f"Wrote {path}" for path in summary.outcomes[0].written])
    _list(
        [
            f"Kept {path}, which s2st did not write as it is; --overwrite replaces it."
            for path in kept
        ]
    )
    if not summary.ok:
        raise Exit(1)


def _clock(seconds: float) -> timedelta:
    return timedelta(seconds=round(seconds))


def _list(lines: list[str]) -> None:
    for line in lines[:LISTED]:
        notice(line)
    if len(lines) > LISTED:
        notice(f"And {len(lines) - LISTED:,} more; --json lists them all.")
