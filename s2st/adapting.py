"""Fitting a translator to a field."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from s2st.recognizers.transcripts import sentences_said
from s2st.texts import Text, name_of, nonblank_lines
from s2st.training import Folder, parallel_lines
from s2st_asr.training.language import trigrams
from s2st_models.bundles import check_replaceable, save_bundle
from s2st_models.errors import S2stError
from s2st_models.languages import check_language_code
from s2st_models.progress import notice, task
from s2st_models.threads import check_jobs
from s2st_mt.adaptation.checks import LanguageCheck, seen_in
from s2st_mt.adaptation.materials import NO_PAIRS, Given, Materials, Pairs
from s2st_mt.adaptation.methods import METHODS
from s2st_mt.adaptation.numbering import Base
from s2st_mt.adaptation.trials import Trial, best_of
from s2st_mt.model import KIND, Model
from s2st_mt.options import AdaptationMethod, TuningOptions
from s2st_mt.shipped import translator_for
from s2st_mt.training.dictionary import read_dictionary
from s2st_mt.training.holdout import hold_out

_OPTION_FOR = {
    "pairs": "sentence pairs",
    "dev": "--dev, or at least 500 pairs",
    "general": "--general",
    "target_text": "--text",
    "source_text": "--source-text",
}
_HELD_OUT_SHARE = 0.2
_MOST_DEV = 1000  # lines that are held out; more would only slow the trials


@dataclass(frozen=True)
class Adapted:
    bundle: Path
    method: str
    trials: tuple[Trial, ...]  # the unadapted translator first


def adapt_translator(
    *corpus: Text,
    source_language: str,
    target_language: str,
    out: Folder,
    dev: tuple[Text, Text] | None = None,
    translator: Folder | None = None,
    method: AdaptationMethod = "auto",
    general: tuple[Text, Text] | None = None,
    dictionary: Folder | None = None,
    text: Text | None = None,
    source_text: Text | None = None,
    tuning: TuningOptions | None = None,
    jobs: int | None = None,
) -> Adapted:
    """Adapt a bundle, by default the shipped one, with whatever there is from the field."""
    languages = check_language_code(source_language), check_language_code(target_language)
    out, jobs, tuning = Path(out), check_jobs(jobs), tuning or TuningOptions()
    if method != "auto" and method not in METHODS:
        raise S2stError(f"there is no method {method!r}; choose from auto, {', '.join(METHODS)}")
    if not (corpus or dictionary or text or source_text):
        raise S2stError(
            "there is nothing to adapt to; give pairs, --dictionary, --text or --source-text"
        )
    folder = translator_for(translator, *languages)
    if folder.resolve() == out.resolve():
        raise S2stError(f"{out} is the translator being adapted; choose a new folder for --out")
    check_replaceable(out, KIND)
    model = Model.load(folder)
    given = _read(model, corpus, dev, general, dictionary, text, source_text)
    tried = _apart(given if dev else _holding_out(given, tuning.seed), dev)
    methods, base = _methods(method, tried), Base(model)
    with task("Learning from the field"):
        materials = Materials(base, tried, jobs)
    adapted, trials = best_of(methods, materials, tuning)
    if tried.dev[0] and not dev:
        with task("Learning from the held-out pairs too"):
            whole = _whole(
                adapted.about["method"], Materials(base, tried._replace(pairs=given.pairs), jobs)
            )
            adapted = replace(
                whole, weights=adapted.weights, about=adapted.about, second_pass=adapted.second_pass
            )
    said = [lines for lines in (given.pairs[0], given.source_text) if lines]
    about = {
        "adapted_to": [
            Path(name_of(one, "lines")).name
            for one in (*corpus, dictionary, text, source_text)
            if one
        ],
        "method": adapted.about["method"],
        **({"tuning": adapted.about["tuning"]} if tried.dev[0] else {}),
        "adapted_from": dict(model.about),
    }
    speech = trigrams(sentences_said(said, languages[0])) if said else model.field_speech
    save_bundle(out, replace(adapted, about=about, field_speech=speech).to_bundle())
    return Adapted(out, adapted.about["method"], tuple(trials))


def _whole(method: str, materials: Materials) -> Model:
    return METHODS[method].make(materials).model()


def _read(
    model: Model,
    corpus: Sequence[Text],
    dev: tuple[Text, Text] | None,
    general: tuple[Text, Text] | None,
    dictionary: Folder | None,
    *texts: Text | None,
) -> Given:
    """Each in the language that it should be in."""
    languages, check = (model.source_language, model.target_language), LanguageCheck(model).check

    def pairs(files: Sequence[Text] | None) -> Pairs:
        if not files:
            return NO_PAIRS
        lines = parallel_lines(files, languages)
        for side, role in enumerate(["source", "target"]):
            name = (
                name_of(files[side], f"the {role}")
                if len(files) > 1
                else f"the {role} in {files[0]}"
            )
            check(lines[side], side, name)
        return lines

    entries = read_dictionary(Path(dictionary), languages) if dictionary else []
    check([source for source, _ in entries], 0, f"the first column of {dictionary}", is_prose=False)
    alone = [nonblank_lines(text) if text else [] for text in texts]
    for side, text, lines in zip((1, 0), texts, alone, strict=True):
        check(lines, side, name_of(text or ()))
    return Given(pairs(corpus), pairs(dev), pairs(general), entries, *alone)


def _holding_out(given: Given, seed: int) -> Given:
    if not (split := hold_out(*given.pairs, seed, _HELD_OUT_SHARE, _MOST_DEV)):
        return given
    notice(f"Choosing and tuning on {len(split.development):,} held-out pairs.")
    return given._replace(dev=_rows(given.pairs, split.development))


def _apart(given: Given, dev: tuple[Text, Text] | None) -> Given:
    """Without what the dev set has too, which would mislead the choice."""
    changes, repeated = {}, []
    for name in "pairs", "general":
        sources, _ = pairs = getattr(given, name)
        seen = seen_in(given.dev, sources, 0)
        repeated += [sources[number] for number in seen]
        changes[name] = _rows(pairs, sorted(set(range(len(sources))) - set(seen)))
    if given.pairs[0] and not changes["pairs"][0]:
        raise S2stError(
            "the dev set has every pair of the training text; give other sentences, or no --dev"
        )
    held = set(seen_in(given.dev, given.target_text, 1))
    repeated += [given.target_text[number] for number in sorted(held)]
    if repeated and dev:
        notice(
            f"{len(repeated):,} lines to learn from are also in "
            f"{name_of(dev[0], 'the dev set')}, and are left out; the first: {repeated[0][:80]}"
        )
    text = [line for number, line in enumerate(given.target_text) if number not in held]
    return given._replace(pairs=changes["pairs"], general=changes["general"], target_text=text)


def _rows(pairs: Pairs, numbers: Sequence[int]) -> Pairs:
    return [pairs[0][n] for n in numbers], [pairs[1][n] for n in numbers]


def _methods(method: str, given: Given) -> list[str]:
    if method != "auto":
        if lacking := METHODS[method].lacks(given):
            raise S2stError(
                f"the method {method} needs {_OPTION_FOR[lacking[0]]}; give that, or choose auto"
            )
        return [method]
    fitting = [name for name, one in METHODS.items() if not one.lacks(given)]
    if not (given.pairs[0] or given.entries):
        fitting.remove("provenance")
    if given.dev[0]:
        return fitting
    notice("With no dev set there is nothing to choose or tune by; --dev gives one.")
    return [
        next(name for name in ("provenance", "self-training", "language-model") if name in fitting)
    ]
