"""Making an exported lattice translate exactly as the recording that it came from."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING

from s2st.chain.coupling import Coupling, coupled
from s2st_models.lattice.graph import Lattice, Provenance
from s2st_models.lattice.paths import best_path
from s2st_models.speech.sentence import Kind, Sentence, Unit
from s2st_mt.source.reading import Transcribed

if TYPE_CHECKING:
    from s2st_mt.options import Options
    from s2st_mt.translation import Translation
    from s2st_mt.translator import Translator


def attach_provenance(lattice: Lattice, sentence: Sentence, recognizer_family: str) -> Lattice:
    """Return `lattice` with the `Provenance` that the SLF writer exports."""
    units = [[unit.kind.name.lower(), unit.written, unit.heard] for unit in sentence.units]
    document = {"capitalized": sentence.capitalized, "units": units}
    sentence_json = json.dumps(document, ensure_ascii=False, separators=(",", ":"))
    return replace(lattice, provenance=Provenance(recognizer_family, sentence_json))


def restore_sentence(lattice: Lattice) -> Lattice | Transcribed:
    """Pair `lattice` with its exported sentence.

    Return it alone if it has none, or if the sentence is malformed or is no longer the best path,
    as after rescoring by another program.
    """
    if not lattice.provenance or not (sentence := _parse_sentence(lattice.provenance)):
        return lattice
    recognized_words = [word for unit in sentence.units for word in unit.heard]
    is_best_path = _join_letters(recognized_words) == _join_letters(best_path(lattice).words)
    return Transcribed(lattice, sentence) if recognized_words and is_best_path else lattice


def get_recognizer_family(lattice: Lattice) -> str | None:
    return lattice.provenance.recognizer_family if lattice.provenance else None


def translate_lattices(
    translator: Translator,
    lattices: Sequence[Lattice],
    coupling: Coupling,
    options: Options,
    jobs: int,
) -> list[Translation]:
    """Translate `lattices` from files, each with the weights for the recogniser that made it."""
    translations = []
    for family, group in groupby(lattices, get_recognizer_family):
        items = [coupled(restore_sentence(lattice), coupling) for lattice in group]
        weighted_translator = translator.hearing(family) if family else translator
        translations += weighted_translator.translate(items, options, jobs)
    return translations


def _parse_sentence(provenance: Provenance) -> Sentence | None:
    try:
        document = json.loads(provenance.sentence_json)
        units = [
            Unit(Kind[kind.upper()], _check_tokens(written), _check_tokens(heard))
            for kind, written, heard in document["units"]
        ]
        sentence = Sentence(units, bool(document["capitalized"]))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None
    is_valid = all(unit.written and bool(unit.heard) != (unit.kind is Kind.MARK) for unit in units)
    return sentence if is_valid else None


def _check_tokens(tokens: object) -> list[str]:
    if not isinstance(tokens, list) or not all(isinstance(t, str) and t.strip() for t in tokens):
        raise TypeError(f"expected a list of tokens, got {tokens!r}")
    return tokens


def _join_letters(words: Iterable[str]) -> str:
    return "".join(filter(str.isalnum, "".join(words).casefold()))
