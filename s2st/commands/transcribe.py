"""`s2st transcribe`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from s2st.batch.files import TRANSCRIPT_FORMATS, transcribe_files
from s2st.commands.parameters import (
    AsJson,
    ChannelUse,
    From,
    Jobs,
    Nbest,
    Out,
    Overwrite,
    RecognizerName,
    Scheduler,
    TrackNumber,
    WordsFile,
)
from s2st.commands.summary import report


def transcribe(
    paths: Annotated[list[Path], Argument(metavar="INPUT", help="Recordings, or folders of them.")],
    source: From,
    out: Out = None,
    format_: Annotated[
        str | None,
        Option(
            "--format",
            metavar="LIST",
            help=f"Any of {','.join(TRANSCRIPT_FORMATS)}.  [default: txt]",
        ),
    ] = None,
    recognizer: RecognizerName = None,
    verbatim: Annotated[
        bool, Option("--verbatim", help="Keep hesitations and repetitions, and numbers as words.")
    ] = False,
    words: WordsFile = None,
    nbest: Nbest = None,
    channels: ChannelUse = "mix",
    track: TrackNumber = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Write down what is said in recordings."""
    report(
        partial(
            transcribe_files,
            paths,
            source,
            formats=format_,
            nbest=nbest,
            overwrite=overwrite,
            recognizer=recognizer,
            words=words,
            verbatim=verbatim,
            channels=channels,
            track=track,
            jobs=jobs,
            scheduler=scheduler,
        ),
        out,
        as_json,
    )
