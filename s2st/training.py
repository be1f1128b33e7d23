"""Training and tuning translators."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from s2st.chain.inputs import file_input
from s2st.texts import Text, lines_of, name_of, nonblank_lines
from s2st_models.bundles import check_replaceable, save_bundle
from s2st_models.errors import S2stError
from s2st_models.languages import check_language_code
from s2st_models.lattice.graph import Lattice
from s2st_models.progress import notice
from s2st_models.threads import check_jobs
from s2st_mt.adaptation.checks import LanguageCheck, seen_in
from s2st_mt.corpus.content import check_corpus_content
from s2st_mt.corpus.reading import equally_long, read_parallel
from s2st_mt.model import KIND, Model
from s2st_mt.options import RescoringOptions, TrainingOptions, TuningOptions
from s2st_mt.shipped import find_translator
from s2st_mt.training.dictionary import read_dictionary
from s2st_mt.training.holdout import hold_out
from s2st_mt.training.pipeline import Supplements, train

Folder = str | os.PathLike[str]


@dataclass(frozen=True)
class Trained:
    bundle: Path
    pairs: Mapping[str, int]  # how many were `used`, and skipped as `empty`, `overlong`, `unequal`
    tuning: Mapping[str, Any]  # the `metric` `before` and `after`; empty if it was not tuned


def train_translator(
    *corpus: Text,
    source_language: str,
    target_language: str,
    out: Folder,
    dev: tuple[Text, Text] | None = None,
    dictionary: Folder | None = None,
    text: Text | None = None,
    options: TrainingOptions | None = None,
    tuning: TuningOptions | None = None,
    jobs: int | None = None,
) -> Trained:
    """Learn from two files or lists of lines, or from one TSV, CSV, TMX or PO file.

    A `dictionary` and `text` in the target language add to the pairs, or stand in for them.
    """
    languages = check_language_code(source_language), check_language_code(target_language)
    options = options or TrainingOptions()
    tuning = tuning or TuningOptions()
    jobs = check_jobs(jobs)
    check_replaceable(Path(out), KIND)
    if not corpus and not dictionary:
        raise S2stError("there is nothing to learn from; give sentence pairs, or a --dictionary")
    lines = parallel_lines(corpus, languages) if corpus else ([], [])
    entries = read_dictionary(Path(dictionary), languages) if dictionary else []
    target_text = nonblank_lines(text) if text else []
    development = _development_set(dev[0], dev[1:], languages) if dev else None
    if development and tuning.rounds:
        lines, target_text = _exclude_dev_set(lines, target_text, *development)
    supplements = Supplements(entries, target_text)
    learn = partial(train, languages=languages, options=options, jobs=jobs, supplements=supplements)
    tuned = None
    if tuning.rounds and not development:
        tuned = _tune_on_held_out(lines, learn, tuning, jobs)
    model = learn(lines)
    if tuned:
        model = replace(model, weights=tuned[0], about={**model.about, "tuning": tuned[1]})
    elif tuning.rounds and development:
        model = _tune(model, *development, tuning, jobs)
    names = [Path(name_of(one, "lines")).name for one in (*corpus, dictionary, text) if one]
    return _save(replace(model, about={"trained_on": names, **model.about}), out)


def tune(
    bundle: Folder,
    source: Text | Sequence[Lattice],
    *references: Text,
    out: Folder,
    options: TuningOptions | None = None,
    recognizer: str | None = None,
    jobs: int | None = None,
) -> Trained:
    """Choose a translator's weights anew, on text or lattices with one or more references.

    With no references, `source` is a manifest of recordings or lattices and their translations.
    """
    jobs, options = check_jobs(jobs), options or TuningOptions()
    check_replaceable(Path(out), KIND)
    folder = find_translator(os.fspath(bundle))
    model = Model.load(folder)
    languages = model.source_language, model.target_language
    if references or not isinstance(source, str | os.PathLike):
        development = _development_set(source, references, languages)
        return _save(_tune(model, *development, options, jobs), out)

    from s2st.chain.chain import Chain
    from s2st.evaluation.tuning import tuning_set

    chain = Chain(*languages, translator=folder, recognizer=recognizer, jobs=jobs)
    sources, wanted, heard_by = tuning_set(Path(source), chain)
    return _save(_tune(model, sources, wanted, options, jobs, heard_by), out)


def train_rescorer(
    *corpus: Text,
    translator: Folder,
    dev: tuple[Text, Text],
    out: Folder,
    options: RescoringOptions | None = None,
    jobs: int | None = None,
) -> Trained:
    """Give a translator a second pass, learned from pairs and tuned on `dev`."""
    from s2st_mt.rescoring.training import train_second_pass
    from s2st_mt.tuning.loop import tune_second_pass

    jobs, model = check_jobs(jobs), Model.load(find_translator(os.fspath(translator)))
    check_replaceable(Path(out), KIND)
    languages = model.source_language, model.target_language
    lines = parallel_lines(corpus, languages)
    LanguageCheck(model).check(lines[0], 0, name_of(corpus[0], "the source"))
    development = _development_set(dev[0], dev[1:], languages)
    lines, _ = _exclude_dev_set(lines, [], *development)
    second_pass = train_second_pass(model, lines, options or RescoringOptions(), jobs)
    model = tune_second_pass(
        replace(model, second_pass=second_pass), *development, TuningOptions(), jobs
    )
    return replace(_save(model, out), pairs={}, tuning=model.about["second_pass_tuning"])


def import_moses(
    system: Folder, *, source_language: str, target_language: str, out: Folder
) -> Trained:
    """Make a bundle of a `moses.ini`, or of the folder that holds one."""
    from s2st_mt.moses import importing

    languages = check_language_code(source_language), check_language_code(target_language)
    check_replaceable(Path(out), KIND)
    return _save(importing.import_moses(Path(system), *languages), out)


def triangulate(
    first: Folder,
    second: Folder,
    *,
    out: Folder,
    languages: tuple[str, str] | None = None,
    dev: tuple[Text, Text] | None = None,
    tuning: TuningOptions | None = None,
    jobs: int | None = None,
) -> Trained:
    """Join a translator into some language with one out of it. `languages` are only checked."""
    from s2st_mt.training import triangulation

    jobs, folders = check_jobs(jobs), [find_translator(os.fspath(one)) for one in (first, second)]
    if Path(out).resolve() in [folder.resolve() for folder in folders]:
        raise S2stError(f"{out} is one of the two translators; choose a new folder for --out")
    check_replaceable(Path(out), KIND)
    there, onward = map(Model.load, folders)
    ends = there.source_language, onward.target_language
    if there.target_language != onward.source_language or ends != (languages or ends):
        raise S2stError(
            f"{first} translates {ends[0]} to {there.target_language} and {second} "
            f"{onward.source_language} to {ends[1]}; give two that lead from --from to --to"
        )
    model = triangulation.triangulate(there, onward, jobs)
    if dev:
        development = _development_set(dev[0], dev[1:], ends)
        model = _tune(model, *development, tuning or TuningOptions(), jobs)
    return _save(model, out)


def parallel_lines(
    corpus: Sequence[Text], languages: tuple[str, str]
) -> tuple[list[str], list[str]]:
    paths = [Path(text) for text in corpus if isinstance(text, str | os.PathLike)]
    if len(paths) == len(corpus):
        return read_parallel(paths, *languages)
    if len(corpus) != 2:
        raise S2stError("a corpus of lines needs two lists: the sources and their translations")
    names = list(map(name_of, corpus, ("the source", "the target")))
    sources, targets = equally_long(list(map(lines_of, corpus)), names)
    check_corpus_content((sources, targets), names, languages)
    return sources, targets


def _development_set(
    source: Any, references: Sequence[Text], languages: tuple[str, str]
) -> tuple[list[Any], list[list[str]]]:
    if not references:
        raise S2stError("tuning needs a reference; give a file with each line's translation")
    given = file_input(Path(source)) if isinstance(source, str | os.PathLike) else None
    if given and given.kind == "audio":
        raise S2stError(f"{source} is not text; give text, lattices, or a manifest of recordings")
    if given and given.kind == "lattices":
        items = [lattice for chunk in given.read(lambda share: None) for lattice in chunk]
    else:
        items = lines_of(source)
    names = [name_of(source, "the source"), *(name_of(text, "a reference") for text in references)]
    sources, *wanted = equally_long([items, *map(lines_of, references)], names)
    source_lines = [item for item in sources if isinstance(item, str)]
    check_corpus_content((source_lines, wanted[0]), names[:2], languages)
    return sources, wanted


def _exclude_dev_set(
    lines: tuple[list[str], list[str]],
    target_text: list[str],
    dev_sources: Sequence[str | Lattice],
    dev_references: Sequence[Sequence[str]],
) -> tuple[tuple[list[str], list[str]], list[str]]:
    """Return the pairs in `lines`, and `target_text`, without the dev set's sentences.

    Weights tuned on sentences that the model has memorised trust its long phrases too much.
    Pairs are matched by their source or, if the dev set is lattices, by their target.
    """
    source_lines = [item for item in dev_sources if isinstance(item, str)]
    dev_pairs = source_lines, [line for references in dev_references for line in references]
    side = 0 if source_lines else 1
    pair_indices = set(seen_in(dev_pairs, lines[side], side))
    text_indices = set(seen_in(dev_pairs, target_text, 1))
    sources, targets = (
        [line for index, line in enumerate(side_lines) if index not in pair_indices]
        for side_lines in lines
    )
    if pair_indices and not any(map(str.strip, sources)):
        raise S2stError(
            "the dev set has every pair of the training text; give other sentences, or no --dev"
        )
    if excluded_count := len(pair_indices) + len(text_indices):
        notice(
            f"{excluded_count:,} training line{'s' * (excluded_count != 1)} also in the dev set "
            f"{'is' if excluded_count == 1 else 'are'} held out of training."
        )
    return (sources, targets), [line for n, line in enumerate(target_text) if n not in text_indices]


def _tune(
    model: Model,
    sources: Sequence[Any],
    references: list[list[str]],
    options: TuningOptions,
    jobs: int,
    recognizer: str | None = None,
) -> Model:
    from s2st_mt.tuning import loop

    return loop.tune(model, sources, references, options, jobs, recognizer=recognizer)


def _tune_on_held_out(
    lines: tuple[list[str], list[str]],
    learn: Callable[[tuple[list[str], list[str]]], Model],
    tuning: TuningOptions,
    jobs: int,
) -> tuple[Mapping[str, float], dict[str, Any]] | None:
    """Weights from a trial model that has not seen the pairs it is tuned on, and their record."""
    if not (split := hold_out(*lines, tuning.seed)):
        notice("There are too few pairs to tune on some, so the weights are the defaults.")
        return None
    notice(f"Tuning on {len(split.development):,} held-out pairs, then training on all.")
    training, development = (
        ([lines[0][n] for n in chosen], [lines[1][n] for n in chosen]) for chosen in split
    )
    trial = learn(training)
    tuned = _tune(trial, development[0], [development[1]], tuning, jobs)
    return tuned.weights, {**tuned.about["tuning"], "held_out": True}


def _save(model: Model, out: Folder) -> Trained:
    save_bundle(Path(out), model.to_bundle())
    return Trained(Path(out), model.about.get("pairs", {}), model.about.get("tuning", {}))
