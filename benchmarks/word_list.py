"""What a word list does for the rare names in a speech set, to the other words, and to start-up.

The transcripts have no capitals. So a "name" is a word that the English text corpora never have
in lower case, and have at most a few times with a capital; some are merely rare words. The list
holds all of the set's names, among others found in the same way in librispeech/train.
A second list holds near misses of words that are spoken, to count false replacements.
"""

import argparse
import random
import re
import time
from collections import Counter
from pathlib import Path

import jiwer
from threadpoolctl import threadpool_limits

from near_misses import choose_near_misses, count_replacements
from s2st_asr.catalogue import load_recognizer
from s2st_asr.recognizer import Speech
from s2st_asr.segmentation import segment
from s2st_models.files import read_text
from s2st_models.wordlist import as_word_list
from speech_sets import normalise, read_clips, read_rows

TEXTS = ["tatoeba", "europarl", "news", "wikipedia", "textbooks", "fiction"]
RARE = 5  # occurrences in all of those


def written_words(corpora):
    files = (next((corpora / name).glob("train.en*")) for name in TEXTS)
    return Counter(re.findall(r"[A-Za-z]+", " ".join(map(read_text, files))))


def names_in(texts, written):
    def is_name(word):
        stem = word.partition("'")[0]
        return not written[stem] and written[stem.title()] <= RARE

    return {word for text in texts for word in normalise(text) if is_name(word)}


def names_and_others(corpora, references, written, others):
    names = names_in(references, written)
    elsewhere = (row["verbatim"] for row in read_rows(corpora / "librispeech" / "train.tsv"))
    pool = sorted(names_in(elsewhere, written) - names)
    return names, random.Random(0).sample(pool, others)


def count_errors(references, hypotheses, names):
    """Names missed, names spoken, and the WER of the rest, which takes all insertions."""
    found = jiwer.process_words(
        *([" ".join(normalise(text)) for text in texts] for texts in (references, hypotheses))
    )
    wrong, spoken = Counter(), Counter()
    for truth, alignment in zip(found.references, found.alignments, strict=True):
        spoken.update(word in names for word in truth)
        for chunk in alignment:
            if chunk.type != "equal":
                wrong.update(w in names for w in truth[chunk.ref_start_idx : chunk.ref_end_idx])
    return wrong[True], spoken[True], 100 * (wrong[False] + found.insertions) / spoken[False]


def load(name, terms):
    start = time.process_time()
    recognizer = load_recognizer(name, "en", words=as_word_list(terms, "en") if terms else None)
    return recognizer, time.process_time() - start


def transcribe(recognizer, clip):
    """Clips longer than Whisper's window are cut at pauses, as the commands cut them."""
    stretches = segment([clip.samples]) if clip.seconds > 30 else [Speech(clip.samples)]
    return " ".join(utterance.text for utterance in recognizer.recognize(stretches))


def measure_false_replacements(recognizer_name, clips, baseline, near_misses, word_counts):
    """Return the counts of pairs and occurrences correct in `baseline`, and of those replaced."""
    terms = [term if word_counts[term] else term.title() for term in near_misses.values()]
    recognizer, _ = load(recognizer_name, terms)
    hypotheses = [transcribe(recognizer, clip) for clip in clips]
    references = [clip.verbatim for clip in clips]
    correct, replaced = count_replacements(references, baseline, hypotheses, near_misses)
    return len(correct), correct.total(), replaced.total()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, default=Path("../shared/corpora"))
    parser.add_argument("--set", default="librispeech/test")
    parser.add_argument("--clips", type=int, help="at most so many")
    parser.add_argument("--others", type=int, default=500, help="terms that are never spoken")
    parser.add_argument("--pairs", type=int, default=250, help="near misses in the second list")
    parser.add_argument(
        "--name-clips",
        type=float,
        metavar="SECONDS",
        help="recognise only the clips that contain a name and are shorter than SECONDS",
    )
    parser.add_argument("--recognizers", nargs="+", default=["gmm", "hybrid", "whisper"])
    options = parser.parse_args()

    clips = read_clips(options.corpora / f"{options.set}.tsv", options.clips)
    references, written = [clip.verbatim for clip in clips], written_words(options.corpora)
    names, others = names_and_others(options.corpora, references, written, options.others)
    near_misses = choose_near_misses(references, written)
    if options.name_clips:
        clips = [
            clip
            for clip in clips
            if clip.seconds < options.name_clips and not names.isdisjoint(normalise(clip.verbatim))
        ]
        references = [clip.verbatim for clip in clips]
    spoken_words = {word for reference in references for word in normalise(reference)}
    pairs = [pair for pair in near_misses.items() if pair[0] in spoken_words][: options.pairs]
    capitalised = sorted(w for w in written if w.istitle() and not written[w.lower()])
    long_list = random.Random(0).sample(capitalised, 10_000)

    print(f"{options.set}: {len(names)} names among {len(others)} others\n")
    print("| Recogniser | List | Names missed | WER elsewhere | CPU seconds per second |")
    print("|---|---|---|---|---|")
    added, baselines = {}, {}
    for name in options.recognizers:
        for terms in [], [*sorted(names), *others]:
            recognizer, _ = load(name, terms)
            next(recognizer.recognize([Speech(clips[0].samples)]))  # compiles
            start = time.process_time()
            heard = [transcribe(recognizer, clip) for clip in clips]
            baselines.setdefault(name, heard)
            cost = (time.process_time() - start) / sum(clip.seconds for clip in clips)
            missed, spoken, rest = count_errors(references, heard, names)
            cells = f"{missed} of {spoken} | {rest:.2f} | {cost:.3f}"
            print(f"| {name} | {len(terms) or 'none'} | {cells} |", flush=True)
        added[name] = load(name, long_list)[1] - load(name, [])[1]
    print("\n| Recogniser | Pairs recognised correctly | Their occurrences | Replaced |")
    print("|---|---|---|---|")
    for name, baseline in baselines.items():
        cells = measure_false_replacements(name, clips, baseline, dict(pairs), written)
        print(f"| {name} | {' | '.join(map(str, cells))} |", flush=True)
    print("\n| Recogniser | CPU seconds that 10,000 names add to loading |\n|---|---|")
    for name, seconds in added.items():
        print(f"| {name} | {seconds:.2f} |")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
