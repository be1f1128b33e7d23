"""The entries of the dictionary that a general translator should learn.

It lists regional words, slang and slurs beside the usual ones, with nothing to tell them apart. So
each word keeps only its best attested translations, and obscenities are left to real text to teach.

usage: python models/recipes/entries.py DICTIONARY TO SOURCE_TEXT TARGET_TEXT
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

from rapidfuzz.fuzz import ratio

from s2st_models.files import read_lines
from s2st_models.text.folding import fold

USED, ALIKE, STEM = 3, 70, 6  # lines; percent of letters; letters
OBSCENE = {
    "en": r"fuck|shit|cunt|\b(nigg|fag|dyke|whore|slut|bitch|wank|twat|piss|retard\b|dick|cock\b|"
    r"pussy|arse\b|ass\b|asshole|arsehole|bastard|crap|tits?\b|spic\b|chink|kike|gook|wop\b|tranny)",
    "es": r"\b(put[aoe]|mierd|jod[ei]|foll[ao]n?r?\b|coñ[aoe]|cojon|cag[aoó]|ching|pendej|gilip|"
    r"cabr[oó]n|maric|mariquit|joto|julay|muerdealm|soplanuc|bujarr|sarasa|boller|tortiller|"
    r"sudac|negrat|golf[ao]\b|zorra|verga\b|polla\b|cul[oe]|culia|huev[oó]n|pelotud|bolud|carajo)",
}


def words_of(text):
    return re.findall(r"\w+", text.lower())


def lines_with(path, length=None):
    """The numbers of the lines that have each word, or each stem of this length."""
    found = defaultdict(set)
    for number, line in enumerate(read_lines(Path(path))):
        for word in words_of(line):
            found[word[:length]].add(number)
    return found


def main(dictionary, language, source_text, target_text):
    stems = [lines_with(text, STEM) for text in (source_text, target_text)]
    uses, translations = lines_with(target_text), defaultdict(list)

    def attested(source, target):
        """Best are a cognate and a pair that the text has; then a word that it has at all."""
        sides = zip(stems, (source, target), strict=True)
        lines = [own[word[:STEM]] for own, side in sides for word in words_of(side)]
        if ratio(fold(source), fold(target)) >= ALIKE or set.intersection(*lines):
            return USED + 1
        return min(USED, *(len(uses[word]) for word in words_of(target)))

    for line in read_lines(Path(dictionary)):
        source, target = line.split("\t")[:: 1 if language == "es" else -1]
        is_short = all(0 < len(words_of(side)) <= 2 for side in (source, target))
        if is_short and not re.search(OBSCENE[language], target, re.I):
            translations[source].append((attested(source, target), line))
    print("en\tes")
    for own in translations.values():
        best, _ = max(own)
        print(*(line for merit, line in own if merit == best), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
