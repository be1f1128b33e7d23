"""Recordings to utterances, on several cores, in memory that does not grow with their length.

The speech of all recordings forms one queue, so that many short files fill a batch as well as
one long file does.
"""

from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from datetime import timedelta
from typing import NamedTuple, TypeAlias

from s2st.chain.inputs import Input
from s2st.chain.workers import Workers
from s2st_asr.acquaintance import FIRST_LESSON, Acquaintance
from s2st_asr.recognizer import SAMPLE_RATE, Speech, Utterance
from s2st_asr.segmentation import Segmenter, Sound
from s2st_models.errors import BadInput, S2stError
from s2st_models.memory import is_out_of_memory
from s2st_models.progress import task

# Seconds of speech for a worker at a time. Batches are small at both ends, to keep all cores busy.
FIRST_BATCH, LARGEST_BATCH, GROWTH = 10, 60, 1.5
LONGEST_UNSHOWN = 600  # seconds of sound with too little speech to fill one


class End(NamedTuple):
    """Follows the speech of each recording."""

    fault: BadInput | None = None


Heard: TypeAlias = list[Utterance] | End


@dataclass
class _Batch:
    items: list[Speech | End] = field(default_factory=list)
    seconds: float = 0.0
    progress: float = 0.0  # seconds of recordings that were read for it
    voices: list[Acquaintance | None] = field(default_factory=list)  # of each piece of speech
    ends_lesson: bool = False  # if so, what follows must wait for all before it

    @property
    def speech(self) -> list[Speech]:
        return [item for item in self.items if isinstance(item, Speech)]


def listen(
    recordings: Sequence[Input], workers: Workers, adapts: bool = False
) -> Generator[Heard, None, None]:
    """Each recording's utterances, then its end. `adapts` lets the recogniser learn each voice."""
    running: deque[tuple[Future[list[list[Utterance]]], _Batch]] = deque()
    total = sum(recording.header.seconds for recording in recordings)
    paths = {recording.path for recording in recordings}
    title = recordings[0].name.name if len(paths) == 1 else f"{len(paths):,} recordings"
    with task(
        f"Listening to {title} ({timedelta(seconds=round(total))})", total or None
    ) as advance:

        def collect(waiting: int) -> Iterator[Heard]:
            while running and (len(running) > waiting or running[0][0].done()):
                work, batch = running.popleft()
                heard = workers.result(work)
                for voice, utterances in zip(batch.voices, heard, strict=True):
                    if voice:
                        voice.learn(utterances)
                yield from _runs(batch.items, heard)
                advance(batch.progress)

        try:
            for batch in _batches(recordings, total, adapts):
                running.append((workers.submit(batch.speech), batch))
                yield from collect(0 if batch.ends_lesson else workers.capacity)
            yield from collect(waiting=0)
        finally:
            for work, _ in running:
                work.cancel()


def _batches(recordings: Sequence[Input], total: float, adapts: bool) -> Iterator[_Batch]:
    batch, limit = _Batch(), float(FIRST_BATCH)
    for recording in recordings:
        unread = recording.header.seconds
        voice = Acquaintance() if adapts and not 0 < unread <= FIRST_LESSON else None
        for item in _speech_in(recording):
            if isinstance(item, Speech):
                batch.voices.append(voice)
                if voice:
                    item, batch.ends_lesson = voice.introduce(item), voice.ends_lesson(item)
            if isinstance(item, Speech | End):
                batch.items.append(item)
            if isinstance(item, Speech):
                batch.seconds += item.end - item.start
            else:
                read = unread if isinstance(item, End) else min(item, unread)
                unread, total, batch.progress = unread - read, total - read, batch.progress + read
            if batch.ends_lesson or batch.seconds >= limit or batch.progress >= LONGEST_UNSHOWN:
                yield batch
                if voice and batch.ends_lesson:
                    voice.next_lesson()
                batch, limit = _Batch(), min(limit * GROWTH, LARGEST_BATCH)
                if recording.path:
                    limit = min(limit, max(total / 4, FIRST_BATCH))
    yield batch


def _speech_in(recording: Input) -> Iterator[Speech | float | End]:
    """Among the speech come the seconds of each block that has been read."""
    segmenter, fault = Segmenter(), None
    try:
        for block in recording.read(lambda share: None):
            yield len(block) / SAMPLE_RATE
            yield from segmenter.push(Sound(block))
    except S2stError as error:
        fault = error if isinstance(error, BadInput) else BadInput(error)
    except Exception as error:  # decoders meet files that their makers never saw
        if is_out_of_memory(error):
            raise
        fault = BadInput(f"{recording.path} cannot be decoded ({error}); convert it to WAV")
    yield from segmenter.finish()
    yield End(fault)


def _runs(items: Iterable[Speech | End], heard: Iterable[list[Utterance]]) -> list[Heard]:
    """The utterances that have words or unrecognised speech, in runs between the ends."""
    results, runs = iter(heard), list[Heard]()
    for item in items:
        if isinstance(item, End):
            runs.append(item)
        elif utterances := [part for part in next(results) if part.words or part.unrecognized]:
            if runs and isinstance(runs[-1], list):
                runs[-1].extend(utterances)
            else:
                runs.append(utterances)
    return runs
