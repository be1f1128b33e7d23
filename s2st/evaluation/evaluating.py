"""`s2st evaluate` as a function."""

import os
from pathlib import Path
from typing import Any

from s2st.chain.chain import Chain
from s2st.evaluation.experiment import Experiment
from s2st.evaluation.manifest import read_manifest
from s2st.evaluation.results import Evaluation
from s2st.evaluation.saving import create_output_guard, read_hypotheses, save
from s2st.metrics.words import AUTO_TOKENIZER, Style
from s2st_models.errors import S2stError


def evaluate(
    manifest: str | os.PathLike[str],
    source_language: str,
    target_language: str,
    *,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    embed_audio: bool = False,
    against: str | os.PathLike[str] | None = None,
    lowercase: bool = False,
    punctuation: bool = True,
    tokenizer: str = AUTO_TOKENIZER,
    **choices: Any,
) -> Evaluation:
    """`against` is the `out` folder of another system. `choices` are those of `Chain`.

    The report links to the recordings; with `embed_audio` it contains excerpts of them instead.
    `overwrite` replaces files in `out` that were edited or are not from an evaluation.
    """
    if embed_audio and out is None:
        raise S2stError("--embed-audio applies to report.html; give --out too")
    test = read_manifest(Path(manifest), source_language, target_language)
    has_speech = test.columns & {"audio", "lattice"}
    if not test.references and not (has_speech and test.transcripts):
        raise S2stError(
            f"{manifest} has nothing to compare with; add a translation column, or for "
            "recognition alone a verbatim one"
        )
    other = read_hypotheses(Path(against), test) if against else {}
    chain = Chain(source_language, target_language, **choices)
    style = Style(lowercase, punctuation, tokenizer)
    if out is None:
        return Experiment(test, chain, style, other).evaluation
    words = choices.get("words")
    word_lists = words if isinstance(words, list | tuple) else [words]
    input_files = [test.path, *(Path(item) for item in word_lists if isinstance(item, os.PathLike))]
    guard = create_output_guard(Path(out), chain, input_files, overwrite)
    experiment = Experiment(test, chain, style, other)
    with guard.record_outputs():
        save(experiment, Path(out), embed_audio)
    return experiment.evaluation
