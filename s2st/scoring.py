"""How close translations or transcripts are to their references."""

from collections.abc import Sequence

from s2st.metrics.realignment import realigned
from s2st.metrics.scorer import METRICS, Score, Scorer
from s2st.metrics.words import AUTO_TOKENIZER, Style, spoken_words
from s2st.texts import Text, lines_of, name_of
from s2st_models.errors import S2stError
from s2st_models.progress import task
from s2st_mt.corpus.reading import equally_long


def score(
    hypothesis: Text,
    *references: Text,
    metrics: Sequence[str] = tuple(METRICS),
    lowercase: bool = False,
    punctuation: bool = True,
    tokenizer: str = AUTO_TOKENIZER,
    against: Text | None = None,
    realign: bool = False,
) -> dict[str, Score]:
    """Score a file or list of lines against one or more others, each a whole set of references."""
    if not references:
        raise S2stError("there is nothing to compare with; give a reference")
    systems = [hypothesis] if against is None else [hypothesis, against]
    names = [name_of(text, "the hypothesis") for text in systems]
    names += [name_of(text, f"reference {n}") for n, text in enumerate(references, 1)]
    outputs, truths = list(map(lines_of, systems)), list(map(lines_of, references))
    if realign:
        outputs = [realigned(" ".join(lines), truths[0]) for lines in outputs]
    texts = equally_long([*outputs, *truths], names)
    outputs, truths = texts[: len(systems)], texts[len(systems) :]
    for name, truth in zip(names[len(systems) :], truths, strict=True):
        if not any(map(spoken_words, truth)):
            raise S2stError(f"there are no words in {name}; give a reference for each line")
    with task("Scoring"):
        scorer = Scorer(truths, Style(lowercase, punctuation, tokenizer), metrics)
        return scorer.scores(*map(scorer.statistics, outputs))
