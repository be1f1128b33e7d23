"""Scoring text in scripts that put no spaces between words, such as Chinese and Thai."""

from collections.abc import Iterable

import regex

_KANA = r"\p{Hiragana}\p{Katakana}"
_SOUTHEAST_ASIAN = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_CJK_PUNCTUATION = r"\u3001-\u303f\u30fb\u30fc\uff01-\uff0f\uff1a-\uff20"
_UNSPACED = rf"[\p{{Han}}{_KANA}{_SOUTHEAST_ASIAN}{_CJK_PUNCTUATION}]"
_TOKEN = regex.compile(rf"(?:{_UNSPACED}\p{{M}}*|(?:(?!{_UNSPACED})\S)+)\s*")
_MIN_UNSPACED_SHARE = 0.1  # of letters; a Latin word has several for each Han character
_MIN_NON_HAN_SHARE = 0.05  # of unspaced letters; Chinese may quote a little kana


def choose_tokenizer(references: Iterable[str]) -> str:
    """Return the name of the sacrebleu tokenizer that suits the script of `references`."""
    text = "".join(references)
    han_count = len(regex.findall(r"\p{Han}", text))
    non_han_count = len(regex.findall(f"[{_KANA}{_SOUTHEAST_ASIAN}]", text))
    unspaced_count = han_count + non_han_count
    if unspaced_count <= _MIN_UNSPACED_SHARE * sum(map(str.isalpha, text)):
        return "13a"
    return "char" if non_han_count > _MIN_NON_HAN_SHARE * unspaced_count else "zh"


def has_unspaced_script(text: str) -> bool:
    return regex.search(_UNSPACED, text) is not None


def split_tokens(text: str) -> list[str]:
    """Split `text` at spaces and around each character of an unspaced script.

    Each token keeps one following space, if it had any, so that `join_tokens` restores the text.
    """
    return list(_TOKEN.findall(" ".join(text.split()) + " "))


def join_tokens(tokens: Iterable[str]) -> str:
    return "".join(tokens).rstrip()


def space_characters(text: str) -> str:
    """Return `text` with each character of an unspaced script as a word of its own."""
    return " ".join(map(str.rstrip, split_tokens(text)))
