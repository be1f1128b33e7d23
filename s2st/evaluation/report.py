"""The report: one page with its styles and pictures inside it, and no script."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import jinja2

from s2st.audio.decoding import Span
from s2st.evaluation import analysis
from s2st.evaluation.drawing import draw
from s2st.evaluation.experiment import Experiment
from s2st.evaluation.hearing import as_said
from s2st.evaluation.report_audio import build_data_url, build_link_url

PADDING_SECONDS = 0.3
MOST_DRAWINGS = 3  # sentences of one segment

UrlBuilder = Callable[[Path, Span | None], str | None]


def report(experiment: Experiment, output_directory: Path, embed_audio: bool) -> str:
    """Render the page. It links to recordings from `output_directory`, unless `embed_audio`."""
    chain = experiment.chain
    build_url: UrlBuilder = partial(build_link_url, report_directory=output_directory)
    if embed_audio:
        build_url = partial(build_data_url, language=chain.source_language, track=chain.track)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("s2st.evaluation"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["marked"] = analysis.marked
    main = "lattice" if experiment.recordings else next(iter(experiment.outputs))
    return environment.get_template("report.html").render(
        manifest=experiment.manifest,
        languages=[experiment.chain.source_language, experiment.chain.target_language],
        evaluation=experiment.evaluation,
        main=main,
        embed_audio=embed_audio,
        speakers=analysis.by_speaker(experiment),
        bands=analysis.by_wer(experiment),
        confusions=analysis.confusions(experiment),
        unknown=analysis.unknown_words(experiment),
        worst=[
            _example(experiment, main, row, build_url) for row in analysis.worst(experiment, main)
        ],
        changed=[
            (
                experiment.manifest.rows[n],
                experiment.other[main][n],
                experiment.outputs[main].texts[n],
            )
            for n in analysis.most_changed(experiment, main)
        ],
    )


def _example(
    experiment: Experiment, condition: str, number: int, build_url: UrlBuilder
) -> dict[str, Any]:
    row, outputs = experiment.manifest.rows[number], experiment.outputs
    language = experiment.chain.source_language
    parts = outputs[condition].parts[number] if experiment.recordings else []
    span = row.span
    is_alone = any(recording.rows == [number] for recording in experiment.recordings)
    has_times = bool(parts) and experiment.manifest.has_audio
    if has_times and not is_alone:
        offset = row.span[0] if row.span else 0.0
        start, end = parts[0][0].start - PADDING_SECONDS, parts[-1][0].end + PADDING_SECONDS
        span = offset + max(start, 0.0), offset + end
    audio_url = build_url(row.audio, span) if row.audio and (is_alone or parts) else None
    return {
        "row": row,
        "said": experiment.said[number] if experiment.said else row.verbatim or row.text,
        "heard": as_said(outputs["one-best"].sources[number], language) if parts else None,
        "texts": {
            name: outputs[name].texts[number]
            for name in ("text", "verbatim", "one-best", "lattice")
            if name in outputs
        },
        "audio_url": audio_url,
        "drawings": [
            draw(one.lattice, made.source, language) for one, made in parts[:MOST_DRAWINGS]
        ],
    }
