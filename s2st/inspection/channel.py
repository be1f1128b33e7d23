"""Which words a string of phones could be: P(word | phones) ∝ P(word) P(phones | word)."""

import os
from dataclasses import dataclass, replace
from math import exp

from s2st_asr.catalogue import find_recognizer
from s2st_asr.stored import GMM, open_recognizer
from s2st_models.errors import S2stError
from s2st_models.sounds import unstressed


@dataclass(frozen=True)
class Candidate:
    word: str
    prior: float
    likelihood: float
    posterior: float
    rules: tuple[str, ...]  # that turn its pronunciation into the phones


def words_for_phones(recognizer: str | os.PathLike[str], phones: str) -> list[Candidate]:
    """The likeliest first. `phones` have spaces between them."""
    stored = open_recognizer(find_recognizer(recognizer), (GMM,), "to look up phones")
    model, ngrams = stored.model, stored.space.language_model
    known, pronouncer = model.hmms.triphones.phones, model.pronouncer
    heard = tuple(p if p in known else unstressed(p).upper() for p in phones.strip("/[]").split())
    if not heard or not set(heard) <= set(known):
        raise S2stError(f"{phones!r} are not its phones; choose from {' '.join(known)}")
    if not pronouncer.heard:  # it has learned nothing of the rules, so they keep their usual say
        pronouncer = replace(pronouncer, rules={})
    words = [
        word
        for word, ways in pronouncer.pronounce(ngrams.vocabulary.ids).items()
        if any(0 <= len(way) - len(heard) <= 2 and {*way} & {*heard} for way in ways)
    ]
    found = [
        (word, exp(ngrams.automaton.slots["score"][ngrams.vocabulary.ids[word]]), variant)
        for word, variants in pronouncer.variants(words).items()
        for variant in variants
        if variant.phones == heard
    ]
    total = sum(prior * variant.probability for _, prior, variant in found)
    candidates = (
        Candidate(word, prior, chance, prior * chance / total, tuple(r for r, did in rules if did))
        for word, prior, (_, chance, rules) in found
    )
    return sorted(candidates, key=lambda candidate: -candidate.posterior)
