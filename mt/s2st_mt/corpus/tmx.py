"""Sentence pairs from a translation memory in TMX."""

import io
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from s2st_models.errors import S2stError
from s2st_models.files import read_bytes
from s2st_models.tables.language_names import parse_language_tag

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
# These hold the original document's markup. One that stands alone may be a line break.
_MARKUP = {"bpt": "", "ept": "", "it": "", "ut": "", "ph": " "}


def read_tmx(path: Path, source: str, target: str) -> list[tuple[str, str]]:
    """The units that have both languages; of regional variants, the first."""
    pairs, languages = [], set[str]()
    try:
        for unit in _units(read_bytes(path)):
            languages.update(unit)
            if source in unit and target in unit:
                pairs.append((unit[source], unit[target]))
    except DefusedXmlException as error:
        raise S2stError(f"{path} defines XML entities; export it without them") from error
    except (ParseError, LookupError, ValueError, RecursionError) as error:
        raise S2stError(f"{path} is not readable XML ({error}); export it again") from error
    if languages and not pairs:
        raise S2stError(
            f"{path} has no unit in both {source} and {target}; "
            f"choose --from and --to among {', '.join(sorted(languages))}"
        )
    return pairs


def _units(data: bytes) -> Iterator[dict[str, str]]:
    language_of = cache(parse_language_tag)
    for _, element in iterparse(io.BytesIO(data.lstrip())):
        element.tag = element.tag.rpartition("}")[2].lower()
        if element.tag == "tu":
            yield {
                language_of(variant.get(_XML_LANG) or variant.get("lang", "")): _text(segment)
                for variant in reversed(element.findall("tuv"))
                for segment in variant.findall("seg")
            }
            element.clear()


def _text(element: Element) -> str:
    if element.tag in _MARKUP:
        return _MARKUP[element.tag]
    return (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)
