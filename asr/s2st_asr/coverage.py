"""Accounting for all detected speech, whatever the recogniser.

Where a result's words leave speech uncovered, the segment is split around that span and each part
is recognised separately. The parts partition the samples, so no word can be recognised twice.
Speech that still gives no words is reported in `Utterance.unrecognized`.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise
from statistics import geometric_mean

import numpy as np
from rapidfuzz.distance import Indel

from s2st_asr.activity import (
    find_pause_time,
    find_phrases,
    find_runs,
    find_split_time,
    get_frame_index,
    get_speech_mask,
    split_speech,
)
from s2st_asr.recognizer import (
    FRAME_SECONDS,
    FULL_EFFORT,
    Effort,
    Recognizer,
    Span,
    Speech,
    Utterance,
    Word,
    count_spoken_letters,
)

MAX_SPLIT_DEPTH = 3
# Seconds.
WORD_COLLAR = 0.1  # around each word, for the error in its times
MIN_UNCOVERED = 0.7  # of speech between words; a whole phrase counts from `MIN_PHRASE`
MIN_GAP = 0.3  # of speech between two words, to count towards `MIN_UNCOVERED`
MIN_PHRASE = 0.19  # the shortest "no"
MAX_STRAY_SECONDS = 1.0  # by which a word beside skipped speech can be misplaced
SPLIT_SEARCH_RADIUS = 0.2

MIN_PHRASE_PROBABILITY = 0.85  # at the peak of a short phrase; the detector gives a breath less
MIN_NEW_WORD_CONFIDENCE = 0.2  # geometric mean; Whisper invents a stock phrase for noise
MAX_STRETCH, MIN_RATE_WORD_COUNT = 1.5, 4  # of a word against the median rate; to estimate that


class CoverageRecognizer:
    """Wraps a `Recognizer`, and returns one or more consecutive utterances for each segment."""

    def __init__(self, recognizer: Recognizer) -> None:
        self.recognizer = recognizer

    def recognize(
        self, segments: Iterable[Speech], effort: Effort = FULL_EFFORT
    ) -> Iterator[list[Utterance]]:
        yield from self._recognize_recursively(list(segments), effort, 0)

    def _recognize_recursively(
        self, segments: list[Speech], effort: Effort, depth: int
    ) -> Iterator[list[Utterance]]:
        may_split = depth < MAX_SPLIT_DEPTH
        utterances = list(self.recognizer.recognize(segments, effort._replace(may_split=may_split)))
        may_split &= effort.is_wanted()
        partitions = [
            _partition_segment(speech, utterance) if may_split else []
            for speech, utterance in zip(segments, utterances, strict=True)
        ]
        all_parts = [part for partition in partitions for part in partition]
        results = self._recognize_recursively(all_parts, effort, depth + 1)
        for speech, utterance, partition in zip(segments, utterances, partitions, strict=True):
            parts = [part for result in islice(results, len(partition)) for part in result]
            yield _select_result(speech, utterance, parts)


def find_uncovered_spans(speech: Speech, utterance: Utterance) -> list[Span]:
    """Return the spans of detected speech that no word of `utterance` accounts for.

    They are the phrases in which no word ends, and the long runs of speech between words.
    """
    words = _list_words([utterance])
    spans = [
        phrase
        for phrase in find_phrases(speech)
        if not _is_breath(speech, phrase)
        and not any(phrase.start < word.end <= phrase.end + WORD_COLLAR for word in words)
        and not any(word.start < phrase.start and phrase.end < word.end for word in words)
    ]
    is_speech, gaps = get_speech_mask(speech), []
    gap_starts = [speech.start, *(word.end + WORD_COLLAR for word in words)]
    gap_ends = [*(start - WORD_COLLAR for start in _estimate_word_starts(words)), speech.end]
    for start, end in zip(gap_starts, gap_ends, strict=True):
        mask = np.zeros_like(is_speech)
        frames = slice(get_frame_index(speech, start), get_frame_index(speech, end))
        mask[frames] = is_speech[frames]
        if mask.sum() * FRAME_SECONDS >= MIN_GAP:
            gaps += find_runs(speech, mask, len(mask))
    return _merge_spans(spans + [gap for gap in _merge_spans(gaps) if gap.seconds >= MIN_UNCOVERED])


def _estimate_word_starts(words: list[Word]) -> list[float]:
    """Return the start of each of `words`, with its length limited by their median speaking rate.

    An alignment stretches the words beside skipped speech over that speech.
    """
    if len(words) < MIN_RATE_WORD_COUNT:
        return [word.start for word in words]
    letter_counts = np.array([count_spoken_letters(word.text) for word in words])
    starts, ends = np.array([(word.start, word.end) for word in words]).T
    seconds_per_letter = np.median((ends - starts) / letter_counts)
    return np.maximum(starts, ends - MAX_STRETCH * seconds_per_letter * letter_counts).tolist()


def _is_breath(speech: Speech, phrase: Span) -> bool:
    """Whether `phrase` is too short, or short and too weakly detected, to need a word."""
    assert speech.probabilities is not None
    frames = slice(get_frame_index(speech, phrase.start), get_frame_index(speech, phrase.end))
    is_weak = speech.probabilities[frames].max() < MIN_PHRASE_PROBABILITY
    return phrase.seconds < (MIN_UNCOVERED if is_weak else MIN_PHRASE)


def fills_uncovered_spans(speech: Speech, original: Utterance, retry: list[Utterance]) -> bool:
    """Whether `retry` has credible new words in the spans that `original` leaves uncovered."""
    confidences = [max(word.confidence, 1e-9) for word in _find_new_words(speech, original, retry)]
    return bool(confidences) and geometric_mean(confidences) >= MIN_NEW_WORD_CONFIDENCE


def _find_new_words(speech: Speech, original: Utterance, retry: list[Utterance]) -> list[Word]:
    """Return the words that only `retry` has in the spans that `original` leaves uncovered.

    Return none if most of its words there align with words of `original`, which were mistimed.
    """
    spans, words = find_uncovered_spans(speech, original), _list_words(retry)
    texts = (list(map(_normalize_word, side)) for side in (_list_words([original]), words))
    matched = {
        index
        for block in Indel.opcodes(*texts).as_matching_blocks()
        for index in range(block.b, block.b + block.size)
    }
    inside = {
        index
        for index, word in enumerate(words)
        if any(span.start <= (word.start + word.end) / 2 <= span.end for span in spans)
    }
    new_words = [words[index] for index in inside - matched]
    return new_words if len(new_words) > len(inside & matched) else []


def _list_words(utterances: Iterable[Utterance]) -> list[Word]:
    words = (word for utterance in utterances for word in utterance.words)
    return [part for word in words for part in word.parts or [word]]


def _normalize_word(word: Word) -> str:
    return "".join(filter(str.isalnum, word.text.casefold()))


def _merge_spans(spans: list[Span]) -> list[Span]:
    """Join `spans` across stray words, which an alignment scatters over speech that was skipped."""
    merged: list[Span] = []
    for span in sorted(spans):
        if merged and span.start - merged[-1].end < MAX_STRAY_SECONDS:
            merged[-1] = Span(merged[-1].start, max(span.end, merged[-1].end))
        else:
            merged.append(span)
    return merged


def _partition_segment(speech: Speech, utterance: Utterance) -> list[Speech]:
    """Return the parts of `speech` to recognise again; empty if a split cannot help."""
    for times in _propose_split_times(speech, utterance):
        if len(parts := split_speech(speech, times)) > 1:
            return [replace(part, parent_language=utterance.language) for part in parts]
    return []


def _propose_split_times(speech: Speech, utterance: Utterance) -> Iterator[Sequence[float]]:
    """Yield sets of split times, best first: around the uncovered spans, then in any pause."""
    yield utterance.split_times
    if not (spans := find_uncovered_spans(speech, utterance)):
        return
    phrases = find_phrases(speech)
    pauses = [find_pause_time(speech, *pair) for pair in pairwise(phrases)]
    for margin, boundaries in (MAX_STRAY_SECONDS, [phrases[0].start, phrases[-1].end]), (0.0, []):
        ranges = [
            search_range
            for start, end in spans
            for search_range in [
                Span(start - margin - SPLIT_SEARCH_RADIUS, start + SPLIT_SEARCH_RADIUS),
                Span(end - SPLIT_SEARCH_RADIUS, end + margin + SPLIT_SEARCH_RADIUS),
            ]
        ]
        if utterance.words:
            yield [_select_split_time(speech, span, pauses + boundaries) for span in ranges]
    yield pauses


def _select_split_time(speech: Speech, search_range: Span, candidates: list[float]) -> float:
    """Return the most central of `candidates` in `search_range`, or else its quietest time."""
    start, end = search_range
    if matches := [time for time in candidates if start <= time <= end]:
        return min(matches, key=lambda time: abs(2 * time - start - end))
    return find_split_time(speech, start, end)


def _select_result(speech: Speech, whole: Utterance, parts: list[Utterance]) -> list[Utterance]:
    """Return `parts` if they fill what `whole` left uncovered or differ from it in language.

    Otherwise return `whole`, which was decoded with more context.
    """
    spans = find_uncovered_spans(speech, whole)
    if parts:
        changes_language = any(part.words and part.language != whole.language for part in parts)
        if not whole.words or changes_language or fills_uncovered_spans(speech, whole, parts):
            return parts
        if not any(part.unrecognized for part in parts):
            is_mistimed = not _find_new_words(speech, whole, parts)
            spans = [] if is_mistimed else [span for span in spans if span.seconds >= MIN_UNCOVERED]
    return [replace(whole, unrecognized=tuple(spans))]
