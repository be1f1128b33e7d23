"""A translation model as a Moses system."""

from collections.abc import Iterator, Sequence
from functools import cache
from math import exp
from pathlib import Path

import numpy as np

from s2st_models.errors import S2stError
from s2st_models.files import atomic_folder
from s2st_models.ngram.arpa import write_arpa
from s2st_models.ngram.model import NgramModel
from s2st_models.progress import notice, task
from s2st_models.vocabulary import MARKERS, UNKNOWN, Vocabulary
from s2st_mt.features import FEATURES, ORIENTATION, PHRASE
from s2st_mt.model import Model
from s2st_mt.moses.configuration import (
    INI,
    STANDARD_COLUMNS,
    Configuration,
    ScoreTable,
    format_configuration,
)
from s2st_mt.moses.escapes import escape
from s2st_mt.options import Options
from s2st_mt.phrases.table import ONE, PhraseTable

_PHRASE_TABLE, _REORDERING_TABLE, _LANGUAGE_MODEL = "phrase-table", "reordering-table", "lm.arpa"
FILE_NAMES = (INI, _PHRASE_TABLE, _REORDERING_TABLE, _LANGUAGE_MODEL)
_NO_COLUMN = ("words", "phrases", "unknown", "names")  # Moses counts these itself


def export_moses(model: Model, folder: Path, *, overwrite: bool = False) -> None:
    """Fill a new folder. Its `moses.ini` has relative paths, so Moses runs from inside it.

    With `overwrite`, `folder` may hold an earlier export, but nothing else.
    """
    replaceable_names = FILE_NAMES if overwrite else ()
    if folder.exists() and (
        not folder.is_dir() or any(path.name not in replaceable_names for path in folder.iterdir())
    ):
        raise S2stError(f"{folder} exists and is not an empty folder; choose a new one")
    if model.gap_word:
        raise S2stError("a hierarchical translator cannot be exported; give a phrase-based one")
    more = [n for n in PHRASE if model.weights[n] and n not in (*STANDARD_COLUMNS, *_NO_COLUMN)]
    phrases = ScoreTable(Path(_PHRASE_TABLE), (*STANDARD_COLUMNS, *more))
    reordering = ScoreTable(Path(_REORDERING_TABLE), tuple(ORIENTATION))
    system = Configuration(phrases, reordering, Path(_LANGUAGE_MODEL), model.weights)
    target_words = Vocabulary(map(escape, model.lm.vocabulary.words[len(MARKERS) :]))
    with atomic_folder(folder, private=True) as draft:
        ini = format_configuration(system, model.lm.order, Options().distortion_limit)
        (draft / INI).write_text(ini, encoding="utf-8")
        write_arpa(NgramModel(target_words, model.lm.automaton, model.lm.order), draft / system.lm)
        with (
            (draft / phrases.path).open("w", encoding="utf-8", newline="") as phrase_file,
            (draft / reordering.path).open("w", encoding="utf-8", newline="") as reordering_file,
        ):
            for phrase_line, reordering_line in _lines(model, target_words.words, phrases.columns):
                phrase_file.write(phrase_line)
                reordering_file.write(reordering_line)
    own = "class_lm", "bilingual_lm", *list(model.weights)[len(FEATURES) :]
    if lost := [name for name in own if model.weights[name]]:
        notice(f"Moses has no place for {', '.join(lost)}; tune its weights again.")


def _lines(model: Model, words: list[str], columns: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each pair's line in both tables, in the byte order that Moses's tools expect."""
    table = model.table
    wanted, sources = list(map(FEATURES.index, [*columns, *ORIENTATION])), _sources(model)
    with task("Writing the tables", len(sources)) as advance:
        for source, node in sources:
            lines = []
            for target, links, values in _translations(table, node, wanted):
                pair = f"{source} {' '.join([words[word] for word in target])} |||"
                scores = list(map(_probability, values))
                own, orientation = (" ".join(scores[: len(columns)]), " ".join(scores[-6:]))
                lines.append((f"{pair} {own} |||{_pharaoh(links)}\n", f"{pair} {orientation}\n"))
            yield from sorted(lines)
            advance(1)


def _sources(model: Model) -> list[tuple[str, int]]:
    """`source |||` and the node of each source phrase that has translations, sorted."""
    table, words = model.table, list(map(escape, model.source_words.words))
    parents = np.repeat(np.arange(len(table.word)), np.diff(table.first_child)).tolist()
    spelled = words.copy()
    for parent, word in zip(parents, table.word[len(words) :].tolist(), strict=True):
        spelled.append(f"{spelled[parent]} {words[word]}")
    translated = np.flatnonzero(np.diff(table.first_row)).tolist()
    return sorted((f"{spelled[node]} |||", node) for node in translated if node >= len(MARKERS))


def _translations(
    table: PhraseTable, node: int, columns: list[int]
) -> Iterator[tuple[list[int], tuple[int, ...], list[int]]]:
    """The words, links and values of each row that does not copy its source."""
    for row in range(table.first_row[node], table.first_row[node + 1]):
        tokens = slice(table.first_token[row], table.first_token[row + 1])
        if UNKNOWN not in (words := table.tokens[tokens, 0].tolist()):
            values = table.values[row].tolist()
            yield words, tuple(table.links[tokens].tolist()), [values[n] for n in columns]


@cache
def _probability(value: int) -> str:
    return f"{exp(value / ONE):.5g}"


@cache
def _pharaoh(links: tuple[int, ...]) -> str:
    return "".join(
        f" {source}-{target}"
        for target, bits in enumerate(links)
        for source in range(bits.bit_length())
        if bits >> source & 1
    )
