"""Commands taught by a few speakers of `an4/train`, and heard from those of `an4/test`."""

import tempfile
from collections import Counter
from pathlib import Path

import s2st
from speech_sets import read_rows
from text_sets import arguments, print_table, write_lines


def main(corpora):
    train, test = (read_rows(corpora / f"an4/{split}.tsv") for split in ("train", "test"))
    commands = [text for text, n in Counter(row["verbatim"] for row in train).items() if n >= 10]
    table = []
    for examples in 3, 10:
        with tempfile.TemporaryDirectory() as work:
            manifest, bundle = Path(work, "commands.tsv"), Path(work, "commands")
            lines = [
                f"{corpora.resolve() / 'an4' / row['audio']}\t{text}"
                for text in commands
                for row in [row for row in train if row["verbatim"] == text][:examples]
            ]
            write_lines(manifest, ["audio\ttext", *lines])
            s2st.train_recognizer(manifest, "en", out=bundle, whole_words=True)
            chain, right = s2st.Chain("en", None, recognizer=bundle, verbatim=True), {}
            for row in test:
                segments = chain.stream(corpora / "an4" / row["audio"])
                heard = " ".join(one.text for one in segments).lower().strip(".")
                is_command = row["verbatim"] in commands
                right.setdefault(is_command, []).append(heard == row["verbatim"] * is_command)
        table.append([examples, *(f"{sum(right[k])} of {len(right[k])}" for k in (True, False))])
    print_table([f"Examples of {len(commands)} commands", "Heard right", "Others let pass"], table)


if __name__ == "__main__":
    main(**vars(arguments(__doc__).parse_args()))
