"""Spoken quantities, which both languages build alike: counts, decimals, percentages, money."""

from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from s2st_models.numbers.grammar import Words
from s2st_models.numbers.notation import LABELS, write_digits, write_ordinal, write_scaled
from s2st_models.numbers.numerals import MILLION, THOUSAND, word_set

LARGEST_WORD = 12  # writers spell out numbers up to here, and round ones

_POINTS = {"en": ("point",), "es": ("coma", "punto")}
_PERCENT = ("percent", "per cent", "por ciento", "por cien", "porciento")
RANGE_LINKS = word_set("and to or y a al o")
_SIGNS = {"dollar": "$", "dollars": "$", "pound": "£", "pounds": "£"}
_CURRENCIES = word_set("euro euros dolar dolares peso pesos libra libras") | _SIGNS.keys()
_CENTS = word_set("cent cents pence penny centavo centavos centimo centimos")
_BEFORE_YEARS = word_set("in year since until en ano desde hasta")
# Without one of these after it, "at one point two" begins "at one point two men came".
_UNITS = word_set("meters metres miles kilometers kilometres degrees seconds volts times")
_SPELLINGS = {"dolar": "dólares", "dolares": "dólares"}


class Found(NamedTuple):
    stop: int
    written: str | None  # None leaves the words as they are


class Amount(NamedTuple):
    value: Decimal
    stop: int
    scaled: bool  # whether it ends in a word like million, which is written too

    def written(self, language: str) -> str:
        if self.scaled:
            return " ".join(write_scaled(self.value, language))
        return write_digits(self.value, language)


def digit_string(words: Words, at: int) -> Found | None:
    digits = words.digits(at)
    if words.scale(at + len(digits)):
        digits = digits[:-1]
    labelled = is_labelled(words, at)
    if len(digits) < 3 or (words.value(at) < 0 and not labelled and len(digits) < 5):
        return None
    counting = {int(b) - int(a) for a, b in pairwise(digits)} in ({1}, {-1})
    exclaiming = all(words.value(at + n) < 0 for n in range(len(digits)))
    return Found(at + len(digits), None if (counting and not labelled) or exclaiming else digits)


def is_labelled(words: Words, at: int) -> bool:
    """Room ..., the code is ..., mi número es el ..."""
    while words[at - 1] in ("is", "es", "el", "al"):
        at -= 1
    return words[at - 1] in LABELS


def version(words: Words, at: int) -> Found | None:
    """Two point three point one, or after a word like version, two point ten."""
    parts: list[str] = []
    stop = at - 1
    while not parts or words[stop] in ("point", "dot", "punto"):
        if not (part := words.cardinal(stop + 1)):
            break
        parts.append(str(part.value))
        stop, end = part.stop, part.stop
    if len(parts) > 2 or (len(parts) == 2 and words[at - 1] in LABELS and not words.digits(end)):
        return Found(end, ".".join(parts))
    return None


def ordinal(words: Words, at: int) -> Found | None:
    if not (number := words.ordinal(at)):
        return None
    if number.value <= LARGEST_WORD:
        return Found(number.stop, None)
    return Found(number.stop, write_ordinal(number.value, words.language, words[number.stop - 1]))


def quantity(words: Words, at: int) -> Found | None:
    if not (amount := read_amount(words, at)):
        return None
    written = amount.written(words.language)
    if stop := words.after(amount.stop, *_PERCENT):
        return Found(stop, f"{written}%")
    if money := _money(words, at, amount):
        return money
    if _is_everyday(words, at, amount) and not _opens_range_of_percentages(words, amount.stop):
        return Found(amount.stop, None)
    if _needs_no_separator(words, at, amount):
        written = write_digits(amount.value, words.language, grouped=False)
    return Found(amount.stop, written)


def read_amount(words: Words, at: int) -> Amount | None:
    if not (whole := words.cardinal(at)):
        return None
    scale = words.scale(whole.stop - 1)
    if scale >= MILLION and (stop := words.after(whole.stop, "y medio")):
        return Amount(Decimal(whole.value + scale // 2), stop, True)
    fraction, stop = _fraction(words, whole.stop)
    if (end := words.after(whole.stop, "and a half")) and words.scale(end) >= MILLION:
        fraction, stop = "5", end
    if fraction:
        value, factor = Decimal(f"{whole.value}.{fraction}"), 1
        while words.scale(stop) > max(factor, 100):
            factor, stop = factor * words.scale(stop), stop + 1
        plain = factor == 1 and len(fraction) < 3 and not words.after(stop, *_PERCENT)
        if not (plain and words.after(at - 1, "at one point") and words[stop] not in _UNITS):
            return Amount(value * factor, stop, factor > 1)
    # Three thousand million stays in millions; one billion two million does not.
    greatest = all(words.scale(place) < scale for place in range(at, whole.stop - 1))
    return Amount(Decimal(whole.value), whole.stop, scale >= MILLION and greatest)


def _fraction(words: Words, at: int) -> tuple[str, int]:
    """The digits after the decimal mark, said one by one or, after any zeros, as a number."""
    if words[at] not in _POINTS[words.language]:
        return "", at
    digits = words.digits(at + 1)
    stop = at + 1 + len(digits)
    is_article = words[stop] in ("un", "una") and words[stop + 1] not in ("por", "millones")
    if not digits.strip("0") and not is_article and (rest := words.below_thousand(stop)):
        digits, stop = digits + str(rest.value), rest.stop
    if words.scale(stop) == 100:
        return "", at
    if len(digits) == 3 and words.language == "es":  # 3,120 would read as thousands
        digits = digits.removesuffix("0")
    return digits, stop


def _money(words: Words, at: int, amount: Amount) -> Found | None:
    currency = words[amount.stop]
    if currency not in _CURRENCIES:
        return None
    stop = amount.stop + 1
    link = words[stop] if words[stop] in ("and", "con", "y") else ""
    cents = words.below_hundred(stop + bool(link))
    if cents and amount.value % 1 == 0 and not amount.scaled:
        named = words[cents.stop] in _CENTS
        if named or (link in ("", "con") and not words[cents.stop] and cents.value >= 10):
            written = write_digits(
                int(amount.value) + cents.value * Decimal("0.01"), words.language
            )
            if currency in _SIGNS:
                return Found(cents.stop + named, _SIGNS[currency] + written)
            plural = _SPELLINGS.get(currency, currency.removesuffix("s") + "s")
            return Found(cents.stop + named, f"{written} {plural}")
    if currency.startswith("dollar") and words[at] != "a" and amount.value != 1:
        return Found(stop, f"${amount.written('en')}")
    return None  # pounds may be a weight


def _is_everyday(words: Words, at: int, amount: Amount) -> bool:
    """Seven, twenty, a hundred, un millón."""
    if amount.value.as_tuple().exponent != 0:
        return False
    if amount.value <= LARGEST_WORD or (amount.value <= 100 and amount.value % 10 == 0):
        return True
    vague = words[at] in ("a", "un", "mil")
    return vague and all(words.scale(place) for place in range(at + 1, amount.stop))


def _opens_range_of_percentages(words: Words, at: int) -> bool:
    other = read_amount(words, at + 1) if words[at] in RANGE_LINKS else None
    return bool(other and words.after(other.stop, *_PERCENT))


def _needs_no_separator(words: Words, at: int, amount: Amount) -> bool:
    """Whatever may be a year or a code; without a separator, its value is right either way."""
    if amount.scaled or amount.value.as_tuple().exponent != 0:
        return False
    if is_labelled(words, at) and amount.value < 100 * THOUSAND:
        return True
    dated = words[at - 1] in _BEFORE_YEARS or not words.numerals.months.isdisjoint(
        [words[at - 1], words[at - 2]]
    )
    like_year = amount.value in (1900, 2000) or (10 < words.value(at) < 20 and amount.value < 2000)
    if like_year and not words[amount.stop].endswith(("s", "people", "men", "children")):
        return True
    return THOUSAND <= amount.value <= 2100 and (dated or amount.value % 100 != 0)
