"""Recognising a stream while it is spoken.

The segment under way is heard again and again, hurriedly, for a draft. At the first hint of a
pause it is heard in earnest, so that the words are ready by the time that the pause is certain.
"""

import threading
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from s2st_asr.acquaintance import Acquaintance
from s2st_asr.coverage import CoverageRecognizer
from s2st_asr.recognizer import Effort, Recognizer, Speech, Utterance
from s2st_asr.segmentation import Cuts, Segmenter, Sound

# Seconds.
HINT = 0.06  # of quiet, after which the speaker may have finished
REST = 0.25  # between drafts, at least
HESITATION = 1.2  # how much longer a pause may be in a sentence that is plainly unfinished
BEHIND, CAUGHT_UP = 4.0, 1.5  # from the end of a segment to the start of its recognition
MOST_WAITING = 20.0  # of speech; beyond this the source is not read

WORKERS = 2  # so that a draft does not hold up the end of a sentence


class Draft(NamedTuple):
    utterances: list[Utterance]


class Pause(NamedTuple):
    is_long: bool  # too long for a hesitation


Event: TypeAlias = Draft | Utterance | Pause


class _Job(NamedTuple):
    speech: Speech
    heard: Future[list[Utterance]]
    withdrawn: threading.Event


class Follower:
    def __init__(self, recognizer: Recognizer, cuts: Cuts) -> None:
        self.segmenter = Segmenter(cuts)
        self.is_behind = False
        self._recognizer, self._pause = recognizer, cuts.pause
        self._pool, self._voice = ThreadPoolExecutor(WORKERS), Acquaintance()
        self._due: deque[_Job | Pause] = deque()
        self._attempt: _Job | None = None  # on the segment under way
        self._hinted: Speech | None = None  # the segment at the hint of a pause, while that lasts
        self._quiet = self._next_draft = 0.0
        self._origin = time.monotonic()  # when the stream began, had it come in real time

    @property
    def is_idle(self) -> bool:
        return self.segmenter.is_idle and not self._due

    def note_no_backlog(self) -> None:
        """The source had to be waited for, so what it gave is fresh."""
        self._origin = max(self._origin, time.monotonic() - self.segmenter.now)

    def push(self, sound: Sound) -> Iterator[Event]:
        """Take a moment of sound, and give what has become known, in order."""
        for speech in self.segmenter.push(sound):
            self._close(speech)
        before, self._quiet = self._quiet, self.segmenter.now - self.segmenter.spoken_until
        for length in self._pause, self._pause + HESITATION:
            if before < length <= self._quiet:
                self._due.append(Pause(is_long=length > self._pause))
        if self._hinted and self.segmenter.spoken_until > self._hinted.end - HINT / 2:
            self._hinted = None
            self._withdraw()
        if self.segmenter.hears_speech:
            self._look_ahead(is_hinted=before < HINT <= self._quiet)
        yield from self._collect(MOST_WAITING)
        yield from self._drafts()

    def finish(self) -> Iterator[Event]:
        for speech in self.segmenter.finish():
            self._close(speech)
        self._due.append(Pause(is_long=True))
        yield from self._collect(0)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _lag(self, moment: float) -> float:
        """How long ago a moment of the stream was; negative if it is fed faster than real time."""
        return time.monotonic() - self._origin - moment

    def _look_ahead(self, is_hinted: bool) -> None:
        if is_hinted:
            self._hinted = self.segmenter.so_far()
        if self.is_behind or abs(self._lag(self.segmenter.now)) > CAUGHT_UP:
            return
        if is_hinted and self._hinted:
            self._withdraw()
            self._attempt = self._start(self._hinted, is_draft=False)
        elif not (self._hinted or self._attempt or self._due) and self._is_rested():
            self._attempt = self._start(self.segmenter.so_far(), is_draft=True)

    def _is_rested(self) -> bool:
        return self.segmenter.now >= self._next_draft and not self._quiet

    def _start(self, speech: Speech, is_draft: bool) -> _Job:
        withdrawn = threading.Event()
        known = replace(self._voice.introduce(speech), teaches=not is_draft)

        def recognize() -> list[Utterance]:
            if not is_draft:
                self.is_behind = self._lag(speech.end) > (CAUGHT_UP if self.is_behind else BEHIND)
            is_hurried = is_draft or self.is_behind
            effort = Effort(
                "hurried" if is_hurried else "narrow", lambda: not withdrawn.is_set(), is_draft
            )
            if is_draft:
                return list(self._recognizer.recognize([known], effort))
            return next(CoverageRecognizer(self._recognizer).recognize([known], effort))

        return _Job(speech, self._pool.submit(recognize), withdrawn)

    def _withdraw(self) -> None:
        """An attempt that is too far on to stop still makes a draft."""
        if self._attempt:
            self._attempt.withdrawn.set()
            if self._attempt.heard.cancel():
                self._attempt = None

    def _close(self, speech: Speech) -> None:
        early, self._hinted = self._hinted, None
        if early and self.segmenter.spoken_until < early.end <= speech.end + 2 * HINT:
            speech = early  # nothing was said after it
        if not self._attempt or self._attempt.speech is not speech:
            self._withdraw()
            self._attempt = self._start(speech, is_draft=False)
        self._due.append(self._attempt)
        self._attempt = None

    def _collect(self, most_waiting: float) -> Iterator[Event]:
        while self._due:
            first = self._due[0]
            if isinstance(first, _Job):
                jobs = (job.speech for job in self._due if isinstance(job, _Job))
                must_wait = sum(speech.end - speech.start for speech in jobs) > most_waiting
                if not (wait([first.heard]).done if must_wait else first.heard.done()):
                    return
            self._due.popleft()
            yield from self._learned(first) if isinstance(first, _Job) else [first]

    def _learned(self, job: _Job) -> list[Utterance]:
        self._voice.learn(utterances := job.heard.result())
        if self._voice.ends_lesson(job.speech):
            self._voice.next_lesson()
        return utterances

    def _drafts(self) -> Iterator[Draft]:
        """A finished attempt, unless it may yet prove to be the last."""
        attempt = self._attempt
        if attempt and attempt.heard.done() and attempt.speech is not self._hinted:
            self._attempt, heard = None, attempt.heard.result()
            if any(utterance.words for utterance in heard) and not self._due:
                took = self.segmenter.now - attempt.speech.end
                self._next_draft = self.segmenter.now + max(REST, took / 2)
                yield Draft(heard)
