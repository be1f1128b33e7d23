"""The commands `translate` and `transcribe` as functions."""

import os
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, TypeAlias, get_args

from s2st.batch.finding import find_inputs
from s2st.batch.jobs import Destination, FileJob, Job, digest_of
from s2st.batch.ledger import Ledger
from s2st.batch.naming import StemAllocator, get_output_suffixes, is_video
from s2st.batch.protection import STDIN_DESCRIPTOR, InputFiles
from s2st.batch.summary import Summary
from s2st.chain.chain import Chain
from s2st.chain.inputs import Input, Kind
from s2st.chain.isolation import IsolatingRunner
from s2st.formats import FORMATS
from s2st.formats.writer import Context
from s2st_models.errors import S2stError
from s2st_models.progress import notice
from s2st_mt.options import Options

Place: TypeAlias = str | os.PathLike[str]

TRANSCRIPT_FORMATS = [name for name in FORMATS if name != "wav"]
DEFAULT_NBEST = 10


def transcribe_files(paths: Place | Sequence[Place], language: str, **choices: Any) -> Summary:
    """The same as `translate_files`, without translating."""
    return translate_files(paths, language, None, **choices)


def translate_files(
    paths: Place | Sequence[Place],
    source_language: str,
    target_language: str | None,
    *,
    out: Place | None,
    formats: str | Sequence[str] | None = None,
    voice: str | None = None,
    nbest: int | None = None,
    bilingual: bool = False,
    overwrite: bool = False,
    **choices: Any,
) -> Summary:
    """Write what is missing or outdated in `out`; with None, print. `choices` are `Chain`'s."""
    began = time.monotonic()
    names = _format_names(formats, list(FORMATS) if target_language else TRANSCRIPT_FORMATS, nbest)
    nbest = nbest or DEFAULT_NBEST * ("nbest" in names)
    options = replace(choices.pop("options", Options()), nbest=nbest, details="json" in names)
    chain = Chain(source_language, target_language, options=options, **choices)
    context = Context(chain.source_language, chain.target_language, None, None, nbest, bilingual)

    folder = None if out is None else Path(out)
    ledger = Ledger(folder) if folder else None
    readable: Sequence[Kind] = get_args(Kind) if target_language else ["audio"]
    kinds = [kind for kind in readable if all(kind in FORMATS[name].inputs for name in names)]
    places = list(map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths))
    inputs = find_inputs(
        places, kinds, ledger, lambda given: get_output_suffixes(given, names, context).values()
    )
    _check_formats(inputs, names, folder)
    destination = None
    if folder and ledger:
        input_files = InputFiles(given.path or STDIN_DESCRIPTOR for given in inputs)
        stems = StemAllocator(inputs, ledger)
        destination = Destination(folder, ledger, stems, input_files, overwrite)
        extras = {"nbest": nbest, "bilingual": bilingual, "voice": _identify_voice(voice, ledger)}
        jobs = _plan_file_jobs(inputs, names, chain, extras, context, destination)
    else:
        jobs = [Job(given, dict.fromkeys(names)) for given in inputs]

    is_spoken = any(FORMATS[name].is_spoken for job in jobs for name in job.due)
    if is_spoken and chain.target_language and (voice != "none" or "wav" in names):
        from s2st.voices import load_voice

        context = replace(context, voice=load_voice(chain.target_language, voice, chain.words))
    if destination:
        with destination.open_drafts():  # fails before any work if `out` cannot be written
            pass
    return _run_jobs(jobs, chain, context, began)


def _run_jobs(jobs: Sequence[Job], chain: Chain, context: Context, start_time: float) -> Summary:
    outcomes, audio_seconds, due_indices = [], 0.0, count()
    with closing(IsolatingRunner(chain.run, [job.given for job in jobs if job.due])) as runner:
        for job in jobs:
            if job.due:
                outcome = job.run(runner.stream_segments(next(due_indices)), context)
            else:
                outcome = job.skip()
            if outcome.status == "done" and job.given.kind == "audio":
                audio_seconds += job.given.header.seconds
            if outcome.fault:
                notice(f"error: {outcome.fault}")
            outcomes.append(outcome)
    return Summary(tuple(outcomes), time.monotonic() - start_time, audio_seconds)


def _format_names(
    formats: str | Sequence[str] | None, known: Sequence[str], nbest: int | None
) -> list[str]:
    """With none named, plain text, or the n-best list if its size is given."""
    if formats is None:
        return ["nbest" if nbest else "txt"]
    listed = formats.split(",") if isinstance(formats, str) else formats
    names = list(dict.fromkeys(name.lower().strip(" .") for name in listed))
    for name in names:
        if name not in known:
            raise S2stError(f"there is no format {name!r} here; choose from {', '.join(known)}")
    return names


def _check_formats(inputs: Sequence[Input], names: Sequence[str], folder: Path | None) -> None:
    for name in names:
        for given in inputs:
            if given.kind not in FORMATS[name].inputs and os.path.lexists(given.path or "."):
                raise S2stError(
                    f"{given.path or 'standard input'} holds {given.kind}, and the format {name} "
                    f"needs {' or '.join(FORMATS[name].inputs)}; choose another with --format"
                )
    if "video" in names and not any(map(is_video, inputs)):
        raise S2stError("the format video needs a video, such as an MP4; choose another format")
    if folder is None and (len(names) > 1 or FORMATS[names[0]].is_spoken):
        raise S2stError(f"--format {','.join(names)} needs files; add --out DIR")


def _identify_voice(voice: str | None, ledger: Ledger) -> list[str] | str | None:
    """Return the digests of a Piper voice's model and configuration files, or else `voice`."""
    if not voice or not voice.lower().endswith(".onnx"):
        return voice
    paths = Path(voice), Path(f"{voice}.json")
    return [ledger.get_digest(path) for path in paths if path.is_file()]


def _plan_file_jobs(
    inputs: Sequence[Input],
    names: Sequence[str],
    chain: Chain,
    extras: dict[str, Any],
    context: Context,
    destination: Destination,
) -> list[Job]:
    from importlib.metadata import version

    # The version also stands for the shipped models and for the pinned revisions of voices.
    shared = digest_of([version("s2st"), chain.settings])
    settings = {
        kind: {
            name: digest_of(
                [
                    shared,
                    kind == "audio" and chain.recognizer_edition,
                    [extras[choice] for choice in FORMATS[name].uses],
                ]
            )
            for name in names
        }
        for kind in {given.kind for given in inputs}
    }
    return [
        FileJob(
            given, get_output_suffixes(given, names, context), settings[given.kind], destination
        )
        for given in inputs
    ]
