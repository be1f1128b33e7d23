"""What an evaluation finds, and its table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from s2st.metrics.scorer import Score

RECOGNIZED = ("one-best", "n-best", "lattice", "oracle")


@dataclass(frozen=True)
class Condition:
    name: str
    scores: Mapping[str, Score]  # by metric; their gains are over the baseline condition
    recognition: Score | None  # the WER of the words that were translated
    words_per_second: float  # of source words, with the recogniser's time if it was used
    hypotheses: Sequence[str]


@dataclass(frozen=True)
class Evaluation:
    conditions: Mapping[str, Condition]
    baseline: str  # the condition that the others are tested against
    signature: str
    failures: Mapping[str, str]  # the cause, by id
    against: Mapping[str, Mapping[str, Score]]  # the scores with their gains over another system

    @property
    def verdict(self) -> str:
        """Where the BLEU points go, and what is gained on any other system."""
        sentences = " ".join(filter(None, [self._losses(), self._gain()]))
        return (
            sentences
            or "To see where BLEU is lost, give text, verbatim, audio and translation columns."
        )

    def _gain(self) -> str:
        if not self.against:
            return ""
        name = "lattice" if "lattice" in self.against else next(iter(self.against))
        gain, p = self.against[name]["bleu"].gain, self.against[name]["bleu"].p
        return f"Against the other system, BLEU is {gain:+z.1f} on {name} input (p = {p:.3f})."

    def _losses(self) -> str:
        bleu = {n: one.scores["bleu"].score for n, one in self.conditions.items() if one.scores}

        def loss(before: str, after: str) -> str:
            points = bleu[before] - bleu[after]
            verb = "gains" if points < -0.05 else "loses"
            return f"{verb} {abs(points):.1f} BLEU ({before} to {after})"

        parts = []
        if {"verbatim", "lattice"} <= bleu.keys():
            parts.append(f"recognition {loss('verbatim', 'lattice')}")
        if {"text", "verbatim"} <= bleu.keys():
            parts.append(f"spoken style {loss('text', 'verbatim')}")
        if not parts and {"text", "lattice"} <= bleu.keys():
            parts.append(f"recognition with spoken style {loss('text', 'lattice')}")
        sentence = ", and ".join(parts)
        return sentence and f"{sentence[0].upper()}{sentence[1:]}."

    def table(self) -> list[list[str]]:
        """The header, then a row for each condition."""
        rows = []
        for name, condition in self.conditions.items():
            row = {"Input": name, "Rec. WER": _number(condition.recognition)}
            for metric, score in condition.scores.items():
                row[score.name.rstrip("2")] = _number(score)
                if metric == "bleu":
                    row["95%"] = f"{score.low:.1f}–{score.high:.1f}"
                    row["p"] = "" if score.p is None else f"{score.p:.3f}"
            rows.append(row | {"Words/s": f"{condition.words_per_second:,.0f}"})
        columns = [column for column in rows[0] if any(row[column] for row in rows)]
        return [columns, *([row[column] for column in columns] for row in rows)]

    def comparison(self) -> list[list[str]]:
        """The same for this system beside the other; empty if there is none."""
        rows = []
        for name, scores in self.against.items():
            rows.append([name])
            for score in scores["bleu"], scores["chrf"]:
                gain = score.gain or 0
                rows[-1] += [
                    f"{score.score - gain:.1f}",
                    _number(score),
                    f"{gain:+.1f}",
                    f"{score.p:.3f}",
                ]
        columns = [(f"Other {name}", f"This {name}", "Gain", "p") for name in ("BLEU", "chrF")]
        return [["Input", *columns[0], *columns[1]], *rows] if rows else []


def _number(score: Score | None) -> str:
    return "" if score is None else f"{score.score:.{2 if score.name == 'NIST' else 1}f}"
