"""Training, adapting and importing recognisers."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from threadpoolctl import threadpool_limits

from s2st.evaluation.manifest import Manifest
from s2st.metrics.rates import word_errors
from s2st.recognizers.transcripts import (
    examples_of,
    read_recordings,
    sentences_said,
    without_sounds,
)
from s2st.recognizers.unfinished import unfinished_work
from s2st.texts import Text, name_of
from s2st_asr.catalogue import KIND, choose_recognizer, edition_of, find_recognizer
from s2st_asr.embedded import english_trigrams
from s2st_asr.gmm.recognizer import (
    BORROWING_OPTIONS,
    TRAINED_OPTIONS,
    GmmRecognizer,
    english_model,
    phone_space,
)
from s2st_asr.pronunciation.pronouncer import Pronouncer
from s2st_asr.search.decoder import decode
from s2st_asr.segmentation import segment
from s2st_asr.sphinx import importing
from s2st_asr.sphinx.dictionary import read_pronunciations
from s2st_asr.stored import GMM, HYBRID, Stored, open_recognizer
from s2st_asr.training import pipeline
from s2st_asr.training.corpus import Clip, Corpus, Example, seconds_of
from s2st_asr.training.course import Course
from s2st_asr.training.language import Said, blended, expecting_terms
from s2st_models.bundles import check_replaceable
from s2st_models.errors import S2stError
from s2st_models.languages import check_language_code
from s2st_models.lattice.paths import best_path
from s2st_models.ngram.model import NgramModel
from s2st_models.progress import task
from s2st_models.threads import check_jobs, in_parallel

Place: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True)
class TrainedRecognizer:
    bundle: Path
    seconds: float  # of speech that it learned from
    left_out: Mapping[str, str]  # why, by the recording's id
    held_out: Mapping[str, Any]  # `wer` and `unknown` words in percent; empty if none was held out


def train_recognizer(
    manifest: Place,
    language: str,
    *,
    out: Place,
    dictionary: Place | None = None,
    texts: Sequence[Text] = (),
    language_model: Place | None = None,
    start_from: Place | None = None,
    whole_words: bool = False,
    jobs: int | None = None,
) -> TrainedRecognizer:
    """Learn from the recordings of a manifest and what was said in them."""
    language, out, jobs = check_language_code(language), Path(out), check_jobs(jobs)
    check_replaceable(out, KIND)
    recordings = read_recordings(Path(manifest), language)
    if recordings.transcripts is None:
        raise S2stError(f"{manifest} has no transcripts; give it a column named verbatim or text")
    examples = examples_of(recordings, language)
    if whole_words:
        if dictionary or texts or language_model or start_from:
            raise S2stError(
                "whole words are learned from their recordings alone; leave out the rest"
            )
        return _whole_words(recordings, examples, language, out, jobs)

    listed = read_pronunciations(Path(dictionary), language) if dictionary else {}
    general = _given_model(language_model, language)
    if texts:
        general = blended(general, sentences_said(texts, language))
    name = start_from and find_recognizer(start_from)
    base = open_recognizer(name, (GMM,), "to start from") if name else None
    options = TRAINED_OPTIONS
    if base:
        options = max(base.options, BORROWING_OPTIONS, key=lambda one: one.weights.language)

    def recognizer(course: Course, numbers: Sequence[int]) -> GmmRecognizer:
        said = without_sounds((course.corpus.clips[n].words for n in numbers), language)
        ngrams = general if general and language_model else blended(general, said)
        space = phone_space(course.model, expecting_terms(ngrams), options)
        return GmmRecognizer(course.model, space, options)

    def test(course: Course) -> None:
        if held := [course.corpus.clips[n] for n in course.held if n not in course.faults]:
            found = _tested(recognizer(course, course.training), course.corpus, held, jobs)
            course.record.findings["held_out"] = found | {"other_speakers": course.holds_speakers}

    settings = [
        language,
        listed,
        name and edition_of(name),
        general and len(general.automaton.slots),
    ]
    with unfinished_work(out, recordings, settings) as folder, threadpool_limits(1, "blas"):
        plan = pipeline.Plan(examples, Pronouncer(language, listed), folder, jobs, test)
        course = pipeline.from_another(plan, base.model) if base else pipeline.from_nothing(plan)
        with task("Building the search network"):
            finished = recognizer(course, course.usable)
        about = {**_origin(base), **_about(recordings, course, texts)}
        Stored.of(finished, about).save(out)
    return _result(out, course)


def adapt_recognizer(
    manifest: Place | None,
    language: str,
    *,
    out: Place,
    recognizer: Place = GMM,
    texts: Sequence[Text] = (),
    jobs: int | None = None,
) -> TrainedRecognizer:
    """Fit a recogniser to the voice in a manifest, to the words of `texts`, or to both."""
    language, out, jobs = check_language_code(language), Path(out), check_jobs(jobs)
    if manifest is None and not texts:
        raise S2stError("there is nothing to adapt to; give a manifest of recordings, or --text")
    name = choose_recognizer(recognizer, language)
    if str(out.resolve()) == name:
        raise S2stError(f"{out} is the recogniser being adapted; choose a new folder for --out")
    check_replaceable(out, KIND)
    families, purpose = ((GMM,), "with recordings") if manifest else ((GMM, HYBRID), "with text")
    base = open_recognizer(name, families, purpose)
    recordings = read_recordings(Path(manifest), language) if manifest else None
    stored = replace(base, about=_origin(base))
    if texts:
        stored = with_text(stored, sentences_said(texts, language), texts)
    if recordings is None:
        stored.save(out)
        return TrainedRecognizer(out, 0.0, {}, {})
    with unfinished_work(out, recordings, edition_of(name)) as folder, threadpool_limits(1, "blas"):
        hearer = GmmRecognizer(base.model, stored.space, base.options)
        examples = examples_of(recordings, language)
        if recordings.transcripts is None:
            with task("Recognising the recordings, which have no transcripts"):
                examples = list(in_parallel(partial(_as_heard, hearer), examples, jobs))
        plan = pipeline.Plan(examples, base.model.pronouncer, folder, jobs)
        course = pipeline.to_a_speaker(plan, base.model)
        about = {**stored.about, **_about(recordings, course, texts)}
        replace(stored, sounds=course.model.to_arrays(), about=about).save(out)
    return _result(out, course)


def with_text(stored: Stored, sentences: Said, texts: Sequence[Text]) -> Stored:
    with task("Adding the text to the language model"):
        ngrams = expecting_terms(blended(stored.space.language_model, sentences))
        about = {**stored.about, "texts": _names(texts)}
        return replace(stored, space=stored.space_for(ngrams), about=about)


def import_sphinx(
    model: Place, dictionary: Place, language_model: Place, language: str, *, out: Place
) -> Path:
    """Make a bundle of a Sphinx acoustic model's folder, a dictionary, and an ARPA or .bin file."""
    check_replaceable(Path(out), KIND)
    paths = Path(model), Path(dictionary), Path(language_model)
    with task(f"Importing {model}"):
        recognizer = importing.import_sphinx(*paths, check_language_code(language))
    Stored.of(recognizer, {"imported_from": [path.name for path in paths]}).save(Path(out))
    return Path(out)


def _given_model(name: Place | None, language: str) -> NgramModel | None:
    if name is None:
        return None
    if Path(name).is_file():
        return importing.read_ngrams(Path(name))
    chosen = choose_recognizer(name, language)
    if chosen in (GMM, HYBRID):
        return english_trigrams()
    return open_recognizer(chosen, (GMM, HYBRID), "for its language model").space.language_model


def _whole_words(
    recordings: Manifest, examples: Sequence[Example], language: str, out: Path, jobs: int
) -> TrainedRecognizer:
    from s2st_asr.training.whole_words import train_whole_words

    with unfinished_work(out, recordings, "whole words") as folder:
        english = english_model()
        corpus = Corpus.prepare(examples, english.front_end, folder / "corpus", jobs)
        clips = [clip for clip in corpus.clips if not clip.useless]
        recognizer = train_whole_words(corpus, clips, english)
        Stored.of_commands(recognizer, language, {"trained_on": recordings.path.name}).save(out)
    left_out = {clip.name: clip.useless for clip in corpus.clips if clip.useless}
    return TrainedRecognizer(out, seconds_of(clips), left_out, {})


def _as_heard(recognizer: GmmRecognizer, example: Example) -> Example:
    try:
        heard = list(recognizer.recognize(segment(example.read())))
    except S2stError:  # which reading it again will report
        return example
    return example._replace(words=tuple(word.text for one in heard for word in one.words))


def _tested(
    recognizer: GmmRecognizer, corpus: Corpus, clips: Sequence[Clip], jobs: int
) -> dict[str, float]:
    model, language = recognizer.model, recognizer.model.pronouncer.language

    def errors(clip: Clip) -> tuple[int, int, int]:
        heard: list[str] = []
        for cepstra in map(model.warped, corpus.stretches(clip)):
            scores = model.score(cepstra, model.features(cepstra))
            heard += best_path(decode(recognizer.space, recognizer.options, scores)).words
        said = [word for words in without_sounds([clip.words], language) for word in words]
        unknown = sum(word not in recognizer.space.language_model.vocabulary for word in said)
        return word_errors([word.replace(".", "") for word in heard], said), unknown, len(said)

    wrong, unknown, words = map(sum, zip(*in_parallel(errors, clips, jobs), strict=True))
    percent = 100 / max(words, 1)
    return {
        "wer": round(wrong * percent, 1),
        "unknown": round(unknown * percent, 1),
        "words": words,
    }


def _origin(base: Stored | None) -> dict[str, Any]:
    """What a bundle owes to the one that it started from."""
    return {"started_from": dict(base.about)} if base else {}


def _names(texts: Sequence[Text]) -> list[str]:
    return [Path(name_of(text, "lines")).name for text in texts]


def _about(recordings: Manifest, course: Course, texts: Sequence[Text]) -> dict[str, Any]:
    stages = course.record.stages
    return {
        "trained_on": recordings.path.name,
        "texts": _names(texts),
        "seconds": round(seconds_of(course.corpus.clips[number] for number in course.usable)),
        "left_out": {
            name: why.replace(f"{recordings.path.absolute().parent}{os.sep}", "")
            for name, why in _left_out(course).items()
        },
        "log_likelihood": {title: found for title, found in stages.items() if found},
        **course.record.findings,
    }


def _result(out: Path, course: Course) -> TrainedRecognizer:
    seconds = seconds_of(course.corpus.clips[number] for number in course.usable)
    held_out = course.record.findings.get("held_out", {})
    return TrainedRecognizer(out, seconds, _left_out(course), held_out)


def _left_out(course: Course) -> dict[str, str]:
    return {course.corpus.clips[n].name: why for n, why in sorted(course.faults.items())}
