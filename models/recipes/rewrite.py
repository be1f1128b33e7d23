"""Give tokenised English in lower case its capitals and spacing back, from standard input."""

import re
import sys

from s2st_models.text.casing import capitalize
from s2st_models.text.sentences import ENDINGS
from s2st_models.text.tokens import detokenize
from s2st_mt.shipped import shipped_scribe


def rewritten(lines):
    usual_form = shipped_scribe("en").truecaser.usual_form
    for line in lines:
        tokens = re.sub(r"\b(mrs?|dr) \.", r"\1.", line).split()
        cased = [
            capitalize(usual_form(token)) if before in ENDINGS else usual_form(token)
            for before, token in zip([".", *tokens], tokens, strict=False)
        ]
        yield detokenize(cased, "en")


if __name__ == "__main__":
    print(*rewritten(sys.stdin), sep="\n")
