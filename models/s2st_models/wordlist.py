"""The user's own terms: what to hear, how to translate them and how to say them."""

import os
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from s2st_models.errors import S2stError
from s2st_models.sounds import Sounds, parse_sounds
from s2st_models.tables.rows import Row
from s2st_models.wordlist_layout import COLUMN_COUNT, read_term_rows

MOST_TERMS = 100_000
LONGEST_TERM = 200  # characters, of a translation too

_OTHER_SEPARATOR = re.compile(r" (?:=|=>|->|→|\|) |\w=\w")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")


class Term(NamedTuple):
    text: str  # a word or a phrase, spelled as it should be written
    translation: str | None = None  # None keeps the term as it is
    sounds: Sounds | None = None  # in the source language
    translation_sounds: Sounds | None = None  # in the target language
    line: int = 0


@dataclass(frozen=True)
class WordList:
    terms: tuple[Term, ...]  # no two differ in letter case alone
    source_language: str
    target_language: str | None = None

    def reversed(self) -> "WordList":
        """The list for translating back. Of terms with one translation, the first is meant."""
        assert self.target_language
        terms: dict[str, Term] = {}
        for text, translation, sounds, translation_sounds, line in self.terms:
            back = Term(translation or text, translation and text, translation_sounds, sounds, line)
            terms.setdefault(back.text.casefold(), back)
        return WordList(tuple(terms.values()), self.target_language, self.source_language)


Entries: TypeAlias = Mapping[str, str | None] | Iterable[str | Sequence[str | None]]
# Inside a list, a string is a term, so a file must be a path object there.
NestedWordList: TypeAlias = WordList | os.PathLike[str] | Mapping[str, str | None]
Words: TypeAlias = (
    WordList
    | str
    | os.PathLike[str]
    | Entries
    | Iterable[NestedWordList | str | Sequence[str | None]]
)


def as_word_list(words: Words, source: str, target: str | None = None) -> WordList:
    """Build a `WordList` from a file path, terms, {term: translation} or rows like a file's.

    An iterable may also contain path objects, mappings and `WordList`s, which are merged with
    its other entries. Entries that contradict each other raise `S2stError`, naming both.
    """
    if isinstance(words, WordList):
        return words
    if isinstance(words, str | os.PathLike):
        return read_word_list(Path(words), source, target)
    rows, named_lists = [], []
    entries: Iterable[Any] = words.items() if isinstance(words, Mapping) else words
    for number, entry in enumerate(entries, 1):
        if isinstance(entry, os.PathLike):
            named_lists.append((f"{os.fspath(entry)}, line", as_word_list(entry, source, target)))
        elif isinstance(entry, WordList | Mapping):
            named_lists.append((f"word list {number}, entry", as_word_list(entry, source, target)))
        else:
            rows.append(Row(number, _convert_entry_to_cells(entry, number)))
    inline_list = _collect(rows, source, target, "word list", "entry")
    return _merge_word_lists([*named_lists, ("word list, entry", inline_list)], source, target)


def _convert_entry_to_cells(entry: object, number: int) -> list[str]:
    cells: Sequence[Any] = entry if isinstance(entry, tuple | list) else [entry]
    if len(cells) > COLUMN_COUNT or not all(isinstance(cell, str | None) for cell in cells):
        raise S2stError(
            f"word list, entry {number}: {entry!r} is not a term; give a string, "
            "or up to four: term, translation, sounds, translation sounds"
        )
    if isinstance(entry, str) and entry.endswith((".csv", ".tsv")) and os.access(entry, os.R_OK):
        raise S2stError(
            f"word list, entry {number}: {entry!r} is a file, but a string in a list is a term; "
            f"pass pathlib.Path({entry!r}) to read the file"
        )
    return [cell or "" for cell in cells] + [""] * (COLUMN_COUNT - len(cells))


def _merge_word_lists(
    named_lists: Sequence[tuple[str, WordList]], source: str, target: str | None
) -> WordList:
    """Merge the lists in order. Each name precedes a line number in error messages."""
    terms: dict[str, Term] = {}
    locations: dict[str, list[tuple[str, Term]]] = {}
    for name, word_list in named_lists:
        for term in word_list.terms:
            key, location = term.text.casefold(), f"{name} {term.line}"
            try:
                for earlier_location, earlier_term in locations.setdefault(key, []):
                    _check_terms_agree(earlier_term, term, earlier_location)
            except ValueError as error:
                raise S2stError(f"{location}: {error}") from None
            locations[key].append((location, term))
            terms[key] = _merge_terms(terms[key], term) if key in terms else term
    if len(terms) > MOST_TERMS:
        raise S2stError(
            f"the word lists together have over {MOST_TERMS:,} terms; keep only those you expect"
        )
    return WordList(tuple(terms.values()), source, target)


def read_word_list(
    path: Path, source_language: str, target_language: str | None = None
) -> WordList:
    """Read the format of docs/word-list.md. With no target language, translations are left out."""
    rows = read_term_rows(path, source_language, target_language)
    words = _collect(rows, source_language, target_language, str(path), "line")
    if not words.terms:
        raise S2stError(f"{path} has no terms; write one on each line")
    return words


def _collect(
    rows: Sequence[Row], source: str, target: str | None, name: str, unit: str
) -> WordList:
    if len(rows) > MOST_TERMS:
        raise S2stError(f"{name} has over {MOST_TERMS:,} terms; keep only those you expect")
    terms: dict[str, Term] = {}
    for line, cells in rows:
        fields = list(map(_tidy, cells))
        try:
            if term := _term(fields, line, source, target):
                key = term.text.casefold()
                if key in terms:
                    _check_terms_agree(terms[key], term, f"{unit} {terms[key].line}")
                terms[key] = _merge_terms(terms[key], term) if key in terms else term
        except ValueError as fault:
            raise S2stError(f"{name}, {unit} {line}: {fault}") from None
    return WordList(tuple(terms.values()), source, target)


def _tidy(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", cell).split()) if cell else ""


def _term(fields: list[str], line: int, source: str, target: str | None) -> Term | None:
    text, translation, sounds, translation_sounds = fields
    if not text:  # a name in the other language's column alone is the same in both
        text, translation = translation, ""
    if not text:
        if sounds:
            raise ValueError(f"the sounds {sounds!r} have no term; fill it in, or remove the row")
        return None
    if len(text) > LONGEST_TERM or len(translation) > LONGEST_TERM:
        raise ValueError(f"a term is over {LONGEST_TERM} characters; give one term on each line")
    if not any(map(str.isalnum, text)):
        raise ValueError(f"{text!r} has no letters or digits; remove it")
    if _CONTROL.search(text + translation):
        raise ValueError("a term holds a control character; type it again")
    if _OTHER_SEPARATOR.search(text):
        raise ValueError(
            f"{text!r} looks like several cells; divide them by a tab, a semicolon or a comma"
        )
    if target is None:
        return Term(text, None, parse_sounds(sounds, source), None, line)
    return Term(
        text,
        translation or None,
        parse_sounds(sounds, source),
        parse_sounds(translation_sounds, target),
        line,
    )


def _check_terms_agree(first: Term, second: Term, first_location: str) -> None:
    """Raise `ValueError` if two entries for one term give different translations or sounds."""
    if (
        first.translation
        and second.translation
        and first.translation.casefold() != second.translation.casefold()
    ):
        raise ValueError(
            f"{second.text!r} is translated as {second.translation!r}, "
            f"but as {first.translation!r} in {first_location}; keep one"
        )
    for first_sounds, second_sounds in (
        (first.sounds, second.sounds),
        (first.translation_sounds, second.translation_sounds),
    ):
        if first_sounds and second_sounds and first_sounds != second_sounds:
            raise ValueError(f"{second.text!r} has other sounds in {first_location}; keep one")


def _merge_terms(first: Term, second: Term) -> Term:
    """Return `first` with its empty fields filled in from `second`."""
    return first._replace(
        translation=first.translation or second.translation,
        sounds=first.sounds or second.sounds,
        translation_sounds=first.translation_sounds or second.translation_sounds,
    )
