"""From raw sentence pairs to the numbered, truecased tokens that the models are trained on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from s2st_models.errors import S2stError
from s2st_models.languages import language_of
from s2st_models.speech.heard import looks_spoken
from s2st_models.speech.punctuation import Punctuator
from s2st_models.speech.punctuation_training import is_written, train_punctuator
from s2st_models.speech.scribe import Scribe
from s2st_models.text.casing import Truecaser
from s2st_models.text.tokens import detokenize, tokenize
from s2st_models.vocabulary import Sentences, Vocabulary, encode_sentences, select_sentences
from s2st_mt.training.classes import word_classes

LONGEST_LINE = 100  # tokens; longer lines are slow to align, and align badly
_MOST_RATIO, _SLACK = 3, 4  # one side may have so many times the other's tokens, and so many more
_FEW_SPOKEN = 0.01  # a smaller share of unpunctuated lines is headings, not transcripts


@dataclass(frozen=True, eq=False)
class Prepared:
    """One side of a corpus."""

    text: Sentences  # to be aligned: the sentences, then a dictionary's entries
    prose: Sentences  # the sentences and any further text; failing those, the entries
    vocabulary: Vocabulary
    truecaser: Truecaser

    @cached_property
    def punctuator(self) -> Punctuator | None:
        """None unless most of the text is in lines that end as sentences do."""
        prose, vocabulary = self.prose, self.vocabulary
        if 2 * np.diff(prose.starts) @ is_written(prose, vocabulary) < len(prose.words):
            return None
        return train_punctuator(prose, vocabulary, word_classes(prose, vocabulary)[0])


def tokenize_pairs(
    lines: tuple[Sequence[str], Sequence[str]], languages: tuple[str, str], may_lack: bool = False
) -> tuple[list[list[str]], list[list[str]], dict[str, int]]:
    """The tokens of the pairs worth learning from; and how many were `used`, or why not."""
    for language in languages:
        language_of(language).require()
    sources, targets, skipped = [], [], Counter[str]()
    for source_line, target_line in zip(*lines, strict=True):
        source, target = tokenize(source_line, languages[0]), tokenize(target_line, languages[1])
        if fault := _fault(len(source), len(target)):
            skipped[fault] += 1
        else:
            sources.append(source)
            targets.append(target)
    if not sources and not may_lack:
        raise S2stError(
            f"none of the {len(lines[0]):,} pairs can be learned from; each needs "
            f"1 to {LONGEST_LINE} words on both sides, and about as many on one as on the other"
        )
    return sources, targets, {"used": len(sources), **skipped}


def _fault(source: int, target: int) -> str | None:
    if not source or not target:
        return "empty"
    if source > LONGEST_LINE or target > LONGEST_LINE:
        return "overlong"
    if source > _MOST_RATIO * target + _SLACK or target > _MOST_RATIO * source + _SLACK:
        return "unequal"
    return None


def prepare(
    lines: list[list[str]],
    language: str,
    entries: Sequence[Sequence[str]] = (),
    further: Sequence[list[str]] = (),
) -> Prepared:
    """Truecase and number the lines. Transcripts among written text get its case and marks."""
    pairs, lines = len(lines), [*lines, *further]
    truecaser = Truecaser.train(lines)
    written = list(map(truecaser.truecase, lines))

    def numbered() -> Prepared:
        every, vocabulary = encode_sentences([*written, *entries])
        text = prose = every
        if written and (entries or further):
            numbers = np.arange(len(every.starts) - 1)
            prose = select_sentences(every, numbers[: len(written)])
            text = select_sentences(every, np.delete(numbers, slice(pairs, len(written))))
        return Prepared(text, prose, vocabulary, truecaser)

    side, spoken = numbered(), [number for number, line in enumerate(lines) if looks_spoken(line)]
    if len(spoken) <= _FEW_SPOKEN * len(lines) or side.punctuator is None:
        return side
    scribe = Scribe(language, truecaser, side.punctuator)
    for number in spoken:
        sentences = scribe.write(detokenize(lines[number], language).split(), verbatim=True)
        written[number] = [token for sentence in sentences for token in sentence.tokens]
    return numbered()
