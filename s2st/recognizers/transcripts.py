"""Transcripts and text as the words that were said."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from num2words import num2words

from s2st.audio.reading import read_audio
from s2st.evaluation.manifest import Manifest, read_manifest
from s2st.metrics.words import spoken_words
from s2st.texts import Text, name_of, nonblank_lines
from s2st_asr.pronunciation.pronouncer import UNCLEAR
from s2st_asr.training.corpus import Example
from s2st_models.errors import S2stError
from s2st_models.languages import language_of
from s2st_models.numbers.saying import say_numbers

_SOUND = re.compile(
    r"(\[[^\]]{1,30}\]|<[^<>\s]{1,30}>|\+\+\w+\+\+)"
)  # [laughter], <unk>, ++NOISE++
_SILENT = {"<s>", "</s>", "<sil>"}
_DIGITS = re.compile("[0-9]{1,15}")
_SENTENCE_END = re.compile(r"(?<=[^\W\d]{4}[.?!])\s+")


def words_said(line: str, language: str) -> list[str]:
    """In lower case, without marks, with numbers in words. A tag stands for an unclear sound."""
    words = []
    for number, part in enumerate(_SOUND.split(line)):
        if number % 2:
            words += [UNCLEAR] * (part.lower() not in _SILENT)
        else:
            said = _DIGITS.sub(partial(_number, language), say_numbers(part, language))
            words += [word for word in spoken_words(said) if any(map(str.isalnum, word))]
    return words


def _number(language: str, digits: re.Match[str]) -> str:
    with suppress(NotImplementedError, OverflowError, KeyError):
        return f" {num2words(int(digits[0]), lang=language)} "
    return digits[0]


def without_sounds(sentences: Iterable[Iterable[str]], language: str) -> list[list[str]]:
    """As a language model sees them: filled pauses and noises may come anywhere."""
    sounds = language_of(language).fillers | {UNCLEAR}
    return list(filter(None, ([w for w in words if w not in sounds] for words in sentences)))


def sentences_said(texts: Iterable[Text], language: str) -> list[list[str]]:
    found = []
    for text in texts:
        lines = (part for line in nonblank_lines(text) for part in _SENTENCE_END.split(line))
        if not (own := without_sounds((words_said(line, language) for line in lines), language)):
            raise S2stError(f"there are no words in {name_of(text)}; give a text file")
        found += own
    return found


def read_recordings(path: Path, language: str) -> Manifest:
    manifest = read_manifest(path, language)
    if not manifest.has_audio:
        raise S2stError(f"{path} names no recordings; give it a column named audio, and no lattice")
    return manifest


def examples_of(manifest: Manifest, language: str) -> list[Example]:
    """Rows that share a recording and a span are its parts, in order."""
    examples = []
    for numbers in manifest.recordings():
        rows = [manifest.rows[number] for number in numbers]
        said = words_said(" ".join(row.verbatim or row.text for row in rows), language)
        speaker = rows[0].speaker if len({row.speaker for row in rows}) == 1 else ""
        assert rows[0].audio
        read = partial(read_audio, rows[0].audio, language=language, span=rows[0].span)
        examples.append(Example(rows[0].id, speaker, tuple(said), read))
    return examples
