"""Samples to letter posteriors, to words."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from s2st_asr.embedded import converted, english_trigrams
from s2st_asr.hybrid.acoustics import HOP, Wav2Vec2
from s2st_asr.hybrid.conversion import hybrid_folder
from s2st_asr.hybrid.letters import (
    ALPHABET,
    JUNCTIONS,
    SPACE,
    Spelling,
    letter_lexicon,
    letter_network,
    letters_of,
    spell_greedily,
    word_network,
)
from s2st_asr.pronunciation.english import english_phones
from s2st_asr.pronunciation.pronouncer import Pronouncer
from s2st_asr.pronunciation.terms import Word
from s2st_asr.recognizer import FULL_EFFORT, SAMPLE_RATE, Effort, Speech, Utterance
from s2st_asr.search.decoder import SearchOptions, SearchSpace, decode
from s2st_asr.search.lookahead import build_lookahead
from s2st_asr.search.terms import (
    Units,
    get_first_term_id,
    reject_unsupported_terms,
    term_units,
    with_terms,
)
from s2st_asr.search.transcript import respell, spellings, utterance_of
from s2st_asr.search.viterbi import Pruning, Weights
from s2st_models.arrays import FloatArray
from s2st_models.collection import garbage_collection_paused
from s2st_models.lattice.graph import Lattice
from s2st_models.ngram.model import NgramModel
from s2st_models.vocabulary import UNKNOWN
from s2st_models.wordlist import WordList

OPTIONS = SearchOptions(
    Weights(language=0.4, word=0.8),
    Pruning(beam=24.0, word_beam=20.0, tokens=600),
    posterior_scale=0.55,
    term_bonus=17.0,
)


@dataclass(frozen=True, eq=False)
class HybridRecognizer:
    acoustics: Wav2Vec2
    space: SearchSpace
    options: SearchOptions = OPTIONS

    def recognize(
        self, segments: Iterable[Speech], effort: Effort = FULL_EFFORT
    ) -> Iterator[Utterance]:
        options = self.options.narrowed() if effort.width == "hurried" else self.options
        for speech in segments:
            scores = self.acoustics.score(speech.samples)
            yield utterance_of(speech, search_letters(self.space, options, scores, speech.start))


def search_letters(
    space: SearchSpace, options: SearchOptions, scores: Iterable[FloatArray], start: float = 0.0
) -> Lattice:
    """The word lattice of blocks of letter scores, with unknown words spelled out from them.

    A term gains or loses a final "s" where the letter scores show that inflection.
    """
    blocks = [np.zeros((0, len(ALPHABET)), np.float32), *scores]
    lattice = reject_unsupported_terms(decode(space, options, blocks, start), space, options)
    frames = np.concatenate(blocks)
    frame = np.rint((lattice.time - start) / space.period).astype(int)
    spelled = spellings(lattice)
    for arc in np.flatnonzero(lattice.word == UNKNOWN):
        heard = frames[frame[lattice.source[arc]] : frame[lattice.target[arc]]]
        spelled[arc] = spell_greedily(heard).replace(" ", "")
    # The pause after a term can absorb a final "s", so its letters are read up to the next space.
    spaces = np.append(np.flatnonzero(frames.argmax(axis=1) == SPACE), len(frames))
    for arc in np.flatnonzero(lattice.word >= get_first_term_id(space)):
        stop = spaces[np.searchsorted(spaces, frame[lattice.target[arc]])]
        greedy_text = spell_greedily(frames[frame[lattice.source[arc]] : stop]).strip()
        if _is_other_inflection(greedy_text, lattice.words[lattice.word[arc]]):
            spelled[arc] = greedy_text
    return respell(lattice, spelled)


def _is_other_inflection(text: str, term: str) -> bool:
    """Return whether `text` is `term` with an "s" added, or with a pronounced final "s" removed."""
    if term != f"{text}s":
        return text == f"{term}s"
    (variants,) = english_phones(term.split()[-1:]).values()
    return all(phones[-1] in {"S", "Z"} for phones in variants)


@garbage_collection_paused()
def letter_space(model: NgramModel, spelling: Spelling) -> SearchSpace:
    lexicon = letter_lexicon(model.vocabulary)
    network = letter_network(lexicon, spelling)
    lookahead = build_lookahead(model.automaton, lexicon)
    return SearchSpace.of(network, lookahead, model, len(ALPHABET), HOP / SAMPLE_RATE)


def english_letters() -> SearchSpace:
    trigrams = english_trigrams()
    return converted(
        "letter network",
        lambda: letter_space(trigrams, Spelling()).to_arrays(),
        lambda arrays: SearchSpace.from_arrays(arrays, trigrams),
    )


def load_hybrid(
    threads: int = 1,
    words: WordList | None = None,
    options: SearchOptions = OPTIONS,
    space: SearchSpace | None = None,
) -> HybridRecognizer:
    """The English recogniser on wav2vec 2.0, which favours these words."""
    folder, space = hybrid_folder(), space or english_letters()
    if words is not None:
        terms = term_units(words, Pronouncer("en"), _ways_to_spell, gap=(SPACE,))
        space = with_terms(space, terms, word_network, JUNCTIONS, options)
    return HybridRecognizer(Wav2Vec2(folder, threads), space, options)


def _ways_to_spell(word: Word) -> list[Units]:
    """As it is said and as it is written, if those differ."""
    return [
        units for text in dict.fromkeys([word.spelling, word.text]) if (units := letters_of(text))
    ]
