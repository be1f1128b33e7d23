"""The recognisers by name, and the default for each language. Importing this loads none."""

import os
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from s2st_asr.hub_models import RECOGNIZER_MODELS
from s2st_asr.recognizer import Recognizer
from s2st_asr.whisper.languages import LANGUAGES as WHISPER_LANGUAGES
from s2st_models.errors import S2stError
from s2st_models.wordlist import WordList

KIND = "recogniser"  # of bundle


class Request(NamedTuple):
    language: str
    threads: int  # cores for each call
    streams: int  # calls at once
    words: WordList | None  # terms to favour


@dataclass(frozen=True)
class Entry:
    summary: str
    languages: Collection[str]
    load: Callable[[Request], Recognizer]
    fetch: Callable[[], Path] | None = None  # downloads and converts the model, once
    megabytes: int = 0  # of that download


def _load_gmm(request: Request) -> Recognizer:
    from s2st_asr.gmm.recognizer import load_gmm

    return load_gmm(request.words)


def _load_hybrid(request: Request) -> Recognizer:
    from s2st_asr.hybrid.recognizer import load_hybrid

    return load_hybrid(request.threads, request.words)


def _fetch_hybrid() -> Path:
    from s2st_asr.hybrid.conversion import hybrid_folder

    return hybrid_folder()


def _load_whisper(name: str, batch: int, request: Request) -> Recognizer:
    from s2st_asr.whisper.network import Network
    from s2st_asr.whisper.recognizer import WhisperRecognizer

    network = Network(_fetch_whisper(name), request.language, request.threads, request.streams)
    return WhisperRecognizer(network, batch, request.words)


def _fetch_whisper(name: str) -> Path:
    from s2st_asr.whisper.conversion import whisper_folder

    return whisper_folder(name)


def _whisper(name: str, summary: str, megabytes: int, batch: int) -> dict[str, Entry]:
    """`batch` is how many seconds of windows the decoder can attend to in about 80 MB."""
    load, fetch = partial(_load_whisper, name, batch), partial(_fetch_whisper, name)
    return {name: Entry(summary, WHISPER_LANGUAGES, load, fetch, megabytes)}


RECOGNIZERS = {
    "gmm": Entry("Gaussian-mixture HMMs", {"en"}, _load_gmm),
    "hybrid": Entry("wav2vec2 under the HMM search", {"en"}, _load_hybrid, _fetch_hybrid, 378),
    **_whisper("whisper-tiny", "Whisper tiny", megabytes=154, batch=96),
    **_whisper("whisper", "Whisper base", megabytes=293, batch=60),
    **_whisper("whisper-small", "Whisper small", megabytes=969, batch=24),
}

# docs/models.md gives the reasons, and benchmarks/default_recognizers.py the error rates.
DEFAULTS = {"en": "whisper"}
DEFAULT_ELSEWHERE = "whisper-small"
DRAFTERS = {"whisper-small": "whisper"}  # show live words sooner than the recogniser itself could


def find_recognizer(name: str | os.PathLike[str]) -> str:
    """A built-in name in lower case, or else a bundle's whole path."""
    if isinstance(name, str) and name.lower() in RECOGNIZERS:
        return name.lower()
    if not name or not (os.path.exists(name) or os.sep in os.fspath(name)):  # noqa: PTH110
        choices = ", ".join(RECOGNIZERS)
        raise S2stError(f"there is no recogniser {str(name)!r}; choose from {choices}, or a bundle")
    _manifest(os.fspath(name))
    return str(Path(name).resolve())


def choose_recognizer(name: str | os.PathLike[str] | None, language: str) -> str:
    """This name or bundle, or else the language's default, if it knows the language."""
    found = None if name is None else find_recognizer(name)
    if found and found not in RECOGNIZERS:
        if (known := _manifest(found).get("language")) != language:
            raise S2stError(f"{name} recognises {known}, not {language}; change --from")
        return found
    able = [known for known, entry in RECOGNIZERS.items() if language in entry.languages]
    if not able:
        raise S2stError(
            f"no recogniser knows the language {language!r}; give a code such as en or es"
        )
    chosen = found or DEFAULTS.get(language, DEFAULT_ELSEWHERE)
    if chosen not in able:
        raise S2stError(
            f"the recogniser {chosen} does not know {language!r}; these do: {', '.join(able)}"
        )
    return chosen


def _manifest(folder: str) -> dict[str, Any]:
    from s2st_models.bundles import read_manifest

    if (manifest := read_manifest(Path(folder)))["kind"] != KIND:
        raise S2stError(f"{folder} holds a {manifest['kind']}; give a {KIND} bundle")
    return manifest


def family_of(chosen: str) -> str:
    """Its own name, or for a bundle that of the recogniser that it works like."""
    return chosen if chosen in RECOGNIZERS else str(_manifest(chosen).get("family"))


def edition_of(chosen: str) -> str:
    """Return an identifier that changes with the bundle `chosen` or its pinned hub revision."""
    from xxhash import xxh3_64_hexdigest

    edition = family_of(chosen)
    if hub_model := RECOGNIZER_MODELS.get(edition):
        edition += f"-{hub_model.revision[:8]}"
    if chosen not in RECOGNIZERS:
        edition += f"-{xxh3_64_hexdigest(repr(_manifest(chosen)).encode())[:8]}"
    return edition


def load_recognizer(
    name: str | None,
    language: str,
    threads: int = 1,
    streams: int = 1,
    words: WordList | None = None,
) -> Recognizer:
    """A recogniser that `streams` threads can call at once, each call using `threads` cores."""
    request, chosen = Request(language, threads, streams, words), choose_recognizer(name, language)
    if chosen in RECOGNIZERS:
        return RECOGNIZERS[chosen].load(request)
    from s2st_asr.stored import Stored

    return Stored.load(Path(chosen)).recognizer(request)


def load_bilingual(
    name: str,
    languages: tuple[str, str],
    threads: int,
    streams: int,
    words: WordList | None,
) -> Recognizer:
    """A recogniser that finds out which of two languages each segment is in."""
    from s2st_asr.whisper.recognizer import WhisperRecognizer

    choose_recognizer(name, languages[1])  # loading checks only the first language
    first = load_recognizer(name, languages[0], threads, streams, words)
    assert isinstance(first, WhisperRecognizer)  # no other knows two languages
    first.add_language(languages[1], words and words.reversed())
    return first
