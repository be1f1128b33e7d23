"""Training a translation model from sentence pairs, alike on any number of cores."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from s2st_models.arrays import FloatArray, IntArray
from s2st_models.collection import garbage_collection_paused
from s2st_models.errors import S2stError
from s2st_models.languages import language_of
from s2st_models.ngram.model import NgramModel
from s2st_models.progress import task
from s2st_models.text.tokens import tokenize
from s2st_models.threads import in_parallel, together
from s2st_models.vocabulary import Sentences, Vocabulary
from s2st_mt.alignment.aligner import align
from s2st_mt.features import (
    DEFAULT_WEIGHTS,
    FIRST_NGRAM,
    FIRST_ORIENTATION,
    RELEVANCE,
    RULE_WEIGHTS,
)
from s2st_mt.model import Model
from s2st_mt.options import TrainingOptions
from s2st_mt.phrases.bitext import Bitext
from s2st_mt.phrases.literals import find_literals
from s2st_mt.phrases.scoring import PhraseScorer
from s2st_mt.phrases.table import GAP, Phrases, copying_phrases, index_phrases, with_estimates
from s2st_mt.source.homophones import Homophones
from s2st_mt.source.swaps import learn_swaps
from s2st_mt.training import dictionary
from s2st_mt.training.preparation import Prepared, prepare, tokenize_pairs
from s2st_mt.training.streams import (
    ORDERS,
    Monolingual,
    bilingual_tokens,
    monolingual_models,
    stream_model,
)

MOST_TOKENS = 120_000_000  # on either side; positions must fit in 27 bits
MOST_HIERARCHICAL = 2_000_000  # source tokens, which give some twenty rules each
SWAPS_UP_TO = 500_000  # source tokens; they slow the search, and phrases come to hold them
# With more source tokens than this, phrases of this many words must be significant.
_SIGNIFICANT_FROM = {4_000_000: 3, 1_500_000: 4}
_TOKENS_AT_ONCE = 24_000_000  # over all threads that score phrases, which is the peak of memory


class Supplements(NamedTuple):
    """What there may be besides sentence pairs."""

    entries: Sequence[tuple[str, str]] = ()  # of a dictionary
    text: Sequence[str] = ()  # in the target language


NO_SUPPLEMENTS = Supplements()


def train(
    lines: tuple[Sequence[str], Sequence[str]],
    languages: tuple[str, str],
    options: TrainingOptions,
    jobs: int,
    supplements: Supplements = NO_SUPPLEMENTS,
) -> Model:
    """An untuned model. Its `about` counts the pairs that were used and skipped."""
    source, target, monolingual, counts = _prepare(lines, languages, options, jobs, supplements)
    links = align(
        (source.text, source.vocabulary), (target.text, target.vocabulary), options.alignment, jobs
    )
    has_gaps = options.model == "hierarchical"
    bitext, pairs = Bitext.of(source.text, target.text, links), counts["used"]
    del links
    weights = None
    if supplements.entries:
        weights = np.where(np.arange(len(source.text.starts) - 1) < pairs, 1, dictionary.WEIGHT)
    bilingual, vocabularies = bilingual_tokens(bitext), (source.vocabulary, target.vocabulary)
    tokens = np.column_stack([target.text.words, monolingual.classes[target.text.words], bilingual])
    phrases = [copying_phrases(monolingual.copied_classes, has_gaps)]
    phrases += score_phrases(bitext, tokens, vocabularies, languages, options, jobs, weights)
    del tokens
    with task("Indexing phrases"):
        starts = target.text.starts[: pairs + 1] if pairs else target.text.starts
        text, size = Sentences(bilingual[: starts[-1]], starts), int(bilingual.max()) + 1
        table, (bilingual_lm, punctuator) = together(
            jobs,
            lambda: index_phrases(phrases, len(source.vocabulary)),
            # Side by side, these two would be the peak of memory.
            lambda: (
                stream_model("bilingual_lm", text, size, options.most_ngrams),
                source.punctuator,
            ),
        )
        table = with_estimates(table, (monolingual.lm, monolingual.class_lm, bilingual_lm), jobs)
    phonetic = language_of(languages[0]).phonetic
    in_pairs = int(source.text.starts[pairs])
    swaps = options.swaps if options.swaps is not None else in_pairs <= SWAPS_UP_TO and not has_gaps
    return Model(
        *languages,
        source_words=source.vocabulary,
        table=table,
        lm=NgramModel(target.vocabulary, monolingual.lm, ORDERS["lm"]),
        class_lm=monolingual.class_lm,
        bilingual_lm=bilingual_lm,
        truecaser=source.truecaser,
        punctuator=punctuator,
        weights=DEFAULT_WEIGHTS
        | (RULE_WEIGHTS if has_gaps else {})
        | (RELEVANCE if supplements.entries else {}),
        about={"pairs": counts},
        homophones=phonetic
        and Homophones.train(lines[0], source.prose, source.vocabulary, phonetic),
        swaps=learn_swaps(bitext.source, source.vocabulary, in_pairs) if swaps and pairs else None,
    )


def score_phrases(
    bitext: Bitext,
    tokens: IntArray,
    vocabularies: tuple[Vocabulary, Vocabulary],
    languages: tuple[str, str],
    options: TrainingOptions,
    jobs: int,
    weights: FloatArray | None = None,
) -> list[Phrases]:
    """Those of each length. `weights` has how much each sentence pair counts."""
    size = len(bitext.source.words)
    with task("Scoring phrases", options.longest_phrase) as advance:
        source, target = (
            find_literals(Sentences(side.words, side.starts), vocabulary, language_of(language))
            for side, vocabulary, language in zip(bitext, vocabularies, languages, strict=True)
        )
        pruning = options.longest_phrase, options.significant_from or _significant_from(size)
        scorer = PhraseScorer(bitext, (source, target), tokens, *pruning, jobs, weights)
        phrases, at_once = [], min(jobs, _TOKENS_AT_ONCE // size)
        for scored in in_parallel(scorer.phrases, range(1, options.longest_phrase + 1), at_once):
            phrases.append(scored)
            advance(1)
        if GAP in vocabularies[0]:
            from s2st_mt.hierarchical.scoring import score_rules

            for part in phrases:
                part.values[:, FIRST_ORIENTATION:FIRST_NGRAM] = 0
            phrases.append(score_rules(scorer, vocabularies[0].ids[GAP], at_once))
    return phrases


@garbage_collection_paused()
def _prepare(
    lines: tuple[Sequence[str], Sequence[str]],
    languages: tuple[str, str],
    options: TrainingOptions,
    jobs: int,
    supplements: Supplements,
) -> tuple[Prepared, Prepared, Monolingual, dict[str, int]]:
    with task("Tokenising, and counting n-grams"):
        sources, targets, counts = tokenize_pairs(lines, languages, bool(supplements.entries))
        text = list(filter(None, (tokenize(line, languages[1]) for line in supplements.text)))
        most = MOST_HIERARCHICAL if options.model == "hierarchical" else MOST_TOKENS
        if sum(map(len, sources)) > most or sum(map(len, targets + text)) > MOST_TOKENS:
            raise S2stError(f"the corpus has over {most:,} words; train on a part of it")
        entries = []
        if supplements.entries:
            sides = (sources, targets + text) if options.inflections else ()
            seen = [set(chain.from_iterable(side)) for side in sides]
            entries = dictionary.tokenize_entries(supplements.entries, languages, seen)
            counts["entries"] = len(entries)
        if not sources and not entries:
            raise S2stError("the dictionary has only long definitions; give words and translations")
        target = prepare(targets, languages[1], [entry[1] for entry in entries], text)
        # Preparing holds the GIL, so it goes beside work that does not.
        monolingual, source = together(
            jobs,
            lambda: monolingual_models(target.prose, target.vocabulary, options.most_ngrams),
            lambda: prepare(sources, languages[0], [entry[0] for entry in entries]),
        )
        if options.model == "hierarchical":
            source = replace(source, vocabulary=Vocabulary([*source.vocabulary.ids, GAP]))
        return source, target, monolingual, counts


def _significant_from(tokens: int) -> int:
    return next((words for size, words in _SIGNIFICANT_FROM.items() if tokens > size), 1 << 30)
