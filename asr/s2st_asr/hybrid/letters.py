"""CTC over letters as an HMM network (Graves et al. 2006).

Each letter is a state, with an optional blank state after it that a doubled letter must pass.
The space between words is a pause. A loop over all letters stands for any word outside the lexicon.
"""

from collections.abc import Iterator
from itertools import groupby
from string import ascii_lowercase
from typing import NamedTuple

from s2st_asr.search.lexicon import Entry, Lexicon, Prefix
from s2st_asr.search.network import PAUSE, SAME, START, Emitter, Network, NetworkBuilder, Way
from s2st_models.arrays import FloatArray
from s2st_models.text.folding import fold
from s2st_models.vocabulary import UNKNOWN, Vocabulary

ALPHABET = ("", " ", "'", *ascii_lowercase)  # the columns of a frame of scores
BLANK, SPACE = 0, 1
LETTERS = range(SPACE + 1, len(ALPHABET))
_COLUMNS = {symbol: column for column, symbol in enumerate(ALPHABET)}
AFTER_WORD, AFTER_SPACE, DEAD_END, JUNCTIONS = range(START + 1, START + 5)


class Spelling(NamedTuple):
    """Log weights of spelling a word out."""

    word: float = -3.5
    letter: float = -0.65


def letters_of(text: str) -> tuple[int, ...]:
    """Without accents; empty for a text with any other sign than letters and spaces."""
    plain = fold(text)
    return tuple(map(_COLUMNS.__getitem__, plain)) if _COLUMNS.keys() >= set(plain) else ()


def letter_lexicon(vocabulary: Vocabulary) -> Lexicon:
    entries = (Entry(letters_of(word), number) for word, number in vocabulary.ids.items())
    return Lexicon((entry for entry in entries if entry.units), len(vocabulary))


def letter_network(lexicon: Lexicon, spelling: Spelling) -> Network:
    builder = _with_words(lexicon)
    unknown = _add_letter_loop(builder, spelling.letter)
    for junction in (START, AFTER_SPACE):
        builder.connect(junction, unknown, spelling.word + spelling.letter)
    _add_pauses(builder)
    return builder.build()


def word_network(lexicon: Lexicon) -> Network:
    """More words, to be joined to a `letter_network`."""
    return _with_words(lexicon).build()


def _with_words(lexicon: Lexicon) -> NetworkBuilder:
    builder, emitters = NetworkBuilder(JUNCTIONS), [Emitter(n) for n in range(len(ALPHABET))]

    def enter(prefix: Prefix) -> Iterator[Way]:
        for entry in prefix.ending:
            yield builder.way(emitters[prefix.unit], entry.word, junction=AFTER_WORD)
        if prefix.longer:
            onward = [(longer.unit, way) for longer in prefix.longer for way in enter(longer)]
            blank = builder.way(emitters[BLANK], prefix.span, [way for _, way in onward])
            direct = [way for letter, way in onward if letter != prefix.unit]
            yield builder.way(emitters[prefix.unit], prefix.span, [blank, *direct])

    words = [way for root in lexicon.roots for way in enter(root)]
    for junction in (START, AFTER_SPACE):
        builder.connect(junction, words)
    return builder


def _add_letter_loop(builder: NetworkBuilder, weight: float) -> list[Way]:
    blank = builder.add_state(Emitter(BLANK))
    letters = [builder.add_state(Emitter(letter), AFTER_WORD) for letter in LETTERS]
    for state in (blank, *letters):
        builder.connect(state, [(other, SAME, weight) for other in letters if other != state])
    for state in letters:
        builder.connect(state, [(blank, SAME, 0.0)])
    return [(state, UNKNOWN, 0.0) for state in letters]


def _add_pauses(builder: NetworkBuilder) -> None:
    """Blanks and spaces: at least one space between words, but none is needed at either end."""
    before = builder.add_state(Emitter(BLANK), DEAD_END)
    space = builder.add_state(Emitter(SPACE), AFTER_SPACE)
    after = builder.add_state(Emitter(BLANK), AFTER_SPACE)
    builder.connect(AFTER_WORD, [(before, PAUSE, 0.0), (space, PAUSE, 0.0)])
    builder.connect(START, [(after, PAUSE, 0.0), (space, PAUSE, 0.0)])
    for source, target in (before, space), (space, after), (after, space):
        builder.connect(source, [(target, SAME, 0.0)])


def spell_greedily(scores: FloatArray) -> str:
    """The text of the best symbol in each frame."""
    return "".join(ALPHABET[symbol] for symbol, _ in groupby(scores.argmax(axis=1).tolist()))
