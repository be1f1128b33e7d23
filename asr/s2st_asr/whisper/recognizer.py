"""Whisper as a recogniser: beam search over a window little longer than the speech.

The model was trained on windows of 30 s, but on clear speech does as well on a shorter one that
ends in a few seconds of silence. A result that is uncertain, repeats itself or reaches the token
limit there is decoded again in a full window; in the last two cases then in parts. One that leaves
speech uncovered is decoded again with timestamps.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from s2st_asr.activity import (
    find_longest_pause,
    find_phrases,
    find_split_time,
    split_speech,
)
from s2st_asr.coverage import fills_uncovered_spans, find_uncovered_spans
from s2st_asr.recognizer import FULL_EFFORT, Effort, Speech, Utterance
from s2st_asr.whisper.identification import LanguageEstimate, identify_language
from s2st_asr.whisper.languages import get_max_token_rate
from s2st_asr.whisper.likeness import Likeness
from s2st_asr.whisper.loops import repeats, without_loops
from s2st_asr.whisper.network import BEAM, FULL_WINDOW, STATES_PER_SECOND, Hypothesis, Network
from s2st_asr.whisper.terms import with_terms
from s2st_asr.whisper.words import timed_words
from s2st_models.arrays import FloatArray
from s2st_models.lattice.merging import merge_paths
from s2st_models.wordlist import WordList

BEAMS = {"wide": BEAM, "narrow": 2, "hurried": 1}
PADDING = 7.5  # seconds of silence; with 4 errors creep in, and with 1 much is said twice
WINDOW_STEP = 4  # seconds; segments whose windows are equal are decoded side by side
READ_AHEAD = 24  # segments

MAX_TOKENS = 224  # the model's own limit
# Mean log probabilities of a transcript.
MIN_SHORT_WINDOW_SCORE = -0.35  # below it a full window makes fewer errors; live speech cannot wait
FOREIGN_MARGIN = 0.1  # of a foreign one over the expected one; twice this for short speech
MIN_SHORT_FOREIGN_SCORE = -0.8
SHORTEST_WORD = 0.1  # seconds
TRIAL_PADDING = 2.0  # seconds
MIN_TRIAL_LIMIT = 4
WORDS_PER_TRIAL = 8  # each trial of a user's term costs a pass of the decoder


class WhisperRecognizer:
    """Decodes up to `batch_seconds` of windows side by side."""

    def __init__(self, network: Network, batch_seconds: int, words: WordList | None = None) -> None:
        self.network, self._batch_seconds = network, batch_seconds
        self._networks: dict[str, Network] = {}  # by expected language
        self._likenesses: dict[str, Likeness] = {}
        self.add_language(network.language, words)

    def add_language(self, language: str, words: WordList | None) -> None:
        """Expect `language` too, with `words` as its word list."""
        is_first = language == self.network.language
        self._networks[language] = self.network if is_first else self.network.in_language(language)
        if words and words.terms:
            self._likenesses[language] = Likeness(words)

    def recognize(
        self, segments: Iterable[Speech], effort: Effort = FULL_EFFORT
    ) -> Iterator[Utterance]:
        segments = iter(segments)
        while pending := list(islice(segments, READ_AHEAD)):
            utterances: dict[Speech, Utterance] = {}
            for window, batch in _group_batches(pending, self._batch_seconds, effort):
                utterances.update(self._recognize_batch(batch, window, effort))
            yield from (utterances[speech] for speech in pending)

    def _recognize_batch(
        self, batch: Sequence[Speech], window: int, effort: Effort
    ) -> Iterator[tuple[Speech, Utterance]]:
        # One segment at a time stays in the processor's cache, and so encodes faster.
        states = {speech: self.network.encode(speech.samples, window) for speech in batch}
        estimates = {}
        for speech in batch:
            if not effort.is_wanted():
                yield speech, _create_empty_utterance(speech)
                continue
            estimate = self._identify_language(speech, states[speech], effort)
            if estimate.change_times and len(self._networks) > 1:  # so a change is likely
                yield speech, _create_empty_utterance(speech, estimate.change_times)
            else:
                estimates[speech] = estimate
        for language, network in self._networks.items():
            if group := [speech for speech in estimates if estimates[speech].expected == language]:
                stacked = np.concatenate([states[speech] for speech in group])
                searches = _search(network, stacked, effort)
                for speech, hypotheses in zip(group, searches, strict=True):
                    selected = _select_language(
                        network, estimates[speech], states[speech], hypotheses, effort
                    )
                    utterance = self._verify(speech, states[speech], *selected, effort)
                    split_times = estimates[speech].change_times or utterance.split_times
                    yield speech, replace(utterance, split_times=split_times)

    def _identify_language(
        self, speech: Speech, states: FloatArray, effort: Effort
    ) -> LanguageEstimate:
        if effort.is_draft and len(self._networks) == 1:
            return LanguageEstimate(self.network.language)
        return identify_language(self.network, speech, states, self._networks, effort.may_split)

    def _verify(
        self,
        speech: Speech,
        states: FloatArray,
        network: Network,
        hypotheses: list[Hypothesis],
        effort: Effort,
    ) -> Utterance:
        """Return the utterance of `hypotheses`, decoding again if the best one is suspect."""
        may_retry = not effort.is_draft and effort.is_wanted()
        is_short_window = _get_window_seconds(states) < FULL_WINDOW
        if may_retry and is_short_window and _needs_full_window(speech, hypotheses, effort):
            full_states = network.encode(speech.samples, FULL_WINDOW)
            (retried,) = _search(network, full_states, effort)
            if _is_improvement(retried, hypotheses):
                states, hypotheses = full_states, retried
        if effort.may_split and hypotheses and _is_suspect(hypotheses[0]):
            must_split = not repeats(hypotheses[0].tokens)
            if split_times := _find_split_times(speech, must_split):
                return _create_empty_utterance(speech, split_times)
        utterance = _build_utterance(network, speech, states, hypotheses)
        if may_retry and find_uncovered_spans(speech, utterance):
            (timed,) = _search(network, states, effort, timestamps=True)
            retry = _build_utterance(network, speech, states, timed)
            if fills_uncovered_spans(speech, utterance, [retry]):
                utterance, hypotheses = retry, timed
        if utterance.words:
            utterance = self._apply_terms(network, speech, states, hypotheses, utterance)
        is_implied = list(self._networks) == [network.language]
        return utterance if is_implied else replace(utterance, language=network.language)

    def _apply_terms(
        self,
        network: Network,
        speech: Speech,
        states: FloatArray,
        hypotheses: list[Hypothesis],
        utterance: Utterance,
    ) -> Utterance:
        if not (likeness := self._likenesses.get(network.language)):
            return utterance
        trials = likeness.near_misses(utterance.words)
        trials = trials[: MIN_TRIAL_LIMIT + len(utterance.words) // WORDS_PER_TRIAL]
        # Most of a trial's cost is in attending to the states, and those of the padding say little.
        spoken = states[:, : round((speech.end - speech.start + TRIAL_PADDING) * STATES_PER_SECOND)]
        favoured = with_terms(
            network, spoken, _remove_loops(hypotheses, speech, network.language), trials
        )
        return _build_utterance(network, speech, states, favoured) if favoured else utterance


def _search(
    network: Network, states: FloatArray, effort: Effort, timestamps: bool = False
) -> list[list[Hypothesis]]:
    window = _get_window_seconds(states)
    token_limit = int((window + 1 - PADDING) * get_max_token_rate(network.language))
    return network.search(
        states,
        min(token_limit, MAX_TOKENS),
        BEAMS[effort.width],
        timestamps,
    )


def _select_language(
    network: Network,
    estimate: LanguageEstimate,
    states: FloatArray,
    hypotheses: list[Hypothesis],
    effort: Effort,
) -> tuple[Network, list[Hypothesis]]:
    """Decode in `estimate.foreign` too, and keep the result with the higher mean log probability.

    An accent can mislead language identification, but then the transcript is the likelier text.
    """
    if estimate.foreign is None:
        return network, hypotheses
    foreign_network = network.in_language(estimate.foreign)
    (foreign,) = _search(foreign_network, states, effort)
    min_score = hypotheses[0].mean_score + FOREIGN_MARGIN if hypotheses else -math.inf
    if estimate.evidence == "short":
        min_score = max(min_score + FOREIGN_MARGIN, MIN_SHORT_FOREIGN_SCORE)
    if foreign and (estimate.evidence == "inherited" or foreign[0].mean_score > min_score):
        return foreign_network, foreign
    return network, hypotheses


def _create_empty_utterance(speech: Speech, split_times: tuple[float, ...] = ()) -> Utterance:
    lattice = merge_paths([((), 0.0)])
    return Utterance(speech.start, speech.end, (), lattice, split_times=split_times)


def _build_utterance(
    network: Network, speech: Speech, states: FloatArray, hypotheses: list[Hypothesis]
) -> Utterance:
    if not hypotheses:
        return _create_empty_utterance(speech)
    hypotheses = _remove_loops(hypotheses, speech, network.language)
    best = hypotheses[0].tokens
    times, probabilities = network.align(states, best, speech.end - speech.start)
    times = speech.start + times
    # The alignment gives the silence before the first word to that word.
    times = np.maximum(times, min(speech.onset, times[-1] - SHORTEST_WORD))
    words = tuple(timed_words(network.tokenizer, best, times.tolist(), probabilities))
    paths = [(network.words(hypothesis.tokens), hypothesis.score) for hypothesis in hypotheses]
    boundaries = [*(word.start for word in words), words[-1].end]
    return Utterance(speech.start, speech.end, words, merge_paths(paths, boundaries))


def _is_suspect(hypothesis: Hypothesis) -> bool:
    return hypothesis.is_truncated or repeats(hypothesis.tokens)


def _needs_full_window(speech: Speech, hypotheses: list[Hypothesis], effort: Effort) -> bool:
    if not hypotheses:
        return bool(find_uncovered_spans(speech, _create_empty_utterance(speech)))
    is_uncertain = effort.width == "wide" and hypotheses[0].mean_score < MIN_SHORT_WINDOW_SCORE
    return is_uncertain or _is_suspect(hypotheses[0])


def _is_improvement(retried: list[Hypothesis], original: list[Hypothesis]) -> bool:
    """Whether the full window's hypotheses should replace the short window's.

    A full window readily invents a phrase for noise, or a loop for unclear speech.
    """
    if not original:
        return bool(retried) and retried[0].mean_score >= MIN_SHORT_WINDOW_SCORE
    return _is_suspect(original[0]) or (bool(retried) and not _is_suspect(retried[0]))


def _find_split_times(speech: Speech, must_split: bool) -> tuple[float, ...]:
    """Return the time of the longest pause; with none and `must_split`, a time near the middle."""
    if len(phrases := find_phrases(speech)) > 1:
        return (find_longest_pause(speech, phrases),)
    third = (speech.end - speech.start) / 3
    times = (find_split_time(speech, speech.start + third, speech.end - third),)
    return times if must_split and len(split_speech(speech, times)) > 1 else ()


def _get_window_seconds(states: FloatArray) -> int:
    return states.shape[1] // STATES_PER_SECOND


def _select_window(speech: Speech, effort: Effort) -> int:
    """Return the window in seconds. It depends on `speech` alone, not on its batch."""
    seconds = speech.end - speech.start
    if seconds > FULL_WINDOW:
        raise ValueError(f"Whisper takes at most {FULL_WINDOW} s at once; segment the audio first")
    step = WINDOW_STEP if effort.width == "wide" else 1  # live speech is not batched
    return min(math.ceil((seconds + PADDING) / step) * step, FULL_WINDOW)


def _group_batches(
    segments: Sequence[Speech], seconds: int, effort: Effort
) -> Iterator[tuple[int, list[Speech]]]:
    for window in sorted({_select_window(speech, effort) for speech in segments}):
        matches = (speech for speech in segments if _select_window(speech, effort) == window)
        while batch := list(islice(matches, max(seconds // window, 1))):
            yield window, batch


def _remove_loops(hypotheses: list[Hypothesis], speech: Speech, language: str) -> list[Hypothesis]:
    """Undo the loops of a best hypothesis too long to have been said; drop others that loop."""
    best, *others = hypotheses
    max_token_count = (speech.end - speech.start + 1) * get_max_token_rate(language)
    if (best.is_truncated or len(best.tokens) > max_token_count) and repeats(best.tokens):
        return [best._replace(tokens=without_loops(best.tokens))]
    return [best, *(other for other in others if other.tokens and not repeats(other.tokens))]
