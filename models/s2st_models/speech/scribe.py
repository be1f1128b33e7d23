"""Writing speech down as sentences, with their case and marks."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from s2st_models.arrays import BoolArray, FloatArray
from s2st_models.speech.boundaries import CERTAIN, pause_odds, sentence_starts, written_odds
from s2st_models.speech.editing import Editor, Item
from s2st_models.speech.heard import Token, heard_tokens, is_written
from s2st_models.speech.punctuation import Gaps, Punctuator
from s2st_models.speech.sentence import Kind, Sentence, Unit
from s2st_models.text.casing import Truecaser
from s2st_models.text.sentences import ENDINGS, balance_marks
from s2st_models.text.terms import TermFinder
from s2st_models.text.tokens import CLOSERS, is_link, is_word
from s2st_models.wordlist import WordList

_COMMA_PAUSE_SHARE, _MOST_FOR_A_COMMA = 0.3, 1.0  # of a pause's log odds for a full stop
_CLOSING = ENDINGS | CLOSERS | {*",;:%€", "..."}


class Scribe:
    """Without a punctuator, marks and capitals come only from the recogniser."""

    def __init__(
        self,
        language: str,
        truecaser: Truecaser,
        punctuator: Punctuator | None,
        words: WordList | None = None,
    ) -> None:
        self.truecaser, self.punctuator = truecaser, punctuator
        self.language, self.terms = language, TermFinder(words, language, truecaser)
        self._editor = Editor(language, self.terms, self._break_odds)

    def write(
        self,
        words: Sequence[str],
        pauses: Sequence[float] | None = None,
        verbatim: bool = False,
        keep_disfluencies: bool = False,
    ) -> list[Sentence]:
        """`pauses` has the seconds before each word. `verbatim` keeps every word as a word.

        `keep_disfluencies` removes no word, but still formats numbers and terms.
        """
        written = is_written(words)
        *items, end = self._editor.items(
            heard_tokens(words, pauses, self.language), written, verbatim, keep_disfluencies
        )
        if not items:
            return []
        gaps = [item.gap for item in items]
        stop, comma = self._odds([_head(item.unit) for item in items], gaps, written)
        has_sentences = written or self.punctuator is not None
        sentences = []
        for start, after in pairwise(
            [*(sentence_starts(stop) if has_sentences else [0]), len(items)]
        ):
            own, following = items[start:after], gaps[after] if after < len(items) else end.gap
            units = self._body(own, comma[start:after] > 0, written)
            closing = self._closing(own, _divided(following.marks)[0] if written else [])
            sentences.append(Sentence(_balanced([*units, *_marks(closing)]), has_sentences))
        sentences[-1].units.extend(end.skipped)
        return sentences

    def _odds(self, words: list[str], gaps: list[Token], written: bool) -> Gaps:
        stop, comma = Gaps(np.zeros(len(words)), np.full(len(words), -CERTAIN))
        if self.punctuator:
            stop, comma = self.punctuator.gaps(words)
        paused = pause_odds(gaps)
        if gaps[0].pause is not None:
            comma += np.minimum(_COMMA_PAUSE_SHARE * paused, _MOST_FOR_A_COMMA)
        stop += paused + ([written_odds(gap) for gap in gaps] if written else 0)
        attached = np.array([gap.attached for gap in gaps])
        return Gaps(np.where(attached, -10 * CERTAIN, stop), np.where(attached, -CERTAIN, comma))

    def _break_odds(self, tokens: list[Token]) -> FloatArray:
        stop, comma = self._odds([token.text for token in tokens], tokens, written=False)
        return np.maximum(stop, comma) if self.punctuator else stop - CERTAIN / 2

    def _body(self, items: list[Item], commas: BoolArray, written: bool) -> Iterator[Unit]:
        for number, ((unit, gap, skipped), comma) in enumerate(zip(items, commas, strict=True)):
            marks = gap.marks
            followed_stop = bool(gap.pause) and not {".", "..."}.isdisjoint(gap.marks)
            if not written:
                marks = [mark for mark in marks if is_link(mark)] or [","] * bool(comma and number)
            elif number == 0:
                marks = _divided(marks)[1]
            elif followed_stop:  # but the speaker went on
                marks = [mark for mark in marks if mark not in (".", "...")]
            if unit.kind is Kind.WORD and (number == 0 or followed_stop):
                unit = unit._replace(written=[self.terms.get_common_form(unit.written[0])])
            yield from (*_marks(marks), *skipped, unit)

    def _closing(self, items: list[Item], marks: list[str]) -> list[str]:
        if not self.punctuator or not ENDINGS.isdisjoint(marks):
            return marks
        asks = self.punctuator.asks([_head(item.unit) for item in items])
        return [*(mark for mark in marks if mark not in (",", "...")), "?" if asks else "."]


def _head(unit: Unit) -> str:
    """The one word by which the punctuator knows a unit."""
    return next(filter(is_word, unit.written), "")


def _marks(marks: list[str]) -> list[Unit]:
    return [Unit(Kind.MARK, [mark]) for mark in marks]


def _divided(marks: list[str]) -> tuple[list[str], list[str]]:
    """The marks between two sentences: those that close the first, and that open the second."""
    closing = max((n + 1 for n, mark in enumerate(marks) if mark in _CLOSING), default=0)
    return marks[:closing], marks[closing:]


def _balanced(units: list[Unit]) -> list[Unit]:
    """With one ¿ or ¡ for each ? and !."""
    marks = [unit.written[0] if unit.kind is Kind.MARK else "word" for unit in units]
    words = (unit for unit in units if unit.kind is not Kind.MARK)
    return [
        next(words) if mark == "word" else Unit(Kind.MARK, [mark]) for mark in balance_marks(marks)
    ]
