"""The commands. Each imports what is heavy only when it runs, so that `--help` is instant."""

from collections.abc import Callable
from typing import Annotated

import typer

from s2st.commands import models
from s2st.commands.adapt_translator import adapt_translator
from s2st.commands.align import align
from s2st.commands.combine import combine
from s2st.commands.evaluate import evaluate
from s2st.commands.inspect import inspect
from s2st.commands.live import LiveCommand, devices, live
from s2st.commands.score import score
from s2st.commands.speak import speak
from s2st.commands.train_lm import train_lm
from s2st.commands.train_recognizer import adapt_recognizer, train_recognizer
from s2st.commands.train_rescorer import train_rescorer
from s2st.commands.train_translator import train_translator
from s2st.commands.transcribe import transcribe
from s2st.commands.translate import translate
from s2st.commands.tune import tune

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _print_version(is_requested: bool) -> None:
    if is_requested:
        from importlib.metadata import version

        print(f"s2st {version('s2st')}")
        raise typer.Exit


VersionFlag = Annotated[
    bool,
    typer.Option(
        "--version", callback=_print_version, is_eager=True, help="Show the version and exit."
    ),
]


@app.callback()
def s2st(version: VersionFlag = False) -> None:
    """Translate speech to speech, offline, on a CPU."""


GROUPS = {
    "": app,
    "models": typer.Typer(callback=models.models, invoke_without_command=True),
    "train": typer.Typer(no_args_is_help=True, help="Train a model on your own data."),
    "adapt": typer.Typer(no_args_is_help=True, help="Fit a model to your field or your voice."),
}
# Each command's function, and the arguments of the example that ends its help.
COMMANDS: dict[str, tuple[Callable[..., None], str]] = {
    "translate": (translate, "talk.flac --from en --to es --format srt,wav --out out/"),
    "transcribe": (transcribe, "talk.mp3 --from es --format srt"),
    "live": (live, "--from en --to es --both-ways --serve"),
    "speak": (speak, '"Buenos días." --language es --out greeting.wav'),
    "devices": (devices, ""),
    "tune": (tune, "en-es dev.en dev.es --out tuned"),
    "align": (align, "talk.flac talk.txt --out talk.TextGrid"),
    "combine": (combine, "one.es two.es three.es --to es"),
    "evaluate": (evaluate, "test.tsv --from en --to es --out report/"),
    "score": (score, "output.es --ref test.es"),
    "inspect": (inspect, 'en-es --translate "Where is the station?"'),
    "models list": (models.list_, "--json"),
    "models fetch": (models.fetch, "en es"),
    "models import": (models.import_, "sphinx/ words.dict words.arpa --from de --out german"),
    "models remove": (models.remove, "whisper-tiny"),
    "models voices": (models.voices, ""),
    "train translator": (train_translator, "talks.en talks.fr --from en --to fr --out en-fr"),
    "train recognizer": (train_recognizer, "recordings.tsv --from es --out my-spanish"),
    "train rescorer": (
        train_rescorer,
        "talks.tsv --translator en-fr --dev dev.en dev.fr --out new",
    ),
    "train lm": (train_lm, "news.en --language en --out lm"),
    "adapt translator": (adapt_translator, "clinic.tsv --from en --to es --out clinic-en-es"),
    "adapt recognizer": (adapt_recognizer, "my-voice.tsv --from en --out my-gmm"),
}


def _register() -> None:
    for path, (function, example) in COMMANDS.items():
        group, _, name = path.rpartition(" ")
        epilog = f"\b\nExample:\n  s2st {path} {example}".rstrip()  # \b keeps it from being wrapped
        kind = LiveCommand if function is live else None
        GROUPS[group].command(name, cls=kind, epilog=epilog)(function)
    for name, commands in GROUPS.items():
        if name:
            app.add_typer(commands, name=name)


_register()
