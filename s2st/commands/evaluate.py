"""`s2st evaluate`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from s2st.commands.heap import share_one_heap
from s2st.commands.parameters import (
    From,
    Jobs,
    Overwrite,
    RecognizerName,
    To,
    TrackNumber,
    TranslatorBundle,
    WordsFile,
)
from s2st.commands.score import Lowercase, Punctuation, Tokenizer
from s2st.inspection.layout import columns
from s2st_models.progress import notice
from s2st_mt.options import Options


def evaluate(
    manifest: Annotated[
        Path,
        Argument(
            metavar="MANIFEST",
            help="A table with any of id, audio or lattice, start and end, verbatim, text, "
            "translation, speaker.",
        ),
    ],
    source: From,
    target: To,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write hypotheses, results and report.html.")
    ] = None,
    overwrite: Overwrite = False,
    embed_audio: Annotated[
        bool,
        Option("--embed-audio", help="Copy excerpts of the recordings into report.html."),
    ] = False,
    against: Annotated[
        Path | None, Option(metavar="DIR", help="The --out of another system, to compare with.")
    ] = None,
    lowercase: Lowercase = False,
    punctuation: Punctuation = True,
    tokenizer: Tokenizer = "auto",
    translator: TranslatorBundle = None,
    recognizer: RecognizerName = None,
    words: WordsFile = None,
    track: TrackNumber = None,
    beam: Annotated[int, Option(metavar="N", help="The translator's beam.")] = Options.beam,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    jobs: Jobs = None,
) -> None:
    """Translate a test set from text, transcripts and speech, and see where quality is lost."""
    from s2st.evaluation import evaluating
    from s2st.evaluation.saving import REPORT, summary_of

    share_one_heap()
    found = evaluating.evaluate(
        manifest,
        source,
        target,
        out=out,
        overwrite=overwrite,
        embed_audio=embed_audio,
        against=against,
        lowercase=lowercase,
        punctuation=punctuation,
        tokenizer=tokenizer,
        translator=translator,
        recognizer=recognizer,
        words=words,
        track=track,
        options=Options(beam),
        jobs=jobs,
    )
    if as_json:
        print(json.dumps(summary_of(found), ensure_ascii=False, indent=2))
    else:
        _print_table(found.table())
        print(found.verdict, end="\n\n")
        if found.against:
            _print_table(found.comparison())
        if "p" in found.table()[0]:
            print(f"The interval and p are BLEU's; p is against {found.baseline}.")
        print(found.signature)
    for name, cause in found.failures.items():
        notice(f"error: segment {name} is scored with what it gave, if anything: {cause}")
    if out:
        notice(f"Wrote {out / REPORT}" + ", with excerpts of any recordings" * embed_audio)
    if found.failures:
        raise Exit(1)


def _print_table(rows: list[list[str]]) -> None:
    print(columns(rows, left=1), end="\n\n")
