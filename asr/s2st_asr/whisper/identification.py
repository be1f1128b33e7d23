"""Spoken language identification for a segment and its phrases.

Whisper is reliable about whether speech is in an expected language, and much less so about which
other language it is in. So only the first decides where to split, and a named language is a
candidate that decoding must confirm.
"""

from collections.abc import Collection
from functools import cache
from itertools import pairwise
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from s2st_asr.activity import find_longest_pause, find_phrases, get_speech_seconds
from s2st_asr.recognizer import Span, Speech
from s2st_asr.whisper.network import STATES_PER_SECOND, Network
from s2st_models.arrays import FloatArray

# Seconds of speech.
MIN_PHRASE_SECONDS = 0.3  # to choose between the expected languages
MIN_FOREIGN_SECONDS = 0.9  # less is too often taken for another language
MIN_CONFIDENT_SECONDS = 3.0

# Probabilities.
MAX_EXPECTED_PROBABILITY = 0.4  # summed over the expected languages, for foreign speech
MONOLINGUAL_PROBABILITY = 0.995  # from here on, one expected language's phrases are not examined
MIN_LABEL_PROBABILITY = 0.5  # for a phrase to count as in the one expected language
MIN_LABEL_SHARE = 0.8  # of the expected languages' sum, for a phrase to count as in one of several

POPULATION_EXPONENT = 0.5  # of the prior; without one, Spanish is often named Galician or Latin
_FOREIGN_LABEL = ""

# What supports a foreign language: the speech itself, or the segment that it was split from.
Evidence: TypeAlias = Literal["short", "long", "inherited"]


class LanguageEstimate(NamedTuple):
    expected: str  # the likeliest of the expected languages
    foreign: str | None = None  # the likeliest other language, if all expected ones are unlikely
    evidence: Evidence = "short"
    change_times: tuple[float, ...] = ()  # seconds; pauses at which the language seems to change


def identify_language(
    network: Network,
    speech: Speech,
    states: FloatArray,
    expected_languages: Collection[str],
    find_changes: bool,
) -> LanguageEstimate:
    """Estimate the language of `speech` from its encoder `states`."""
    seconds, is_monolingual = get_speech_seconds(speech), len(expected_languages) == 1
    inherited = None if speech.parent_language in expected_languages else speech.parent_language
    if is_monolingual and seconds < MIN_FOREIGN_SECONDS and not inherited:
        return LanguageEstimate(next(iter(expected_languages)))
    probabilities = network.detect_language(states)
    expected = max(expected_languages, key=probabilities.__getitem__)
    if is_monolingual and probabilities[expected] >= MONOLINGUAL_PROBABILITY:
        return LanguageEstimate(expected)
    times = _find_changes(network, speech, states, expected_languages) if find_changes else []
    if inherited and _is_foreign(probabilities, MIN_FOREIGN_SECONDS, expected_languages):
        return LanguageEstimate(expected, inherited, "inherited", tuple(times))
    if not _is_foreign(probabilities, seconds, expected_languages):
        return LanguageEstimate(expected, change_times=tuple(times))
    others = (code for code in probabilities if code not in expected_languages)
    foreign = max(others, key=lambda code: probabilities[code] * _get_prior(code))
    evidence: Evidence = "long" if seconds >= MIN_CONFIDENT_SECONDS else "short"
    return LanguageEstimate(expected, foreign, evidence, tuple(times))


@cache
def _get_prior(language: str) -> float:
    from langcodes import Language

    return float((Language.get(language).speaking_population() + 1e5) ** POPULATION_EXPONENT)


def _is_foreign(
    probabilities: dict[str, float], seconds: float, expected_languages: Collection[str]
) -> bool:
    expected_probability = sum(map(probabilities.__getitem__, expected_languages))
    return seconds >= MIN_FOREIGN_SECONDS and expected_probability < MAX_EXPECTED_PROBABILITY


def _find_changes(
    network: Network, speech: Speech, states: FloatArray, expected_languages: Collection[str]
) -> list[float]:
    """Return the longest pause between each two consecutive phrases whose labels differ."""
    phrases = find_phrases(speech)
    if len(phrases) < 2:
        return []
    labels = {}
    for index, phrase in enumerate(phrases):
        if phrase.seconds >= MIN_PHRASE_SECONDS:
            probabilities = network.detect_language(_slice_states(speech, states, phrase))
            label = _label_phrase(probabilities, phrase.seconds, expected_languages)
            if label is not None:
                labels[index] = label
    return [
        find_longest_pause(speech, phrases[first : last + 1])
        for first, last in pairwise(labels)
        if labels[first] != labels[last]
    ]


def _slice_states(speech: Speech, states: FloatArray, phrase: Span) -> FloatArray:
    """Return the states of `phrase` and of one second of padding, which small models need."""
    start, stop, padding = (
        round((time - speech.start) * STATES_PER_SECOND) for time in (*phrase, speech.end)
    )
    slices = states[:, start:stop], states[:, padding : padding + STATES_PER_SECOND]
    return np.concatenate(slices, axis=1)


def _label_phrase(
    probabilities: dict[str, float], seconds: float, expected_languages: Collection[str]
) -> str | None:
    """Return an expected language, `_FOREIGN_LABEL`, or None if `probabilities` are unclear."""
    language = max(expected_languages, key=probabilities.__getitem__)
    if len(expected_languages) > 1:
        total = sum(map(probabilities.__getitem__, expected_languages))
        return language if probabilities[language] >= MIN_LABEL_SHARE * total else None
    if _is_foreign(probabilities, seconds, expected_languages):
        return _FOREIGN_LABEL
    return language if probabilities[language] >= MIN_LABEL_PROBABILITY else None
