"""The tokens that other recognisers write for silence, noise and unknown words."""

import re

_NONSPEECH_TOKEN = re.compile(
    r"""
    sil | sp | spn | nsn | SIL | SP | SPN | NSN | sil[BE]  # HTK, Kaldi, Julius
    | ![A-Za-z][A-Za-z_-]+                                 # !SIL, !SENT_START
    | <[^<>\s]+> | \[[^\[\]\s]+\] | \{[^{}\s]+\}           # <UNK>, [NOISE], {LAUGH}
    | \+\+\w+\+\+                                          # Sphinx: ++BREATH++
    | %(?i:hesitation)
    """,
    re.VERBOSE,
)


def is_nonspeech_token(token: str) -> bool:
    """Return whether `token`, as written in another program's lattice, stands for no word."""
    return _NONSPEECH_TOKEN.fullmatch(token) is not None
