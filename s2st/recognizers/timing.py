"""When each word and phone of a transcript was said."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby
from pathlib import Path

import numpy as np

from s2st.audio.reading import BlockStream
from s2st.audio.tracks import check_track_number
from s2st.chain.inputs import AudioData, Input, create_audio_input
from s2st.chain.selection import select_audio
from s2st.pictures import check_picture
from s2st.recognizers.transcripts import words_said
from s2st.texts import Text, lines_of, name_of
from s2st_asr.alignment.aligner import Spans, align
from s2st_asr.alignment.graph import BETWEEN, phone_graph
from s2st_asr.alignment.misfit import FOREIGN_MISFIT, PLAIN_MISFIT, misfit
from s2st_asr.catalogue import choose_recognizer
from s2st_asr.gmm.features import PERIOD, UNWARPED, WINDOW
from s2st_asr.gmm.model import AcousticModel
from s2st_asr.gmm.recognizer import english_model
from s2st_asr.pronunciation.pronouncer import UNCLEAR, Pronouncer
from s2st_asr.recognizer import SAMPLE_RATE, Speech
from s2st_asr.stored import GMM, open_recognizer
from s2st_models.arrays import FloatArray
from s2st_models.errors import S2stError
from s2st_models.files import write_text
from s2st_models.languages import check_language_code

LONGEST = 3 * 3600  # seconds of speech
_WHOLE = 30 * SAMPLE_RATE  # samples; in a longer recording, the stretches of speech are found first
_SHORT_BEAMS, _LONG_BEAMS = (80.0, 400.0), (250.0, 1000.0)


@dataclass(frozen=True)
class Timed:
    text: str
    start: float  # seconds
    end: float
    phones: tuple["Timed", ...] = ()


@dataclass(frozen=True)
class SpeechAlignment:
    words: tuple[Timed, ...]  # as the transcript writes them
    seconds: float  # of the recording
    recording: Input = field(repr=False, compare=False)

    @property
    def phones(self) -> tuple[Timed, ...]:
        return tuple(phone for word in self.words for phone in word.phones)

    def written(self, format_: str) -> str:
        from s2st.formats.timings import TIMING_FORMATS

        return TIMING_FORMATS[format_](self, self.recording.name.stem)

    def save(self, path: str | os.PathLike[str]) -> None:
        """In the format that the name ends with: .TextGrid, .ctm, .phones.ctm or .json."""
        from s2st.formats.timings import format_named

        write_text(Path(path), self.written(format_named(Path(path))))

    def draw(self, path: str | os.PathLike[str], start: float = 0.0) -> None:
        """Save a spectrogram of the seconds from `start`, with the boundaries."""
        from s2st.recognizers.spectrogram import draw

        check_picture(Path(path))
        draw(self, self.recording.read(lambda share: None), Path(path), start)


def align_speech(
    recording: AudioData,
    transcript: Text,
    language: str = "en",
    *,
    rate: int | None = None,
    track: int | None = None,
    recognizer: str | os.PathLike[str] | None = None,
) -> SpeechAlignment:
    """Time a transcript. With no `recognizer`, other languages borrow the phones of English."""
    language, written = check_language_code(language), " ".join(lines_of(transcript)).split()
    said = [words_said(token, language) for token in written]
    if not (words := list(chain.from_iterable(said))):
        raise S2stError(f"there are no words in {name_of(transcript, 'the transcript')}; give some")
    model, limit = _model(recognizer, language, words)
    given = create_audio_input(recording, rate)
    ((given,),) = select_audio([given], language, check_track_number(track))
    if isinstance(given.source, BlockStream):  # `draw` reads the recording again
        blocks = [np.zeros(0, np.float32), *given.read(lambda share: None)]
        given = create_audio_input(np.concatenate(blocks), SAMPLE_RATE)
    name = str(given.path or "the recording")
    features, times, seconds = _frames(model, given.read(lambda share: None), name)

    triphones = model.hmms.triphones
    variants = model.pronouncer.variants({*words, UNCLEAR}, triphones.phones)
    text = [variants[word] or variants[UNCLEAR] for word in words]
    aligned = None
    if all(text) and len(features) >= len(words):
        graph = phone_graph(text, triphones.phones, triphones.fillers)
        beams = _SHORT_BEAMS if seconds * SAMPLE_RATE <= _WHOLE else _LONG_BEAMS
        aligned = align(model.hmms, graph, features, beams=beams)
    if not aligned or misfit(aligned, frames=24 + len(features) // 200) > limit:
        raise S2stError(
            f"{name} does not fit {name_of(transcript, 'the transcript')}; "
            "give all that is said in it and no more, and its language with --from"
        )
    phones = _phones_of_words(aligned.spans(), triphones.phones, times)
    return SpeechAlignment(tuple(_as_written(written, said, phones)), seconds, given)


def _model(
    recognizer: str | os.PathLike[str] | None, language: str, words: Sequence[str]
) -> tuple[AcousticModel, float]:
    """With the misfit beyond which a transcript is not believed."""
    chosen = recognizer and choose_recognizer(recognizer, language)
    if chosen and chosen != GMM:
        return open_recognizer(chosen, (GMM,), "to align").model, PLAIN_MISFIT
    if language == "en":
        return english_model(), PLAIN_MISFIT
    from s2st_asr.training.transfer import borrowed, guessed_lenders

    english, pronouncer = english_model(), Pronouncer(language)
    phones = pronouncer.phones_in(words)
    model = borrowed(english, guessed_lenders(phones, english.hmms.triphones.phones), pronouncer)
    return model, FOREIGN_MISFIT


def _frames(
    model: AcousticModel, blocks: Iterable[FloatArray], name: str
) -> tuple[FloatArray, FloatArray, float]:
    """The features of the speech, the time at which each frame starts, and the whole length."""
    samples = 0

    def counted() -> Iterator[FloatArray]:
        nonlocal samples
        for block in blocks:
            samples += len(block)
            yield block

    features, times, frames = [], [], 0
    for speech in _stretches(counted()):
        if len(speech.samples) >= WINDOW:
            (cepstra,) = model.front_end.warped_cepstra(
                speech.samples, slice(UNWARPED, UNWARPED + 1)
            )
            features.append(model.features(cepstra))
            times.append(speech.start + PERIOD * np.arange(len(cepstra)))
            if (frames := frames + len(cepstra)) * PERIOD > LONGEST:
                raise S2stError(
                    f"{name} has over {LONGEST // 3600} hours of speech; cut it in parts"
                )
    if not features:
        raise S2stError(f"no speech was heard in {name}; give a recording of the transcript")
    return np.vstack(features), np.concatenate(times), samples / SAMPLE_RATE


def _stretches(blocks: Iterator[FloatArray]) -> Iterator[Speech]:
    beginning, samples = [], 0
    for block in blocks:
        beginning.append(block)
        if (samples := samples + len(block)) > _WHOLE:
            from s2st_asr.segmentation import segment

            return segment(chain(beginning, blocks))
    return iter([Speech(np.concatenate(beginning))])


def _phones_of_words(
    spans: Spans, names: Sequence[str], times: FloatArray
) -> Iterator[list[Timed]]:
    starts, ends = times[spans.start[:-1]].round(3), (times[spans.start[1:] - 1] + PERIOD).round(3)
    phones = map(Timed, map(names.__getitem__, spans.phone), starts.tolist(), ends.tolist())
    for word, own in groupby(zip(spans.word.tolist(), phones, strict=True), lambda one: one[0]):
        if word != BETWEEN:
            yield [phone for _, phone in own]


def _as_written(
    written: Sequence[str], said: Sequence[Sequence[str]], phones: Iterator[list[Timed]]
) -> Iterator[Timed]:
    """One written word, such as 25, may be said as several; a lone dash as none."""
    for token, words in zip(written, said, strict=True):
        if own := tuple(phone for _ in words for phone in next(phones)):
            yield Timed(token, own[0].start, own[-1].end, own)
