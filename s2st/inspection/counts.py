"""A text's types and tokens, and how they follow Zipf's law: count ∝ rank ^ -exponent."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from s2st.pictures import check_picture
from s2st.texts import Text, name_of, nonblank_lines
from s2st_models.errors import S2stError
from s2st_models.files import atomic_file
from s2st_models.languages import check_language_code
from s2st_models.text.tokens import is_word, tokenize


@dataclass(frozen=True)
class WordCounts:
    lines: int  # that are not blank
    counts: dict[str, int] = field(repr=False)  # commonest first

    @property
    def tokens(self) -> int:
        return sum(self.counts.values())

    @property
    def types(self) -> int:
        return len(self.counts)

    @property
    def seen_once(self) -> int:
        return list(self.counts.values()).count(1)

    def zipf(self) -> tuple[float, float]:
        """The exponent and the count at rank 1 of the straightest line through the log-log plot.

        Weighting by 1 / rank gives each decade one vote, or the rare words would decide alone.
        """
        ranks, counts = np.arange(1, self.types + 1), list(self.counts.values())
        if self.types == 1:
            return 0.0, counts[0]
        slope, intercept = np.polyfit(np.log(ranks), np.log(counts), 1, w=ranks**-0.5)
        return abs(float(slope)), float(np.exp(intercept))

    def plot_zipf(self, path: str | Path, title: str = "") -> None:
        check_picture(path := Path(path))
        from matplotlib.figure import Figure

        ranks, words = np.arange(1, self.types + 1), list(self.counts)
        exponent, top = self.zipf()
        figure = Figure(figsize=(7, 4.5), dpi=150, layout="constrained")
        axes = figure.subplots()
        label = f"{self.types:,} types, {self.tokens:,} tokens"
        axes.loglog(ranks, list(self.counts.values()), ".", ms=3, label=label, rasterized=True)
        label = f"Zipf's law, exponent {exponent:.2f}"
        axes.loglog(ranks, top * ranks**-exponent, "--", linewidth=1, label=label)
        for rank in (10**power for power in range(len(str(self.types)))):
            word = words[rank - 1]
            place = (rank, self.counts[word])
            axes.annotate(word, place, (4, 6), textcoords="offset points", parse_math=False)
        axes.set(xlabel="Rank", ylabel="Count")
        axes.set_title(title, parse_math=False)
        axes.margins(0.08)
        axes.set_xlim(0.7, 8 * self.types)  # room for the last word
        axes.grid(alpha=0.3)
        axes.legend()
        with atomic_file(path) as draft:
            figure.savefig(draft)


def count_words(text: Text, language: str = "") -> WordCounts:
    """Count a file's or a list's words in lower case, without punctuation."""
    lines, language = nonblank_lines(text), language and check_language_code(language)
    tokens = Counter(token.lower() for line in lines for token in tokenize(line, language))
    if counts := {word: count for word, count in tokens.most_common() if is_word(word)}:
        return WordCounts(len(lines), counts)
    raise S2stError(f"there is only punctuation in {name_of(text)}; give text with words")
