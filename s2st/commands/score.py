"""`s2st score`."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Lowercase = Annotated[bool, Option("--lowercase", help="Ignore case in BLEU, NIST and chrF too.")]
Punctuation = Annotated[bool, Option(help="Count punctuation in BLEU, NIST, chrF and TER.")]
Tokenizer = Annotated[
    str,
    Option(
        metavar="NAME",
        help="BLEU's: 13a, intl, char, zh, ja-mecab, ko-mecab, none, "
        "or auto: by the references' script.",
    ),
]


def score(
    hypothesis: Annotated[
        Path, Argument(help="Translations or transcripts, one a line; - is standard input.")
    ],
    references: Annotated[
        list[Path], Option("--ref", metavar="REFERENCE", help="Repeat it for more references.")
    ],
    metrics: Annotated[
        str, Option("--metric", metavar="NAMES", help="Some of these, with commas.")
    ] = "bleu,nist,chrf,ter,wer,per",
    lowercase: Lowercase = False,
    punctuation: Punctuation = True,
    tokenizer: Tokenizer = "auto",
    against: Annotated[
        Path | None, Option(metavar="OTHER", help="Another hypothesis, for paired significance.")
    ] = None,
    realign: Annotated[
        bool, Option("--realign", help="First cut the text into the references' lines.")
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Compare text with references by BLEU, NIST, chrF, TER, WER and PER."""
    from s2st import scoring
    from s2st.texts import Text
    from s2st_models.files import decode_text, split_lines

    text: Text = hypothesis
    if str(hypothesis) == "-":
        text = split_lines(decode_text(sys.stdin.buffer.read(), "standard input"))
    names = [name.strip().lower() for name in metrics.split(",")]
    scores = scoring.score(
        text,
        *references,
        metrics=names,
        lowercase=lowercase,
        punctuation=punctuation,
        against=against,
        realign=realign,
        tokenizer=tokenizer,
    )
    if as_json:
        print(json.dumps({name: asdict(result) for name, result in scores.items()}, indent=2))
    else:
        for result in scores.values():
            interval = f"[{result.low:.2f}, {result.high:.2f}]"
            versus = "" if result.p is None else f"{result.gain:+6.2f}, p = {result.p:.3f}  "
            print(
                f"{result.name:<6}{result.score:6.2f}  {interval:<16}  {versus}{result.signature}"
            )
