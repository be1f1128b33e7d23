"""Replacing recognised words by similar listed terms, where the audio supports the term.

Whisper's prompt holds only a few dozen words, so each candidate is scored separately by forced
decoding. Its gain is the log probability of the transcript with the term minus that without it.
Without a prompt, the decoder's language model penalises a rare spelling; with the term as the
prompt, the decoder copies it even against the audio. The decision interpolates the two gains.

A term easily beats a misspelling of a different word, as "hypokalemia" beats "hyperkelenia". So a
term that replaces an unknown word must also withstand its minimal pairs, such as "hyperkalemia".
"""

from collections.abc import Callable, Sequence
from functools import cache
from math import inf

from s2st_asr.whisper.likeness import NearMiss, have_same_consonants
from s2st_asr.whisper.network import Hypothesis, Network
from s2st_models.arrays import FloatArray

# Fitted on LibriSpeech dev and train clips. Gains are in nats.
PROMPTED_WEIGHT = 0.7
# The minimum gain rises linearly with the confidence of the replaced words, from 0 to 1.
MIN_GAIN_KNOWN, MIN_GAIN_UNKNOWN, MIN_GAIN_CONFIDENT = -2.0, -8.0, 3.0
HOMOPHONE_BONUS = 4.0  # the audio cannot tell the two apart, so the listed spelling is preferred
# A prompt rarely raises the gain by more, so a worse candidate is rejected without one.
MAX_PROMPT_GAIN_KNOWN, MAX_PROMPT_GAIN_UNKNOWN = 14.0, 35.0
# Fitted on those clips and on synthesised medical terms and surnames. In a minimal pair, each
# spelling is scored with itself as the prompt.
PAIR_PROMPTED_WEIGHT = 0.8
MAX_PAIR_DEFICIT = 1.25
MAX_VOWEL_PAIR_DEFICIT = 3.25  # the spelling of a vowel says little about its sound
CONTEXT_WORD_COUNT = 3  # scored after the last candidate
MAX_PROMPT_TOKENS = 100  # with the longest hypothesis and term, that fits the decoder


def with_terms(
    network: Network, states: FloatArray, hypotheses: list[Hypothesis], trials: list[NearMiss]
) -> list[Hypothesis] | None:
    """Return `hypotheses` with the accepted `trials` applied, or None if none is accepted.

    A hypothesis that differs from the best one within an accepted span is dropped.
    """
    best_words = network.words(hypotheses[0].tokens)

    @cache
    def score_text(text: str, prompt: str) -> float:
        prompt_tokens = network.tokens([prompt])[:MAX_PROMPT_TOKENS] if prompt else []
        return network.score(states, network.tokens([text]), prompt_tokens)

    stop = max((trial.span.stop for trial in trials), default=0) + CONTEXT_WORD_COUNT
    margins = [_compute_margin(score_text, best_words[:stop], trial) for trial in trials]
    if not (accepted := _select_trials(trials, margins)):
        return None
    return [
        hypothesis._replace(tokens=network.tokens(_replace_spans(words, accepted)))
        for hypothesis in hypotheses
        if (words := network.words(hypothesis.tokens))
        and all(words[trial.span] == best_words[trial.span] for trial in accepted)
    ]


def compute_min_gain(trial: NearMiss) -> float:
    """Return the gain that `trial` must exceed: more where the replaced words are reliable."""
    if trial.is_homophone and trial.replaces_name:  # confidence reflects only the usual spelling
        return MIN_GAIN_UNKNOWN
    base_gain = MIN_GAIN_KNOWN if trial.replaces_known_words else MIN_GAIN_UNKNOWN
    min_gain = base_gain + (MIN_GAIN_CONFIDENT - base_gain) * trial.confidence
    return min_gain - HOMOPHONE_BONUS * trial.is_homophone


def _compute_margin(
    score_text: Callable[[str, str], float], words: list[str], trial: NearMiss
) -> float:
    """Return the gain of `trial` minus its minimum, or minus infinity if a minimal pair wins.

    `score_text` takes a text and a prompt.
    """

    def score_spelling(spelling: str, prompted_spelling: str = "") -> float:
        text = [*words[: trial.span.start], trial.add_affixes(spelling), *words[trial.span.stop :]]
        return score_text(" ".join(text), prompted_spelling and f"{prompted_spelling},")

    term, original = trial.spelling, trial.recognized_text
    gain = score_spelling(term) - score_spelling(original)
    margin = gain - compute_min_gain(trial)
    limit = MAX_PROMPT_GAIN_KNOWN if trial.replaces_known_words else MAX_PROMPT_GAIN_UNKNOWN
    if margin + PROMPTED_WEIGHT * limit < 0:
        return margin
    prompted_gain = score_spelling(term, term) - score_spelling(original, term)
    margin += PROMPTED_WEIGHT * (prompted_gain - gain)
    return -inf if margin > 0 and _loses_minimal_pair(score_spelling, trial) else margin


def _loses_minimal_pair(score_spelling: Callable[[str, str], float], trial: NearMiss) -> bool:
    """Return whether the audio prefers a spelling that differs from the term in one place."""
    if trial.replaces_known_words or trial.is_homophone:
        return False

    def score_interpolated(spelling: str) -> float:
        unprompted_score = score_spelling(spelling, "")
        prompt_gain = score_spelling(spelling, spelling) - unprompted_score
        return unprompted_score + PAIR_PROMPTED_WEIGHT * prompt_gain

    for competitor in trial.build_minimal_pairs():
        is_vowel_pair = have_same_consonants(competitor, trial.spelling)
        max_deficit = MAX_VOWEL_PAIR_DEFICIT if is_vowel_pair else MAX_PAIR_DEFICIT
        if score_interpolated(competitor) - score_interpolated(trial.spelling) > max_deficit:
            return True
    return False


def _select_trials(trials: Sequence[NearMiss], margins: Sequence[float]) -> list[NearMiss]:
    """Return the `trials` with a positive margin; of overlapping ones, that with the largest."""
    accepted: list[NearMiss] = []
    for margin, trial in sorted(zip(margins, trials, strict=True), key=lambda pair: -pair[0]):
        if margin > 0 and not any(trial.overlaps(other.span) for other in accepted):
            accepted.append(trial)
    return accepted


def _replace_spans(words: list[str], trials: list[NearMiss]) -> list[str]:
    words = list(words)
    for trial in sorted(trials, key=lambda trial: -trial.span.start):
        words[trial.span] = trial.add_affixes(trial.term).split()
    return words
