"""How training grows with the text, translation with a line's length, and both with threads.

The corpora have 260,000 pairs. Larger ones are made of copies in which every word of six or more
letters gets a new first letter, so that words and phrases go on growing as in real text.
"""

import random
import re
import tempfile
import time
from itertools import count, islice
from pathlib import Path

from processes import S2ST, measure
from s2st_mt.translator import Translator
from text_sets import GENERAL, arguments, print_table, read_set, write_lines

LONG_WORD = re.compile(r"\b(?=[a-z]\w{5})")


def endless(lines):
    yield from lines
    for copy in count():
        yield from (LONG_WORD.sub(chr(ord("a") + copy), line) for line in lines)


def train(corpus, pairs, folder, jobs=2):
    files = [
        write_lines(folder / name, islice(endless(lines), pairs)) for name, lines in corpus.items()
    ]
    languages = "--from", "es", "--to", "en"
    return measure(
        S2ST,
        "train",
        "translator",
        *files,
        *languages,
        "--rounds",
        0,
        "--jobs",
        jobs,
        "--out",
        folder / "bundle",
    )


def seconds_for(translator, lines, jobs):
    """The best of three."""
    times = []
    for _ in range(3):
        began = time.perf_counter()
        translator.translate(lines, jobs=jobs)
        times.append(time.perf_counter() - began)
    return min(times)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--pairs", type=int, default=1_000_000)
    given = parser.parse_args()
    corpus = {
        language: [
            line for name in GENERAL for line in read_set(given.corpora, name, "train", language)
        ]
        for language in ("es", "en")
    }
    for lines in corpus.values():
        random.Random(0).shuffle(lines)
    news = read_set(given.corpora, "news", "test", "es")
    words = re.findall(r"\w+", " ".join(news)) * 2
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        train(corpus, 1000, folder)  # so that nothing is left to compile
        alone, small = (train(corpus, given.pairs // 10, folder, jobs) for jobs in (1, 2))
        translator = Translator.load(folder / "bundle")
        one, two = (seconds_for(translator, news * 2, jobs) for jobs in (1, 2))
        short, long = (seconds_for(translator, [" ".join(words[:n])], 1) for n in (10_000, 100_000))
        del translator
        large = train(corpus, given.pairs, folder)
    rows = [
        (f"Training on {given.pairs:,} pairs / on a tenth, s", large.wall, small.wall),
        ("The same, peak memory in GB", large.megabytes / 1000, small.megabytes / 1000),
        ("Training on the tenth with one thread / with two, s", alone.wall, small.wall),
        (f"Translating {2 * len(news):,} news lines with one thread / with two, s", one, two),
        ("One line of 100,000 words / of 10,000, s", long, short),
    ]
    print_table(
        ["What", "Measured", "Ratio"],
        [[what, f"{a:.2f} / {b:.2f}", f"{a / b:.2f}"] for what, a, b in rows],
    )


if __name__ == "__main__":
    main()
