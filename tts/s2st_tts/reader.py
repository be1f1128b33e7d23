"""A voice that says numbers as words, and the user's terms as the word list gives them."""

import re
import unicodedata
from collections.abc import Iterator

from s2st_models.numbers.saying import say_numbers
from s2st_models.sounds import VOWELS, Sounds
from s2st_models.wordlist import WordList
from s2st_tts.phones import borrowed, phoneme_markup, possessive
from s2st_tts.voice import Audio, Synthesiser

_TOKEN = re.compile(r"\w+|[^\w\s]")
_POSSESSIVE = re.compile(r"['’]s\b")
_SHOUTED = re.compile(r"[^\W\d_]{2,}")
# Private-use characters hold the place of phones while the text is made harmless and cut up.
_FILLER, _FIRST_PLACEHOLDER = 0xF0000, 0xF0001
_PLACEHOLDERS = re.compile("[\U000f0000-\U0010ffff]")


class Reader:
    """Reads text in `language` through a synthesiser, which may be made for another."""

    def __init__(
        self, synthesiser: Synthesiser, language: str, words: WordList | None = None
    ) -> None:
        self.synthesiser = synthesiser
        self.language, self.rate = synthesiser.language, synthesiser.rate
        self._text_language = language
        self._terms: dict[tuple[str, ...], Sounds] = {}
        for text, sounds, their_language in _spoken_terms(words, language) if words else ():
            if sayable := self._sayable(sounds, their_language):
                self._terms.setdefault(_key(text), sayable)
        self._lengths = sorted(set(map(len, self._terms)), reverse=True)

    def speak(self, text: str, speed: float = 1.0) -> Audio:
        words, markup = self.prepare(text)
        return self.synthesiser.speak(words, speed, markup)

    def prepare(self, text: str) -> tuple[str, dict[int, str]]:
        """The words to say, and the markup that each placeholder among them stands for."""
        text = unicodedata.normalize("NFC", _PLACEHOLDERS.sub(" ", text))
        pieces, done = [], 0
        placeholders: dict[str, int] = {}
        for start, stop, sounds in self._find_terms(text):
            if sounds.phones and (notation := self.synthesiser.notation):
                *others, last = sounds.phones
                if self.language == "en" and (ending := _POSSESSIVE.match(text, stop)):
                    last, stop = possessive(last), ending.end()
                mark = text[stop : stop + 1]
                markup = phoneme_markup((*others, last), self.language, notation, mark)
                code = placeholders.setdefault(markup, _FIRST_PLACEHOLDER + len(placeholders))
                said = chr(code) + chr(_FILLER) * sum(map(len, sounds.phones))
            else:  # capitals show stress, but would be spelled out
                said = _SHOUTED.sub(lambda word: word[0].lower(), sounds.respelling)
            pieces += [text[done:start], said]
            done = stop
        words = say_numbers("".join(pieces) + text[done:], self._text_language)
        return words, {_FILLER: "", **{code: markup for markup, code in placeholders.items()}}

    def _sayable(self, sounds: Sounds, language: str) -> Sounds | None:
        if sounds.respelling:
            return sounds
        if not self.synthesiser.notation or self.language not in VOWELS:
            return None
        if language == self.language:
            return sounds
        return Sounds(phones=tuple(borrowed(word, language) for word in sounds.phones))

    def _find_terms(self, text: str) -> Iterator[tuple[int, int, Sounds]]:
        """From left to right, the longest at each place."""
        tokens = list(_TOKEN.finditer(text)) if self._terms else []
        keys, at = tuple(_folded(token[0]) for token in tokens), 0
        while at < len(keys):
            stretches = (keys[at : at + length] for length in self._lengths)
            term = next((stretch for stretch in stretches if stretch in self._terms), ())
            if term:
                yield tokens[at].start(), tokens[at + len(term) - 1].end(), self._terms[term]
            at += len(term) or 1


def _spoken_terms(words: WordList, language: str) -> Iterator[tuple[str, Sounds, str]]:
    """What a text in the language may hold, its sounds, and the language that they are in."""
    for term in words.terms:
        written = term.translation or term.text
        if language == words.target_language and term.translation_sounds:
            yield written, term.translation_sounds, language
        elif term.sounds and (
            language != words.target_language or _key(written) == _key(term.text)
        ):
            yield term.text, term.sounds, words.source_language


def _folded(token: str) -> str:
    return "'" if token == "’" else token.casefold()


def _key(text: str) -> tuple[str, ...]:
    return tuple(map(_folded, _TOKEN.findall(text)))
