"""The number words of English and Spanish."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from s2st_models.text.folding import fold

THOUSAND, MILLION, BILLION, TRILLION = 10**3, 10**6, 10**9, 10**12


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


@dataclass(frozen=True)
class Numerals:
    """Each table gives a value's spellings, the usual one first."""

    code: str
    cardinal_names: Mapping[int, list[str]]
    ordinal_names: Mapping[int, list[str]]
    scale_names: Mapping[int, list[str]]  # words that multiply what stands before them
    month_names: list[str]

    @cached_property
    def cardinals(self) -> dict[str, int]:
        return _values(self.cardinal_names)

    @cached_property
    def ordinals(self) -> dict[str, int]:
        return _values(self.ordinal_names)

    @cached_property
    def scales(self) -> dict[str, int]:
        return _values(self.scale_names)

    @cached_property
    def months(self) -> frozenset[str]:
        return frozenset(map(fold, self.month_names))

    @cached_property
    def signs(self) -> frozenset[str]:
        """Lower-case words, one of which is in every number worth a closer look."""
        tables = self.cardinal_names, self.ordinal_names, self.scale_names
        names = {name for table in tables for names in table.values() for name in names}
        return frozenset(names | set(map(fold, names))) - {"un", "una"}


def _values(names: Mapping[int, list[str]]) -> dict[str, int]:
    return {fold(name): value for value, spellings in names.items() for name in spellings}


def _table(values: Iterable[int], names: str) -> dict[int, list[str]]:
    return {value: name.split("/") for value, name in zip(values, names.split(), strict=True)}


def _with_feminine(table: dict[int, list[str]]) -> dict[int, list[str]]:
    endings = {"o": "a", "os": "as"}
    return {
        value: names
        + [n.removesuffix(m) + f for n in names for m, f in endings.items() if n.endswith(m)]
        for value, names in table.items()
    }


_TENS, _HUNDREDS = range(20, 100, 10), range(100, 1000, 100)

ENGLISH = Numerals(
    "en",
    _table(
        [*range(20), *_TENS],
        "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
        "fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy "
        "eighty ninety",
    ),
    _table(
        [*range(1, 20), *_TENS],
        "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth "
        "thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth "
        "thirtieth fortieth fiftieth sixtieth seventieth eightieth ninetieth",
    ),
    _table(
        [100, THOUSAND, MILLION, BILLION, TRILLION], "hundred thousand million billion trillion"
    ),
    "January February March April May June July August September October November December".split(),
)
DECADES = _table(_TENS, "twenties thirties forties fifties sixties seventies eighties nineties")

SPANISH = Numerals(
    "es",
    _table(
        [*range(30), *_TENS[1:], 100],
        "cero uno/un/una dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce "
        "quince dieciséis diecisiete dieciocho diecinueve veinte veintiuno/veintiún/veintiuna "
        "veintidós veintitrés veinticuatro veinticinco veintiséis veintisiete veintiocho "
        "veintinueve treinta cuarenta cincuenta sesenta setenta ochenta noventa cien/ciento",
    )
    | _with_feminine(
        _table(
            _HUNDREDS[1:],
            "doscientos trescientos cuatrocientos quinientos seiscientos setecientos ochocientos "
            "novecientos",
        )
    ),
    _with_feminine(
        _table(
            [*range(1, 20), *_TENS, 100],
            "primero/primer segundo tercero/tercer cuarto quinto sexto séptimo octavo noveno "
            "décimo undécimo/decimoprimero/decimoprimer duodécimo/decimosegundo "
            "decimotercero/decimotercer decimocuarto decimoquinto decimosexto decimoséptimo "
            "decimoctavo decimonoveno vigésimo trigésimo cuadragésimo quincuagésimo sexagésimo "
            "septuagésimo octogésimo nonagésimo centésimo",
        )
    ),
    _table([THOUSAND, MILLION, TRILLION], "mil millones/millón billones/billón"),
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre "
    "setiembre".split(),
)

NUMERALS = {"en": ENGLISH, "es": SPANISH}
