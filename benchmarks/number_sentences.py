"""Seeded sentences with numbers as a recogniser gives them, and how their values may be written.

Nothing here comes from the product: the words are num2words' and the digits are Python's.
"""

import random
import re
from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

from num2words import num2words

MONTHS = {
    "en": "january february march april may june july august september october november december",
    "es": "enero febrero marzo abril mayo junio julio agosto septiembre octubre "
    "noviembre diciembre",
}
SCALES = {
    "en": {10**6: "million", 10**9: "billion", 10**12: "trillion"},
    "es": {
        10**3: "mil",
        10**6: "mill(?:ón|ones)",
        10**9: "mil millones",
        10**12: "bill(?:ón|ones)",
    },
}
# The same sentence in English and Spanish; each {} names a kind of number.
TEMPLATES = [
    ("the library has {count} books", "la biblioteca tiene {count} libros"),
    ("we need {count} more workers", "necesitamos {count} trabajadores más"),
    ("did you really walk {count} kilometers", "de verdad caminaste {count} kilómetros"),
    ("they sold {count} cars and {count} trucks", "vendieron {count} coches y {count} camiones"),
    ("the country has {large} inhabitants", "el país tiene {large} de habitantes"),
    (
        "the government spent {large} euros in {year}",
        "el gobierno gastó {large} de euros en {year}",
    ),
    ("the box weighs {decimal} kilos", "la caja pesa {decimal} kilos"),
    ("the average was {decimal} last year", "el promedio fue de {decimal} el año pasado"),
    ("my grandmother was born in {year}", "mi abuela nació en {year}"),
    ("he lived here from {year} to {year}", "vivió aquí desde {year} hasta {year}"),
    ("the meeting is on {date}", "la reunión es el {date}"),
    ("they got married on {date} {year}", "se casaron el {date} de {year}"),
    ("the train leaves at {time}", "el tren sale a las {time}"),
    ("can you call me at {time} tomorrow", "puedes llamarme mañana a las {time}"),
    ("this shirt costs {money}", "esta camisa cuesta {money}"),
    ("i paid {money} for the ticket", "pagué {money} por el billete"),
    ("prices rose by {percent}", "los precios subieron un {percent}"),
    ("only {percent} of the students passed", "solo el {percent} de los alumnos aprobó"),
    ("my phone number is {digits}", "mi número de teléfono es el {digits}"),
    ("please enter the code {digits}", "por favor introduzca el código {digits}"),
    ("she lives on the {ordinal} floor", "ella vive en el {ordinal} piso"),
    ("today is our {ordinal} anniversary", "hoy es nuestro {ordinal} aniversario"),
]


class Number(NamedTuple):
    spoken: str
    value: Callable[[str], str]  # a pattern for its right renderings in a language
    unit: Callable[[str], str] = lambda language: ""


class Sentence(NamedTuple):
    spoken: str
    kinds: list[str]
    numbers: list[Number]

    def values_are_in(self, text: str, language: str) -> bool:
        """Each whole, with no further digits or scale word to change it."""
        scale = "|".join(SCALES[language].values())
        return all(
            re.search(
                rf"(?<![\w.,:-])(?:{value(language)})(?![\w-]|[.,:]\d| (?:{scale})\b)", text, re.I
            )
            for _, value, _ in self.numbers
        )

    def units_are_in(self, text: str, language: str) -> bool:
        return all(re.search(unit(language), text, re.I) for _, _, unit in self.numbers)


def _words(value: int, language: str, kind: str = "cardinal") -> str:
    words = re.sub("[-,]", " ", num2words(value, lang=language, to=kind))
    return " ".join(words.replace("uno mil", "un mil").replace("veintiun ", "veintiún ").split())


def _before_noun(words: str) -> str:
    return re.sub("uno$", "un", words.replace("veintiuno", "veintiún"))


def _digits(value: Decimal | int, language: str) -> str:
    whole, _, fraction = f"{Decimal(value):,f}".partition(".")
    group, point = (",?", r"\.") if language == "en" else (r"\.?", ",")
    return whole.replace(",", group) + (point + fraction if fraction else "")


def _whole(value: int) -> Callable[[str], str]:
    def pattern(language: str) -> str:
        words = _words(value, language)
        forms = [_digits(value, language), _before_noun(words), words.replace(" ", "[ -]")]
        if words in ("one hundred", "one thousand", "one million"):
            forms.append(words.removeprefix("one "))
        for scale, name in SCALES[language].items():
            if value >= scale:
                forms.append(f"{_digits((Decimal(value) / scale).normalize(), language)} {name}")
        return "|".join(forms)

    return pattern


def _count(rng: random.Random, language: str) -> Number:
    value = rng.randrange(2, 10 ** rng.randint(1, 7))
    value = max(2, round(value, -rng.choice([0, 0, len(str(value)) - 1])))
    words = re.sub("(llón|llones)$", r"\1 de", _before_noun(_words(value, language)))
    return Number(words.replace(" and", "") if rng.random() < 0.5 else words, _whole(value))


def _large(rng: random.Random, language: str) -> Number:
    count, scale = rng.randrange(2, 10 ** rng.randint(1, 3)), rng.choice([10**6, 10**9, 10**12])
    if count > 99 or rng.random() < 0.6:
        words = re.sub("uno bill", "un bill", _words(count * scale, language))
        return Number(words.replace("veintiun ", "veintiún "), _whole(count * scale))
    tenths = rng.randint(2, 9)
    point = "point" if language == "en" else "coma"
    name = re.sub(r"\(.*\)", "ones", SCALES[language][scale])
    spoken = f"{_words(count, language)} {point} {_words(tenths, language)} {name}"
    return Number(spoken, _whole(count * scale + tenths * scale // 10))


def _decimal(rng: random.Random, language: str) -> Number:
    whole, fraction = rng.randrange(10 ** rng.randint(1, 4)), f"{rng.randint(1, 99):02}".rstrip("0")
    if language == "es" and fraction[0] != "0":
        decimals = _words(int(fraction), "es")
    else:
        decimals = " ".join(_words(int(digit), language) for digit in fraction)
    spoken = f"{_words(whole, language)} {'point' if language == 'en' else 'coma'} {decimals}"
    return Number(spoken, lambda language: _digits(Decimal(f"{whole}.{fraction}"), language))


def _year(rng: random.Random, language: str) -> Number:
    year = rng.randint(1700, 2050)
    return Number(_words(year, language, "year"), lambda language: str(year))


def _date(rng: random.Random, language: str) -> Number:
    day, month = rng.randint(1, 28), rng.randrange(12)
    name = MONTHS[language].split()[month]
    if language == "es":
        spoken = f"{_words(day, 'es')} de {name}"
    else:
        nth = _words(day, "en", "ordinal")
        spoken = rng.choice([f"{name} {nth}", f"{name} the {nth}", f"the {nth} of {name}"])
    return Number(spoken, _nth(day), lambda language: MONTHS[language].split()[month])


def _nth(value: int) -> Callable[[str], str]:
    def pattern(language: str) -> str:
        words = _words(value, language, "ordinal").removesuffix("o") + "[oa]?"
        words += {11: "|undécim[oa]", 12: "|duodécim[oa]"}.get(value, "")
        return rf"{value}(?:st|nd|rd|th|\.?[ºª°oa]|\.?er)?|{words}|{_whole(value)(language)}"

    return pattern


def _ordinal(rng: random.Random, language: str) -> Number:
    value = rng.choice([*range(3, 11), *range(20, 40)] if language == "es" else range(3, 100))
    return Number(
        re.sub("(primer|tercer)o$", r"\1", _words(value, language, "ordinal")), _nth(value)
    )


def _time(rng: random.Random, language: str) -> Number:
    hour, minutes = rng.randint(2, 11), rng.randint(2, 59)
    link = " y " if language == "es" else " oh " if minutes < 10 else " "
    spoken = _words(hour, language) + link + _words(minutes, language)
    clock = f"0?{hour}[:.]{minutes:02}"
    if minutes == 30:
        clock += f"|{_words(hour, 'es')} y media|half past {_words(hour, 'en')}"
    if rng.random() < 0.5:
        return Number(spoken, lambda language: clock)
    return Number(
        spoken + (" p m" if language == "en" else " de la tarde"),
        lambda language: f"{clock}|{hour + 12}[:.]{minutes:02}",
        lambda language: rf"p\.? ?m|tarde|noche|afternoon|evening|{hour + 12}[:.]",
    )


def _money(rng: random.Random, language: str) -> Number:
    whole, cents = rng.randrange(2, 10 ** rng.randint(1, 4)), rng.choice([0, rng.randint(2, 99)])
    names = ("dollars", "and", "cents") if language == "en" else ("dólares", "con", "centavos")
    spoken = f"{_before_noun(_words(whole, language))} {names[0]}"
    if cents:
        spoken += f" {names[1]} {_before_noun(_words(cents, language))} {names[2]}"
    exact = Decimal(f"{whole}.{cents:02}")
    value = (lambda language: _digits(exact, language)) if cents else _whole(whole)
    return Number(spoken, value, lambda language: r"\$|d[oó]ll?ar|usd")


def _percent(rng: random.Random, language: str) -> Number:
    value = rng.randint(2, 99)
    number = rng.choice([Number(_words(value, language), _whole(value)), _decimal(rng, language)])
    spoken = number.spoken + (" percent" if language == "en" else " por ciento")
    return Number(spoken, number.value, lambda language: "%|per ?cent|por ciento")


def _digit_string(rng: random.Random, language: str) -> Number:
    digits = "".join(rng.choices("0123456789", k=rng.randint(4, 9)))
    spoken = " ".join(_words(int(digit), language) for digit in digits)
    return Number(spoken.replace("zero", rng.choice(["zero", "oh"])), lambda language: digits)


KINDS = {
    "count": _count,
    "large": _large,
    "decimal": _decimal,
    "year": _year,
    "date": _date,
    "ordinal": _ordinal,
    "time": _time,
    "money": _money,
    "percent": _percent,
    "digits": _digit_string,
}


def generate(language: str, count: int, seed: int) -> list[Sentence]:
    rng, sentences = random.Random(seed), []
    for _ in range(count):
        template = rng.choice(TEMPLATES)[language == "es"]
        kinds = re.findall(r"{(\w+)}", template)
        numbers = [KINDS[kind](rng, language) for kind in kinds]
        spoken = re.sub(r"{\w+}", "{}", template).format(*(number.spoken for number in numbers))
        sentences.append(Sentence(spoken, kinds, numbers))
    return sentences
