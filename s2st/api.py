"""The commands as functions. Each call loads its models; a `Chain` keeps them."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from s2st.chain.chain import Chain, word_list
from s2st.chain.inputs import AudioData, Given
from s2st.chain.segments import Segment
from s2st.formats import FORMATS
from s2st.formats.output import write_file
from s2st.formats.writer import Context
from s2st.voices import load_voice
from s2st_models.errors import S2stError
from s2st_models.wordlist import Words
from s2st_tts.voice import Audio


def translate(
    given: Given,
    source_language: str,
    target_language: str,
    *,
    rate: int | None = None,
    **choices: Any,
) -> list[Segment]:
    """Translate a file, audio data or a list of lines. `choices` are those of `Chain`."""
    with Chain(source_language, target_language, **choices) as chain:
        return list(chain.stream(given, rate))


def transcribe(
    given: Given, language: str, *, rate: int | None = None, **choices: Any
) -> list[Segment]:
    """Transcribe a recording or audio data. `choices` are those of `Chain`."""
    with Chain(language, **choices) as chain:
        return list(chain.stream(given, rate))


def interpret(
    blocks: AudioData,
    source_language: str,
    target_language: str,
    *,
    rate: int | None = None,
    **choices: Any,
) -> Iterator[Segment]:
    """Partial and final segments of live sound. `choices` are those of `Interpreter`."""
    from s2st.live.interpreter import Interpreter

    interpreter = Interpreter(source_language, target_language, **choices)

    def stream_then_close() -> Iterator[Segment]:
        with interpreter:
            yield from interpreter.stream(blocks, rate)

    return stream_then_close()


def speak(
    text: str, language: str, *, voice: str | None = None, words: Words | None = None
) -> Audio:
    return load_voice(language, voice, word_list(words, language)).speak(text)


def save(
    segments: Iterable[Segment],
    path: str | os.PathLike[str],
    source_language: str,
    target_language: str | None = None,
    *,
    voice: str | None = None,
    words: Words | None = None,
    nbest: int = 10,
    bilingual: bool = False,
) -> None:
    """Write segments in the format that the file's suffix names."""
    path = Path(path)
    name = path.suffix.lower().removeprefix(".")
    known = [known for known in FORMATS if known != "video"]
    if name not in known:
        raise S2stError(f"{path} names no format; end it in one of {', '.join(known)}")
    speaker = None
    if name == "wav":
        terms = word_list(words, source_language, target_language)
        speaker = load_voice(target_language or source_language, voice, terms)
    context = Context(source_language, target_language, None, speaker, nbest, bilingual)
    write_file(segments, name, path, context)
