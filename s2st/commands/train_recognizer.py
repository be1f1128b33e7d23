"""`s2st train recognizer` and `s2st adapt recognizer`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from s2st.commands.parameters import Bundle, From, Jobs
from s2st_models.progress import notice

if TYPE_CHECKING:
    from s2st.recognizers.training import TrainedRecognizer

Texts = Annotated[
    list[Path] | None,
    Option("--text", metavar="FILE", help="Text for the language model; may be repeated."),
]
_MOST_LISTED = 20
_MANY_UNKNOWN = 5.0  # percent


def train_recognizer(
    manifest: Annotated[
        Path, Argument(metavar="MANIFEST", help="A table of recordings and what was said.")
    ],
    language: From,
    out: Bundle,
    texts: Texts = None,
    dictionary: Annotated[
        Path | None, Option(metavar="FILE", help="Pronunciations, in CMU format.")
    ] = None,
    language_model: Annotated[
        str | None,
        Option(metavar="ARPA|NAME", help="Use this, or gmm's, in place of the transcripts'."),
    ] = None,
    start_from: Annotated[
        str | None,
        Option(metavar="gmm|BUNDLE", help="Adapt this model, of any language: for little speech."),
    ] = None,
    whole_words: Annotated[
        bool, Option("--whole-words", help="Learn each different transcript as one command.")
    ] = False,
    jobs: Jobs = None,
) -> None:
    """Train a recogniser on your own recordings."""
    from s2st.recognizers import training

    trained = training.train_recognizer(
        manifest,
        language,
        out=out,
        dictionary=dictionary,
        texts=texts or (),
        language_model=language_model,
        start_from=start_from,
        whole_words=whole_words,
        jobs=jobs,
    )
    _report(trained)


def adapt_recognizer(
    language: From,
    out: Bundle,
    manifest: Annotated[
        Path | None, Argument(metavar="[MANIFEST]", help="A few minutes of one speaker.")
    ] = None,
    recognizer: Annotated[
        str, Option(metavar="NAME", help="gmm or a bundle; for --text alone, also hybrid.")
    ] = "gmm",
    texts: Texts = None,
    jobs: Jobs = None,
) -> None:
    """Fit a recogniser to a voice, or to the words of a field."""
    from s2st.recognizers import training

    adapted = training.adapt_recognizer(
        manifest, language, out=out, recognizer=recognizer, texts=texts or (), jobs=jobs
    )
    _report(adapted)


def _report(trained: "TrainedRecognizer") -> None:
    for name, why in list(trained.left_out.items())[:_MOST_LISTED]:
        notice(f"Left out {name}: {why}.")
    if (more := len(trained.left_out) - _MOST_LISTED) > 0:
        notice(f"Left out {more:,} more; `s2st inspect {trained.bundle}` lists them all.")
    if trained.seconds:
        notice(f"Learned from {trained.seconds / 60:.1f} minutes of speech.")
    if held := trained.held_out:
        kind = "speakers" if held["other_speakers"] else "recordings"
        notice(f"WER on held-out {kind}: {held['wer']}% of {held['words']:,} words.")
        if held["unknown"] > _MANY_UNKNOWN:
            notice(f"It lacked {held['unknown']}% of those words; add more with --text.")
    notice(f"Wrote {trained.bundle}; use it with `s2st transcribe --recognizer {trained.bundle}`.")
