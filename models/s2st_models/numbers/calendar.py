"""Spoken years, dates and times of day."""

from s2st_models.numbers.grammar import Reading, Words
from s2st_models.numbers.notation import write_ordinal
from s2st_models.numbers.numerals import DECADES, word_set
from s2st_models.numbers.quantities import Found, is_labelled

_DECADES = {names[0]: value for value, names in DECADES.items()}
# After "fifteen twenty", these show two numbers: a guess, or so many twenty-dollar bills.
_COUNTED = word_set(
    "second seconds minute minutes hour hours day days week weeks month months year years times "
    "dollar dollars euro euros pound pounds cent cents percent per point people mile miles foot "
    "feet meter meters inch inches degrees "
    "segundos horas dias semanas meses anos veces dolares euros pesos personas coma"
)
_BEFORE_YEAR = word_set("in year since of")
_BEFORE_DAY = word_set("on of by until till since from is 's was before after for to dated")
_BEFORE_TIME = _BEFORE_DAY - {"on", "of", "dated"} | word_set(
    "at around about between and almost nearly already now only past"
)
_MONTHS_THAT_ARE_VERBS = ("may", "march")
_HALVES = {
    "a.m.": ("a m", "am", "a.m.", "a. m."),
    "p.m.": ("p m", "pm", "p.m.", "p. m."),
}
_PARTS_OF_DAY = ("in the morning", "in the afternoon", "in the evening", "at night", "tonight")


def english_year(words: Words, at: int) -> Found | None:
    century = words.value(at)
    if 10 <= century <= 20 and words[at + 1] in _DECADES:
        return Found(at + 2, f"{century}{_DECADES[words[at + 1]]}s")
    if not (year := _paired_year(words, at)):
        return None
    if words[at - 1] not in _BEFORE_YEAR and words[at - 1] not in words.numerals.months:
        counting = year.value % 100 == century + 1 and (century < 19 or words.value(at - 1) > 0)
        counting &= words[at - 1] not in _BEFORE_DAY
        if counting or (century <= 12 and year.value % 100 < 60):
            return None
    return Found(year.stop, str(year.value))


def english_date(words: Words, at: int) -> Found | None:
    """March twenty first, with or without a year."""
    month = words[at]
    if month not in words.numerals.months:
        return None
    start = at + 1 + (words[at + 1] == "the")
    ordinal = words.ordinal(start)
    day = ordinal or words.below_hundred(start)
    if not day or day.value > 31 or words.scale(day.stop) or (not ordinal and start > at + 1):
        return None
    if year := _year(words, day.stop):
        return Found(year.stop, f"{month.title()} {day.value}, {year.value}")
    expected = words[at - 1] in _BEFORE_DAY
    if ordinal:
        doubtful = month in _MONTHS_THAT_ARE_VERBS and day.value < 3 and words[day.stop] != ""
        if doubtful and not expected:  # you may first ask
            return None
    elif words[at - 1] != "on" or _paired_year(words, start) or _counts(words, day.stop):
        return None
    return Found(day.stop, f"{month.title()} {day.value}")


def english_day_of_month(words: Words, at: int) -> Found | None:
    """The twenty first of March."""
    day = words.ordinal(at)
    if not day or day.value > 31 or words[day.stop] != "of":
        return None
    if (month := words[day.stop + 1]) not in words.numerals.months:
        return None
    return Found(day.stop + 2, f"{write_ordinal(day.value, 'en')} of {month.title()}")


def english_time(words: Words, at: int) -> Found | None:
    hour = words.value(at)
    if not 0 < hour <= 20:
        return None
    minutes = _pair(words, at + 1)
    if minutes and (minutes.value > 59 or _counts(words, minutes.stop)):
        return None
    stop = minutes.stop if minutes else at + 1
    written = f"{hour}:{minutes.value:02}" if minutes else str(hour)
    for half, spoken in _HALVES.items():
        if hour <= 12 and (end := words.after(stop, *spoken)):
            return Found(end, f"{written} {half}")
    expected = words[at - 1] == "at" or (
        hour <= 12 and (words[at - 1] in _BEFORE_TIME or words.after(stop, *_PARTS_OF_DAY))
    )
    if minutes and expected and not is_labelled(words, at):
        return Found(stop, written)
    return None


def english_label(words: Words, at: int) -> Found | None:
    """Room two fifteen."""
    rest = _pair(words, at + 1) if is_labelled(words, at) and 0 < words.value(at) <= 20 else None
    if rest and not _counts(words, rest.stop):
        return Found(rest.stop, f"{words.value(at)}{rest.value:02}")
    return None


def spanish_date(words: Words, at: int) -> Found | None:
    """The day alone; the month stays a word and the year is an ordinary number."""
    day = Reading(1, at + 1) if words[at] == "primero" else words.below_hundred(at)
    if not day or day.value > 31 or words[day.stop] != "de" or words[at] in ("un", "una"):
        return None
    return Found(day.stop, str(day.value)) if words[day.stop + 1] in words.numerals.months else None


def spanish_time(words: Words, at: int) -> Found | None:
    """Las tres y veinte, las quince cero cinco."""
    hour = words.value(at)
    if not 0 <= hour <= 24 or words[at - 1] != ("la" if hour == 1 else "las"):
        return None
    if words[at + 1] == "y" and words[at + 2] not in ("un", "una"):
        minutes = words.below_hundred(at + 2)
        if minutes and words[at - 2] == "entre" and words[minutes.stop] != "y":
            return None
    else:
        minutes = _pair(words, at + 1)
    if not minutes or minutes.value > 59 or _counts(words, minutes.stop):
        return None
    return Found(minutes.stop + (words[minutes.stop] == "minutos"), f"{hour}:{minutes.value:02}")


def _pair(words: Words, at: int) -> Reading | None:
    """Two digits as in a year or a time: oh five, ninety five."""
    digits = words.digits(at)[:2]
    if len(digits) == 2 and digits[0] == "0":
        return Reading(int(digits), at + 2)
    return words.below_hundred(at) if words.value(at) >= 10 else None


def _paired_year(words: Words, at: int) -> Reading | None:
    century = words.value(at)
    rest = _pair(words, at + 1) if 10 <= century <= 20 else None
    if rest and not _counts(
        words, rest.stop, surely=words[at - 1] in _BEFORE_YEAR or century == 19
    ):
        return Reading(100 * century + rest.value, rest.stop)
    return None


def _year(words: Words, at: int) -> Reading | None:
    year = _paired_year(words, at) or words.cardinal(at)
    return year if year and 1000 <= year.value <= 2100 else None


def _counts(words: Words, at: int, surely: bool = False) -> bool:
    """Whether the number before this word counts it. A sure year may stand before `people`."""
    if surely and words[at] == "people":
        return False
    return words[at] in _COUNTED or words.scale(at) > 0
