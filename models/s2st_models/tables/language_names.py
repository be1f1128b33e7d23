"""Languages by their codes and names, from `langcodes` and its CLDR data."""

import re
from functools import cache
from itertools import product
from string import ascii_lowercase
from typing import NamedTuple

import langcodes

from s2st_models.text.folding import fold

HEADING_LANGUAGES = ("en", "es")  # headings are understood in these, whatever is translated

# Languages and variants that offices list, besides those with two-letter codes.
_EXTRA_TAGS = "fil yue hmn ceb haw en-US en-GB es-ES es-MX es-419 pt-BR pt-PT fr-CA zh-Hans zh-Hant"
_FOREIGN_NAME_LANGUAGES = ("de", "fr", "it", "pt")  # only languages in use are also named in these
_NAMES_MISSING_FROM_CLDR = {"castellano": "es", "farsi": "fa", "mandarin": "zh", "tagalog": "fil"}


class NamedLanguage(NamedTuple):
    code: str
    name_languages: frozenset[str]  # the languages in which it has this name


def split_words(text: str) -> tuple[str, ...]:
    """Return the case-folded, unaccented words of `text`; `_` and punctuation separate words."""
    return tuple(filter(None, re.split(r"[\s!-/:-@\[-`{-~–—“”‘’¿¡]+", fold(text))))


@cache
def normalize_language_code(code: str) -> str:
    """Return the preferred form of a language subtag: `es` for `spa`, `zh` for `cmn`."""
    try:
        return langcodes.Language.get(code).prefer_macrolanguage().language or code
    except ValueError:
        return code


def parse_language_tag(label: str) -> str:
    """Return the code that `label` names: `es` for `es-MX`, `es_ES.UTF-8`, `spa` or `Spanish`."""
    words = split_words(label)
    if words and re.fullmatch("[a-z]{2,3}", words[0]):
        return normalize_language_code(words[0])
    names = load_language_names(())
    named_language = names.get(words) or names.get(words[:1])
    return named_language.code if named_language else " ".join(words)


def find_language_code(word: str, languages: tuple[str, ...]) -> str | None:
    """Return the language with the code `word`, if it is a major one or among `languages`."""
    if not re.fullmatch("[a-z]{2,3}", word):
        return None
    code = normalize_language_code(word)
    return code if code in languages or code in _list_major_tags() else None


@cache
def load_language_names(languages: tuple[str, ...]) -> dict[tuple[str, ...], NamedLanguage]:
    """Map names, as `split_words` gives them, to the major languages and `languages`.

    Each is named in itself, in English, in Spanish and in `languages`. `langcodes.find` is
    unsuitable: it matches prefixes, and thousands of minor languages have ordinary words as names.
    """
    from language_data.names import code_to_names

    names: dict[tuple[str, ...], NamedLanguage] = {
        (name,): NamedLanguage(code, frozenset(HEADING_LANGUAGES))
        for name, code in _NAMES_MISSING_FROM_CLDR.items()
    }
    for tag in (*languages, *_list_major_tags()):
        code, localized_names = normalize_language_code(tag.split("-")[0]), code_to_names(tag)
        foreign_languages = _FOREIGN_NAME_LANGUAGES if code in languages else ()
        for name_language in (*HEADING_LANGUAGES, *languages, code, *foreign_languages):
            if words := split_words(localized_names.get(name_language, "")):
                known = names.get(words, NamedLanguage(code, frozenset()))
                names[words] = known._replace(name_languages=known.name_languages | {name_language})
    return names


@cache
def _list_major_tags() -> tuple[str, ...]:
    codes = map("".join, product(ascii_lowercase, repeat=2))
    return (*filter(langcodes.tag_is_valid, codes), *_EXTRA_TAGS.split())
