"""Written numbers as words, for the voice. Codes and addresses are left to the synthesiser."""

import re
from decimal import Decimal

from s2st_models.numbers.names import cardinal, digit_by_digit, gender_of, ordinal, year
from s2st_models.numbers.notation import (
    DECADE,
    LABELS,
    NUMERIC_DATE,
    ORDINAL,
    ROMAN_VALUES,
    TIME,
    read_digits,
)
from s2st_models.numbers.numerals import DECADES, MILLION, NUMERALS
from s2st_models.text.folding import fold

_NUMBER = re.compile(
    r"""(?<![^\s(\[¿¡"'“‘«—]) (?P<minus>[-−])? (?P<before>[$£€]\ ?)?
    (?P<digits> [0-9]++ (?:[.,:/–-][0-9]++ | \ 0[0-9]{2}\b)*+ (?:\.?[ºª]|\.?er|st|nd|rd|th|s)? )
    (?P<scale> \ (?:mil\ millones|mil|[mb]ill[oó]n(?:es)?|thousand|(?:[mb]|tr)illion)\b )?
    (?P<after> \ ?% | \ ?[$£€](?!\ ?[0-9]) )? (?![\w@/]|\.\w)""",
    re.VERBOSE,
)
_CENTURY = re.compile(r"(?<=\b[Ss]iglo )[IVX]+\b")
_ISO_DATE = re.compile(r"([0-9]{4})-([0-9]{2})-([0-9]{2})")
_LAST_WORD, _NEXT_WORD = re.compile(r"(\w*)\s*\Z"), re.compile(r" ?([^\W\d]*)")
_CURRENCIES = {
    "en": {
        "$": ("dollar", "dollars", "cent", "cents"),
        "£": ("pound", "pounds", "penny", "pence"),
        "€": ("euro", "euros", "cent", "cents"),
    },
    "es": {
        "$": ("dólar", "dólares", "centavo", "centavos"),
        "£": ("libra", "libras", "penique", "peniques"),
        "€": ("euro", "euros", "céntimo", "céntimos"),
    },
}
_WORDS = {
    "en": {"-": "minus", "%": "percent", ",": "point", ".": "point", "to": "to", "with": "and"},
    "es": {"-": "menos", "%": "por ciento", ",": "coma", ".": "punto", "to": "a", "with": "con"},
}


def say_numbers(text: str, language: str) -> str:
    """Text in other languages than English and Spanish is returned as it is."""
    if language not in NUMERALS:
        return text
    if language == "es":
        text = _CENTURY.sub(_century, text)
    return _NUMBER.sub(lambda match: _say(match, language) or match[0], text)


def _century(match: re.Match[str]) -> str:
    return cardinal(ROMAN_VALUES[match[0]], "es") if match[0] in ROMAN_VALUES else match[0]


def _say(match: re.Match[str], language: str) -> str | None:
    previous = _LAST_WORD.search(match.string, max(0, match.start() - 20), match.start())
    following = _NEXT_WORD.match(match.string, match.end())
    assert previous and following
    before, after = fold(previous[1]), fold(following[1])
    digits, scale = match["digits"].replace(" ", ""), (match["scale"] or "").strip()
    unit = (match["before"] or match["after"] or "").strip()
    said = None
    if not (unit or scale or match["minus"]):
        said = _label(digits, language, before, after)
    if not said and unit in _CURRENCIES[language]:
        return _signed(match, _money(digits, scale, unit, after, language), language)
    said = said or _amounts(digits, scale, "" if unit else after, language)
    if said and unit:
        said += f" {_WORDS[language]['%']}"
    return _signed(match, said, language)


def _signed(match: re.Match[str], said: str | None, language: str) -> str | None:
    return f"{_WORDS[language]['-']} {said}" if said and match["minus"] else said


def _label(digits: str, language: str, before: str, after: str) -> str | None:
    """A number that names rather than counts: an ordinal, a date, a time or a code."""
    if match := ORDINAL[language].fullmatch(digits):
        return ordinal(int(match[1]), language, match[2], after)
    if match := TIME.fullmatch(digits):
        return _time(int(match[1]), int(match[2]), language, after)
    if date := _date(digits, language):
        return date
    if language == "en" and (english := _english_calendar(digits, before, after)):
        return english
    labelled = before in LABELS
    if digits.isdigit():
        long = len(digits) > 4 and not digits.endswith("00")
        if long or len(digits) > 15 or (len(digits) > 1 and digits[0] == "0"):
            return digit_by_digit(digits, language)
        return cardinal(int(digits), language) if labelled else None
    if re.fullmatch(r"[0-9]{3}-[0-9]{4}|[0-9]+(?:-[0-9]+){2,}", digits):
        return ", ".join(digit_by_digit(group, language) for group in digits.split("-"))
    dotted = re.fullmatch(r"[0-9]{1,4}(?:\.(?:0|[1-9][0-9]{0,3}))+", digits)
    if dotted and (labelled or read_digits(digits, language) is None):
        parts = (cardinal(int(part), language) for part in digits.split("."))
        return f" {_WORDS[language]['.']} ".join(parts)
    return None


def _english_calendar(digits: str, before: str, after: str) -> str | None:
    months = NUMERALS["en"].months
    if (decade := DECADE.fullmatch(digits)) and int(decade[2]) in DECADES:
        century = f"{cardinal(int(decade[1]), 'en')} " if decade[1] else ""
        return century + DECADES[int(decade[2])][0]
    if re.fullmatch("1[1-9][0-9]{2}|20[0-9]{2}", digits):
        return year(int(digits), "en")
    if re.fullmatch("[1-9]|[12][0-9]|3[01]", digits):
        if before in months:
            return ordinal(int(digits), "en")
        if after in months - {"may", "march"}:
            return f"{ordinal(int(digits), 'en')} of"
    return None


def _date(digits: str, language: str) -> str | None:
    if match := _ISO_DATE.fullmatch(digits):
        number, month, day = map(int, match.groups())
    elif match := NUMERIC_DATE.fullmatch(digits):
        day, month, number = int(match[1]), int(match[3]), int(match[4])
        if month > 12 or (language == "en" and day <= 12):
            day, month = month, day
    else:
        return None
    if not (0 < month <= 12 and 0 < day <= 31):
        return None
    name = NUMERALS[language].month_names[month - 1]
    if language == "es":
        return f"{cardinal(day, 'es')} de {name} de {year(number, 'es')}"
    return f"{name} {ordinal(day, 'en')}, {year(number, 'en')}"


def _time(hour: int, minutes: int, language: str, after: str) -> str:
    if language == "es":
        said = cardinal(hour, "es", "f")
        return f"{said} y {cardinal(minutes, 'es')}" if minutes else said
    said = cardinal(hour, "en")
    if minutes:
        return f"{said} {'oh ' * (minutes < 10)}{cardinal(minutes, 'en')}"
    if after in ("a", "am", "p", "pm"):
        return said
    return f"{said} o'clock" if 0 < hour <= 12 else f"{said} hundred"


def _money(digits: str, scale: str, sign: str, after: str, language: str) -> str | None:
    one, several, cent, cents = _CURRENCIES[language][sign]
    value = read_digits(digits, language)
    if value is not None and not scale and value.as_tuple().exponent == -2:
        whole, part = divmod(int(value * 100), 100)
        large = _counted(whole, one if whole == 1 else several, language)
        small = _counted(part, cent if part == 1 else cents, language)
        if whole and part:
            return f"{large} {_WORDS[language]['with']} {small}"
        return small if part else large
    name = one if value == 1 and not scale else several
    if not (said := _amounts(digits, scale, fold(name), language)):
        return None
    if after in ("de", fold(name)) and (scale or after != "de"):  # the text names the currency
        return said
    return f"{said} de {name}" if said.endswith(("llón", "llones")) else f"{said} {name}"


def _counted(count: int, noun: str, language: str) -> str:
    return f"{cardinal(count, language, gender_of(fold(noun), count))} {noun}"


def _amounts(digits: str, scale: str, noun: str, language: str) -> str | None:
    """One amount, or a range of two."""
    ends = re.split("[-–]", digits)
    values = [value for end in ends if (value := read_digits(end, language)) is not None]
    if len(ends) > 2 or len(values) < len(ends):
        return None
    if len(ends) == 2 and all(re.fullmatch("(19|20)[0-9]{2}", end) for end in ends):
        said = [year(int(value), language) for value in values]
    else:
        said = [_amount(value, scale, noun, language) for value in values]
    link = f" {_WORDS[language]['to']} "
    return f"{link.join(said)} {scale}".rstrip()


def _amount(value: Decimal, scale: str, noun: str, language: str) -> str:
    whole, _, fraction = format(value, "f").partition(".")
    if not fraction:
        gender = gender_of(noun, int(whole))
        if scale:
            large = NUMERALS[language].scales.get(fold(scale), MILLION) >= MILLION
            gender = "m" if large else gender_of(noun, 2) or "m"
        return cardinal(int(whole), language, gender)
    if language == "es" and len(fraction) == 2 and fraction[0] != "0":
        decimals = cardinal(int(fraction), language)
    else:
        decimals = digit_by_digit(fraction, language)
    return f"{cardinal(int(whole), language)} {_WORDS[language][',']} {decimals}"
