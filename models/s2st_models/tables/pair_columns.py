"""Mapping the header of a word list or a corpus to its columns. Position never decides."""

from collections.abc import Sequence
from typing import NamedTuple

from s2st_models.errors import S2stError
from s2st_models.progress import notice
from s2st_models.tables.heading_words import WordClass
from s2st_models.tables.headings import Heading, Side, parse_heading
from s2st_models.tables.pair_header import PairHeaderDetector
from s2st_models.tables.reading import Table
from s2st_models.tables.rows import MAX_HEADER_ROW, Row

_GENERIC_CLASSES = frozenset([WordClass.TERM, WordClass.TEXT, WordClass.NAME])
_ROLE_CLASSES = frozenset([WordClass.SOURCE, WordClass.TARGET, WordClass.TRANSLATION])


class PairColumns(NamedTuple):
    """Column indices; None where the table has no such column."""

    source: int
    target: int | None
    source_sounds: int | None
    target_sounds: int | None


class PairColumnMapper:
    """Selects the columns of a `table` that has a header, or raises `S2stError` naming them.

    A source column headed by a word of `weak_classes`, such as `Name`, is paired with a language's
    column only if no unknown column may hold the source instead.
    """

    def __init__(
        self,
        table: Table,
        detector: PairHeaderDetector,
        weak_classes: frozenset[WordClass] = frozenset([WordClass.NAME]),
    ) -> None:
        assert table.header
        self._table, self._detector, self._weak_classes = table, detector, weak_classes
        self.headings = detector.parse_headings(table.header.cells)
        self._check_single_header()
        text_columns = [n for n, heading in enumerate(self.headings) if heading.holds_text]
        self._label_columns = self._find_label_columns(text_columns)
        self._text_columns = [n for n in text_columns if n not in self._label_columns.values()]
        self.columns = self._map_columns()

    def select_rows(self) -> list[Row]:
        """Return the rows with four cells each, in the order of `PairColumns`.

        If columns name each row's languages, rows in the opposite direction are reversed and rows
        in other languages are skipped.
        """
        rows = []
        for line, cells in self._table.rows:
            selected = ["" if index is None else cells[index] for index in self.columns]
            labels = [self._get_label(cells, side) for side in ("source", "target")]
            if self._matches_direction(*labels):
                rows.append(Row(line, selected))
            elif self.columns.target is not None and self._matches_direction(*reversed(labels)):
                rows.append(Row(line, [selected[index] for index in (1, 0, 3, 2)]))
        if skipped_count := len(self._table.rows) - len(rows):
            languages = " and ".join(self._detector.languages)
            if not rows:
                raise self._table.build_header_error(
                    f"no row is in {languages}", "change --from and --to"
                )
            notice(f"{self._table.path}: skipped {skipped_count:,} rows not in {languages}.")
        return rows

    def build_error(self, cause: str) -> S2stError:
        return self._table.build_header_error(cause, self._detector.describe_valid_headings())

    def _check_single_header(self) -> None:
        """Refuse a second header, as in `Source,Target` above `Spanish,English`."""
        for line, cells in self._table.rows[:MAX_HEADER_ROW]:
            headings = self._detector.parse_headings(list(filter(None, cells)))
            if all(heading.is_known for heading in headings) and self._detector.is_header(cells):
                raise self._table.build_header_error(
                    f"line {line} is another header", "keep one header row"
                )

    def _find_label_columns(self, text_columns: Sequence[int]) -> dict[Side, int]:
        """Find the columns, such as `Source language`, whose cells are names of languages."""
        label_columns: dict[Side, int] = {}
        for index in text_columns:
            heading = self.headings[index]
            has_alternative = any(
                self.headings[other].language or self.headings[other].side == heading.side
                for other in text_columns
                if other != index
            )
            is_role = not heading.language and not heading.classes & _GENERIC_CLASSES
            if heading.side and is_role and has_alternative:
                labels = set(self._table.get_column(index))
                if all(map(self._parse_label, labels)):
                    label_columns[heading.side] = index
        # A lone `Source` column may hold departments such as HR and IT.
        is_certain = len(label_columns) == 2 or self._has_class(
            list(label_columns.values()), WordClass.LANGUAGE
        )
        return label_columns if is_certain else {}

    def _parse_label(self, cell: str) -> str | None:
        label = parse_heading(cell, self._detector.languages)
        return label.language if label.is_known else None

    def _get_label(self, cells: Sequence[str], side: Side) -> str | None:
        is_labelled = side in self._label_columns and not self.headings[self.columns[0]].language
        return self._parse_label(cells[self._label_columns[side]]) if is_labelled else None

    def _matches_direction(self, source_label: str | None, target_label: str | None) -> bool:
        source, target = self._detector.source, self._detector.target
        return source_label in (None, source) and (not target or target_label in (None, target))

    def _map_columns(self) -> PairColumns:
        source, target = self._detector.source, self._detector.target
        named_languages = [
            language for n in self._text_columns if (language := self.headings[n].language)
        ]
        self._check_languages_are_present()
        # Without a target, another language's column supplies names that are the same in both.
        other = target or next((code for code in named_languages if code != source), None)
        source_candidates = self._find_candidates(source, "source")
        target_candidates = self._find_candidates(other, "target")
        if not source_candidates:
            raise self.build_error(f"none is known to hold the {source} text")
        source_candidates, target_candidates = (
            self._narrow_source(source_candidates, target_candidates),
            self._narrow_target(target_candidates, source_candidates),
        )
        source_candidates += self._find_weak_alternatives(source_candidates[0], target_candidates)
        self._check_unique(source_candidates, f"{source} text")
        if target:
            self._check_unique(target_candidates, f"{target} text")
        return PairColumns(
            source_candidates[0],
            next(iter(target_candidates), None),
            *self._find_sounds_columns(source, other),
        )

    def _check_languages_are_present(self) -> None:
        """Refuse `English,French,Translation` for Spanish, which may be in no column."""
        headings = [self.headings[index] for index in self._text_columns]
        languages = self._detector.languages
        sides = {heading.side for heading in headings if not heading.language}
        # Beside a column headed by its side, a bare code such as `MT` may be an abbreviation.
        named_languages = {
            heading.language
            for heading in headings
            if heading.language
            and not (sides and heading.is_bare_code and heading.language not in languages)
        }
        has_both_sides = len(sides) == 2 and named_languages.isdisjoint(languages)
        if len(named_languages) > 1 and not has_both_sides:
            for language in languages:
                if language not in named_languages:
                    raise self.build_error(f"none is in {language}")

    def _find_candidates(self, language: str | None, side: Side) -> list[int]:
        """Return the columns headed by `language` or, failing that, by `side` alone."""
        headings = {index: self.headings[index] for index in self._text_columns}
        by_side = [n for n, h in headings.items() if not h.language and h.side == side]
        by_language = [n for n, h in headings.items() if language and h.language == language]
        if self._detector.source == self._detector.target:
            by_language = [n for n in by_language if headings[n].side == side]
        # `English` outranks `id`, which may be Indonesian or an identifier.
        by_language = [n for n in by_language if headings[n].words != ("id",)] or by_language
        explicit = [n for n in by_side if _is_explicit(headings[n])]
        return by_language or explicit or by_side

    def _narrow_source(self, candidates: list[int], target_candidates: list[int]) -> list[int]:
        """Beside `target`, `source` is the text; beside `text` and `translation`, a provenance."""
        if any(self.headings[index].language for index in candidates):
            return candidates
        candidates = self._exclude_class(candidates, WordClass.NAME)
        has_target, has_translation = (
            self._has_class(target_candidates, word_class)
            for word_class in (WordClass.TARGET, WordClass.TRANSLATION)
        )
        if not has_target:
            return self._exclude_class(candidates, WordClass.SOURCE)
        return candidates if has_translation else self._exclude_class(candidates, WordClass.TEXT)

    def _narrow_target(self, candidates: list[int], source_candidates: list[int]) -> list[int]:
        """`target` goes with `source`, and `translation` with any other heading."""
        if any(self.headings[index].language for index in candidates):
            return candidates
        has_source = self._has_class(source_candidates, WordClass.SOURCE)
        return self._exclude_class(
            candidates, WordClass.TRANSLATION if has_source else WordClass.TARGET
        )

    def _find_weak_alternatives(self, index: int, target_candidates: list[int]) -> list[int]:
        """Return the unknown columns, if `index` has a weak heading and a language as partner."""
        is_weak = self.headings[index].classes <= self._weak_classes
        has_language = any(self.headings[other].language for other in target_candidates)
        if not is_weak or self.headings[index].language or not has_language:
            return []
        return [
            other
            for other, heading in enumerate(self.headings)
            if heading.text and (not heading.is_known or WordClass.UNSPECIFIC in heading.classes)
        ]

    def _has_class(self, indices: Sequence[int], word_class: WordClass) -> bool:
        return any(word_class in self.headings[index].classes for index in indices)

    def _exclude_class(self, indices: list[int], word_class: WordClass) -> list[int]:
        """Return `indices` without those headed by `word_class`, unless that leaves none."""
        return [n for n in indices if word_class not in self.headings[n].classes] or indices

    def _check_unique(self, candidates: Sequence[int], content: str) -> None:
        if len(candidates) > 1:
            names = " or ".join(self.headings[index].text for index in candidates)
            raise self._table.build_header_error(
                f"the {content} may be in {names}",
                f"{self._detector.describe_valid_headings()}, and any other such column to notes",
            )

    def _find_sounds_columns(self, source: str, target: str | None) -> list[int | None]:
        """Return the indices of the sounds of the `source` text and of the `target` text."""
        owners = [self.headings[n].language or self.headings[n].side for n in self._text_columns]
        owner_on_left, columns = owners[0], dict[str | None, list[int]]()
        for index, heading in enumerate(self.headings):
            owner = heading.language or heading.side or "source"
            if index in self._text_columns:
                owner_on_left = owner
            elif heading.holds_sounds:
                if owner == "source" and "source" not in owners:
                    columns.setdefault(owner_on_left, []).append(index)
                else:  # of two bare `sounds` columns, the second is the translation's
                    is_second = owner == "source" and owner in columns
                    columns.setdefault("target" if is_second else owner, []).append(index)
        indices = []
        for language, side in (source, "source"), (target, "target"):
            candidates = columns.get(language) or columns.get(side, [])
            self._check_unique(candidates, "sounds")
            indices.append(next(iter(candidates), None))
        return indices


def _is_explicit(heading: Heading) -> bool:
    """Return whether `heading` is like `Source text`, which outranks a bare `Source` or `Text`."""
    return bool(heading.classes & _GENERIC_CLASSES and heading.classes & _ROLE_CLASSES)
