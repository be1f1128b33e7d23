"""`s2st score` against the `sacrebleu` command, both with bootstrap intervals."""

import json
import tempfile
from pathlib import Path

import s2st
from processes import S2ST, measure
from text_sets import arguments, print_table, read_set, write_lines


def main():
    given = arguments(__doc__).parse_args()
    source, reference = (read_set(given.corpora, "news", "test", side) for side in ("es", "en"))
    with tempfile.TemporaryDirectory() as folder:
        texts = [segment.text for segment in s2st.translate(source, "es", "en")]
        ours = write_lines(Path(folder, "a"), texts)
        theirs = write_lines(Path(folder, "b"), reference)
        own = [S2ST, "score", ours, "--ref", theirs, "--json"]
        peer = [S2ST.with_name("sacrebleu"), theirs, "-i", ours, "--confidence", "-w", 2, "-m"]
        runs = {
            "`sacrebleu`: BLEU, chrF, TER": measure(*peer, "bleu", "chrf", "ter"),
            "`s2st score`: the same": measure(*own, "--metric", "bleu,chrf,ter"),
            "`s2st score`: and NIST, WER, PER": measure(*own),
            "`sacrebleu`: BLEU": measure(*peer, "bleu"),
            "`s2st score`: BLEU": measure(*own, "--metric", "bleu"),
        }
    rows = []
    for title, run in runs.items():
        found = json.loads(run.output)
        scores = (
            found if isinstance(found, list) else [found] if "score" in found else found.values()
        )
        rows.append([title, f"{run.wall:.1f}", ", ".join(f"{one['score']:.2f}" for one in scores)])
    print_table([f"{len(texts):,} segments", "Seconds", "Scores"], rows)


if __name__ == "__main__":
    main()
