"""Japanese. Words are found by Sudachi, from the `japanese` extra."""

import re
import threading
import unicodedata
from functools import cache
from importlib.util import find_spec
from typing import Any

from s2st_models.errors import S2stError
from s2st_models.languages.language import Language, Phonetic

_KANA, _KANJI = "ぁ-ゖァ-ヺーゝゞヽヾ", "々〆㐀-鿿"
_SPACED = re.compile(f"(?<=[{_KANA}{_KANJI}]) +(?=[{_KANA}{_KANJI}])")
_RUNS = re.compile(f"([{_KANA}{_KANJI}]{{1,2000}}|[、。「」『』・])")
_KATAKANA, _HAS_KANJI = re.compile("[ァ-ヺー]+"), re.compile(f"[{_KANJI}]")
_HAS_KANA = re.compile(f"[{_KANA}]")
_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
_MARKS = {"。": ".", "、": ",", "「": "“", "」": "”", "『": "‘", "』": "’"}
_WRITTEN = {plain: mark for mark, plain in _MARKS.items()} | {"?": "？", "!": "！"}
_PACKAGES = "sudachipy", "sudachidict_core", "jaconv"

_own = threading.local()


@cache
def _is_installed() -> bool:
    return all(map(find_spec, _PACKAGES))


def require() -> None:
    if not _is_installed():
        raise S2stError(
            f"Japanese needs the japanese extra; run `pip install {' '.join(_PACKAGES)}`"
        )


@cache
def _dictionary() -> Any:
    from sudachipy import Dictionary

    return Dictionary()


def read(line: str) -> list[tuple[str, str]]:
    """Each word, with its sounds if it is Japanese. Without the extra, only marks divide words."""
    if _is_installed() and not hasattr(_own, "tokenizer"):
        _own.tokenizer = _dictionary().tokenizer(mode="A")
    words = []
    for number, run in enumerate(_RUNS.split(_SPACED.sub("", unicodedata.normalize("NFKC", line)))):
        if number % 2 and len(run) + (run not in "、。「」『』・") > 1 and _is_installed():
            words += [(one.surface(), _sounds(one)) for one in _own.tokenizer.tokenize(run)]
        else:
            words += [(chunk, "") for chunk in run.split()]
    return words


def _sounds(word: Any) -> str:
    return plain(word.reading_form() if _HAS_KANJI.search(word.surface()) else word.surface())


def plain(word: str) -> str:
    return word.translate(_HIRAGANA)


def readings(word: str) -> list[str]:
    """All that the dictionary has, since a word may be typed as another of them."""
    return sorted(set(map(_sounds, _dictionary().lookup(word)))) if _RUNS.fullmatch(word) else []


def is_typed(text: str) -> bool:
    return bool(_HAS_KANA.search(text)) and not _HAS_KANJI.search(text)


def romanized(word: str) -> str:
    """Unknown katakana is most often a name."""
    if not _KATAKANA.fullmatch(word):
        return word
    from jaconv import kata2alphabet

    return (
        kata2alphabet(word).replace("-", "").replace("xtsu", "").replace("x", "").capitalize()
        or word
    )


JAPANESE = Language(
    segment=lambda line: [word for word, _ in read(line)],
    require=require,
    marks=_MARKS,
    written_marks=_WRITTEN,
    copied=romanized,
    phonetic=Phonetic(read, readings, plain, is_typed),
)
