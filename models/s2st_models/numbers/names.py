"""Values as words. num2words spells them; Spanish agreement and ordinals are added here."""

import re
from typing import Literal, TypeAlias

from s2st_models.numbers.numerals import NUMERALS, SPANISH, word_set

Gender: TypeAlias = Literal["m", "f", ""]  # of the noun that is counted, if there is one

_FEMININE_ENDINGS = ("a", "as", "ion", "iones", "dad", "dades", "tad", "tades", "tud", "tudes")
_FEMININE = word_set(
    "vez veces mujer mujeres noche noches tarde tardes parte partes clase clases calle calles "
    "madre madres ley leyes red redes flor flores foto fotos mano manos moto motos imagen "
    "imagenes razon razones llave llaves serie series especie especies muerte muertes frase "
    "frases fuente fuentes base bases fase fases luz luces voz voces nave naves pared paredes"
)
_MASCULINE = re.compile(
    r"(?:dia|mapa|planeta|problema|sistema|programa|tema|idioma|poema|clima|sintoma|sofa|"
    r"\w+ista|atleta|poeta|avion|avione|camion|camione)s?"
)
_NOT_NOUNS = word_set(
    "a al con contra de del desde e el en entre era es esta fue ha hacia hasta la las lo los mas "
    "menos no o para pero por que se si sin sobre tras u y ya"
)


def gender_of(noun: str, count: int) -> Gender:
    """Guessed from the ending of a folded Spanish word."""
    if not noun or noun in _NOT_NOUNS or (count != 1 and not noun.endswith("s")):
        return ""
    feminine = noun in _FEMININE or noun.endswith(_FEMININE_ENDINGS)
    return "f" if feminine and not _MASCULINE.fullmatch(noun) else "m"


def _spelled(value: int, language: str, kind: str = "cardinal") -> str:
    from num2words import num2words  # loads fifty languages, so only when there is a number

    return str(num2words(value, lang=language, to=kind)).replace(",", "")


def cardinal(value: int, language: str, gender: Gender = "") -> str:
    words = _spelled(value, language)
    if language != "es":
        return words
    if gender == "f":  # what counts millions stays masculine
        words = re.sub("ientos(?!.*llon)", "ientas", re.sub("uno$", "una", words))
    words = re.sub("uno(?= mil| bill)" + ("|uno$" if gender == "m" else ""), "un", words)
    return re.sub(r"veintiun\b", "veintiún", words)


def year(value: int, language: str) -> str:
    return _spelled(value, "en", "year") if language == "en" else cardinal(value, language)


def digit_by_digit(digits: str, language: str) -> str:
    return " ".join(NUMERALS[language].cardinal_names[int(digit)][0] for digit in digits)


def ordinal(value: int, language: str, ending: str = "º", noun: str = "") -> str:
    """`ending` is what was written after the digits."""
    if language == "en":
        return _spelled(value, "en", "ordinal")
    if not 0 < value <= 100:  # as most speakers do
        return cardinal(value, "es")
    parts = [value] if value in SPANISH.ordinal_names else [value - value % 10, value % 10]
    words = [SPANISH.ordinal_names[part][0] for part in parts]
    gender = gender_of(noun, 1)
    if ending[-1] in "ªa":
        return " ".join(f"{word[:-1]}a" for word in words)
    if (ending == "er" or gender == "m") and words[-1].endswith(("primero", "tercero")):
        words[-1] = words[-1][:-1]
    return " ".join(words)
