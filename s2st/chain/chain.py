"""The one path from any input to segments: segmenter, recogniser, translator."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, nullcontext, suppress
from dataclasses import astuple, replace
from functools import cached_property
from itertools import groupby, repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias, get_args

from s2st.audio.errors import DeferredError, warn_if_cut_short
from s2st.audio.tracks import check_track_number
from s2st.chain.coupling import Coupling, coupled
from s2st.chain.inputs import Given, Input, as_input
from s2st.chain.resources import ProcessLocal
from s2st.chain.segments import Cue, Segment
from s2st.chain.selection import select_audio
from s2st_models.errors import BadInput, S2stError
from s2st_models.languages import check_language_code
from s2st_models.progress import task
from s2st_models.threads import check_jobs
from s2st_mt.options import Options

if TYPE_CHECKING:
    from s2st.chain.listening import Heard
    from s2st.chain.sentences import Result
    from s2st.chain.workers import Workers
    from s2st_asr.recognizer import Utterance
    from s2st_models.lattice.graph import Lattice
    from s2st_models.speech.scribe import Scribe
    from s2st_models.wordlist import WordList, Words
    from s2st_mt.source.reading import Item
    from s2st_mt.translation import Translation
    from s2st_mt.translator import Translator

Channels: TypeAlias = Literal["mix", "separate"]

HURRIED_BEAM = 4


class Chain:
    """Models that are loaded once and used for any number of inputs.

    With no target language it transcribes. `jobs` is the number of cores, by default all.
    `verbatim` keeps hesitations and repetitions, and leaves numbers as words.
    `scheduler` is the address of a Dask cluster, which then does the recognising.
    `track` is the number of the audio track to read, by default one in `source_language`.
    """

    def __init__(
        self,
        source_language: str,
        target_language: str | None = None,
        *,
        recognizer: str | os.PathLike[str] | None = None,
        translator: str | os.PathLike[str] | None = None,
        words: Words | None = None,
        coupling: Coupling = "lattice",
        options: Options | None = None,
        verbatim: bool = False,
        channels: Channels = "mix",
        track: int | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        if channels not in get_args(Channels):
            raise S2stError(f"channels cannot be {channels!r}; choose mix or separate")
        if coupling not in get_args(Coupling):
            raise S2stError(f"there is no coupling {coupling!r}; choose best, nbest or lattice")
        self.source_language = check_language_code(source_language)
        self.target_language = (
            None if target_language is None else check_language_code(target_language)
        )
        self.words = word_list(words, self.source_language, self.target_language)
        self._recognizer_name, self._verbatim = recognizer, verbatim
        self._coupling, self.options = coupling, options or Options()
        self._channels, self.jobs, self._scheduler = channels, check_jobs(jobs), scheduler
        self._bundle: Path | None = None
        self.track = check_track_number(track)
        self._process_workers: ProcessLocal[Workers] = ProcessLocal("Chain")
        self._translator: Translator | None = None
        if self.target_language:
            self._bundle, self._translator = _load_translator(
                translator, self.source_language, self.target_language, self.words
            )

    def __enter__(self) -> Self:
        self._process_workers.check_open()
        return self

    def __exit__(self, *exception_info: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the worker threads and release the models. Later use raises `S2stError`."""
        if workers := self._process_workers.close():
            workers.close()
        self._translator = None
        vars(self).pop("scribe", None)

    @property
    def translator(self) -> Translator | None:
        """None if there is no target language."""
        translator = self._translator
        self._process_workers.check_open()
        return translator

    def stream(self, given: Given, rate: int | None = None) -> Iterator[Segment]:
        """Yield the segments of a file, of audio data or of a list of lines, as they are made.

        `rate` is the sample rate of raw samples. If `given` is a stream that raises, the speech
        before the exception is delivered first.
        """
        deferred = DeferredError()
        return deferred.raise_after(warn_if_cut_short(self._stream_input(given, rate, deferred)))

    def _stream_input(
        self, given: Given, rate: int | None, deferred: DeferredError
    ) -> Iterator[Segment]:
        for segments in self.run([as_input(given, rate, deferred.capture)]):
            yield from segments

    def run(self, inputs: Iterable[Input]) -> Generator[Iterator[Segment], None, None]:
        """A stream of segments for each input, in order; that of a bad one raises BadInput."""
        for is_audio, group in groupby(inputs, lambda given: given.kind == "audio"):
            if is_audio:
                yield from self._recordings(list(group))
            else:
                yield from map(self._written, group)

    @cached_property
    def settings(self) -> dict[str, Any]:
        """All that decides the words of a result, but for the recogniser."""
        from s2st_models.bundles import MANIFEST

        options = replace(self.options, nbest=0, details=False)
        return {
            "languages": [self.source_language, self.target_language],
            "translator": self._bundle and (self._bundle / MANIFEST).read_text(encoding="utf-8"),
            "words": self.words and [term[:-1] for term in self.words.terms],
            "choices": [self._coupling, self._verbatim, self._channels, astuple(options)],
            "track": self.track,
        }

    @cached_property
    def recognizer_name(self) -> str:
        from s2st_asr.catalogue import choose_recognizer

        name = choose_recognizer(self._recognizer_name, self.source_language)
        if self.translator and (speech := self.translator.model.field_speech):
            from s2st_asr.stored import knowing_the_field

            return knowing_the_field(name, speech)
        return name

    @cached_property
    def recognizer_family(self) -> str:
        from s2st_asr.catalogue import family_of

        return family_of(self.recognizer_name)

    @cached_property
    def recognizer_edition(self) -> str:
        from s2st_asr.catalogue import edition_of

        return edition_of(self.recognizer_name)

    @property
    def _workers(self) -> Workers:
        return self._process_workers.get_or_create(self._create_workers)

    def _create_workers(self) -> Workers:
        from s2st.chain.workers import Choice, LocalWorkers

        choice = Choice(self.recognizer_name, self.source_language, self.words)
        if self._scheduler:
            from s2st.chain.cluster import Cluster

            return Cluster(self._scheduler, choice)
        return LocalWorkers(choice, self.jobs)

    @cached_property
    def scribe(self) -> Scribe:
        from s2st_mt.shipped import shipped_scribe

        if self.translator:
            return self.translator.reader.scribe
        return shipped_scribe(self.source_language, self.words)

    def hear(self, recordings: Sequence[Input]) -> Iterator[list[Iterator[list[Result]]]]:
        """For each recording its channels, each a stream of sentences, a few at a time."""
        from s2st.chain.listening import listen
        from s2st.chain.sentences import sentences_of

        tracks = select_audio(
            recordings, self.source_language, self.track, self._channels == "separate"
        )
        every, adapts = [one for some in tracks for one in some], self.recognizer_family == "gmm"
        with closing(listen(every, self._workers, adapts)) as heard:
            for some in tracks:
                runs = [_until_end(heard) for _ in some]
                yield [sentences_of(run, lambda: self.scribe, self._verbatim) for run in runs]
                for unread in runs:  # or the next recording would begin with them
                    with suppress(BadInput):
                        deque(unread, maxlen=0)

    def _recordings(self, recordings: list[Input]) -> Iterator[Iterator[Segment]]:
        from s2st.chain.speakers import in_turn

        for tracks in self.hear(recordings):
            streams = [(one for said in track for one in self.spoken(said)) for track in tracks]
            yield streams[0] if len(streams) == 1 else in_turn(streams)

    def spoken(self, results: list[Result], hurried: bool = False) -> Iterator[Segment]:
        """Yield a segment for each of `results`, translating those in the source language."""
        from s2st.chain.provenance import attach_provenance
        from s2st.chain.sentences import Said
        from s2st.chain.speech_warnings import create_warning_segment

        language = self.source_language
        sentences = [r for r in results if isinstance(r, Said) and r.language == language]
        translations: Iterator[Translation | None] = repeat(None)
        if self.translator and sentences:
            items = [coupled(said.transcribed, self._coupling) for said in sentences]
            options = (
                replace(self.options, beam=HURRIED_BEAM, second_pass=False)
                if hurried
                else self.options
            )
            translator = self.translator.hearing(self.recognizer_family)
            # A thread for a few sentences costs more than it saves.
            translations = iter(translator.translate(items, options, jobs=1))
        for result in results:
            if isinstance(result, Said) and result.language == language:
                lattice = attach_provenance(result.lattice, result.sentence, self.recognizer_family)
                yield result._replace(lattice=lattice).to_segment(next(translations))
            else:
                yield create_warning_segment(result, language, bool(self.translator))

    def _written(self, given: Input) -> Iterator[Segment]:
        for chunk in _chunks(given):
            if not self.translator:
                raise BadInput(f"{given.path or 'text'} is not audio; `s2st translate` takes it")
            if given.kind == "text":
                yield from map(Segment, chunk, self._translate(chunk))
            elif given.kind == "subtitles":
                yield from self._subtitles(chunk)
            else:
                for lattice, result in zip(chunk, self._translate_lattices(chunk), strict=True):
                    yield Segment(result.source, result, lattice=lattice)

    def _subtitles(self, cues: list[Cue]) -> Iterator[Segment]:
        from s2st.chain.subtitles import sentences_in

        sentences = sentences_in(cues, self.source_language)
        translations = self._translate([sentence.source for sentence in sentences])
        for sentence, translation in zip(sentences, translations, strict=True):
            yield replace(sentence, translation=translation)

    def _translate_lattices(self, lattices: list[Lattice]) -> list[Translation]:
        from s2st.chain.provenance import translate_lattices

        assert self.translator
        return translate_lattices(
            self.translator, lattices, self._coupling, self.options, self.jobs
        )

    def _translate(self, items: Sequence[Item]) -> list[Translation]:
        assert self.translator
        return self.translator.translate(items, self.options, self.jobs)


def word_list(words: Words | None, source: str, target: str | None = None) -> WordList | None:
    if words is None:
        return None
    from s2st_models.wordlist import as_word_list

    return as_word_list(words, check_language_code(source), target and check_language_code(target))


def _load_translator(
    bundle: str | os.PathLike[str] | None, source: str, target: str, words: WordList | None
) -> tuple[Path, Translator]:
    from s2st_mt.shipped import translator_for
    from s2st_mt.translator import Translator

    folder = translator_for(bundle, source, target)
    return folder, Translator.load(folder, words)


def _until_end(heard: Iterator[Heard]) -> Iterator[list[Utterance]]:
    for item in heard:
        if isinstance(item, list):
            yield item
        elif item.fault:
            raise item.fault
        else:
            return


def _chunks(given: Input) -> Iterator[Any]:
    """Someone who types, or a pipe of unknown length, gets no progress bar."""
    bar = task(f"Translating {given.name}", 1) if given.path else nullcontext(lambda share: None)
    try:
        with bar as advance:
            yield from given.read(advance)
    except S2stError as error:
        raise BadInput(error) from error
