"""What each number of a source sentence must become in its translation."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from s2st_models.numbers.grammar import Words
from s2st_models.numbers.notation import (
    DECADE,
    LABELS,
    NUMERIC_DATE,
    ORDINAL,
    ROMAN,
    ROMAN_VALUES,
    TIME,
    read_digits,
    write_digits,
    write_ordinal,
    write_scaled,
)
from s2st_models.numbers.numerals import BILLION, DECADES, MILLION, NUMERALS, THOUSAND, word_set
from s2st_models.numbers.quantities import RANGE_LINKS, read_amount
from s2st_models.numbers.spelling import cardinal_forms, decade_forms, ordinal_forms, spell

# A digit, or the mark of an address or a placeholder.
_LITERAL = re.compile(r"[0-9]|://|www\.|@[^\W_]\S*[^\W_]|[{}]|%[(a-z]|\$[A-Z_]|\.(?:com|org|net)\b")
_MEASURE = re.compile(r"([-+−~]?|[A-Z]{1,2}\$)([0-9.,]+)(?:([-–])([0-9.,]+))?([a-z°]{0,3}|°[CF])")
_SHORT_SCALES = {"bn": BILLION, "m": MILLION}
_CURRENCIES = {"$": "dólares", "£": "libras", "€": "euros"}
_HALVES = {
    "a.m.": word_set("am a. mañana madrugada morning"),
    "p.m.": word_set("pm p. tarde noche mediodía afternoon evening night"),
}
_DOTTED = {"am": "a.m.", "pm": "p.m."}
_BEFORE_DECADES = word_set("anos decada decenio los")
_PERCENT = word_set("ciento cien percent cent")
# More often an article, a pronoun, an adverb or a noun than a number.
_AMBIGUOUS = word_set("one first second uno un una primero primer primera segundo segunda cuarto")


class Carried(NamedTuple):
    start: int
    stop: int
    target_tokens: tuple[str, ...]
    also: frozenset[str] = frozenset()  # lower-case tokens, each as good as the target tokens


class _Demand(NamedTuple):
    stop: int
    target_tokens: Sequence[str]
    also: frozenset[str] = frozenset()


class _Number(NamedTuple):
    digits: Decimal
    factor: int
    stop: int


class _Sentence(Words):
    def __init__(self, tokens: Sequence[str], source: str, target: str) -> None:
        super().__init__(tokens, source)
        self.written = [tokens[place] for place in self.places]
        self.target = target


_SIGNS = {
    code: numerals.signs - _AMBIGUOUS | {"siglo", "siglos"} for code, numerals in NUMERALS.items()
}


def carry_numbers(tokens: Sequence[str], source: str, target: str) -> list[Carried]:
    """The numbers, codes and addresses among the tokens, in order and without overlap."""
    literal = _LITERAL.search(" ".join(tokens))
    if {source, target} != NUMERALS.keys():
        kept = enumerate(tokens) if literal else ()
        return [Carried(at, at + 1, (token,)) for at, token in kept if _LITERAL.search(token)]
    if not literal and _SIGNS[source].isdisjoint(map(str.lower, tokens)):
        return []
    if literal and source == "en":
        pairs = pairwise(["", *tokens])
        tokens = [_DOTTED.get(t.lower(), t) if before[-1:].isdigit() else t for before, t in pairs]
    sentence, carried, at = _Sentence(tokens, source, target), [], 0
    while at < len(sentence):
        word = sentence.written[at]
        rules = _WORD_RULES if word.isalpha() else _SYMBOL_RULES if literal else ()
        demand = next(filter(None, (rule(sentence, at) for rule in rules)), None)
        if demand and demand.target_tokens:
            span = sentence.token_span(at, demand.stop)
            carried.append(Carried(*span, tuple(demand.target_tokens), demand.also))
        at = demand.stop if demand else at + 1
    return carried


def _spelled(sentence: _Sentence, at: int) -> _Demand | None:
    word, target = sentence[at], sentence.target
    if word not in sentence.numerals.signs and not sentence.scale(at + 1):
        return None
    if (at and sentence.written[at][0].isupper()) or sentence[at - 1] == "war":  # part of a name
        return None
    if ordinal := sentence.ordinal(at):
        if ordinal.stop == at + 1 and word in _AMBIGUOUS:
            return None
        return _ordinal(sentence, at, ordinal.stop, ordinal.value, spelled=True)
    amount = read_amount(sentence, at)
    if not amount or amount.value == 1 or sentence.after(at - 1, "por ciento", "por cien"):
        return None
    if word == "a" and (sentence[at - 1] == "half" or sentence[at - 2] in ("quarter", "quarters")):
        return None
    if word == "mil" and sentence[at - 1] in ("varios", "varias", "cuantos"):
        return _Demand(amount.stop, ())
    if amount.value % 1 or amount.scaled:
        tokens = write_scaled(amount.value, target)
        if tokens[0] == "1":
            return _Demand(
                amount.stop, ["un" if target == "es" else "one", tokens[1]], frozenset(tokens[1:])
            )
        spelled = spell(int(amount.value), target) if amount.value % MILLION == 0 else None
        return _Demand(amount.stop, spelled or tokens)
    value = int(amount.value)
    digits = write_digits(value, target, grouped=value > 2100)
    forms = _whole_forms(sentence, at, value)
    if sentence[at - 1] == "las" or sentence[amount.stop] == "o'clock":
        forms |= _clock_forms(value, "00")
    return _Demand(amount.stop, spell(value, target) or [digits], forms)


def _whole_forms(sentence: _Sentence, at: int, value: int) -> frozenset[str]:
    forms = cardinal_forms(value, sentence.target)
    if THOUSAND < value <= 2100 and sentence[at] == str(value):  # a year takes no separator
        forms -= {write_digits(value, sentence.target)}
    if value % 10 == 0 and not _BEFORE_DECADES.isdisjoint(sentence[at - n] for n in (1, 2, 3)):
        return forms | decade_forms(value)
    return forms


def _roman_century(sentence: _Sentence, at: int) -> _Demand | None:
    if sentence[at - 1] in ("siglo", "siglos") and sentence.written[at] in ROMAN_VALUES:
        return _ordinal(sentence, at, at + 1, ROMAN_VALUES[sentence.written[at]])
    return None


def _written_ordinal(sentence: _Sentence, at: int) -> _Demand | None:
    match = ORDINAL[sentence.language].fullmatch(sentence.written[at])
    return match and _ordinal(sentence, at, at + 1, int(match[1]))


def _ordinal(sentence: _Sentence, at: int, stop: int, value: int, spelled: bool = False) -> _Demand:
    target = sentence.target
    near = sentence[at - 1], sentence[stop + (sentence[stop] == "of")]
    names = NUMERALS[target].ordinal_names
    if target == "es" and not sentence.numerals.months.isdisjoint(near):
        written = str(value)
    elif target == "es" and sentence[stop] in ("century", "centuries") and value in ROMAN:
        written = ROMAN[value]
    elif spelled and value in names:
        written = names[value][0]
    else:
        written = write_ordinal(value, target)
    forms = ordinal_forms(value, target)
    if value in ROMAN and sentence[at - 1] == "the" and sentence.written[at - 2].istitle():
        forms |= {ROMAN[value].lower()}  # Henry the eighth
    return _Demand(stop, [written], forms)


def _date(sentence: _Sentence, at: int) -> _Demand | None:
    """Day and month change places only if the one that is over 12 shows which is which."""
    if not (match := NUMERIC_DATE.fullmatch(sentence[at])):
        return None
    first, mark, second, year = match.groups()
    day, month = (second, first) if sentence.language == "en" else (first, second)
    swapped = 12 < int(day) <= 31 and 0 < int(month) <= 12
    return _Demand(at + 1, [mark.join((second, first, year)) if swapped else match[0]])


def _spelled_time(sentence: _Sentence, at: int) -> _Demand | None:
    """Word for word, "las dos y media" would be two and a half."""
    hour = sentence.value(at)
    if not 1 < hour <= 12 or sentence[at - 1] != "las" or sentence[at + 1] != "y":
        return None
    minutes = {"media": 30, "cuarto": 15}.get(sentence[at + 2])
    return _Demand(at + 3, [f"{hour}:{minutes}"], frozenset(["past"])) if minutes else None


def _time(sentence: _Sentence, at: int) -> _Demand | None:
    if not (clock := _clock(sentence, at)):
        return None
    hour, minutes = clock
    forms = _clock_forms(hour, minutes) | _day_clock_forms(sentence, at)
    if minutes == "00":
        forms |= cardinal_forms(hour, sentence.target)
    forms |= {"15": {"cuarto", "quarter"}, "30": {"media", "half"}}.get(minutes, set())
    return _Demand(at + 1, [sentence[at]], forms)


def _clock(sentence: _Sentence, at: int) -> tuple[int, str] | None:
    """The hour and minutes of 3:30, or of the 3 in 3 p.m."""
    match = TIME.fullmatch(sentence[at] + (":00" if sentence[at + 1] in _HALVES else ""))
    match = match or TIME.fullmatch(sentence[at])
    return (int(match[1]), match[2]) if match else None


def _clock_forms(hour: int, minutes: str) -> frozenset[str]:
    return frozenset(f"{hour:0{width}}{mark}{minutes}" for width in (1, 2) for mark in ":.")


def _day_clock_forms(sentence: _Sentence, at: int) -> frozenset[str]:
    """The time on a clock of 24 hours, which needs no a.m. or p.m."""
    clock, half = _clock(sentence, at), sentence[at + 1]
    if not clock or half not in _HALVES:
        return frozenset()
    return _clock_forms(clock[0] % 12 + 12 * (half == "p.m."), clock[1])


def _decade(sentence: _Sentence, at: int) -> _Demand | None:
    if sentence.language != "en" or not (match := DECADE.fullmatch(sentence[at])):
        return None
    forms = cardinal_forms(int(match[2]), "es") if int(match[2]) in DECADES else frozenset()
    return _Demand(at + 1, [match[0][:-1]], forms)


def _unit(sentence: _Sentence, at: int) -> _Demand | None:
    """What would change a number's meaning by going missing."""
    if not sentence[at - 1][-1:].isdigit():
        return None
    if sentence[at] == "%":
        return _Demand(at + 1, ["%"], _PERCENT)
    if sentence[at] in _HALVES:
        forms = _HALVES[sentence[at]] | _day_clock_forms(sentence, at - 1) - {sentence[at - 1]}
        return _Demand(at + 1, [sentence[at]], forms)
    return None


def _price(sentence: _Sentence, at: int) -> _Demand | None:
    """Spanish puts the currency after the amount."""
    if sentence.target != "es" or sentence[at] not in _CURRENCIES:
        return None
    amount = _quantity(sentence, at + 1)
    if not amount or len(amount.target_tokens) > 1 or amount.target_tokens[0] == "1":
        return None
    [digits] = amount.target_tokens
    return _Demand(amount.stop, [digits, _CURRENCIES[sentence[at]]], amount.also | {digits})


def _quantity(sentence: _Sentence, at: int) -> _Demand | None:
    if not (number := _written_number(sentence, at)):
        return None
    count, factor, stop = number
    token, target = sentence[at], sentence.target
    if factor >= MILLION:
        return _large(stop, count * factor, target)
    if shared := _shared_scale(sentence, number):
        return shared
    if factor == 1 and _is_label(sentence, at, count):
        return _Demand(stop, [token])
    value = (count * factor).normalize() if factor > 1 else count
    grouped = stop > at + 1 or token != write_digits(value, sentence.language, grouped=False)
    if factor > 1 or value.as_tuple().exponent == 0:
        forms = _whole_forms(sentence, at, int(value))
    else:
        forms = frozenset(write_digits(value, target, grouped) for grouped in (False, True))
    return _Demand(stop, [write_digits(value, target, grouped)], forms)


def _large(stop: int, value: Decimal, target: str) -> _Demand:
    tokens = write_scaled(value, target)
    return _Demand(stop, tokens, frozenset(["millón", "billón"]).intersection(tokens))


def _written_number(sentence: _Sentence, at: int) -> _Number | None:
    """Digits, with any words or letters that scale them: 2.5 billion, $3bn, 6 mil 74."""
    token, stop = _joined_groups(sentence, at)
    factor = 1
    if sentence[at - 1] in _CURRENCIES and (short := re.fullmatch("([0-9.,]+)(bn|m)", token)):
        token, factor = short[1], _SHORT_SCALES[short[2]]
    if (count := read_digits(token, sentence.language)) is None:
        return None
    if sentence[stop] == "mil" and re.fullmatch("[1-9][0-9]{0,2}", sentence[stop + 1]):
        count, stop = count * THOUSAND + int(sentence[stop + 1]), stop + 2
    if end := sentence.after(stop, "miles de millones", "bn"):
        factor, stop = BILLION, end
    while sentence.scale(stop) > factor:
        factor, stop = factor * sentence.scale(stop), stop + 1
    return _Number(count, factor, stop)


def _shared_scale(sentence: _Sentence, low: _Number) -> _Demand | None:
    """The 9 in "9 to 15 billion" is 9.000 beside "15.000 millones"."""
    if low.factor > 1 or sentence[low.stop] not in RANGE_LINKS:
        return None
    start = low.stop + 1 + (sentence[low.stop + 1] in _CURRENCIES)
    high = _written_number(sentence, start)
    if not high or high.factor == 1 or not high.digits / 20 <= low.digits < high.digits:
        return None
    if low.digits % 100 and 1900 < low.digits < 2100:  # more likely a year
        return None
    tokens = write_scaled(low.digits * high.factor, sentence.target)
    same_scale = tokens[1:] == write_scaled(high.digits * high.factor, sentence.target)[1:]
    return _Demand(low.stop, tokens[:1] if same_scale else tokens)


def _bare_billion(sentence: _Sentence, at: int) -> _Demand | None:
    """Several billion are not varios billones."""
    if sentence[at] == "billion":
        return _Demand(at + 1, ["mil", "millones"], frozenset(["miles"]))
    return None


def _joined_groups(sentence: _Sentence, at: int) -> tuple[str, int]:
    """15 000 is one number, but 15 300 may be two."""
    stop = at + 1
    if re.fullmatch("[1-9][0-9]{0,2}", sentence[at]):
        while re.fullmatch("[0-9]{3}", sentence[stop]):
            stop += 1
    groups = sentence.written[at:stop]
    if any(group.startswith("0") for group in groups[1:]):
        return "".join(groups), stop
    return sentence[at], at + 1


def _is_label(sentence: _Sentence, at: int, value: Decimal) -> bool:
    """Section 2.1, Python 3.11 and 3.30 pm keep their full stop."""
    if (
        value.as_tuple().exponent == 0
        or "," in sentence[at]
        or sentence[at + 1] in ("%", "percent")
    ):
        return False
    before = sentence.written[at - 1] if at else ""
    named = before[:1].isupper() and not (before.isupper() and len(before) == 3)  # USD
    return named or sentence[at - 1] in LABELS or sentence[at + 1] in (*_DOTTED, *_HALVES)


def _measure(sentence: _Sentence, at: int) -> _Demand | None:
    """-3.5, 2.5kg or 1.5-2.5: only the marks change."""
    if not (match := _MEASURE.fullmatch(sentence.written[at])) or sentence[at - 1] in LABELS:
        return None
    parts = list(match.groups(""))
    for place in (1, 3):
        if parts[place] and not parts[place].isdigit():
            if (value := read_digits(parts[place], sentence.language)) is None:
                return None
            parts[place] = write_digits(value, sentence.target)
    return None if parts[4] == "x" else _Demand(at + 1, ["".join(parts)])


def _unchanged(sentence: _Sentence, at: int) -> _Demand | None:
    token = sentence.written[at]
    return _Demand(at + 1, [token]) if _LITERAL.search(token) else None


_Rule = Callable[[_Sentence, int], _Demand | None]
_WORD_RULES: Sequence[_Rule] = _spelled_time, _spelled, _roman_century, _bare_billion
_SYMBOL_RULES: Sequence[_Rule] = (
    _unit,
    _price,
    _time,
    _quantity,
    _written_ordinal,
    _date,
    _decade,
    _measure,
    _unchanged,
)
