"""Samples to MFCCs, to senone scores, to words."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import takewhile
from math import log

from s2st_asr.embedded import converted, english_trigrams, sphinx_folder
from s2st_asr.estimation.transforms import Evidence
from s2st_asr.gmm.features import PERIOD, WINDOW, is_steady
from s2st_asr.gmm.model import AcousticModel
from s2st_asr.gmm.triphones import TriphoneCompiler
from s2st_asr.pronunciation.pronouncer import Pronouncer
from s2st_asr.pronunciation.terms import Word
from s2st_asr.recognizer import FULL_EFFORT, Effort, Speech, Utterance
from s2st_asr.search.decoder import SearchOptions, SearchSpace, decode
from s2st_asr.search.lexicon import Entry, Lexicon
from s2st_asr.search.lookahead import build_lookahead
from s2st_asr.search.terms import Units, reject_unsupported_terms, term_units, with_terms
from s2st_asr.search.transcript import respell, spellings, utterance_of
from s2st_asr.search.viterbi import Pruning, Weights
from s2st_asr.sphinx.acoustic import read_acoustic_model
from s2st_models.arrays import FloatArray
from s2st_models.collection import garbage_collection_paused
from s2st_models.errors import S2stError
from s2st_models.ngram.model import NgramModel
from s2st_models.wordlist import WordList

OPTIONS = SearchOptions(
    Weights(language=7.0, word=-8.0),
    Pruning(beam=100.0, word_beam=55.0, tokens=5000),
    posterior_scale=0.07,
    term_bonus=4.0,
)
TRAINED_OPTIONS = OPTIONS.scaled(17.0)  # scores of nine frames at a time overstate their evidence
BORROWING_OPTIONS = OPTIONS.scaled(10.0)  # the least for a model that started from another
RAREST_VARIANT = 0.3  # of a word's likeliest; rarer ones confuse more than they help


@dataclass(frozen=True, eq=False)
class GmmRecognizer:
    model: AcousticModel
    space: SearchSpace
    options: SearchOptions = OPTIONS

    def recognize(
        self, segments: Iterable[Speech], effort: Effort = FULL_EFFORT
    ) -> Iterator[Utterance]:
        options = self.options.narrowed() if effort.width == "hurried" else self.options
        for speech in segments:
            if (cepstra := self._cepstra(speech.samples)) is None:
                yield utterance_of(speech, decode(self.space, options, (), speech.start))
                continue
            features = self.model.features(cepstra, speech.speaker)
            scores = takewhile(lambda _: effort.is_wanted(), self.model.score(cepstra, features))
            lattice = decode(self.space, options, scores, speech.start)
            lattice = reject_unsupported_terms(lattice, self.space, options)
            # The embedded dictionary writes the names of letters with a full stop.
            spelled = [word and word.replace(".", "") for word in spellings(lattice)]
            utterance = utterance_of(speech, respell(lattice, spelled))
            words = [word.text for word in utterance.words] if speech.teaches else []
            if words and (aligned := self.model.align(features, words)):
                evidence = Evidence.of_speaker(aligned, self.model.features(cepstra))
                utterance = replace(utterance, speaker=evidence)
            yield utterance

    def score(self, samples: FloatArray) -> Iterator[FloatArray]:
        """Blocks of (frames, senones) log likelihoods; none for what cannot be speech."""
        if (cepstra := self._cepstra(samples)) is not None:
            yield from self.model.score(cepstra, self.model.features(cepstra))

    def _cepstra(self, samples: FloatArray) -> FloatArray | None:
        if len(samples) < WINDOW:
            return None
        cepstra = self.model.warped(self.model.front_end.warped_cepstra(samples))
        return None if is_steady(cepstra) else cepstra

    def favouring(self, words: WordList | None) -> "GmmRecognizer":
        if words is None:
            return self
        triphones = self.model.hmms.triphones
        known, compiler = set(triphones.phones), TriphoneCompiler(triphones)

        def ways_to_say(word: Word) -> list[Units]:
            return list(map(triphones.encode, filter(known.issuperset, word.variants)))

        terms = term_units(words, self.model.pronouncer, ways_to_say)
        junctions = len(compiler.junctions)
        space = with_terms(self.space, terms, compiler.compile, junctions, self.options)
        return replace(self, space=space)


@garbage_collection_paused()
def phone_space(model: AcousticModel, ngrams: NgramModel, options: SearchOptions) -> SearchSpace:
    """The search space of those of a language model's words that can be said."""
    triphones, ids = model.hmms.triphones, ngrams.vocabulary.ids
    number = {p: n for n, p in enumerate(triphones.phones) if p not in triphones.fillers}
    entries = [
        Entry(
            tuple(map(number.__getitem__, phones)),
            ids[word],
            round(options.weights.language * log(probability / variants[0].probability)),
        )
        for word, variants in model.pronouncer.variants(ids, number, RAREST_VARIANT).items()
        for phones, probability, _ in variants
    ]
    if not entries:
        raise S2stError(
            "no word of the language model can be said with the acoustic model's phones; "
            "give text and a dictionary in its language"
        )
    lexicon = Lexicon(entries, len(ngrams.vocabulary))
    network = TriphoneCompiler(triphones).compile(lexicon, triphones.fillers)
    lookahead = build_lookahead(ngrams.automaton, lexicon)
    return SearchSpace.of(network, lookahead, ngrams, model.hmms.mixtures.senones, PERIOD)


@cache
def english_model() -> AcousticModel:
    pronouncer = Pronouncer("en").without_rules()
    return converted(
        "acoustic model",
        lambda: read_acoustic_model(sphinx_folder() / "en-us", pronouncer).to_arrays(),
        AcousticModel.from_arrays,
    )


def load_gmm(words: WordList | None = None, options: SearchOptions = OPTIONS) -> GmmRecognizer:
    """The embedded English recogniser, which favours these words."""
    model, trigrams = english_model(), english_trigrams()
    space = converted(
        "recogniser",
        lambda: phone_space(model, trigrams, OPTIONS).to_arrays(),
        lambda arrays: SearchSpace.from_arrays(arrays, trigrams),
    )
    return GmmRecognizer(model, space, options).favouring(words)
