"""A parallel corpus from two line-aligned files, or from one file that holds both sides."""

from collections.abc import Sequence
from pathlib import Path

from s2st_models.errors import S2stError
from s2st_models.files import OPENERS, read_lines
from s2st_models.tables.language_names import parse_language_tag
from s2st_mt.corpus.columns import read_columns
from s2st_mt.corpus.content import check_corpus_content
from s2st_mt.corpus.gettext import read_po
from s2st_mt.corpus.tmx import read_tmx

READERS = {
    ".tsv": read_columns,
    ".tab": read_columns,
    ".txt": read_columns,  # what Excel calls its TSV
    ".csv": read_columns,
    ".tmx": read_tmx,
    ".po": read_po,
}


def read_parallel(
    paths: Sequence[Path], source_language: str, target_language: str
) -> tuple[list[str], list[str]]:
    """Source and target lines, equally many. A pair with an empty side keeps its place."""
    names = " and ".join(map(str, paths))
    if len(paths) == 2:
        sources, targets = read_aligned(paths)
        side_names = list(map(str, paths))
    elif len(paths) == 1:
        pairs = _read_pairs(paths[0], *map(parse_language_tag, (source_language, target_language)))
        sources, targets = ([" ".join(pair[side].split()) for pair in pairs] for side in (0, 1))
        side_names = [f"the {role} in {paths[0]}" for role in ("source", "target")]
    else:
        raise S2stError(
            f"{len(paths)} files are no parallel corpus; "
            "give two line-aligned files, or one TSV, CSV, TMX or PO file"
        )
    if not any(s.strip() and t.strip() for s, t in zip(sources, targets, strict=True)):
        raise S2stError(f"there are no sentence pairs in {names}; give text with its translation")
    check_corpus_content((sources, targets), side_names, (source_language, target_language))
    return sources, targets


def read_aligned(paths: Sequence[Path]) -> list[list[str]]:
    return equally_long([read_lines(path) for path in paths], list(map(str, paths)))


def equally_long(texts: Sequence[list[str]], names: Sequence[str]) -> list[list[str]]:
    """Texts that must have equally many lines, apart from blank ones at the end."""
    count = min(map(len, texts))
    if any(str(line).strip() for lines in texts for line in lines[count:]):
        first = len(texts[0])
        other = next(n for n, lines in enumerate(texts) if len(lines) != first)
        raise S2stError(
            f"{names[0]} has {first:,} line{'s' * (first != 1)} but {names[other]} has "
            f"{len(texts[other]):,}; a parallel corpus needs one translation per line"
        )
    return [lines[:count] for lines in texts]


def _read_pairs(path: Path, source: str, target: str) -> list[tuple[str, str]]:
    suffix = (path.with_suffix("") if path.suffix.lower() in OPENERS else path).suffix.lower()
    if suffix not in READERS:
        raise S2stError(
            f"{path} is not a TSV, CSV, TMX or PO file; "
            "give one of those, or a second file with this one's translation, line by line"
        )
    return READERS[suffix](path, source, target)
