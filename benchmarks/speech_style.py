"""Translating text as it would be spoken, and finding the ends of its sentences.

The pauses are simulated: their lengths are drawn from one distribution between sentences and from
another, which has a long tail of hesitations, between other words.
"""

import random
import re
import time

from s2st_models.lattice.graph import Lattice
from s2st_models.text.sentences import split_sentences
from s2st_models.text.tokens import detokenize, tokenize
from s2st_mt.shipped import shipped_scribe, shipped_translator
from s2st_mt.translator import Translator
from text_sets import arguments, bleu, print_table, read_set

FILLERS = {"en": ["uh", "um", "er"], "es": ["eh", "em", "mm"]}
MARKS = re.compile(r"(?<!\w)[^\w\s]+|[^\w\s]+(?!\w)")
RUN = 10  # lines


def spoken(line):
    return " ".join(MARKS.sub(" ", line.lower()).split())


def disfluent(line, language, chance):
    """One word in ten gets a filler before it, or is said twice, alone or with the next."""
    words, said = line.split(), []
    for position, word in enumerate(words):
        if chance.random() < 0.1:
            repeats = [word], words[position : position + 2]
            said += (
                chance.choice(repeats)
                if chance.random() < 0.5
                else [chance.choice(FILLERS[language])]
            )
        said.append(word)
    return " ".join(said)


def pause(ends_sentence, chance):
    """A tenth of the sentences run on with no pause, and a tenth of the other gaps have one."""
    if chance.random() < (0.1 if ends_sentence else 0.9):
        return chance.uniform(0, 0.08)
    return chance.lognormvariate(-0.6 if ends_sentence else -1.2, 0.6)


def sentence_ends_f(lines, language, with_pauses):
    scribe, chance = shipped_scribe(language), random.Random(1)
    right = found = wanted = 0
    for first in range(0, len(lines), RUN):
        words, starts = [], set()
        for line in lines[first : first + RUN]:
            for sentence in split_sentences(tokenize(line, language)):
                starts.add(len(words))
                words += spoken(detokenize(sentence, language)).split()
        pauses = [pause(n in starts, chance) for n in range(len(words))] if with_pauses else None
        guessed = {sentence.first_word for sentence in scribe.write(words, pauses)} - {0}
        right += len(guessed & starts)
        found += len(guessed)
        wanted += len(starts) - 1
    return 2 * right / (found + wanted)


def measure(corpora, name, split, source, target, line_count):
    lines, references = (
        read_set(corpora, name, split, side)[:line_count] for side in (source, target)
    )
    translator = Translator.load(shipped_translator(source, target))
    chance = random.Random(1)
    plain = list(map(spoken, lines))
    # Disfluencies are removed only from recogniser output, so these lines are given as lattices.
    lattices = [Lattice.from_words(disfluent(line, source, chance).split()) for line in plain]
    translator.translate(["Uh, Zzyzx.", Lattice.from_words(["uh", "the", "the", "end"])])
    for items in lines, plain, lattices:
        began = time.process_time()
        texts = [translation.text for translation in translator.translate(items)]
        seconds = time.process_time() - began
        yield f"{bleu(texts, references):.1f} in {seconds:.1f} s"
    for with_pauses in False, True:
        yield f"{sentence_ends_f(lines, source, with_pauses):.2f}"


def main():
    parser = arguments(__doc__)
    parser.add_argument("--split", default="test", choices=["dev", "test"])
    parser.add_argument("--sets", nargs="+", default=["tatoeba", "news"])
    parser.add_argument("--lines", type=int, help="use only the first LINES lines of each set")
    given = parser.parse_args()
    header = [
        "",
        "BLEU as written",
        "Lower case, no marks",
        "And disfluent",
        "Ends: F",
        "With pauses",
    ]
    rows = [
        [
            f"{name} {source}-{target}",
            *measure(given.corpora, name, given.split, source, target, given.lines),
        ]
        for name in given.sets
        for source, target in (("en", "es"), ("es", "en"))
    ]
    print_table(header, rows)


if __name__ == "__main__":
    main()
