"""Starting from another model: lending its phones to a new language, and adapting to new speech."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from anyascii import anyascii

from s2st_asr.alignment.aligner import Hmms
from s2st_asr.estimation.adaptation import most_probable, regressed
from s2st_asr.gmm.model import AcousticModel
from s2st_asr.gmm.phones import BABBLE, HESITATION, SILENCE, Triphones, is_filler
from s2st_asr.pronunciation.pronouncer import Pronouncer
from s2st_asr.training.passes import Heard, Passes
from s2st_models.arrays import FloatArray

# What a letter is in English phones, in most languages that have it.
_LETTER_SOUNDS = {"A": "AA", "E": "EH", "I": "IY", "O": "OW", "U": "UW", "C": "K", "Q": "K"}
_LETTER_SOUNDS |= {"H": "HH", "J": "HH", "X": "S"}
_LOYALTY = 30.0  # nats that the frames of a phone must gain, for it to borrow another
REGRESSIONS, MAP_PASSES = 2, 3
_FOREIGN_POOLING = 0.5  # another language's contexts say little; the model's own are worth keeping


def guessed_lenders(phones: Sequence[str], known: Sequence[str]) -> dict[str, str]:
    """For each phone the one of a model that is spelled most like it."""
    last_resort = next(p for p in ("AH", *known) if p in known and not is_filler(p))

    def guess(phone: str) -> str:
        plain = anyascii(phone).upper()
        guesses = [phone, plain, _LETTER_SOUNDS.get(plain[:1], ""), plain[:1]]
        if is_filler(phone):
            guesses = [phone, last_resort if phone == HESITATION else BABBLE, SILENCE]
        return next((one for one in guesses if one in known), last_resort)

    return {phone: guess(phone) for phone in phones}


def borrowed(
    base: AcousticModel, lenders: Mapping[str, str], pronouncer: Pronouncer
) -> AcousticModel:
    """A model of new phones, each with its own copy of its lender's HMMs and Gaussians."""
    triphones = base.hmms.triphones
    lender = np.array(triphones.encode(lenders.values()))
    table = triphones.senones[:, lender][:, :, lender][:, :, :, lender].astype(np.int32)
    groups, senones = [], 0
    for phone in range(len(lender)):
        own, numbers = np.unique(table[:, phone], return_inverse=True)
        table[:, phone] = senones + numbers.reshape(table[:, phone].shape)
        groups.append(own)
        senones += len(own)
    hmms = base.hmms.having(base.hmms.mixtures.selected(groups))
    hmms = hmms._replace(triphones=Triphones(list(lenders), table, triphones.stay[lender]))
    width = triphones.stay.shape[1]
    plain = base.monophones.mixtures.selected(list(width * lender[:, None] + np.arange(width)))
    monophones = base.monophones._replace(mixtures=plain)
    return replace(base, monophones=monophones, hmms=hmms, pronouncer=pronouncer, network=None)


def heard_lenders(
    passes: Passes, hmms: Hmms, base: AcousticModel, lenders: Mapping[str, str]
) -> dict[str, str]:
    """For each phone the one of `base` whose states score its frames best."""
    known, width = base.hmms.triphones.phones, hmms.triphones.stay.shape[1]

    def gather(chunk: list[Heard]) -> list[FloatArray]:
        totals = np.zeros((len(lenders), len(known)))
        for _, cepstra, aligned in chunk:
            blocks = base.monophones.mixtures.score(base.monophones.features(cepstra))
            scores = np.vstack(list(blocks)).reshape(len(cepstra), len(known), width)
            _, phone, _, _, state = aligned.context
            np.add.at(totals, phone, scores[np.arange(len(scores)), :, state])
        return [totals]

    (totals,) = passes.total(hmms, gather, every=1 + passes.frames // 100_000)
    totals[:, list(map(is_filler, known))] = -np.inf
    totals[np.arange(len(lenders)), base.hmms.triphones.encode(lenders.values())] += _LOYALTY
    return {
        phone: lenders[phone] if is_filler(phone) else known[best]
        for phone, best in zip(lenders, totals.argmax(axis=1), strict=True)
    }


def adapted(passes: Passes, hmms: Hmms, is_foreign: bool = False) -> Hmms:
    """MLLR moves every Gaussian, and then MAP those that were heard enough."""
    for _ in range(REGRESSIONS):
        hmms = hmms.having(regressed(hmms, passes.counts(hmms)))
    prior, pooling = hmms, _FOREIGN_POOLING * is_foreign
    for _ in range(MAP_PASSES):
        hmms = hmms.having(most_probable(prior, passes.counts(hmms), pooling))
    return hmms
