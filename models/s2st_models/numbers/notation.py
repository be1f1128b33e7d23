"""Numbers in digits: 1,500.25 in English is 1.500,25 in Spanish."""

import re
from decimal import Decimal

from s2st_models.numbers.numerals import BILLION, MILLION, NUMERALS, TRILLION

MOST_DIGITS = 15  # more make a code, not a quantity

ORDINAL = {
    "en": re.compile(r"([0-9]{1,4})(st|nd|rd|th)", re.IGNORECASE),
    "es": re.compile(r"([0-9]{1,4})\.?(º|ª|er|ro|ra|do|da|to|ta|(?<=\.)[oa°])"),
}
NUMERIC_DATE = re.compile(r"([0-9]{1,2})([/-])([0-9]{1,2})\2([0-9]{4}|(?<=/)[0-9]{2})")
TIME = re.compile(r"([01]?[0-9]|2[0-4]):([0-5][0-9])")
DECADE = re.compile(r"(1[0-9]|20)?([0-9]0)s")

_SWAP_MARKS = str.maketrans(".,", ",.")
_ENGLISH_FORM = re.compile(r"(?:[1-9][0-9]{0,2}(?:,[0-9]{3})+|0|[1-9][0-9]*|(?=\.))(?:\.[0-9]+)?")
_MEXICAN_THOUSANDS = re.compile(r"[1-9][0-9]{0,2},[0-9]{2}0")
_ADDRESS = re.compile(r"(?:(?:1?[0-9]{1,2}|2[0-5][0-9])\.){3}[12][0-9]{2}(?<!00)")  # IPv4
_ROMAN_UNITS = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"]

ROMAN = {value: "X" * (value // 10) + _ROMAN_UNITS[value % 10] for value in range(1, 40)}
ROMAN_VALUES = {letters: value for value, letters in ROMAN.items()}
# Before these, 2.1 and 1500 name something and are no quantities.
LABELS = frozenset(
    "version v release section chapter article paragraph figure fig table item rule step "
    "number code pin room flight extension zip phone call dial "
    "seccion capitulo articulo parrafo apartado figura tabla cuadro regla paso "
    "numero codigo clave habitacion vuelo postal telefono llama llame marca marque".split()
)


def read_digits(token: str, language: str) -> Decimal | None:
    """By the language's own convention, or if that gives no number, by the other one."""
    if _ADDRESS.fullmatch(token):
        return None
    forms = [token]
    if language == "es" and not _MEXICAN_THOUSANDS.fullmatch(token):
        forms.insert(0, token.translate(_SWAP_MARKS))
    elif language == "en":
        forms.append(token.translate(_SWAP_MARKS))
    for form in forms:
        if _ENGLISH_FORM.fullmatch(form) and sum(map(str.isdigit, form)) <= MOST_DIGITS:
            return Decimal(form.replace(",", ""))
    return None


def write_digits(value: Decimal | int, language: str, grouped: bool = True) -> str:
    text = format(Decimal(value), ",f" if grouped else "f")
    return text.translate(_SWAP_MARKS) if language == "es" else text


def write_scaled(value: Decimal | int, language: str) -> list[str]:
    """2.5 billion, or 2.500 millones."""
    names = NUMERALS[language].scale_names
    for scale in (TRILLION, BILLION, MILLION):
        if scale in names and value >= scale:
            count = (Decimal(value) / scale).normalize()
            return [write_digits(count, language), names[scale][-1 if count == 1 else 0]]
    return [write_digits(Decimal(value).normalize(), language)]


def write_ordinal(value: int, language: str, word: str = "o") -> str:
    """In Spanish, the ending follows that of the spoken `word`."""
    if language == "es":
        return f"{value}.{ {'a': 'ª', 'r': 'er'}.get(word[-1], 'º') }"
    endings = {} if value % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{value}{endings.get(value % 10, 'th')}"
