"""`s2st models`: list, fetch and remove what is downloaded."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from s2st.commands.parameters import Bundle, From
from s2st.inspection.layout import columns
from s2st_models.progress import notice

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]


def models(context: typer.Context, as_json: AsJson = False) -> None:
    """List, fetch and remove models and voices."""
    if context.invoked_subcommand is None:
        list_(as_json)


def list_(as_json: AsJson = False) -> None:
    """Show the models, and which are on this computer."""
    from s2st.inventory import list_models
    from s2st_models.cache import cache_folder

    found = list_models()
    if as_json:
        print(json.dumps([asdict(model) for model in found], indent=2))
        return
    rows = [
        [
            model.name,
            model.kind,
            " ".join(model.languages) if len(model.languages) < 5 else f"{len(model.languages)}",
            f"{model.state}, {model.megabytes} MB" if model.megabytes else model.state,
            model.summary,
        ]
        for model in found
    ]
    _print_table([["NAME", "KIND", "LANGUAGES", "STATE", "ABOUT"], *rows])
    notice(f"\nDownloads are kept in {cache_folder()}.")


def fetch(
    names: Annotated[
        list[str],
        typer.Argument(
            metavar="NAME",
            help="Recognisers, Piper voices, or language codes for their default recognisers.",
        ),
    ],
) -> None:
    """Download models now, so that they work without a network."""
    from s2st.inventory import fetch_models

    for name in fetch_models(names):
        notice(f"{name} is ready.")


def import_(
    model: Annotated[Path, typer.Argument(metavar="FOLDER", help="With mdef, means and so on.")],
    dictionary: Annotated[Path, typer.Argument(metavar="DICTIONARY", help="In CMU format.")],
    ngrams: Annotated[Path, typer.Argument(metavar="NGRAMS", help="ARPA, or Sphinx's .lm.bin.")],
    language: From,
    out: Bundle,
) -> None:
    """Make a recogniser of a Sphinx acoustic model, its dictionary and a language model."""
    from s2st.recognizers.training import import_sphinx

    import_sphinx(model, dictionary, ngrams, language, out=out)
    notice(f"Wrote {out}; use it with `s2st transcribe --recognizer {out}`.")


def remove(names: Annotated[list[str], typer.Argument(metavar="NAME")]) -> None:
    """Delete downloaded models."""
    from s2st.inventory import remove_models

    for name, was_there in remove_models(names):
        notice(f"{name} is removed." if was_there else f"{name} was not on this computer.")


def voices(as_json: AsJson = False) -> None:
    """Show the computer's own voices; --voice takes a name or an accent."""
    from s2st_tts.system import installed_voices

    found = installed_voices()
    if as_json:
        print(json.dumps([voice._asdict() for voice in found], indent=2))
    else:
        _print_table([["ACCENT", "NAME"], *sorted([voice.accent, voice.name] for voice in found)])


def _print_table(rows: Sequence[Sequence[str]]) -> None:
    print(columns(rows, left=len(rows[0])))
