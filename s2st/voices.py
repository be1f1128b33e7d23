"""Voices by name: the computer's own, and Piper's from a file or from the hub."""

import json
import re
from difflib import get_close_matches
from pathlib import Path
from tempfile import TemporaryDirectory

from s2st_asr.downloads import download_model, fetch_model, get_model_directory, is_model_cached
from s2st_asr.hub_models import PIPER_INDEX, PIPER_INDEX_FILE, HubModel
from s2st_models.errors import S2stError
from s2st_models.languages import check_language_code
from s2st_models.progress import notice
from s2st_models.wordlist import WordList
from s2st_tts.voice import Synthesiser, Voice

_PIPER_ALTERNATIVE = "leave out --voice to use the computer's own"
PIPER_NAME = re.compile(r"(([a-z]{2,3})_[A-Z]{2})-(\w+)-(x_low|low|medium|high)")


def load_voice(language: str, name: str | None = None, words: WordList | None = None) -> Voice:
    """The voice with this name or in this `.onnx` file, or else the system's for the language."""
    from s2st_tts.piper import PiperVoice
    from s2st_tts.reader import Reader
    from s2st_tts.system import SystemVoice

    language = check_language_code(language)
    voice: Synthesiser
    if name and name.lower().endswith(".onnx"):
        voice = PiperVoice(Path(name))
    elif name and PIPER_NAME.fullmatch(name):
        voice = PiperVoice(fetch_piper_voice(name))
    else:
        voice = SystemVoice(language, name)
    if voice.language != language:
        notice(f"warning: the voice {name} is made for {voice.language}, not {language}")
    return Reader(voice, language, words)


def fetch_piper_voice(name: str) -> Path:
    """Return the model file of the voice `name`, such as en_US-ljspeech-medium.

    It is downloaded on first use and verified against the digests in the pinned voice index.
    """
    from s2st_tts.piper import require_piper

    require_piper()
    model_directory = get_model_directory(name)
    if not is_model_cached(name, PIPER_INDEX.revision):
        hub_model = _look_up_piper_voice(name)

        def move_files(download_directory: Path, output_directory: Path) -> None:
            for path in hub_model.digests:
                (download_directory / path).rename(output_directory / Path(path).name)

        model_directory = fetch_model(name, hub_model, move_files, _PIPER_ALTERNATIVE)
    return model_directory / f"{name}.onnx"


def _look_up_piper_voice(name: str) -> HubModel:
    """Return the files and digests that the pinned voice index lists for `name`."""
    with TemporaryDirectory(prefix="s2st-") as directory:
        download_model(name, PIPER_INDEX, Path(directory), _PIPER_ALTERNATIVE)
        voices = json.loads(Path(directory, PIPER_INDEX_FILE).read_bytes())
    if name not in voices:
        language_prefix = name.partition("_")[0] + "_"
        candidates = [voice for voice in voices if voice.startswith(language_prefix)]
        suggestions = ", ".join(get_close_matches(name, candidates, cutoff=0))
        remedy = f"the closest names are {suggestions}" if suggestions else _PIPER_ALTERNATIVE
        raise S2stError(f"there is no Piper voice {name}; {remedy}")
    digests = {
        path: properties["md5_digest"]
        for path, properties in voices[name]["files"].items()
        if path.endswith((".onnx", ".onnx.json"))
    }
    return PIPER_INDEX._replace(digests=digests, digest_algorithm="md5")
