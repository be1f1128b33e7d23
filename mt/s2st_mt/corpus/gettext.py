"""Sentence pairs from a gettext PO catalogue."""

import re
from pathlib import Path

import polib

from s2st_models.errors import S2stError
from s2st_models.files import read_text
from s2st_models.tables.language_names import parse_language_tag

_FALSE_LINE_END = re.compile("[\v\f\x1c-\x1e\x85\u2028\u2029]")  # polib would break lines there


def read_po(path: Path, source: str, target: str) -> list[tuple[str, str]]:
    """The finished translations, turned round if the catalogue's language is the source."""
    try:
        # polib takes a path or the text itself; the line feed keeps a text from naming a file.
        catalogue = polib.pofile(_FALSE_LINE_END.sub(" ", read_text(path)) + "\n", encoding="utf-8")
    except OSError as error:
        raise S2stError(f"{path}: {error}; check it with `msgfmt --check`") from error
    language = parse_language_tag(catalogue.metadata.get("Language", "")) or target
    if language not in (source, target):
        raise S2stError(f"{path} translates into {language}; give that as --from or --to")
    pairs = []
    for entry in catalogue.translated_entries():
        forms = [text for _, text in sorted(entry.msgstr_plural.items())] or [entry.msgstr]
        pairs.append((entry.msgid, forms[0]))
        if entry.msgid_plural:
            pairs.append((entry.msgid_plural, forms[:2][-1]))
    return pairs if language == target else [pair[::-1] for pair in pairs]
