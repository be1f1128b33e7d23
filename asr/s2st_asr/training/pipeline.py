"""The stages of training a recogniser: from nothing, from another, or adapting one."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from s2st_asr.alignment.aligner import Hmms
from s2st_asr.alignment.misfit import PLAIN_MISFIT
from s2st_asr.gmm.features import PERIOD, Design, FrontEnd
from s2st_asr.gmm.model import AcousticModel
from s2st_asr.gmm.phones import HESITATION, SILENCE, is_filler
from s2st_asr.pronunciation.pronouncer import Pronouncer
from s2st_asr.training import stages, transfer
from s2st_asr.training.corpus import Corpus, Example, seconds_of
from s2st_asr.training.course import Course, Stage
from s2st_asr.training.frame_network import train_network
from s2st_asr.training.selection import faults_of
from s2st_models.errors import S2stError
from s2st_models.sounds import CONSONANTS, VOWELS

DESIGN = Design(bands=26, lowest=50.0, highest=6900.0, denoised=False)

# Seconds of speech.
FLAT_NEEDS = 120.0, "record more, or add --start-from gmm, which needs 30"
TRANSFER_NEEDS, ADAPTING_NEEDS = (30.0, "record more"), (10.0, "record more")
NETWORK_NEEDS = 1200.0
SHORT, FOR_MONOPHONES = 35.0, (60.0, 1500.0)  # a flat start finds its way only in short clips
_FEWEST_HESITATIONS = 20


class Plan(NamedTuple):
    examples: Sequence[Example]
    pronouncer: Pronouncer
    folder: Path  # for unfinished work
    jobs: int
    test: Callable[[Course], None] | None = None  # on the held-out clips


def from_nothing(plan: Plan) -> Course:
    front_end = FrontEnd.of(DESIGN)
    corpus, phones = _corpus(plan, front_end), plan.pronouncer.phones_in(_words(plan))
    hmms = stages.flat_hmms(phones)
    course = _course(
        plan, corpus, AcousticModel(front_end, hmms.scorer, hmms, plan.pronouncer), FLAT_NEEDS
    )
    steps: list[Stage] = [
        ("Monophones", _monophones),
        ("Checking the transcripts", Course.screen),
        ("Triphones", _triphones),
        ("Checking the transcripts again", Course.screen),
        ("Pronunciations", Course.learn_pronunciations),
        ("LDA and MLLT", _discriminants),
        ("Speaker-adaptive training", _speaker_adaptive),
        ("The network", _network),
        *_testing(plan),
        ("With the held-out speech too", _everyone),
    ]
    return course.run(steps, plan.folder)


def from_another(plan: Plan, base: AcousticModel) -> Course:
    corpus = _corpus(plan, base.front_end)
    phones = plan.pronouncer.phones_in(_words(plan))
    known = base.hmms.triphones.phones
    if plan.pronouncer.has_usual_phones:
        language = plan.pronouncer.language
        phones = sorted({*phones, *VOWELS[language], *CONSONANTS[language]})
    is_foreign = plan.pronouncer.language != base.pronouncer.language or not set(known).issuperset(
        phone for phone in phones if not is_filler(phone)
    )
    guesses = transfer.guessed_lenders(phones, known)
    course = _course(
        plan, corpus, transfer.borrowed(base, guesses, plan.pronouncer), TRANSFER_NEEDS
    )
    course.record.findings["borrowed_phones"] = guesses

    def map_phones(course: Course) -> None:
        course.choose_warps(course.usable)
        for _ in range(2 * is_foreign):
            lenders = course.record.findings["borrowed_phones"]
            lenders = transfer.heard_lenders(
                course.passes(course.training), course.model.hmms, base, lenders
            )
            course.record.findings["borrowed_phones"] = lenders
            course.model = transfer.borrowed(base, lenders, plan.pronouncer)

    def adapt(course: Course, with_held_out: bool = False) -> None:
        start = transfer.borrowed(base, course.record.findings["borrowed_phones"], plan.pronouncer)
        passes = course.passes(course.usable if with_held_out else course.training)
        course.update(hmms=transfer.adapted(passes, start.hmms, is_foreign))

    steps: list[Stage] = [
        ("Mapping the phones", map_phones),
        ("Checking the transcripts", Course.screen),
        ("MLLR and MAP", adapt),
        ("Pronunciations", Course.learn_pronunciations),
        *_testing(plan),
        ("With the held-out speech too", partial(adapt, with_held_out=True)),
    ]
    return course.run(steps, plan.folder)


def to_a_speaker(plan: Plan, base: AcousticModel) -> Course:
    def check(course: Course) -> None:
        course.choose_warps(course.usable)
        course.screen(PLAIN_MISFIT)

    def adapt(course: Course) -> None:
        passes = course.passes(course.usable)
        course.update(hmms=transfer.adapted(passes, base.hmms))
        course.update(
            network=base.network and train_network(passes, course.model.hmms, base.network)
        )

    course = _course(plan, _corpus(plan, base.front_end), base, ADAPTING_NEEDS)
    return course.run([("Checking the transcripts", check), ("MLLR and MAP", adapt)], plan.folder)


def _corpus(plan: Plan, front_end: FrontEnd) -> Corpus:
    return Corpus.prepare(plan.examples, front_end, plan.folder / "corpus", plan.jobs)


def _words(plan: Plan) -> list[str]:
    return sorted({word for example in plan.examples for word in example.words})


def _course(plan: Plan, corpus: Corpus, model: AcousticModel, needs: tuple[float, str]) -> Course:
    variants = model.pronouncer.variants(_words(plan), model.hmms.triphones.phones)
    faults = faults_of(corpus.clips, variants)
    return Course(corpus, model, faults, needs, plan.test is not None, plan.jobs)


def _testing(plan: Plan) -> list[Stage]:
    return [("Testing on held-out speech", plan.test)] if plan.test else []


def _monophones(course: Course) -> None:
    clips, (least, most) = course.corpus.clips, FOR_MONOPHONES
    short = sorted(course.training, key=lambda number: clips[number].frames)
    short = [number for number in short if clips[number].frames * PERIOD <= SHORT]
    if seconds_of(clips[number] for number in short) < least:
        raise S2stError(
            f"a flat start needs {least:.0f} seconds of speech in recordings of under {SHORT:.0f}; "
            "cut some into sentences, or add --start-from gmm"
        )
    # Of much speech, every so many of the shorter clips.
    seconds = PERIOD * np.cumsum([clips[number].frames for number in short])
    taken = np.searchsorted(seconds, 3 * most) + 1
    short = sorted(short[:taken][:: 1 + int(seconds[:taken][-1] // (1.1 * most))])
    passes = course.passes(short, least=1.0)
    hmms = stages.grown(passes, stages.flat_start(passes, course.model.hmms), [1] * 6 + [2, 2, 4])
    for _ in range(2):
        course.update(monophones=hmms.scorer)
        course.choose_warps(short)
        passes.warps = np.array(course.record.warps)
        hmms = stages.grown(passes, hmms, [4, 4])
    course.update(monophones=hmms.scorer, hmms=hmms)
    course.choose_warps(course.usable)


def _triphones(course: Course) -> None:
    passes, hmms = course.passes(course.training, least=1.0), course.model.hmms
    senones = stages.Sizes.for_frames(passes.frames).senones // 2
    hmms = stages.tied(passes, hmms, hmms.scorer.projection, senones)
    course.update(hmms=stages.grown(passes, hmms, [1, 2, 4]))


def _discriminants(course: Course) -> None:
    passes, hmms = course.passes(course.training), course.model.hmms
    sizes = stages.Sizes.for_frames(passes.frames)
    hmms = stages.tied(passes, hmms, stages.discriminant_projection(passes, hmms), sizes.senones)
    for gaussians in stages.doubling(sizes.gaussians):
        hmms = stages.grown(passes, hmms, [gaussians])
        hmms = stages.grown(passes, stages.decorrelated(passes, hmms), [gaussians])
    course.update(hmms=hmms)


def _speaker_adaptive(course: Course, numbers: Sequence[int] | None = None) -> None:
    passes, hmms = course.passes(numbers or course.training), course.model.hmms
    stages.map_speakers(passes, hmms)
    course.update(hmms=stages.grown(passes, hmms, [0, 0]))


def _network(course: Course) -> None:
    passes = course.passes(course.training)
    if passes.frames * PERIOD >= NETWORK_NEEDS:
        course.update(network=train_network(passes, course.model.hmms))


def _everyone(course: Course) -> None:
    _speaker_adaptive(course, course.usable)
    if network := course.model.network:
        course.update(
            network=train_network(course.passes(course.usable), course.model.hmms, network)
        )
    variants = course.model.pronouncer.variants
    words = [word for number in course.usable for word in course.corpus.clips[number].words]
    hesitant = {w for w, ways in variants(set(words)).items() if ways[0].phones == (HESITATION,)}
    if sum(word in hesitant for word in words) < _FEWEST_HESITATIONS:
        course.update(hmms=_hesitating_on_a_vowel(course.model.hmms))


def _hesitating_on_a_vowel(hmms: Hmms) -> Hmms:
    """With no filled pauses to learn from, one is the middle of a neutral vowel, held."""
    phones, senones, stay = hmms.triphones
    if not (vowels := [vowel for vowel in ("AH", "E", "e") if vowel in phones]):
        return hmms
    vowel, silence, hesitation = hmms.triphones.encode([vowels[0], SILENCE, HESITATION])
    senones, stay = senones.copy(), stay.copy()
    senones[:, hesitation], stay[hesitation] = senones[-1, vowel, silence, silence, 1], np.log(0.85)
    return hmms._replace(triphones=hmms.triphones._replace(senones=senones, stay=stay))
