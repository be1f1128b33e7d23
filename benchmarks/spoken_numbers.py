"""Whether the values of spoken numbers in generated sentences come through the translator."""

import argparse

import s2st
from number_sentences import generate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sentences", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0, help="1, 3 and 4 were used in development")
    parser.add_argument("--show", type=int, default=10, help="how many failures to print")
    arguments = parser.parse_args()

    failures = []
    print("| Direction | Sentences | Every value right | And every month, currency, % and p.m. |")
    print("|---|---|---|---|")
    for source, target in (("en", "es"), ("es", "en")):
        sentences = generate(source, arguments.sentences, arguments.seed)
        segments = s2st.translate([s.spoken for s in sentences], source, target, jobs=1)
        values = both = 0
        for sentence, segment in zip(sentences, segments, strict=True):
            right = sentence.values_are_in(segment.text, target)
            whole = right and sentence.units_are_in(segment.text, target)
            values, both = values + right, both + whole
            if not whole:
                failures.append(
                    f"{'unit' if right else 'value'}: {sentence.spoken} -> {segment.text}"
                )
        print(f"| {source}-{target} | {len(sentences):,} | {values:,} | {both:,} |")
    print("", *failures[: arguments.show], sep="\n")


if __name__ == "__main__":
    main()
