"""A test set as a table: what was said, how it is written, and its translations."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path

from s2st.audio.decoding import Span
from s2st.chain.inputs import Input, file_input
from s2st.evaluation.manifest_columns import SOURCES, ManifestColumnMapper, resolve_manifest_path
from s2st.evaluation.manifest_spans import SpanParser
from s2st_models.errors import S2stError
from s2st_models.lattice.graph import Lattice
from s2st_models.lattice.plf import parse_plf

# A span may overrun by this much, since some headers only estimate the recording's length.
_OVERRUN_SECONDS, _OVERRUN_SHARE = 1.0, 0.1


@dataclass(frozen=True)
class Row:
    line: int
    id: str
    speaker: str
    audio: Path | None
    lattice: str  # a file's name, or PLF
    verbatim: str
    text: str
    references: tuple[str, ...]
    span: Span | None = None  # the part of `audio` that the row covers; None for all of it

    def create_audio_input(self) -> Input:
        assert self.audio
        return file_input(self.audio, kind="audio", span=self.span)


@dataclass(frozen=True)
class Manifest:
    path: Path
    columns: frozenset[str]  # those that hold anything
    rows: Sequence[Row]

    @property
    def references(self) -> list[list[str]]:
        """Whole sets of lines."""
        return list(map(list, zip(*(row.references for row in self.rows), strict=True)))

    @property
    def transcripts(self) -> list[str] | None:
        """The closest that there is to what was said."""
        has_any = self.columns & {"verbatim", "text"}
        return [row.verbatim or row.text for row in self.rows] if has_any else None

    @property
    def has_audio(self) -> bool:
        """A lattice column stands in for it."""
        return "audio" in self.columns and "lattice" not in self.columns

    def recordings(self) -> list[list[int]]:
        """The numbers of the rows that each recording, or each span of one, holds, in order."""
        rows: dict[object, list[int]] = {}
        for number, row in enumerate(self.rows):
            rows.setdefault((row.audio, row.span) if self.has_audio else number, []).append(number)
        return list(rows.values())


def read_manifest(path: Path, source: str | None = None, target: str | None = None) -> Manifest:
    """Read and check the manifest at `path`. Columns may be headed by `source` and `target`."""
    mapper = ManifestColumnMapper(path, source, target)
    indices, reference_indices = mapper.map_columns()
    column_names = frozenset(name for name in indices if mapper.table.get_column(indices[name]))
    if indices.keys().isdisjoint(SOURCES):
        raise mapper.table.build_header_error(
            "none holds the source", "name one audio, lattice, verbatim or text"
        )
    if column_names.isdisjoint(SOURCES):
        raise S2stError(f"{path} has no segments; give each a row with audio, a lattice or text")
    span_parser = SpanParser(mapper) if "audio" in column_names else None
    rows: list[Row] = []
    for line, cells in mapper.table.rows:
        values = dict.fromkeys(("id", "speaker", *SOURCES), "")
        values |= {name: cells[index] for name, index in indices.items()}
        references = tuple(cells[index] for index in reference_indices)
        if not any(values[name] for name in SOURCES) and not any(references):
            continue  # a heading or a remark
        try:
            span = span_parser.parse_span(cells) if span_parser else None
        except ValueError as error:
            raise S2stError(f"{path}, line {line}: {error}") from None
        rows.append(
            Row(
                line=line,
                id=values["id"] or str(len(rows) + 1),
                speaker=values["speaker"],
                audio=resolve_manifest_path(path, values["audio"]) if values["audio"] else None,
                lattice=values["lattice"],
                verbatim=values["verbatim"],
                text=values["text"],
                references=references,
                span=span,
            )
        )
    manifest = Manifest(path, column_names, rows)
    if errors := [*_faults(manifest), *_find_span_errors(manifest)]:
        raise S2stError(f"{path}, " + f"\nerror: {path}, ".join(errors))
    return manifest


def _faults(manifest: Manifest) -> Iterator[str]:
    lines: dict[str, int] = {}
    for row in manifest.rows:
        if lines.setdefault(row.id, row.line) != row.line:
            yield f"line {row.line}: the id {row.id} is also in line {lines[row.id]}; change one"
        is_named = row.lattice and not row.lattice.startswith("(")
        file = resolve_manifest_path(manifest.path, row.lattice) if is_named else None
        if manifest.has_audio and not (file := row.audio):
            yield f"line {row.line}: no audio is named; give its path, or remove the row"
        elif file and not os.path.isfile(file):  # noqa: PTH113 (Path.is_file may raise)
            yield f"line {row.line}: {file} is missing; give its path from the manifest's folder"


def _find_span_errors(manifest: Manifest) -> Iterator[str]:
    @cache
    def read_duration(audio: Path) -> float:
        return file_input(audio, kind="audio").header.seconds  # 0 if unknown

    timed_lines = {row.audio: row.line for row in reversed(manifest.rows) if row.span}
    last_starts: dict[Path | None, float] = {}
    for row in manifest.rows:
        if row.span:
            last_starts[row.audio] = max(row.span[0], last_starts.get(row.audio, 0.0))
    for row in manifest.rows:
        if not row.audio or row.audio not in timed_lines or not os.access(row.audio, os.F_OK):
            continue
        if not row.span:
            yield (
                f"line {row.line}: start and end are empty, but line {timed_lines[row.audio]} has "
                "them for the same recording; fill them in"
            )
        elif row.span[1] is None and row.span[0] < last_starts[row.audio]:
            yield f"line {row.line}: end is empty, but a later span follows it; fill it in"
        elif duration := read_duration(row.audio):
            latest_time = row.span[1] or row.span[0]
            if latest_time > duration * (1 + _OVERRUN_SHARE) + _OVERRUN_SECONDS:
                yield (
                    f"line {row.line}: the span reaches {latest_time:g} s, but {row.audio} lasts "
                    f"{duration:.1f} s; give seconds, or remove start and end if the clips are cut"
                )


def read_lattices(manifest: Manifest) -> list[list[Lattice]]:
    """Each row's. Rows that name one file take its lattices in order; a single row takes all."""
    found: dict[int, list[Lattice]] = {}
    inline = [row for row in manifest.rows if row.lattice[:1] in ("(", "")]
    lattices = parse_plf([row.lattice for row in inline])
    for row in inline:
        try:
            found[row.line] = [next(lattices)]
        except ValueError as error:
            place = f"{manifest.path}, line {row.line}"
            raise S2stError(f"{place}: {error}; write the lattice again") from error
    named = sorted((row for row in manifest.rows if row.line not in found), key=_file_name)
    for name, group in groupby(named, _file_name):
        rows, given = list(group), file_input(resolve_manifest_path(manifest.path, name))
        if given.kind != "lattices":
            raise S2stError(f"{given.path} is no lattice file; give .slf, .plf or .nbest")
        every = [lattice for chunk in given.read(lambda share: None) for lattice in chunk]
        if len(rows) not in (1, len(every)):
            raise S2stError(
                f"{given.path} has {len(every):,} lattices, but {len(rows):,} rows of "
                f"{manifest.path} name it; give one lattice for each"
            )
        for number, row in enumerate(rows):
            found[row.line] = every if len(rows) == 1 else [every[number]]
    return [found[row.line] for row in manifest.rows]


def _file_name(row: Row) -> str:
    return row.lattice
