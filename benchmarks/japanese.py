"""A translator from `models/recipes/tanaka.sh`, on Japanese in its usual spelling and in kana."""

import re
import time

import sacrebleu

import s2st
from s2st_models.languages.japanese import read
from text_sets import arguments, print_table, read_set


def in_kana(line):
    """By the segmenter's readings; loanwords stay in katakana."""
    return "".join(sounds if re.search("[々㐀-鿿]", word) else word for word, sounds in read(line))


def main(corpora, bundle, split):
    lines = ["".join(line.split()) for line in read_set(corpora, "tanaka", split, "ja")]
    wanted = [line.replace(" '", "'") for line in read_set(corpora, "tanaka", split, "en")]
    chain, rows = s2st.Chain("ja", "en", translator=bundle, jobs=1), []
    for name, given in ("Usual spelling", lines), ("Kana alone", list(map(in_kana, lines))):
        list(chain.stream(given[:5]))
        began = time.process_time()
        found = [segment.text for segment in chain.stream(given)]
        seconds = time.process_time() - began
        score = sacrebleu.corpus_bleu(found, [wanted], lowercase=True, force=True).score
        rows.append([name, f"{score:.1f}", f"{1000 * seconds / len(lines):.1f}"])
    print_table(["Input", "BLEU, in lower case", "CPU ms a sentence"], rows)


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("bundle")
    parser.add_argument("--split", default="test")
    main(**vars(parser.parse_args()))
