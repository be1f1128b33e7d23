"""The files of an evaluation."""

import csv
import io
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from s2st.batch.protection import OutputGuard
from s2st.chain.chain import Chain
from s2st.evaluation.experiment import Experiment
from s2st.evaluation.manifest import Manifest
from s2st.evaluation.results import RECOGNIZED, Evaluation
from s2st_models.errors import S2stError
from s2st_models.files import read_text, write_text, writing

RESULTS, TABLE, SEGMENTS, REPORT = "results.json", "results.csv", "segments.csv", "report.html"
CONDITIONS = ("text", "verbatim", *RECOGNIZED)
FORMAT_VERSION = 1


def create_output_guard(
    output_directory: Path, chain: Chain, input_files: Iterable[Path], overwrite: bool
) -> OutputGuard:
    """Check, before any work, that `save` would replace only an earlier run's files."""
    paths = [output_directory / name for name in (RESULTS, TABLE, SEGMENTS, REPORT)]
    for condition in CONDITIONS:
        paths += _build_hypothesis_paths(output_directory, condition, chain)
    guard = OutputGuard("evaluation", paths, input_files, overwrite, output_directory)
    with writing(output_directory / RESULTS):  # creates the directory
        return guard


def _build_hypothesis_paths(output_directory: Path, condition: str, chain: Chain) -> list[Path]:
    """Return the paths of the translations and of the recognised words."""
    languages = chain.target_language, chain.source_language
    return [output_directory / "hypotheses" / f"{condition}.{code}.txt" for code in languages]


def summary_of(evaluation: Evaluation) -> dict[str, Any]:
    document: dict[str, Any] = asdict(evaluation) | {"verdict": evaluation.verdict}
    for condition in document["conditions"].values():
        del condition["hypotheses"]
    return document


def save(experiment: Experiment, folder: Path, embed_audio: bool) -> None:
    from s2st.evaluation.report import report

    evaluation, chain, outputs = experiment.evaluation, experiment.chain, experiment.outputs
    segments = [
        {"id": row.id, "speaker": row.speaker, "said": row.verbatim or row.text}
        | ({"heard": outputs["one-best"].sources[n]} if experiment.recordings else {})
        | {f"reference{number}": line for number, line in enumerate(row.references, 1)}
        | {name: one.texts[n] for name, one in outputs.items()}
        | {"fault": evaluation.failures.get(row.id, "")}
        for n, row in enumerate(experiment.manifest.rows)
    ]
    document = {"format": FORMAT_VERSION, **summary_of(evaluation), "segments": segments}
    write_text(folder / RESULTS, json.dumps(document, ensure_ascii=False, indent=1) + "\n")
    write_text(folder / TABLE, _csv(_numbers(evaluation)))
    write_text(folder / SEGMENTS, _csv([list(segments[0]), *(one.values() for one in segments)]))
    for name in CONDITIONS:
        translated, heard = _build_hypothesis_paths(folder, name, chain)
        if name not in outputs:  # an earlier run's would pass for this one's
            translated.unlink(missing_ok=True)
            heard.unlink(missing_ok=True)
            continue
        write_text(translated, "".join(f"{line}\n" for line in outputs[name].texts))
        if name in RECOGNIZED:
            write_text(heard, "".join(f"{line}\n" for line in outputs[name].sources))
    write_text(folder / REPORT, report(experiment, folder, embed_audio))


def _numbers(evaluation: Evaluation) -> Iterable[Sequence[Any]]:
    yield "input", "metric", "score", "low", "high", "gain", "p"
    for name, condition in evaluation.conditions.items():
        for metric, score in {"recognition wer": condition.recognition, **condition.scores}.items():
            if score:
                numbers = score.score, score.low, score.high, score.gain, score.p
                yield name, metric, *(None if one is None else round(one, 3) for one in numbers)
        yield name, "words per second", round(condition.words_per_second), *[None] * 4


def _csv(rows: Iterable[Iterable[Any]]) -> str:
    """With the mark by which Excel knows UTF-8, and no cell that a spreadsheet would compute."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [f"'{c}" if isinstance(c, str) and c.lstrip().startswith(tuple("=+-@")) else c for c in row]
        for row in rows
    )
    return "\ufeff" + text.getvalue()


def read_hypotheses(place: Path, manifest: Manifest) -> dict[str, list[str]]:
    """Those of an earlier evaluation of the same segments, by condition."""
    path = place / RESULTS if place.is_dir() else place
    try:
        document = json.loads(read_text(path))
        segments = {segment["id"]: segment for segment in document["segments"]}
        own = [segments.get(row.id, {}) for row in manifest.rows]
        references = [segment.get("reference1") for segment in own]
        if [references] != manifest.references[:1]:
            raise S2stError(
                f"{path} has other ids or translations than {manifest.path}; "
                "evaluate both systems on one manifest"
            )
        return {name: [str(one[name]) for one in own] for name in document["conditions"]}
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise S2stError(f"{path} holds no evaluation; give the --out folder of one") from error
