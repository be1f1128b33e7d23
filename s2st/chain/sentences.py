"""From the stretches between pauses to sentences, which may be parts of them or span several."""

import math
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from s2st.chain.segments import Segment
from s2st_asr.recognizer import Span, Utterance, Word
from s2st_models.errors import CutShort
from s2st_models.lattice.graph import Lattice
from s2st_models.lattice.splicing import concatenate, split_after
from s2st_models.speech.scribe import Scribe
from s2st_models.speech.sentence import Sentence
from s2st_mt.translation import Translation

if TYPE_CHECKING:
    from s2st_mt.source.reading import Transcribed

_MOST_WAITING = 400  # words; only hesitations can pile up beyond a sentence's length
_SPACE_AFTER_WIDE_PUNCTUATION = re.compile("(?<=[。、，？！]) ")


class Said(NamedTuple):
    """One sentence of a recording."""

    sentence: Sentence
    words: tuple[Word, ...]  # as written, with the times at which they were said
    lattice: Lattice
    text: str
    language: str

    @property
    def start(self) -> float:
        return self.words[0].start

    def to_segment(self, translation: Translation | None) -> Segment:
        end = self.words[-1].end
        return Segment(
            self.text, translation, self.start, end, self.words, self.lattice, self.language
        )

    @property
    def transcribed(self) -> "Transcribed":
        from s2st_mt.source.reading import Transcribed

        return Transcribed(self.lattice, self.sentence)


Result: TypeAlias = Said | Span  # a span is speech that gave no words


class _Part(NamedTuple):
    words: tuple[Word, ...]
    lattice: Lattice


class Sentences:
    """Gathers utterances. The last sentence waits for what follows it, or for `flush`."""

    def __init__(self, scribe: Callable[[], Scribe], verbatim: bool) -> None:
        self._scribe, self._verbatim = scribe, verbatim
        self._waiting: list[_Part] = []
        self._language: str | None = None  # of `_waiting`, if the recogniser named it
        self._unrecognized: list[Span] = []  # not yet returned, since a sentence precedes them

    @property
    def waiting(self) -> list[Word]:
        return [word for part in self._waiting for word in part.words]

    def add(self, utterance: Utterance) -> list[Result]:
        """Return the sentences that `utterance` completes, and the unrecognised spans before."""
        sentences = []
        if utterance.words:
            if self._waiting and utterance.language != self._language:
                sentences = self._complete(at_end=True)
            self._language = utterance.language
            self._waiting.append(_Part(utterance.words, utterance.lattice))
            sentences += self._complete(at_end=False)
        self._unrecognized += utterance.unrecognized
        return self._merge_unrecognized(sentences)

    def flush(self) -> list[Result]:
        return self._merge_unrecognized(self._complete(at_end=True) if self._waiting else [])

    def _merge_unrecognized(self, sentences: list[Said]) -> list[Result]:
        limit = self._waiting[0].words[0].start if self._waiting else math.inf
        spans = [span for span in self._unrecognized if span.start < limit]
        del self._unrecognized[: len(spans)]
        results: list[Result] = [*sentences, *spans]
        return sorted(results, key=lambda result: result.start)

    def _get_scribe(self) -> Scribe:
        from s2st_mt.shipped import shipped_scribe

        scribe = self._scribe()
        language = self._language or scribe.language
        return scribe if language == scribe.language else shipped_scribe(language)

    def _complete(self, at_end: bool) -> list[Said]:
        words, scribe = self.waiting, self._get_scribe()
        pauses = [0.0, *(max(later.start - word.end, 0.0) for word, later in pairwise(words))]
        sentences = scribe.write([word.text for word in words], pauses, self._verbatim)
        bounds = [0, *(sentence.first_word for sentence in sentences[1:]), len(words)]
        if not at_end and len(words) < _MOST_WAITING:
            sentences = sentences[:-1]
        elif not sentences:
            self._waiting.clear()
        return [
            _build_said(one, words, _take(self._waiting, stop - start), scribe.language)
            for one, (start, stop) in zip(sentences, pairwise(bounds), strict=False)
        ]


def sentences_of(
    runs: Iterable[list[Utterance]], scribe: Callable[[], Scribe], verbatim: bool
) -> Iterator[list[Result]]:
    """The sentences that each run of utterances completes."""
    sentences = Sentences(scribe, verbatim)
    try:
        for run in runs:
            if complete := [said for utterance in run for said in sentences.add(utterance)]:
                yield complete
    except CutShort:
        yield sentences.flush()
        raise
    if last := sentences.flush():
        yield last


def _take(waiting: list[_Part], count: int) -> Lattice:
    """Remove so many words from the front, and return their lattice."""
    taken = []
    while count:
        words, lattice = waiting.pop(0)
        if len(words) > count:
            lattice, rest = split_after(lattice, [word.text for word in words], count)
            waiting.insert(0, _Part(words[count:], rest))
        taken.append(lattice)
        count -= min(len(words), count)
    return concatenate(taken)


def _build_said(
    sentence: Sentence, recognized_words: Sequence[Word], lattice: Lattice, language: str
) -> Said:
    words = _timed(sentence, recognized_words, language)
    text = _SPACE_AFTER_WIDE_PUNCTUATION.sub("", " ".join(word.text for word in words))
    parts = tuple(part for word in words for part in _split_unspaced_word(word))
    return Said(sentence, parts, lattice, text, language)


def _split_unspaced_word(word: Word) -> Iterator[Word]:
    """Yield `word.parts` with the written text of `word` shared out by their letter counts."""
    letter_offsets = [offset for offset, character in enumerate(word.text) if character.isalnum()]
    letter_counts = accumulate(_letters(part.text) for part in word.parts[:-1])
    starts = [letter_offsets[count] for count in letter_counts if count < len(letter_offsets)]
    spans = pairwise([0, *starts, len(word.text)])
    for part, (start, stop) in zip(word.parts or [word], spans, strict=False):
        if stop > start:
            yield replace(part, text=word.text[start:stop])


def _timed(sentence: Sentence, heard: Sequence[Word], language: str) -> tuple[Word, ...]:
    """The sentence as it is written, word by word. Counting letters matches them with units."""
    units = [unit for unit in sentence.written_units if unit.owners]
    unit_ends = list(accumulate(_letters("".join(unit.written)) for unit in units))
    words: list[Word] = []
    letters = 0
    for text in sentence.text(language).split():
        if not _letters(text) and words:
            words[-1] = replace(words[-1], text=f"{words[-1].text} {text}")
            continue
        first, letters = bisect_left(unit_ends, letters + 1), letters + _letters(text)
        first, last = (
            min(n, len(units) - 1) for n in (first, max(first, bisect_left(unit_ends, letters)))
        )
        said = heard[units[first].owners[0] : units[last].owners[-1] + 1]
        word = Word(text, said[0].start, said[-1].end, min(one.confidence for one in said))
        if any(one.parts for one in said):
            word = replace(word, parts=tuple(part for one in said for part in one.parts or [one]))
        if words and word.start < words[-1].end:  # "2 billion" is one unit, with one time
            word = replace(word, text=f"{words[-1].text} {text}", start=words.pop().start)
        words.append(word)
    return tuple(words)


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))
