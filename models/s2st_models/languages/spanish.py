"""Spanish."""

import re
from collections.abc import Iterator
from functools import partial

from s2st_models.languages.language import Form, Kind, Language, phrases, words
from s2st_models.languages.spanish_agreement import agree, unspoken_subjects
from s2st_models.languages.spanish_words import UNSTRESSED, plural

_NEGATIONS = words("no nunca jamás nadie nada ningún ninguno ninguna tampoco ni sin")

_CONJUGATIONS = ("ar", "er", "ir")
_PERSONS = ("1s", "2s", "3s", "1p", "3p")
# The endings of each person, for verbs in -ar and for the others; `*` is the conjugation's vowel.
_TENSES: list[tuple[Kind, str, str]] = [
    ("present", "o as a amos an", "o es e *mos en"),
    ("past", "é aste ó amos aron", "í iste ió imos ieron"),
    ("past", "aba abas aba ábamos aban", "ía ías ía íamos ían"),
    ("subjunctive", "e es e emos en", "a as a amos an"),
    ("past", "ara aras ara áramos aran", "iera ieras iera iéramos ieran"),
    ("past", "ase ases ase ásemos asen", "iese ieses iese iésemos iesen"),
    ("future", "aré arás ará aremos arán", "*ré *rás *rá *remos *rán"),
    ("conditional", "aría arías aría aríamos arían", "*ría *rías *ría *ríamos *rían"),
    ("participle", "ado ada ados adas", "ido ida idos idas"),
    ("gerund", "ando", "iendo"),
    ("infinitive", "ar", "*r"),
]
_ENDINGS = [
    (ending.replace("*", conjugation[0]), conjugation, Form(kind, person * (len(own) == 5)))
    for kind, first, others in _TENSES
    for conjugation, own in zip(_CONJUGATIONS, map(str.split, (first, others, others)), strict=True)
    for ending, person in zip(own, _PERSONS, strict=False)
]
# Irregular verbs and their compounds, as if they were regular.
_REGULAR = dict(
    pair.split(":")
    for pair in (
        "tuvo:tenió tuvie:tenie tendr:tener teng:ten puso:ponió pusie:ponie pondr:poner pong:pon "
        "puest:ponid dujo:dució duje:ducie vino:venió vinie:venie vendr:venir veng:ven hizo:hació "
        "hicie:hacie hech:hacid trajo:traió traje:traie traig:tra dijo:deció dije:decie dig:dec "
        "scrit:scribid biert:brid uelt:olvid yó:ió yero:iero yera:iera yendo:iendo íd:id"
    ).split()
)
_IRREGULAR = re.compile("|".join(_REGULAR))
# What a stem's end, or else its last vowel, may have been in the infinitive.
_STEM_CHANGES = [
    *((re.compile(f"{new}$"), old) for new, old in (("qu", "c"), ("gu", "g"), ("zc", "c"))),
    *((re.compile(f"{new}$"), old) for new, old in (("c", "z"), ("z", "c"), ("j", "g"), ("y", ""))),
    *(
        (re.compile(f"{new}(?=[^aeiou]*$)"), old)
        for new, old in (("ie", "e"), ("ue", "o"), ("i", "e"), ("í", "i"), ("ú", "u"))
    ),
]
_PRONOUNS = {"me": "1s", "te": "2s", "nos": "1p", "se": ""} | {
    f"l{vowel}{plural}": "3p" if plural else "3s" for vowel in "oae" for plural in ("", "s")
}
_ATTACHED = re.compile(f"(.{{3,}}?)(?:se|me|te|nos)?({'|'.join(_PRONOUNS)})")
_STRESSED = str.maketrans("aeiou", "áéíóú")
_SPELLINGS = {"ar": {"c": "qu", "g": "gu", "z": "c"}, "er": {"c": "zc", "g": "j"}}


def analyse(word: str) -> Iterator[tuple[str, Form]]:
    yield from _nominal(word)
    yield from _verbal(word)
    if attached := _ATTACHED.fullmatch(word):
        for lemma, form in _verbal(attached[1].translate(UNSTRESSED)):
            if form.kind in ("infinitive", "gerund", "subjunctive"):
                yield lemma, Form(form.kind, "", _PRONOUNS[attached[2]])


def _nominal(word: str) -> Iterator[tuple[str, Form]]:
    """Gender and number, and the endings -mente, -ísimo and -ito."""
    form, singulars = Form("plain"), [word]
    if word.endswith("mente"):
        form, singulars = Form("adverb"), [word.removesuffix("mente")]
    elif word.endswith("s"):
        form, singulars = Form("plural"), [word[:-1]]
        if word.endswith("es") and len(word) > 4:
            stem = word[:-2]
            stressed = stem[:-2] + stem[-2:].translate(_STRESSED)
            singulars += [stem, stressed, re.sub("c$", "z", stem)]
    for singular in singulars:
        bare = re.sub("(ísim|it)(?=[oa]$)", "", singular)
        masculine = [f"{bare[:-1]}o", bare[:-1]] if bare.endswith("a") else []
        lemmas = dict.fromkeys([singular, bare, *masculine])
        yield from ((lemma, form) for lemma in lemmas if lemma != word and len(lemma) > 2)


def _verbal(word: str) -> Iterator[tuple[str, Form]]:
    for spelling in dict.fromkeys([word, _IRREGULAR.sub(lambda part: _REGULAR[part[0]], word)]):
        for ending, conjugation, form in _ENDINGS:
            if spelling.endswith(ending) and len(stem := spelling.removesuffix(ending)) > 1:
                changed = (pattern.sub(old, stem) for pattern, old in _STEM_CHANGES)
                yield from ((own + conjugation, form) for own in dict.fromkeys([stem, *changed]))


def inflect(lemma: str, form: Form) -> list[str]:
    """Regular forms only. Of several words, the first takes the ending."""
    head, *rest = lemma.split()
    return [" ".join([word, *rest]) for word in _forms(head, form)]


def _forms(word: str, form: Form) -> list[str]:
    genders = [word, f"{word[:-1]}a"] if word.endswith("o") else [word]
    if form.kind == "plain":
        return genders
    if form.kind == "plural":
        return list(map(plural, genders))
    if form.kind == "adverb":
        return [f"{genders[-1]}mente"]
    stem, conjugation = word.removesuffix("se")[:-2], word.removesuffix("se")[-2:]
    endings = (e for e, own, kind in _ENDINGS if (own, kind[:2]) == (conjugation, form[:2]))
    return [_respelled(stem, conjugation, ending) for ending in endings][: 2 if form.person else 4]


def _respelled(stem: str, conjugation: str, ending: str) -> str:
    """So that the stem's last sound stays the same."""
    is_first = conjugation == "ar"
    if stem and ending[0] in ("eé" if is_first else "ao"):
        stem = stem[:-1] + _SPELLINGS["ar" if is_first else "er"].get(stem[-1], stem[-1])
    return stem + ending


SPANISH = Language(
    abbreviations=words(
        "sr sra srta sres dr dra prof ud uds vd vds lic ing av avda etc pág págs núm "
        "aprox ej ee uu sto sta dña vs"
    ),
    opens_questions=True,
    inflects=True,
    fillers=words("eh ehh ehm em emm mm mmm hm hmm um"),
    filler_homographs=words("em mm"),
    interjections=phrases("mm hm|mm hmm|mm mm"),
    dangling=words("el la los las un y o pero porque que de del a al en con por para mi su muy"),
    nonfinal_words=words("a el la los las un del al su sus mi mis"),
    stutter_words=words("y en con por pero porque me se lo le yo"),
    prepositions=words("a con contra de en para por sin sobre"),
    subject_cues=words("y es era fue está ha va dijo hizo no se me te le lo nos ya también nunca"),
    proper_homographs=words("chile china granada lima"),
    nots=("no",),
    negations=_NEGATIONS,
    not_negations=phrases(
        "sin embargo|sin duda|sin cesar|no obstante|de nada|no ?|nada más|que nada|que nunca|"
        "que nadie|si no|no importa"
    ),
    negatives=_NEGATIONS
    | words("sólo solo apenas falta carece carecen incapaz imposible ignoro desconozco"),
    analyse=analyse,
    inflect=inflect,
    reflexive="se",
    agree=agree,
    contracted=partial(re.compile(r"(?<!\S)(de|a) el (?=\w)").sub, r"\1l "),
    unspoken_subjects=unspoken_subjects,
)
