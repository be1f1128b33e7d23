"""Splitting a line or a lattice into sentences, in the form that the models were trained on."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple, TypeAlias

from s2st_models.languages import language_of
from s2st_models.lattice.graph import Lattice
from s2st_models.speech.heard import looks_spoken
from s2st_models.speech.scribe import Scribe
from s2st_models.speech.sentence import Sentence
from s2st_models.text.casing import capitalize
from s2st_models.text.sentences import OPENING_OF, split_sentences
from s2st_models.text.tokens import tokenize
from s2st_models.wordlist import WordList
from s2st_mt.features import HEARD
from s2st_mt.model import Model
from s2st_mt.source.repeated_clauses import find_repeated_clause_starts, split_repeated_clauses

LONGEST_PIECE = 250  # tokens; an endless sentence is cut, so that memory stays flat
_UNDETERMINED = "und"


class Transcribed(NamedTuple):
    """A lattice whose best path a scribe has already written down."""

    lattice: Lattice | None  # None leaves only that path
    sentence: Sentence


Item: TypeAlias = str | Lattice | Transcribed


class Piece(NamedTuple):
    """A sentence to translate."""

    words: Sequence[str]  # its tokens, or the word on each arc of its lattice
    recase: Callable[[str], str]  # gives its translation the case that it had
    lattice: Lattice | None = None
    forced: Mapping[int, Sequence[str]] = MappingProxyType({})  # some words' target tokens
    disfluent: Sequence[int] = ()  # the arcs of hesitations and repetitions
    is_speech: bool = False
    scores: Sequence[str] = HEARD  # the features of its lattice's two scores, and of each arc


class Reader:
    def __init__(self, model: Model, words: WordList | None = None) -> None:
        self.language, self.truecaser = model.source_language, model.truecaser
        # A model that has the language's own marks was trained on text with spaces between words.
        if any(mark in model.source_words for mark in language_of(self.language).marks):
            self.language = _UNDETERMINED
        language_of(self.language).require()
        self._homophones, self._phonetic = model.homophones, language_of(self.language).phonetic
        self.scribe = Scribe(self.language, model.truecaser, model.punctuator, words)
        self._opens_questions = "¿" in model.source_words  # an imported system may not

    def pieces(self, item: Item) -> list[Piece]:
        if isinstance(item, Transcribed):
            return self._spoken(item.lattice, [item.sentence])
        if isinstance(item, Lattice):
            from s2st_models.lattice.paths import best_path

            words = best_path(item).words
            has_choice = len(item.word) >= item.nodes
            return self._spoken(item if has_choice else None, self.scribe.write(words))
        tokens = tokenize(item, self.language)
        if self.scribe.punctuator and looks_spoken(tokens):
            return self._spoken(None, self.scribe.write(item.split(), keep_disfluencies=True))
        pieces = [piece for piece in map(self._written, split_sentences(tokens)) if piece.words]
        pieces = [part for whole in pieces for part in _split_piece(whole)]
        is_typed = self._phonetic and self._homophones and self._phonetic.is_typed(item)
        return list(map(self._respelled, pieces)) if is_typed else pieces

    def _respelled(self, piece: Piece) -> Piece:
        assert self._homophones and self._phonetic
        lattice = self._homophones.lattice(list(piece.words), self._phonetic)
        words = [lattice.words[word] for word in lattice.word.tolist()]
        return piece._replace(words=words, lattice=lattice, scores=("spelling", "spelling_lm"))

    def _written(self, sentence: list[str]) -> Piece:
        letters = "".join(sentence)
        recase: Callable[[str], str] = capitalize if _starts_with_capital(letters) else str
        if letters.isupper() and sum(len(token) > 1 and token.isalpha() for token in sentence) > 1:
            sentence, recase = self.scribe.terms.restore_case(sentence), str.upper
        words = self.scribe.terms.truecase_sentence(sentence)
        if not self._opens_questions:
            words = [word for word in words if word not in OPENING_OF.values()]
        return Piece(words, recase)

    def _spoken(self, lattice: Lattice | None, sentences: list[Sentence]) -> list[Piece]:
        from s2st_mt.source.spoken import DISFLUENT, sentence_lattices

        def graphs(some: list[Sentence]) -> Iterator[Lattice]:
            return sentence_lattices(lattice, some, self.language, self.truecaser.usual_form)

        pieces, shared = list[Piece](), graphs(sentences)
        for sentence in sentences:
            recase: Callable[[str], str] = capitalize if sentence.capitalized else str
            graph = None if lattice is None else next(shared)
            is_plain = graph is None and len(sentence.written_units) == len(sentence.units)
            if is_plain or find_repeated_clause_starts(sentence.tokens):
                pieces += _split_piece(Piece(sentence.tokens, recase, is_speech=True))
            else:
                graph = next(graphs([sentence])) if graph is None else graph
                words = [graph.words[word] for word in graph.word.tolist()]
                disfluent = [arc for arc, word in enumerate(words) if word.endswith(DISFLUENT)]
                words = [word.removesuffix(DISFLUENT) for word in words]
                pieces.append(Piece(words, recase, graph, disfluent=disfluent, is_speech=True))
        return pieces


def _starts_with_capital(text: str) -> bool:
    """True too where a digit or a letter without case comes first."""
    return not next(filter(str.isalnum, text), "").islower()


def _split_piece(piece: Piece) -> Iterator[Piece]:
    """Split `piece` before each copy of a repeated clause, and where it is too long."""
    recase = piece.recase
    for words in split_repeated_clauses(piece.words):
        yield from _cut(piece._replace(words=words, recase=recase))
        recase = str if piece.recase is capitalize and words[-1] != "?" else piece.recase


def _cut(piece: Piece) -> Iterator[Piece]:
    """Parts of at most LONGEST_PIECE tokens, which end at a comma where there is one."""
    words, start, recase = piece.words, 0, piece.recase
    while start < len(words):
        stop = start + LONGEST_PIECE
        if stop < len(words):
            late = range(stop, stop - LONGEST_PIECE // 2, -1)
            stop = next((position for position in late if words[position - 1] == ","), stop)
        yield piece._replace(words=words[start:stop], recase=recase)
        start, recase = stop, str if recase is capitalize else recase
