"""`s2st translate`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from s2st.batch.files import translate_files
from s2st.chain.coupling import Coupling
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
    To,
    TrackNumber,
    TranslatorBundle,
    VoiceName,
    WordsFile,
)
from s2st.commands.summary import report
from s2st.formats import FORMATS
from s2st_mt.options import Options, Reordering


def translate(
    paths: Annotated[
        list[Path],
        Argument(
            metavar="INPUT",
            help="Recordings, videos, subtitles, text, lattices, n-best lists, folders, or - for "
            "text on standard input.",
        ),
    ],
    source: From,
    target: To,
    out: Out = None,
    format_: Annotated[
        str | None,
        Option("--format", metavar="LIST", help=f"Any of {','.join(FORMATS)}.  [default: txt]"),
    ] = None,
    translator: TranslatorBundle = None,
    recognizer: RecognizerName = None,
    voice: VoiceName = None,
    words: WordsFile = None,
    coupling: Annotated[
        Coupling, Option(help="How much of the recogniser's doubt the translator sees.")
    ] = "lattice",
    beam: Annotated[
        int, Option(metavar="N", help="Hypotheses kept at each step: fewer is faster.")
    ] = Options.beam,
    reordering: Annotated[
        Reordering, Option(help="The constraint on word order.")
    ] = Options.reordering,
    distortion_limit: Annotated[
        int, Option(metavar="N", help="The longest jump, in words.")
    ] = Options.distortion_limit,
    second_pass: Annotated[
        bool, Option(help="Rank the best translations anew, if the translator can.")
    ] = Options.second_pass,
    nbest: Nbest = None,
    bilingual: Annotated[
        bool, Option("--bilingual", help="Subtitles show the original above the translation.")
    ] = False,
    channels: ChannelUse = "mix",
    track: TrackNumber = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Translate recordings, subtitles, text or lattices into text, subtitles or speech."""
    report(
        partial(
            translate_files,
            paths,
            source,
            target,
            formats=format_,
            voice=voice,
            nbest=nbest,
            bilingual=bilingual,
            overwrite=overwrite,
            recognizer=recognizer,
            translator=translator,
            words=words,
            coupling=coupling,
            options=Options(beam, reordering, distortion_limit, second_pass=second_pass),
            channels=channels,
            track=track,
            jobs=jobs,
            scheduler=scheduler,
        ),
        out,
        as_json,
    )
