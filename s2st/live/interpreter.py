"""Blocks of samples in; partial and final segments out."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import Any, Self

import numpy as np

from s2st.audio.errors import DeferredError, warn_if_cut_short
from s2st.chain.chain import Chain
from s2st.chain.inputs import AudioData, create_audio_input
from s2st.chain.resources import ProcessLocal
from s2st.chain.segments import Segment
from s2st.chain.selection import select_audio
from s2st.live.conversation import Conversation
from s2st.live.following import Event, Follower, Pause
from s2st.live.options import LINGERING, LONG, LONGEST, PAUSE, check_pause
from s2st.live.recognizers import load_live
from s2st_asr.recognizer import HOP, SAMPLE_RATE, Effort, Recognizer, Speech, Utterance, Word
from s2st_asr.segmentation import Cuts, Sound
from s2st_models.errors import S2stError
from s2st_models.lattice.merging import merge_paths
from s2st_models.progress import notice, task
from s2st_models.threads import check_jobs

_WAITED = 0.004  # seconds; a source that takes longer for a block had none in store


class Interpreter:
    """Models that are ready for live speech. `choices` are those of `Chain`.

    `pause` is the silence, in seconds, that ends a sentence. With `both_ways`, speech in the
    target language is translated back, by `back_translator` or else by the shipped one.
    """

    def __init__(
        self,
        source_language: str,
        target_language: str,
        *,
        pause: float = PAUSE,
        both_ways: bool = False,
        back_translator: str | os.PathLike[str] | None = None,
        **choices: Any,
    ) -> None:
        if back_translator and not both_ways:
            raise S2stError("a translator for the way back is of use only with --both-ways")
        self._cuts = Cuts(check_pause(pause), LONG, LONGEST, LINGERING * pause)
        cores = check_jobs(choices.get("jobs"))
        choices["jobs"] = 1  # a sentence at a time is no work for two
        forth = Chain(source_language, target_language, **choices)
        source, target = forth.source_language, forth.target_language
        assert target
        self.chains = {source: forth}  # by the language that is heard
        name, words = choices.get("recognizer"), forth.words
        if both_ways:
            back: dict[str, Any] = {
                "translator": back_translator,
                "words": words and words.reversed(),
            }
            self.chains[target] = Chain(target, source, **choices | back)
        self._load_recognizer = partial(load_live, name, tuple(self.chains), words, cores)
        self._process_recognizer: ProcessLocal[Recognizer] = ProcessLocal("Interpreter")
        self._process_recognizer.get_or_create(self._load_recognizer)
        with task("Getting ready"):
            self._rehearse()

    def __enter__(self) -> Self:
        self._process_recognizer.check_open()
        return self

    def __exit__(self, *exception_info: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the models. Later use raises `S2stError`."""
        self._process_recognizer.close()
        for chain in self.chains.values():
            chain.close()

    @property
    def _recognizer(self) -> Recognizer:
        return self._process_recognizer.get_or_create(self._load_recognizer)

    def stream(self, blocks: AudioData, rate: int | None = None) -> Iterator[Segment]:
        """Yield partial and final segments of audio in any form that `Chain.stream` accepts.

        `rate` is the sample rate of raw samples. If `blocks` raises, the sentence in progress is
        delivered first.
        """
        deferred = DeferredError()
        sounds = self._read_frames(blocks, rate, deferred)
        return deferred.raise_after(warn_if_cut_short(self.follow(sounds, self.new_follower())))

    def _read_frames(
        self, audio: AudioData, rate: int | None, deferred: DeferredError
    ) -> Iterator[Sound]:
        chain = next(iter(self.chains.values()))
        recording = create_audio_input(audio, rate, deferred.capture, is_live=True)
        ((selection,),) = select_audio([recording], chain.source_language, chain.track)
        for block in selection.read(lambda share: None):
            for start in range(0, len(block), HOP):
                yield Sound(block[start : start + HOP])

    def new_follower(self) -> Follower:
        return Follower(self._recognizer, self._cuts)

    def follow(self, sounds: Iterable[Sound], follower: Follower) -> Iterator[Segment]:
        """If `sounds` raises, finish the sentence in progress, then raise."""
        conversation, was_behind, deferred = Conversation(self.chains), False, DeferredError()
        with closing(follower):
            for event in deferred.raise_after(_events(deferred.capture(sounds), follower)):
                if follower.is_behind != was_behind:
                    was_behind = follower.is_behind
                    notice("Behind: narrowing the search." if was_behind else "Caught up.")
                yield from conversation.take(event, was_behind)

    def _rehearse(self) -> None:
        """Load and compile now what the first sentence would otherwise wait for."""
        bursts = np.random.default_rng(0).normal(0, 0.1, (8, SAMPLE_RATE // 8)).astype(np.float32)
        bursts[::2] /= 100
        next(self._recognizer.recognize([Speech(bursts.ravel())], Effort("narrow")))
        texts = "no uh 2. Tom no".split()
        words = tuple(Word(text, n, n + 0.1, 1.0) for n, text in enumerate(texts))
        lattice = merge_paths([(texts, 0.0), (texts[::-1], -1.0)], range(len(texts) + 1))
        conversation = Conversation(self.chains)
        for language in self.chains:
            list(conversation.take(Utterance(0, len(texts), words, lattice, language), False))
            list(conversation.take(Pause(is_long=True), False))


def _events(sounds: Iterable[Sound], follower: Follower) -> Iterator[Event]:
    asked = time.monotonic()
    for sound in sounds:
        if time.monotonic() - asked > _WAITED:
            follower.note_no_backlog()
        yield from follower.push(sound)
        asked = time.monotonic()
    yield from follower.finish()
