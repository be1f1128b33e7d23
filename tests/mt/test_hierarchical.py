"""Rule extraction by hand, and the chart against trying every tree."""

import random
from functools import cache

import numpy as np
import pytest

from s2st_models.lattice.graph import Arc, Lattice
from s2st_models.ngram.model import score_text
from s2st_models.vocabulary import END, Sentences, encode_sentences
from s2st_mt.alignment.links import Links
from s2st_mt.features import DISTANCE, FEATURES, FIRST_NGRAM, FIRST_ORIENTATION
from s2st_mt.hierarchical import decoder
from s2st_mt.hierarchical.checks import check_gaps
from s2st_mt.options import Options, TrainingOptions, TuningOptions
from s2st_mt.phrases.bitext import Bitext
from s2st_mt.phrases.table import GAP, ONE, list_phrases
from s2st_mt.search.pruning import Pruning
from s2st_mt.training.pipeline import score_phrases, train
from s2st_mt.translator import Translator
from s2st_mt.tuning.loop import tune
from toy_corpus import toy_pairs

THINGS = {"the light": "la luz", "the radio": "la radio", "the red lamp": "la lámpara roja"}
THINGS |= {"my heater": "mi estufa", "my new phone": "mi teléfono nuevo", "it": "eso"}
FRAMES = {"turn {} off": "apaga {}", "turn {} on": "enciende {}", "look at {}": "mira {}"}
FRAMES |= {"sell {} now": "vende {} ahora", "{} is here": "aquí está {}"}


@pytest.fixture(scope="module")
def model():
    pairs = [
        (frame.format(thing), other.format(cosa))
        for frame, other in FRAMES.items()
        for thing, cosa in THINGS.items()
        if not (frame.startswith("turn") and "phone" in thing)
    ]
    words = "turn:gira off:fuera on:sobre red:roja new:nuevo my:mi the:la here:aquí now:ahora"
    pairs = pairs * 3 + [tuple(pair.split(":")) for pair in words.split()]
    options = TrainingOptions(model="hierarchical", longest_phrase=3)
    return train(tuple(zip(*pairs, strict=True)), ("xx", "yy"), options, 2)


def test_the_rules_of_one_pair_as_worked_by_hand():
    source, source_words = encode_sentences([["turn", "it", "off", "now"], [GAP]])
    target, target_words = encode_sentences([["ya", "apágalo", "eso"], ["x"]])
    positions = np.int16([0, 1, 2, 3, 0]), np.int16([1, 2, 1, 0, 0])
    bitext = Bitext.of(source, target, Links(*positions, np.array([0, 4, 5])))
    naming = (source_words, target_words), ("xx", "yy")
    rules = score_phrases(
        bitext, np.column_stack([target.words] * 3), *naming, TrainingOptions(), 1
    )[-1]
    found = {}
    for row, values in enumerate(rules.values):
        own = rules.only(np.array([row]))
        wanted = [f"[{w}]" if w < 3 else target_words.words[w] for w in own.target_words.words]
        key = " ".join(source_words.decode(own.source.words)).replace(GAP, "_"), " ".join(wanted)
        found[key] = (
            FEATURES[FIRST_ORIENTATION + values[FIRST_ORIENTATION:].argmax()],
            own.links.tolist(),
        )
    assert found == {
        ("turn _ off", "apágalo [1]"): ("jump", [0b101, 0]),
        ("turn _ off now", "ya apágalo [1]"): ("jump", [0b1000, 0b101, 0]),
        ("turn _ off _", "[2] apágalo [1]"): ("swap", [0, 0b101, 0]),
        ("turn it off _", "[1] apágalo eso"): ("jump", [0, 0b101, 0b10]),
        ("_ now", "ya [1]"): ("jump", [0b10, 0]),
    }


def every_translation(model, words, weights):
    """The best score of each, from the table's rules by plain recursion."""
    phrases, vector, rules = list_phrases(model.table), np.array(list(weights.values())), []
    for row, values in enumerate(phrases.values):
        own = phrases.only(np.array([row]))
        source = model.source_words.decode(own.source.words)
        rules.append(
            (source, list(map(tuple, own.target.words)), values @ vector[:FIRST_NGRAM] / ONE)
        )

    def fillings(source, start, stop):
        if not source or start == stop:
            yield from [()] * (not source and start == stop)
        elif source[0] != GAP:
            yield from fillings(source[1:], start + 1, stop) if source[0] == words[start] else ()
        else:
            for end in range(start + 1, stop + 1):
                for rest in list(fillings(source[1:], end, stop)):
                    yield from ((one, *rest) for one in spans(start, end).items())

    def keep(found, text, score):
        found[text] = max(found.get(text, -np.inf), score)

    @cache
    def spans(start, stop):
        found = {}
        for source, target, score in rules:
            for parts in fillings(source, start, stop):
                text = sum((parts[t[0] - 1][0] if t[0] < 3 else (t,) for t in target), ())
                keep(found, text, score + sum(own for _, own in parts))
        return found

    glued = [{(): 0.0}] + [{} for _ in words]
    for stop in range(1, len(words) + 1):
        for start in range(stop):
            for before, so_far in glued[start].items():
                for text, score in spans(start, stop).items():
                    keep(glued[stop], before + text, so_far + score - vector[DISTANCE])
    best = {}
    for text, score in glued[-1].items():
        for stream, automaton in enumerate(model.streams):
            tokens = Sentences(np.int32(text)[:, stream].copy(), np.array([0, len(text)]))
            score += vector[FIRST_NGRAM + stream] * score_text(automaton, tokens).sum()
        keep(best, tuple(token[0] for token in text), score)
    return best


@pytest.mark.parametrize("seed", range(10))
def test_an_unpruned_chart_finds_the_best_tree_and_scores_the_others_truly(model, seed):
    chance, translator = random.Random(seed), Translator(model)
    words = chance.choice(list(FRAMES)).format(chance.choice(list(THINGS))).split()
    words = [*words, *chance.choices(["now", "it", "red", "on"], k=seed % 3)]
    words = [word for word in words if not translator.unknown_words(word)]
    weights = {name: chance.uniform(0.05, 0.6) for name in model.weights}
    truth = every_translation(model, words, weights)
    graphs = translator.encoder.encode(translator.reader.pieces(" ".join(words))).graphs
    everything = Pruning(64, 1000, 1000, 1, 1, 1e9)
    given = model.table, model.streams, weights, graphs, model.gap_word, everything
    for count in 1, 20:
        decoded = decoder.decode(*given, count)
        (text, starts), scores = decoded.target_words(), decoded.derivations.score
        texts = [tuple(own) for own in np.split(text, starts[1:-1])]
        assert scores[0] == pytest.approx(max(truth.values()), abs=1e-3)
        assert scores == pytest.approx(decoded.totals() @ list(weights.values()), abs=1e-3)
        assert len(set(texts)) == len(texts)
        assert all(score <= truth[own] + 1e-3 for own, score in zip(texts, scores, strict=True))
    assert len(texts) > min(len(truth), 20) / 3


def test_a_gap_spans_what_no_phrase_has_seen(model):
    (found,) = Translator(model).translate(["turn my new phone off"], Options(details=True))
    assert found.text == "apaga mi teléfono nuevo"
    assert (found.phrases[0].source_span, found.phrases[-1].depth > 0) == ((0, 5), True)
    assert "[1]" in found.phrases[0].rule


def test_lattices_copies_endless_lines_and_tuning(model):
    translator, slots = Translator(model), ["turn", "the", {"lied": 0, "light": -0.2}, "on"]
    arcs = [
        Arc(node, node + 1, word, score)
        for node, slot in enumerate(slots)
        for word, score in (slot.items() if isinstance(slot, dict) else [(slot, 0)])
    ]
    heard, copied, long = translator.translate(
        [Lattice.from_arcs(arcs), "look at Zanzibar", "look at the radio " * 200 + "Zanzibar"]
    )
    assert (heard.text, copied.text) == ("enciende la luz", "mira Zanzibar")
    assert long.text.split().count("radio") == 200
    tuned = tune(model, ["it is here"] * 3, [["aquí está eso"] * 3], TuningOptions(rounds=1), 2)
    assert Translator(tuned).translate(["it is here"])[0].text == "aquí está eso"


def test_a_rule_with_a_gap_that_its_source_lacks_is_refused():
    model = train(toy_pairs(100), ("en", "es"), TrainingOptions(model="hierarchical"), 1)
    check_gaps(model.table, model.gap_word)
    tokens = model.table.tokens.copy()
    tokens[5, 0] = END
    with pytest.raises(ValueError, match="gaps"):
        check_gaps(model.table._replace(tokens=tokens), model.gap_word)
