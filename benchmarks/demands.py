"""That listed terms always come through, and what sentences, numbers and the word list cost."""

import random
import tempfile
import time
from pathlib import Path
from statistics import median
from unittest import mock

import numpy as np
from threadpoolctl import threadpool_limits

from processes import S2ST, measure
from s2st.chain.sentences import sentences_of
from s2st_asr.catalogue import load_recognizer
from s2st_asr.segmentation import segment
from s2st_models.text.tokens import tokenize
from s2st_models.wordlist import as_word_list
from s2st_mt.attempts import Attempt
from s2st_mt.demands import Demands
from s2st_mt.shipped import shipped_translator
from s2st_mt.source.reading import Transcribed
from s2st_mt.translator import Translator
from speech_sets import read_clips
from text_sets import arguments, print_table, read_set, write_lines

TERMS = 10_000


def cpu_seconds(work):
    began = time.process_time()
    result = work()
    return time.process_time() - began, result


def made_up_terms(lines):
    """Long words of the text, each with a translation that no model could produce."""
    words = sorted(
        {
            w
            for line in lines
            for w in tokenize(line, "en")
            if w.isalpha() and w.islower() and len(w) > 5
        }
    )
    return {word: f"zz{word}zz" for word in random.Random(0).sample(words, TERMS)}


def terms_that_come_through(lines, terms):
    translator = Translator.load(shipped_translator("en", "es"), as_word_list(terms, "en", "es"))
    wanted = found = 0
    for line, result in zip(lines, translator.translate(lines), strict=True):
        listed = [word for word in tokenize(line.lower(), "en") if word in terms]
        wanted += len(listed)
        found += sum(
            min(listed.count(word), result.text.lower().count(terms[word])) for word in set(listed)
        )
    return f"{found:,} of {wanted:,}"


def added_at_start(terms):
    command = S2ST, "translate", "-", "--from", "en", "--to", "es"
    with tempfile.TemporaryDirectory() as folder:
        file = write_lines(Path(folder, "words.csv"), map(",".join, terms.items()))
        plain, listed = (
            median(measure(*command, *more, text="Where is it?\n").wall for _ in range(5))
            for more in ((), ("--words", file))
        )
    return f"{listed - plain:.2f} s"


def added_to_text(lines):
    """By turns, with fresh models, and the best of three."""

    def translate():
        translator = Translator.load(shipped_translator("en", "es"))
        return cpu_seconds(lambda: translator.translate(lines))[0]

    times = []
    for _ in range(3):
        with (
            mock.patch.object(Attempt, "succeeds", lambda *_: True),
            mock.patch.object(Demands, "exact", lambda *_: []),
        ):
            unchecked = translate()
        times.append((translate(), unchecked))
    checked, unchecked = np.min(times, axis=0)
    return f"{checked / unchecked - 1:.0%}"


def added_to_speech(clips):
    """An upper bound: all that follows the fastest recogniser, translation included."""
    recognizer = load_recognizer("hybrid", "en")
    translator = Translator.load(shipped_translator("en", "es"))

    def translate(utterances):
        for some in sentences_of([utterances], lambda: translator.reader.scribe, verbatim=False):
            translator.translate([Transcribed(said.lattice, said.sentence) for said in some])

    def times(some):
        stretches = list(segment(clip.samples for clip in some))
        hearing, heard = cpu_seconds(
            lambda: [u for u in recognizer.recognize(stretches) if u.words]
        )
        return hearing, cpu_seconds(lambda: translate(heard))[0]

    times(clips[:1])  # warms up
    hearing, rest = times(clips)
    return f"{rest / hearing:.1%}"


def main():
    corpora = arguments(__doc__).parse_args().corpora
    news, everyday = (read_set(corpora, name, "test", "en") for name in ("news", "tatoeba"))
    terms = made_up_terms(read_set(corpora, "news", "train", "en"))
    with threadpool_limits(1):
        rows = [
            [
                f"Listed terms translated as listed, in `news/test` with {TERMS:,} terms",
                terms_that_come_through(news, terms),
            ],
            [
                "Time that such a list adds to the start of `s2st translate -`",
                added_at_start(terms),
            ],
            [
                "Time that all after `hybrid` adds to it, on `prompts/dev-en`",
                added_to_speech(read_clips(corpora / "prompts" / "dev-en.tsv")),
            ],
            ["Time that the demands add to written `tatoeba/test`", added_to_text(everyday)],
            ["The same on `news/test`", added_to_text(news)],
        ]
    print_table(["What", "Measured"], rows)


if __name__ == "__main__":
    main()
