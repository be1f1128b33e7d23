"""English."""

import re
from collections.abc import Iterator

from s2st_models.languages.language import Form, Language, phrases, words

_NEGATIONS = words("not 't cannot no never nobody nothing none nowhere neither nor without")

# A verb, its past, and its participle where that differs.
_STRONG = (
    "arise:arose:arisen be:was:been bear:bore:borne beat:beat:beaten become:became:become "
    "begin:began:begun bend:bent bind:bound bite:bit:bitten blow:blew:blown break:broke:broken "
    "bring:brought build:built buy:bought catch:caught choose:chose:chosen come:came:come "
    "cost:cost cut:cut deal:dealt dig:dug do:did:done draw:drew:drawn drink:drank:drunk "
    "drive:drove:driven eat:ate:eaten fall:fell:fallen feed:fed feel:felt fight:fought find:found "
    "flee:fled fly:flew:flown forbid:forbade:forbidden forget:forgot:forgotten "
    "forgive:forgave:forgiven freeze:froze:frozen get:got give:gave:given go:went:gone "
    "grow:grew:grown hang:hung have:had hear:heard hide:hid:hidden hit:hit hold:held hurt:hurt "
    "keep:kept know:knew:known lay:laid lead:led leave:left lend:lent let:let lose:lost make:made "
    "mean:meant meet:met overcome:overcame:overcome pay:paid put:put read:read ride:rode:ridden "
    "ring:rang:rung rise:rose:risen run:ran:run say:said see:saw:seen seek:sought sell:sold "
    "send:sent set:set shake:shook:shaken shine:shone shoot:shot show:showed:shown shut:shut "
    "sing:sang:sung sink:sank:sunk sit:sat sleep:slept speak:spoke:spoken spend:spent split:split "
    "spread:spread stand:stood steal:stole:stolen stick:stuck strike:struck swear:swore:sworn "
    "sweep:swept swim:swam:swum take:took:taken teach:taught tear:tore:torn tell:told "
    "think:thought throw:threw:thrown understand:understood undertake:undertook:undertaken "
    "wake:woke:woken wear:wore:worn win:won withdraw:withdrew:withdrawn write:wrote:written"
)
_PASTS = {verb: (past[0], past[-1]) for verb, *past in (one.split(":") for one in _STRONG.split())}
_STRONG_FORMS = {form: verb for verb, forms in _PASTS.items() for form in forms}
_PLURALS = {"man": "men", "woman": "women", "child": "children", "foot": "feet", "tooth": "teeth"}
_PLURALS |= {"person": "people", "life": "lives", "wife": "wives", "knife": "knives"}
_THIRD_PERSONS = {"be": "is", "have": "has", "do": "does", "go": "goes"}
_SUBJECTS = {"1s": "I", "2s": "you", "1p": "we", "3p": "they"}
_OBJECTS = {"1s": ["me"], "2s": ["you"], "3s": ["it", "him"], "1p": ["us"], "3p": ["them"]}
_DOUBLES = re.compile(r"(?:^[^aeiou]*|mi|fe|cu|gi|tro)[aeiou]?(?<=[aeiou])[bdglmnprt]$")
_ENDINGS = {
    "s": (Form("plural"), Form("present", "3s")),
    "ed": (Form("participle"), Form("past", "3s"), Form("past", "3p")),
    "ing": (Form("gerund"), Form("infinitive")),
    "ly": (Form("adverb"),),
}


def _suffixed(word: str, ending: str) -> str:
    if re.search("[^aeiou]y$", word) and ending != "ing":
        return word[:-1] + ("ies" if ending == "s" else f"i{ending}")
    if ending == "s":
        return word + ("es" if re.search("(s|x|z|[cs]h)$", word) else "s")
    if ending == "ly":
        return re.sub("ic$", "ical", re.sub("le$", "", word)) + ending
    if word.endswith("e") and (ending == "ed" or not re.search("^be$|ee$", word)):
        return word[:-1] + ending
    return word + word[-1] * bool(_DOUBLES.search(word)) + ending


def analyse(word: str) -> Iterator[tuple[str, Form]]:
    if word in _STRONG_FORMS:
        yield from ((_STRONG_FORMS[word], form) for form in _ENDINGS["ed"])
    for ending, forms in _ENDINGS.items():
        if word.endswith(ending) and len(stem := word.removesuffix(ending)) > 1:
            lemmas = f"{stem}e", stem, stem[:-1], f"{stem[:-1]}y", f"{stem[:-2]}y", f"{stem}le"
            fitting = (lemma for lemma in lemmas if _suffixed(lemma, ending) == word)
            yield from ((lemma, form) for lemma in fitting for form in forms)


def inflect(lemma: str, form: Form) -> list[str]:
    """Of several words, a noun's last takes the ending, and a verb's first."""
    if form.kind == "plain":
        return [lemma]
    if form.kind == "plural":
        return [_PLURALS.get(lemma) or _suffixed(lemma, "s"), lemma]  # the second is an adjective
    if form.kind == "adverb":
        return [_suffixed(lemma, "ly")]
    verb, *particles = lemma.removeprefix("to ").split()
    past, participle = _PASTS.get(verb) or (_suffixed(verb, "ed"),) * 2
    third = _THIRD_PERSONS.get(verb) or _suffixed(verb, "s")
    heads = {
        "infinitive": [verb, _suffixed(verb, "ing")],
        "gerund": [_suffixed(verb, "ing")],
        "participle": [participle],
        "past": [past],
        "future": [f"will {verb}"],
        "conditional": [f"would {verb}"],
        "present": [third if form.person == "3s" else verb],
        "subjunctive": [verb, third][: 1 + (form.person == "3s")],
    }[form.kind]
    if subject := _SUBJECTS.get(form.person):
        heads = [*heads, f"{subject} {heads[0]}"]
    objects = _OBJECTS.get(form.object, [""])
    return [" ".join(filter(None, [head, *particles, one])) for head in heads for one in objects]


ENGLISH = Language(
    abbreviations=words(
        "mr mrs ms dr prof st mt jr sr rev gen gov sen rep lt col sgt capt vs etc inc ltd "
        "corp co approx dept vol pp cf jan feb aug sept oct nov dec"
    ),
    clitics=("'s", "'t", "'m", "'d", "'re", "'ve", "'ll"),
    fillers=words("uh uhh um umm uhm er erm hm hmm mm mmm"),
    filler_homographs=words("er mm"),
    interjections=phrases("uh huh|uh uh|uh oh|nuh uh|mm hm|mm hmm|mm mm|mmm hmm|um hum|um hmm"),
    dangling=words("a an the and or but because if my your our their very than"),
    nonfinal_words=words("a an the your our their 'm 're 'll"),
    stutter_words=words("i we he she they and but because if"),
    prepositions=words("about against by for from in like of on or to with without"),
    subject_cues=words(
        "'s 'd 'll and is was has have had does got can cannot could may might must should will "
        "would doesn didn isn wasn hasn won also never always just"
    ),
    proper_homographs=words("may march august turkey china polish jersey chad"),
    nots=("not", "'t", "cannot"),
    negations=_NEGATIONS,
    not_negations=phrases(
        "no matter|no sooner|no doubt|no longer|no wonder|nothing but|not until|or not|no ."
    ),
    negatives=_NEGATIONS
    | words(
        "non only hardly barely unless until fail fails failed lack lacks unable impossible "
        "unknown unlikely unclear unnecessary useless disagree dislike regardless"
    ),
    analyse=analyse,
    inflect=inflect,
    subjects={
        "1s": words("i"),
        "2s": words("you"),
        "1p": words("we us let"),
        "3p": words("they it"),
    },
)
