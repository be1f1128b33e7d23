"""Learn which Spanish words are nouns, adjectives and verbs, from the company they keep.

The texts are those of credits.toml. The verbs' forms are from Explosion's spacy-lookups-data (MIT),
after Michal Měchura's lemmatization lists (ODbL 1.0).

usage: python models/recipes/spanish_words.py CORPORA
"""

import gzip
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

from s2st_models.files import read_lines
from s2st_models.languages.english import ENGLISH
from s2st_models.languages.language import words
from s2st_models.languages.spanish import analyse
from s2st_models.languages.spanish_words import (
    DETERMINERS,
    OBJECTS,
    WORDS,
    forms_of,
    plural,
    third_plural,
)
from s2st_models.text.tokens import tokenize

SETS = "tatoeba", "europarl", "news", "un", "wikipedia", "textbooks"
BEFORE_NOUNS = DETERMINERS.keys() | words("de en con sin para por a")
BEFORE_ADJECTIVES = words("muy tan más es son está están era ser sido fue")
ONLY_BEFORE_VERBS = words("se me te le les nos")
BEFORE_VERBS = ONLY_BEFORE_VERBS | words("que él ella")
# These also serve as prepositions, adverbs, auxiliaries or measures, and then agree with nothing.
TWO_FACED = words(
    "entre para contra sobre bajo debido dado junto salvo incluso incluido solo justo temprano "
    "clave rápido duro claro alto medio primero segundo pronto mismo tanto cuanto todo mucho poco "
    "demasiado bastante vez veces tiempo estado hecho mayoría resto mitad cientos miles millones "
    "dos tres seis mañana tarde uno una unos suyo suya mío mía tuyo tuya cual cuales que "
    "vamos cabo acabo ciento"
)
LEADING = words("nuevo pequeño último próximo único antiguo verdadero propio")  # adjectives
ENDINGS = {"1s": "o|oy|[éí]|he|uve|ude|[iu][cs]e|je|fui", "2s": "[aeá]s|ste", "1p": "mos"}


class Company:
    """What comes before each word, and which subjects its sentences have in English."""

    def __init__(self, corpora):
        self.count = Counter()
        self.before, self.subjects = defaultdict(Counter), defaultdict(Counter)
        for name in SETS:
            sides = (read_lines(corpora / name / f"train.{side}.xz") for side in ("es", "en"))
            for spanish, english in zip(*sides, strict=True):
                self._add(tokenize(spanish, "es"), set(tokenize(english.lower(), "en")))

    def _add(self, tokens, english):
        said = [person for person, own in ENGLISH.subjects.items() if own & english]
        tokens[:2] = map(str.lower, tokens[:2])
        for before, word in zip(["", *tokens], tokens, strict=False):
            if word.isalpha() and word.islower():
                self.count[word] += 1
                self.before[word][before.lower()] += 1
                self.subjects[word].update(said)

    def share(self, forms, after):
        """How often these forms come after one of those words."""
        seen = (n for form in forms for word, n in self.before[form].items() if word in after)
        return sum(seen) / sum(self.count[form] for form in forms)


def noun_tag(word, company):
    """Its gender is ? if that varies, as with artista, or if articles hide it, as with agua."""
    votes = Counter()
    for before, count in company.before[word].items():
        if before in DETERMINERS:
            votes[DETERMINERS[before].tag] += count
    number = "p" if word.endswith("s") else "s"
    fitting = sum(count for tag, count in votes.items() if tag[1] == number)
    if (
        fitting <= 0.9 * votes.total()
        or company.share([word], BEFORE_NOUNS) < 0.35
        or company.share([word], BEFORE_VERBS) > 0.15
    ):
        return None
    for gender, other, usual in ("m", "f", "(o|or|aje)(e?s)?$"), ("f", "m", "(a|i[oó]n|ad)(e?s)?$"):
        enough = 1 if re.search(usual, word) else 20
        if votes[gender + number] >= max(enough, 100 * votes[other + number]):
            is_hidden = gender == "m" and re.fullmatch(r"h?[aá]\w*[ae]", word)
            return ("?" if is_hidden else gender) + number
    return f"?{number}"


def is_adjective(word, company, nouns):
    forms = set(forms_of(word).values())
    counts = [company.count[form] for form in forms if form in company.count]
    is_participle = re.search("([aií]d|ech|uest|[ie]ert|crit|uelt)o$", word)
    return (
        len(counts) >= min(len(forms), 3 if sum(counts) > 20 else 2)
        and min(counts) >= sum(counts) / 200
        and (is_participle or company.share(forms, nouns) > 0.4)
        and company.share(forms, BEFORE_NOUNS) < 0.3
        and company.share(forms, BEFORE_VERBS) < 0.05
    )


def person_of(word, company, lemma_of, verbs):
    """None for a subjunctive of any but the third person singular, since it may be a command."""
    if company.share([word], BEFORE_NOUNS.difference(OBJECTS)) > 0.02 or re.search(
        "(nd|ad|..id)o$", word
    ):
        return None
    kinds = {form.kind for lemma, form in analyse(word) if lemma == lemma_of[word]}
    if kinds == {"subjunctive"} and word.endswith(("s", "n")):
        return None
    for person, ending in ENDINGS.items():
        is_said = company.subjects[word][person] >= 0.75 * company.count[word]
        if is_said and re.search(f"({ending})$", word):
            return person
    if re.search("([aeá]|ro)n$", word):
        return "3p"
    return "3s" if third_plural(word) in verbs else None


def tags_of(company, lemma_of):
    verbs = {form for form, lemma in lemma_of.items() if re.search("(ar|er|[ií]r)$", lemma)}
    infinitives = {lemma for form, lemma in lemma_of.items() if form.endswith("ndo")}
    plain = {w for w in company.count if len(w) > 1 and not w.endswith(("mente", "ndo"))}
    plain -= TWO_FACED | infinitives | DETERMINERS.keys()

    nouns = {word: tag for word in plain if len(word) > 2 and (tag := noun_tag(word, company))}
    for word, tag in list(nouns.items()):
        if tag[1] == "s" and (several := plural(word)) in plain and several not in verbs:
            nouns.setdefault(several, f"{tag[0]}p")
    before = nouns.keys() | BEFORE_ADJECTIVES
    adjectives = {
        word
        for word in plain
        if not word.endswith(("s", "a")) or (word.endswith(("és", "ista")))
        if word not in verbs or (word.endswith("o") and plural(word) in plain)
        if is_adjective(word, company, before)
    }
    adjectives |= LEADING
    taken = {form for word in adjectives for form in forms_of(word).values()}
    tags = {word: person_of(word, company, lemma_of, verbs) for word in plain & verbs - taken}
    tags |= {word: tag for word, tag in nouns.items() if word not in taken}
    yield from (tags | dict.fromkeys(adjectives, "adjective")).items()
    yield from (
        (word, "verb") for word in nouns if company.share([word], ONLY_BEFORE_VERBS) > 0.005
    )


def main(corpora):
    rows = (line.split("\t") for line in read_lines(corpora / "dictionary/es-inflections.tsv.xz"))
    by_tag = defaultdict(list)
    for word, tag in tags_of(Company(corpora), {form: lemma for lemma, form in rows}):
        by_tag[tag].append(word)
    lines = (f"{tag} {' '.join(sorted(by_tag[tag]))}\n" for tag in sorted(filter(None, by_tag)))
    WORDS.write_bytes(gzip.compress("".join(lines).encode(), mtime=0))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
