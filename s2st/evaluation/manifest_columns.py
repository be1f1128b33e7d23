"""Which column of a manifest holds what."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from s2st.chain.inputs import named_kind
from s2st_models.errors import S2stError
from s2st_models.progress import notice
from s2st_models.tables.heading_words import WordClass
from s2st_models.tables.headings import Heading, Side, parse_heading
from s2st_models.tables.language_names import normalize_language_code
from s2st_models.tables.reading import Table, TableFormat, read_table
from s2st_models.tables.rows import Row

SOURCES = ("audio", "lattice", "verbatim", "text")

_STANDARD_NAMES = ("id", "speaker", *SOURCES)
_REFERENCE_NAME = re.compile(r"translation ?(\d{0,4})")
_AUDIO_ALIAS = re.compile(
    r"(?:audio|wav|recording|clip|sound) ?(?:file)? ?(?:name|path)?|file ?(?:name|path)?|path"
    r"|media|archivo|grabacion"
)
_TRANSCRIPT_ALIAS = re.compile("transcripts?|transcriptions?|transcripcion")
_SPEAKER_ALIAS = re.compile("speaker (?:id|name)|hablante")


class ManifestColumns(NamedTuple):
    indices: dict[str, int]  # by standard name
    reference_indices: list[int]  # the first reference first


def resolve_manifest_path(manifest_path: Path, name: str) -> Path:
    return manifest_path.parent / name.replace("\\", "/")


class ManifestColumnMapper:
    """Reads the manifest at `path` and maps its headings.

    A standard heading always wins. Other headings, such as `transcript` or the `source` and
    `target` languages, count only for a column that is otherwise missing.
    """

    def __init__(self, path: Path, source: str | None, target: str | None) -> None:
        self._source, self._target = (
            code and normalize_language_code(code.lower()) for code in (source, target)
        )
        self.table: Table = read_table(path, TableFormat(self._is_header, self._find_alias_header))
        if not self.table.header:
            raise S2stError(
                f"{path} has no header of a manifest; name its columns id, audio or lattice, "
                "verbatim, text and translation"
            )
        self.headings = self._parse_headings(self.table.header.cells)

    def map_columns(self) -> ManifestColumns:
        indices = dict[str, int]()

        def assign(name: str, candidates: Sequence[int]) -> None:
            if name not in indices and candidates:
                indices[name] = self.choose_column(name, candidates)

        for name in _STANDARD_NAMES:
            assign(name, self._find_columns(re.compile(name)))
        assign("speaker", self._find_columns(_SPEAKER_ALIAS))
        if indices.keys().isdisjoint(("audio", "lattice")):
            assign("audio", self._find_audio_columns())
        if indices.keys().isdisjoint(("text", "verbatim")):
            assign("text", self._find_text_columns(has_speech=bool(indices.keys() & SOURCES)))
        columns = ManifestColumns(indices, self._find_references())
        self._check_ignored_columns(columns)
        return columns

    def _check_ignored_columns(self, columns: ManifestColumns) -> None:
        """Report a column of prose that is ignored while transcripts or references are missing.

        It is an error unless the header is standard and that column's heading is unrelated.
        """
        has_text = not columns.indices.keys().isdisjoint(("text", "verbatim"))
        if has_text and (columns.reference_indices or not self._target):
            return
        name = "translation" if has_text else "text"
        used_indices = [*columns.indices.values(), *columns.reference_indices]
        is_standard = all(_is_standard(self.headings[index]) for index in used_indices)
        for index, heading in enumerate(self.headings):
            cells = self.table.get_column(index)
            is_prose = 2 * sum(" " in cell and any(map(str.isalpha, cell)) for cell in cells) > len(
                cells
            )
            is_metadata = heading.is_known and WordClass.METADATA in heading.classes
            if index in used_indices or not is_prose or is_metadata:
                continue
            cause = f"{heading.text or 'an unnamed column'} may hold the {name}"
            remedy = f"rename it to {name} if it does, or else to notes"
            is_related = heading.language in (self._source, self._target) and heading.language
            if not is_standard or is_related or (heading.is_known and not heading.language):
                raise self.table.build_header_error(cause, remedy)
            notice(f"{self.table.path}: {cause}, but is ignored; {remedy}.")

    def choose_column(self, name: str, candidates: Sequence[int]) -> int:
        """Return the only index in `candidates`, or refuse the header."""
        if len(candidates) > 1:
            choices = " or ".join(self.headings[index].text for index in candidates)
            raise self.table.build_header_error(
                f"the {name} may be in {choices}", f"name one of them {name}, and no other"
            )
        return candidates[0]

    def _parse_headings(self, cells: Sequence[str]) -> list[Heading]:
        languages = tuple(filter(None, (self._source, self._target)))
        return [parse_heading(cell, languages) for cell in cells]

    def _is_header(self, cells: Sequence[str]) -> bool:
        headings = filter(_is_standard, self._parse_headings(cells))
        return len({heading.words for heading in headings} - {("speaker",)}) > 1

    def _find_alias_header(self, rows: Sequence[Row]) -> int | None:
        """Return the index of the row with most known headings; `audio` may be the only one."""

        def score_heading(heading: Heading) -> int:
            name = " ".join(heading.words)
            aliases = _AUDIO_ALIAS, _TRANSCRIPT_ALIAS, _SPEAKER_ALIAS
            is_specific = _is_standard(heading) or any(alias.fullmatch(name) for alias in aliases)
            return 2 if is_specific else heading.holds_text or heading.is_known

        scores = [sum(map(score_heading, self._parse_headings(row.cells))) for row in rows]
        return scores.index(max(scores)) if scores and max(scores) > 1 else None

    def _find_columns(self, name: re.Pattern[str]) -> list[int]:
        return self._filter_columns(lambda heading: bool(name.fullmatch(" ".join(heading.words))))

    def _filter_columns(self, predicate: Callable[[Heading], bool]) -> list[int]:
        return [index for index, heading in enumerate(self.headings) if predicate(heading)]

    def _find_audio_columns(self) -> list[int]:
        """Return the columns that name existing recordings in the source language."""
        candidates = self._filter_columns(
            lambda heading: (
                heading.language in (None, self._source)
                and heading.side != "target"
                and not _is_standard(heading)
                and not {"provenance", "origin", "url"}.intersection(heading.words)
                and heading.words != ("source",)
            )
        )
        return [n for n in candidates if any(map(self._is_recording, self.table.get_column(n)[:5]))]

    def _is_recording(self, name: str) -> bool:
        path = resolve_manifest_path(self.table.path, name)
        return "\0" not in name and os.access(path, os.F_OK) and named_kind(path) == "audio"

    def _find_text_columns(self, has_speech: bool) -> list[int]:
        candidates = self._find_columns(_TRANSCRIPT_ALIAS) + self._find_by_language(self._source)
        # Beside recordings, `name` identifies them and a bare `source` is their provenance.
        has_target = any(WordClass.TARGET in heading.classes for heading in self.headings)
        by_side = [
            index
            for index in self._find_by_side("source")
            if WordClass.NAME not in self.headings[index].classes
            and (self.headings[index].words != ("source",) or has_target or not has_speech)
        ]
        explicit = [n for n in by_side if self.headings[n].words != ("source",)]
        return candidates or explicit or by_side

    def _find_references(self) -> list[int]:
        numbered = [
            (int(match[1] or 0), index)
            for index, heading in enumerate(self.headings)
            if (match := _REFERENCE_NAME.fullmatch(" ".join(heading.words)))
        ]
        indices = [index for _, index in sorted(numbered)]
        if not any(number <= 1 for number, _ in numbered) and (
            candidates := self._find_by_language(self._target) or self._find_by_side("target")
        ):
            indices.insert(0, self.choose_column("translation", candidates))
        return list(filter(self.table.get_column, indices))

    def _find_by_language(self, language: str | None) -> list[int]:
        return self._filter_columns(
            lambda heading: (
                heading.holds_text
                and language is not None
                and heading.language == language
                and not _is_standard(heading)  # `id` is also the code of Indonesian
            )
        )

    def _find_by_side(self, side: Side) -> list[int]:
        return self._filter_columns(
            lambda heading: (
                heading.holds_text
                and not heading.language
                and heading.side == side
                and WordClass.LANGUAGE not in heading.classes
            )
        )


def _is_standard(heading: Heading) -> bool:
    name = " ".join(heading.words)
    return name in _STANDARD_NAMES or _REFERENCE_NAME.fullmatch(name) is not None
