"""Getting to know a voice as a recording goes on, from what the recogniser itself heard."""

from dataclasses import replace
from typing import TYPE_CHECKING

from s2st_asr.recognizer import Speech, Utterance

if TYPE_CHECKING:
    from s2st_asr.estimation.transforms import Evidence

FIRST_LESSON, LONGEST_LESSON = 20.0, 640.0  # seconds of speech; each is twice the one before


class Acquaintance:
    """Speech is heard by the two lessons before its own, whatever order it is recognised in."""

    def __init__(self) -> None:
        self._lesson = self._left = FIRST_LESSON
        self._known: Evidence | None = None
        self._last: Evidence | None = None
        self._gathered: Evidence | None = None

    def introduce(self, speech: Speech) -> Speech:
        return replace(speech, speaker=self._known, teaches=True)

    def ends_lesson(self, speech: Speech) -> bool:
        self._left -= speech.end - speech.start
        return self._left <= 0

    def learn(self, utterances: list[Utterance]) -> None:
        for utterance in utterances:
            self._gathered = _together(self._gathered, utterance.speaker)

    def next_lesson(self) -> None:
        self._known = _together(self._last, self._gathered)
        self._last, self._gathered = self._gathered, None
        self._lesson = self._left = min(2 * self._lesson, LONGEST_LESSON)


def _together(one: "Evidence | None", other: "Evidence | None") -> "Evidence | None":
    return one + other if one and other else one or other
