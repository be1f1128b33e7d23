"""Making one output of several systems'."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from s2st.texts import Text, lines_of, name_of
from s2st_models.arrays import FloatArray
from s2st_models.errors import S2stError
from s2st_models.files import SMALL_FILE, read_text, write_text
from s2st_models.languages import check_language_code
from s2st_models.threads import check_jobs
from s2st_mt.combination.ballot import BY_SYSTEM, SHARED, starting_weights
from s2st_mt.combination.combiner import LONGEST_LINE, Combiner
from s2st_mt.corpus.reading import equally_long
from s2st_mt.options import TuningOptions

KIND, FORMAT_VERSION, MOST_SYSTEMS = "combination weights", 1, 32


@dataclass(frozen=True)
class CombinationWeights:
    shared: dict[str, float]
    systems: list[tuple[str, dict[str, float]]]  # each one's name and weights
    before: float  # the metric on the dev set, by token
    after: float

    def save(self, path: str | os.PathLike[str]) -> None:
        document = {"kind": KIND, "format": FORMAT_VERSION, **self.__dict__}
        write_text(Path(path), json.dumps(document, indent=1, ensure_ascii=False) + "\n")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "CombinationWeights":
        try:
            document = json.loads(read_text(Path(path), SMALL_FILE))
            found = cls(*(document[name] for name in cls.__dataclass_fields__))
            if document["kind"] != KIND or not (abs(found.vector([])) < 1e9).all():
                raise ValueError
            return found
        except (ValueError, LookupError, TypeError, RecursionError):
            raise S2stError(
                f"{path} holds no weights; make them with `s2st combine --ref`"
            ) from None

    def vector(self, names: Sequence[str]) -> FloatArray:
        """Systems go by their names if those are the same, and else by their order."""
        systems, by_name = [own for _, own in self.systems], dict(self.systems)
        if len(by_name) == len(names) and by_name.keys() == set(names):
            systems = [by_name[name] for name in names]
        own = [weights[name] for name in BY_SYSTEM for weights in systems]
        return np.array([*(self.shared[name] for name in SHARED), *own], np.float64)


def combine(
    *outputs: Text,
    language: str,
    weights: CombinationWeights | str | os.PathLike[str] | None = None,
    reorder: bool = True,
    jobs: int | None = None,
) -> list[str]:
    """One line for each of theirs. Without `weights`, all are trusted alike."""
    jobs, vector = check_jobs(jobs), starting_weights(len(outputs))
    if weights is not None:
        loaded = (
            weights if isinstance(weights, CombinationWeights) else CombinationWeights.load(weights)
        )
        if len(loaded.systems) != len(outputs):
            raise S2stError(
                f"the weights are for {len(loaded.systems)} systems, not {len(outputs)}; "
                "give the same systems' outputs"
            )
        vector = loaded.vector(_system_names(outputs))
    return _combiner(outputs, (), language, reorder)[0].combine(vector, jobs)


def tune_combination(
    *outputs: Text,
    references: Sequence[Text],
    language: str,
    reorder: bool = True,
    options: TuningOptions | None = None,
    jobs: int | None = None,
) -> CombinationWeights:
    if not references:
        raise S2stError("tuning needs a reference; give a file with each line's translation")
    combiner, wanted = _combiner(outputs, references, language, reorder)
    vector, *scores = combiner.tune(wanted, options or TuningOptions(), check_jobs(jobs))
    shared, own = np.split(vector.round(5), [len(SHARED)])
    by_system = [
        dict(zip(BY_SYSTEM, w, strict=True)) for w in own.reshape(-1, len(outputs)).T.tolist()
    ]
    systems = list(zip(_system_names(outputs), by_system, strict=True))
    before, after = (round(score, 2) for score in scores)
    return CombinationWeights(
        dict(zip(SHARED, shared.tolist(), strict=True)), systems, before, after
    )


def _combiner(
    outputs: Sequence[Text], references: Sequence[Text], language: str, reorder: bool
) -> tuple[Combiner, list[list[str]]]:
    if not 2 <= len(outputs) <= MOST_SYSTEMS:
        raise S2stError(f"combining needs 2 to {MOST_SYSTEMS} outputs; give a file for each system")
    texts = [*outputs, *references]
    names = [name_of(text, f"text {number}") for number, text in enumerate(texts, 1)]
    lines = list(map(lines_of, texts))
    lines = equally_long(lines, names)
    if not any(line.strip() for own in lines[: len(outputs)] for line in own):
        raise S2stError(
            f"there are no words in {names[0]} or the others; give the systems' outputs"
        )
    combiner = Combiner(lines[: len(outputs)], check_language_code(language), reorder)
    for number, line in enumerate(combiner.tokens, 1):
        if len(longest := max(line, key=len)) > LONGEST_LINE:
            raise S2stError(
                f"{names[line.index(longest)]}, line {number}: over {LONGEST_LINE:,} words; "
                "give a sentence or paragraph on each line"
            )
    return combiner, lines[len(outputs) :]


def _system_names(outputs: Sequence[Text]) -> list[str]:
    """What tells their files apart: `A` of `dev.A.es` and of `test/A.txt`."""
    parts = [re.split(r"[\\/._]", name_of(text, "")) for text in outputs]
    common = set.intersection(*map(set, parts))
    return [".".join(part for part in own if part not in common) for own in parts]
