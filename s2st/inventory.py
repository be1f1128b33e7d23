"""The models that s2st knows of, and which of them are on this computer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from s2st.voices import PIPER_NAME, fetch_piper_voice
from s2st_asr.catalogue import DEFAULT_ELSEWHERE, DEFAULTS, DRAFTERS, RECOGNIZERS, choose_recognizer
from s2st_asr.downloads import get_model_directory, list_downloaded_models, remove_model
from s2st_models.errors import S2stError

DOWNLOADABLE = [name for name, entry in RECOGNIZERS.items() if entry.fetch]


@dataclass(frozen=True)
class Model:
    name: str
    kind: Literal["recogniser", "translator", "voice"]
    languages: list[str]
    state: Literal["built in", "fetched", "not fetched"]
    megabytes: int  # on disk once fetched, and until then to download; 0 if built in
    summary: str


def list_models() -> list[Model]:
    return [*map(_recognizer, RECOGNIZERS), *_translators(), *_voices()]


def _recognizer(name: str) -> Model:
    entry = RECOGNIZERS[name]
    default_for = [language for language, default in DEFAULTS.items() if default == name]
    default_for += ["the other languages"] * (name == DEFAULT_ELSEWHERE)
    summary = entry.summary + (f"; default for {', '.join(default_for)}" if default_for else "")
    languages = sorted(entry.languages)
    if get_model_directory(name).is_dir():
        return Model(name, "recogniser", languages, "fetched", _megabytes(name), summary)
    if entry.fetch:
        return Model(name, "recogniser", languages, "not fetched", entry.megabytes, summary)
    return Model(name, "recogniser", languages, "built in", 0, summary)


def _translators() -> Iterator[Model]:
    from s2st_models.shipped import shipped_translators

    for manifest in shipped_translators():
        languages = [manifest["source"], manifest["target"]]
        summary = f"Phrase-based; {manifest['licence']}"
        yield Model("-".join(languages), "translator", languages, "built in", 0, summary)


def _voices() -> Iterator[Model]:
    for name in list_downloaded_models():
        if parts := PIPER_NAME.fullmatch(name):
            yield Model(name, "voice", [parts[2]], "fetched", _megabytes(name), "Piper")


def _megabytes(name: str) -> int:
    return round(sum(file.stat().st_size for file in get_model_directory(name).rglob("*")) / 1e6)


def fetch_models(names: Sequence[str]) -> Iterator[str]:
    """Make each model ready, and yield its name. A language stands for its default recogniser."""
    names = [choose_recognizer(None, n.lower()) if _is_language(n) else n for n in names]
    _check_names(names, list(RECOGNIZERS))
    for name in dict.fromkeys([*names, *filter(None, map(DRAFTERS.get, names))]):
        if PIPER_NAME.fullmatch(name):
            fetch_piper_voice(name)
        elif fetch := RECOGNIZERS[name].fetch:
            fetch()
        yield name


def remove_models(names: Sequence[str]) -> Iterator[tuple[str, bool]]:
    """Delete each model, and yield its name and whether it was there."""
    _check_names(names, DOWNLOADABLE)
    for name in names:
        yield name, remove_model(name)


def _is_language(name: str) -> bool:
    return len(name) <= 3 and name not in RECOGNIZERS


def _check_names(names: Sequence[str], recognizers: list[str]) -> None:
    for name in names:
        if name not in recognizers and not PIPER_NAME.fullmatch(name):
            raise S2stError(
                f"{name!r} is not a model that is downloaded; choose from "
                f"{', '.join(DOWNLOADABLE)}, or a Piper voice such as en_US-ljspeech-medium"
            )
