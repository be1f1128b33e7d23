"""What of a text is compared."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from s2st.metrics.scripts import choose_tokenizer, has_unspaced_script, space_characters

AUTO_TOKENIZER = "auto"
# Those of sacrebleu's that download nothing.
TOKENIZERS = (AUTO_TOKENIZER, "13a", "intl", "char", "zh", "ja-mecab", "ko-mecab", "none")
_UNSPACED_TOKENIZERS = ("char", "zh", "ja-mecab")

_MARK = re.compile(r"(?!(?<=\w)'\w|(?<=\d)[.,:]\d)[^\w\s]")


class Style(NamedTuple):
    lowercase: bool = False
    punctuation: bool = True
    tokenizer: str = AUTO_TOKENIZER
    counts_characters: bool = False  # in TER, WER and PER, for scripts without spaces

    @property
    def unit_signature(self) -> str:
        return "|unit:char" * self.counts_characters

    def resolve_for(self, references: Sequence[str]) -> "Style":
        """Return this style with the tokenizer and the unit that `references` need."""
        is_auto = self.tokenizer == AUTO_TOKENIZER
        tokenizer = choose_tokenizer(references) if is_auto else self.tokenizer
        is_unspaced = tokenizer in _UNSPACED_TOKENIZERS and any(
            map(has_unspaced_script, references)
        )
        return self._replace(tokenizer=tokenizer, counts_characters=is_unspaced)

    def separate_units(self, line: str) -> str:
        """Return `line` with spaces between the units in which edits are counted."""
        return space_characters(line) if self.counts_characters else line

    def applied(self, line: str) -> str:
        """An accent that a file stores apart from its letter is no error."""
        line = unicodedata.normalize("NFC", line)
        return line if self.punctuation else without_marks(line)


def without_marks(line: str) -> str:
    """`don't` and `3.5` stay one word."""
    return " ".join(_MARK.sub(_silence, line.replace("’", "'")).split())


def spoken_words(line: str) -> list[str]:
    """Without the case and punctuation that nobody hears."""
    return without_marks(unicodedata.normalize("NFC", line).lower()).split()


def _silence(mark: re.Match[str]) -> str:
    return " " if unicodedata.category(mark[0]).startswith("P") else mark[0]
