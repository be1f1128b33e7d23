"""The English letter-to-sound model on dictionary words that it was not trained on."""

import argparse
import time
import zlib
from collections import defaultdict

import jiwer

from s2st_asr.pronunciation.english import dictionary_entries, plain_entries
from s2st_asr.pronunciation.graphones import train_graphones


def errors(truth: list[str], guess: tuple[str, ...]) -> int:
    if tuple(truth) == guess:
        return 0
    counts = jiwer.process_words(" ".join(truth), " ".join(guess))
    return counts.substitutions + counts.deletions + counts.insertions


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--part", type=int, default=0, help="the tenth to hold out; 1 was for tuning"
    )
    part = parser.parse_args().part

    training, held_out = [], defaultdict(list)
    for word, phones in plain_entries(dictionary_entries()):
        if zlib.crc32(word.encode()) % 10 == part:
            held_out[word].append(phones)
        else:
            training.append((word, phones))
    train_graphones(training[:5000]).pronounce(["compile"])

    start = time.process_time()
    model = train_graphones(training)
    trained = time.process_time()
    guesses = model.pronounce(list(held_out))
    seconds = time.process_time() - trained

    closest = [
        min((errors(truth, guess), len(truth)) for truth in truths)
        for truths, guess in zip(held_out.values(), guesses, strict=True)
    ]
    phone_rate = sum(wrong for wrong, _ in closest) / sum(length for _, length in closest)
    word_rate = sum(wrong > 0 for wrong, _ in closest) / len(closest)
    print("| Held-out words | Phone error rate | Word error rate | Training | 10,000 words |")
    print("|---|---|---|---|---|")
    print(
        f"| {len(closest):,} | {phone_rate:.1%} | {word_rate:.1%} | {trained - start:.1f} CPU s "
        f"| {seconds * 10_000 / len(closest):.2f} CPU s |"
    )


if __name__ == "__main__":
    main()
