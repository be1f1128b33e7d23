"""A word list's phones in the notations that synthesisers read."""

from typing import Literal, TypeAlias

from s2st_models.sounds import VOWELS, unstressed

Notation: TypeAlias = Literal["espeak", "ipa"]  # eSpeak's mnemonics, or its IPA, which Piper reads
Phones: TypeAlias = tuple[str, ...]


def _table(entries: str) -> dict[str, list[str]]:
    return {phone: rest for phone, *rest in map(str.split, entries.split(","))}


# Each phone, its mnemonic, its IPA, and the nearest phones of the other language.
_PHONES = {
    "en": _table(
        "AA A: ɑː A, AE a æ A, AH V ʌ A, AH0 @ ə A, AO O: ɔː O, AW aU aʊ A W, AY aI aɪ A Y,"
        "EH E ɛ E, ER 3: ɜː E R, ER0 3 ɚ E R, EY eI eɪ E Y, IH I ɪ I, IY i: iː I, IY0 i i I,"
        "OW oU oʊ O, OY OI ɔɪ O Y, UH U ʊ U, UW u: uː U, B b b B, CH tS tʃ CH, D d d D, DH D ð D,"
        "F f f F, G g ɡ G, HH h h J, JH dZ dʒ LL, K k k K, L l l L, M m m M, N n n N, NG N ŋ N,"
        "P p p P, R r ɹ R, S s s S, SH S ʃ SH, T t t T, TH T θ Z, V v v B, W w w W, Y j j Y,"
        "Z z z S, ZH Z ʒ SH"
    ),
    "es": _table(
        "A a a AA, E e e EH, I i i IY, O o o OW, U u u UW, B b b B, CH tS tʃ CH, D d d D, F f f F,"
        "G g ɡ G, J x x HH, K k k K, L l l L, LL J^ ʝ Y, M m m M, N n n N, NY n^ ɲ N Y, P p p P,"
        "R ** ɾ R, RR R2 r R, S s s S, SH S ʃ SH, T t t T, W w w W, Y j j Y, Z T θ S"
    ),
}
_STRESS_MARKS = {"espeak": {"1": "'", "2": ","}, "ipa": {"1": "ˈ", "2": "ˌ"}}


def stressed(phones: Phones, language: str) -> Phones:
    """With a stress digit on every vowel. Where the user gave none, the usual vowel takes it."""
    vowels = [at for at, phone in enumerate(phones) if unstressed(phone) in VOWELS[language]]
    free = [at for at in vowels if phones[at] in VOWELS[language]]
    main = None
    if free and not any(phone.endswith("1") for phone in phones):
        if language == "en":  # an AH that bears no mark is mostly a schwa
            main = next((at for at in free if phones[at] != "AH"), free[0])
        else:
            open_end = vowels[-1] == len(phones) - 1 or phones[-1] in ("N", "S")
            main = free[-2:][0] if open_end else free[-1]
    return tuple(
        phone + ("1" if at == main else "0") if at in free else phone
        for at, phone in enumerate(phones)
    )


def borrowed(phones: Phones, language: str) -> Phones:
    """The `language`'s phones as a speaker of the other one says them."""
    nearest = []
    for phone in stressed(phones, language):
        first, *rest = _PHONES[language][unstressed(phone)][2:]
        nearest += [first + phone.removeprefix(unstressed(phone)), *rest]
    return tuple(nearest)


def possessive(phones: Phones) -> Phones:
    """With an English 's."""
    if phones[-1] in ("S", "Z", "SH", "ZH", "CH", "JH"):
        return (*phones, "IH0", "Z")
    return (*phones, "S" if phones[-1] in ("P", "T", "K", "F", "TH") else "Z")


def phoneme_markup(
    words: tuple[Phones, ...], language: str, notation: Notation, mark: str = ""
) -> str:
    """Made of known symbols alone. `mark` is the character that follows in the text."""
    table, column = _PHONES[language], ("espeak", "ipa").index(notation)
    divider = "|" if notation == "espeak" else ""  # or T SH would read as CH

    def symbol(phone: str) -> str:
        entry = table.get(phone) or table[unstressed(phone)]
        return _STRESS_MARKS[notation].get(phone[-1], "") + entry[column]

    said = " ".join(divider.join(map(symbol, stressed(word, language))) for word in words)
    if notation == "ipa" and mark in tuple(".,;:!?"):  # Piper loses a mark right after the brackets
        return f"[[{said}{mark}]]"
    return f"[[{said}]]"
