"""Word alignment against gold links, beside fast_align and eflomal.

Each aligner learns from the 5,401 training pairs, which include the test sentences but no links.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import get_args

import s2st
from s2st_mt.alignment.links import agreement, read_gold
from s2st_mt.options import AlignmentModel, Symmetrization
from text_sets import arguments, print_table, read_set, write_lines


def run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()


def peers(programs, pairs, folder):
    """Each peer's name with its two directions, merged by fast_align's own tool."""
    text = write_lines(folder / "pairs", map(" ||| ".join, pairs))
    forward, backward = folder / "forward", folder / "backward"
    merge = (programs / "atools", "-i", forward, "-j", backward, "-c", "grow-diag-final-and")
    for path, flags in (forward, []), (backward, ["-r"]):
        write_lines(path, run(programs / "fast_align", "-i", text, "-d", "-o", "-v", *flags))
    yield "fast_align", write_lines(folder / "merged", run(*merge))
    if eflomal := shutil.which("eflomal-align", path=Path(sys.executable).parent):
        run(eflomal, "-i", text, "-f", forward, "-r", backward, "--overwrite")
        yield "eflomal", write_lines(folder / "merged", run(*merge))
    else:
        print("eflomal is not installed.\n")


def main():
    parser = arguments(__doc__)
    parser.add_argument("--moses", type=Path, help="a folder whose bin/ has fast_align and atools")
    given = parser.parse_args()
    test, train = (
        list(
            zip(
                *(read_set(given.corpora, "alignments", split, side) for side in ("es", "en")),
                strict=True,
            )
        )
        for split in ("test", "train")
    )
    pairs = test + [pair for pair in train if all(map(str.strip, pair)) and pair not in set(test)]
    gold, rows = read_gold(given.corpora / "alignments" / "test.links"), []

    def add_row(name, links):
        rows.append([name, *(f"{score:.1f}" for score in agreement(links[: len(gold)], gold))])

    choices = [s2st.AlignmentOptions(model) for model in get_args(AlignmentModel)]
    choices += [s2st.AlignmentOptions(symmetrization=method) for method in get_args(Symmetrization)]
    for options in dict.fromkeys(choices):
        found = s2st.align(*zip(*pairs, strict=True), options=options)
        add_row(f"s2st {options.model}, {options.symmetrization}", [pair.links for pair in found])
    if given.moses:
        with tempfile.TemporaryDirectory() as folder:
            for name, path in peers(given.moses / "bin", pairs, Path(folder)):
                add_row(
                    f"{name}, grow-diag-final-and", [tuple(line.sure) for line in read_gold(path)]
                )
    else:
        print("No --moses installation was given, so s2st is measured alone.\n")
    print_table(["Aligner", "Precision", "Recall", "F"], rows)


if __name__ == "__main__":
    main()
