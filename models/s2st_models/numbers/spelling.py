"""The ways a translation may write a number, as lower-case tokens."""

from decimal import Decimal
from functools import lru_cache

from s2st_models.numbers.notation import write_digits, write_ordinal
from s2st_models.numbers.numerals import DECADES, NUMERALS, THOUSAND

_SYNONYMS = {
    "en": {
        0: "no nil none",
        1: "a an single once first",
        2: "both twice couple pair double",
        3: "thrice triple",
        12: "dozen noon midnight",
        15: "fortnight",
        100: "hundred",
        THOUSAND: "thousand",
    },
    "es": {
        0: "ningún ninguna ninguno nulo nula",
        1: "primero primer primera",
        2: "ambos ambas par doble",
        3: "triple",
        12: "docena mediodía medianoche",
        100: "centenar",
        THOUSAND: "mil millar",
    },
}
_FRACTIONS = {"en": {4: "quarter"}, "es": {3: "tercio terceros", 4: "trimestre"}}


def spell(value: int, language: str) -> tuple[str, ...] | None:
    """In words, if that is short and needs no agreement."""
    numerals = NUMERALS[language]
    names = numerals.cardinal_names
    if language == "es" and ((value % 10 == 1 and value != 11) or 100 < value < THOUSAND):
        return None
    if value in names:
        return (names[value][0],)
    if value < 100:
        return (
            names[value - value % 10][0],
            "y" if language == "es" else "@-@",
            names[value % 10][0],
        )
    if language == "es" and value == THOUSAND:
        return ("mil",)
    for scale in sorted(numerals.scale_names, reverse=True):
        if value >= scale:
            count = spell(value // scale, language) if value % scale == 0 else None
            return count and (*count, numerals.scale_names[scale][0])
    return None


@lru_cache(4096)
def cardinal_forms(value: int, language: str) -> frozenset[str]:
    numerals = NUMERALS[language]
    forms = {str(value), write_digits(Decimal(value), language)}
    forms.update(numerals.cardinal_names.get(value, ()), _SYNONYMS[language].get(value, "").split())
    if language == "en":
        forms.add(write_ordinal(value, "en"))  # el 3 de mayo
        if value > 2:
            forms.update(numerals.ordinal_names.get(value, ()))
    return frozenset(forms)


def decade_forms(value: int) -> frozenset[str]:
    """In English."""
    return frozenset([f"{value}s", f"'{value}s", f"19{value}s", *DECADES.get(value % 100, ())])


@lru_cache(4096)
def ordinal_forms(value: int, language: str) -> frozenset[str]:
    numerals = NUMERALS[language]
    forms = {str(value), write_ordinal(value, language)}
    forms.update(numerals.ordinal_names.get(value, ()), _FRACTIONS[language].get(value, "").split())
    forms.update(numerals.cardinal_names.get(value, ())[:1])
    if language == "es":
        endings = "º", "ª", "°", "o", "a", "er", "ro", "ra", "do", "da", "to", "ta"
        forms.update(f"{value}{dot}{ending}" for dot in ("", ".") for ending in endings)
    return frozenset(forms)
