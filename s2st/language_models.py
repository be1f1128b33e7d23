"""Training, storing and questioning n-gram models of written text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from s2st.texts import Text, name_of, nonblank_lines
from s2st_asr.catalogue import KIND as RECOGNIZER
from s2st_models import bundles
from s2st_models.errors import S2stError
from s2st_models.fields import WordNumbers, split_text
from s2st_models.languages import check_language_code
from s2st_models.ngram import arpa
from s2st_models.ngram.model import NgramModel
from s2st_models.ngram.options import LanguageModelOptions
from s2st_models.ngram.queries import Perplexity, next_word_probabilities, perplexity
from s2st_models.ngram.smoothing import train_ngrams
from s2st_models.progress import task
from s2st_models.text.casing import Truecaser
from s2st_models.text.sentences import balance_marks, split_sentences
from s2st_models.text.tokens import is_word, tokenize
from s2st_models.vocabulary import BEGIN, MARKERS, UNKNOWN, Sentences, Vocabulary, encode_sentences
from s2st_mt.shipped import find_translator

KIND = "language model"

_BETWEEN_SPACES = re.compile(r"[^ \t\r\n]+")  # as in ARPA files: a no-break space joins


@dataclass(frozen=True)
class Prediction:
    word: str  # `</s>` ends the sentence
    probability: float


@dataclass(frozen=True, eq=False)
class LanguageModel:
    ngrams: NgramModel
    language: str  # empty if it was not named
    truecaser: Truecaser | None  # None if its words are whatever lies between spaces
    about: Mapping[str, Any] = field(default_factory=dict)  # how it was made
    opening_marks: bool = False  # a translator's models see ¿ and ¡ in every language

    @classmethod
    def load(cls, path: str | Path) -> "LanguageModel":
        """Open an ARPA file, a bundle from `train lm`, or a translator's or recogniser's."""
        path = find_translator(path)
        if path.is_file():
            return cls.from_arpa(path)
        kind = bundles.read_manifest(path)["kind"]
        if kind == "translator":
            from s2st_mt.model import Model

            model = Model.load(path)
            return cls(model.lm, model.target_language, model.target_truecaser, opening_marks=True)
        bundle = bundles.load_bundle(path, RECOGNIZER if kind == RECOGNIZER else KIND)
        with bundles.reading_bundle(path):
            ngrams = NgramModel.from_arrays(bundles.part("lm", bundle.arrays))
            about, truecaser = dict(bundle.manifest), None
            if "casing" in bundle.arrays:
                forms = Vocabulary.from_array(bundle.arrays["casing"]).words[len(MARKERS) :]
                truecaser = Truecaser(forms)
            return cls(ngrams, str(about.pop("language")), truecaser, about)

    @classmethod
    def from_arpa(cls, path: Path) -> "LanguageModel":
        with task(f"Reading {path}"):
            return cls(arpa.read_arpa(path), "", None, {"imported_from": path.name})

    def save(self, folder: str | Path) -> None:
        arrays = bundles.prefixed("lm", self.ngrams.to_arrays())
        if self.truecaser:
            arrays["casing"] = Vocabulary(self.truecaser.usual_forms).to_array()
        manifest = {"kind": KIND, "language": self.language, **self.about}
        bundles.save_bundle(Path(folder), bundles.Bundle(manifest, arrays))

    def write_arpa(self, path: str | Path) -> None:
        check_arpa_path(path := Path(path))
        with task(f"Writing {path}"):
            arpa.write_arpa(self.ngrams, path)
        bundles.report_training_data(path, KIND)

    def sentences(self, text: Text) -> list[list[str]]:
        """The text's tokens, as the model saw those of its training text."""
        lines = nonblank_lines(text)
        if not self.truecaser:
            return list(map(_BETWEEN_SPACES.findall, lines))
        sentences = _truecased(_tokenized(lines, self.language), self.truecaser)
        return list(map(balance_marks, sentences)) if self.opening_marks else sentences

    def perplexity(self, text: Text) -> Perplexity:
        if self.truecaser:
            encoded, _ = encode_sentences(self.sentences(text), self.ngrams.vocabulary)
        else:
            encoded, _ = _encode_as_given(nonblank_lines(text), self.ngrams.vocabulary)
        if not len(encoded.words):
            raise S2stError(f"there are no words in {name_of(text)}; give a text file")
        return perplexity(self.ngrams, encoded)

    def predict(self, beginning: str, count: int = 10) -> list[Prediction]:
        """The likeliest tokens after the beginning of a sentence."""
        unfinished = _BETWEEN_SPACES.findall(beginning)
        if self.truecaser:
            *_, unfinished = [], *_truecased([tokenize(beginning, self.language)], self.truecaser)
        probabilities = next_word_probabilities(self.ngrams, unfinished)
        ranking = np.argsort(-probabilities, kind="stable")
        best = ranking[(ranking != UNKNOWN) & (ranking != BEGIN)][:count]
        words = self.ngrams.vocabulary.decode(best)
        return list(map(Prediction, words, probabilities[best].tolist()))


def check_arpa_path(path: Path) -> None:
    """Raise if `path` exists and does not have the suffix of an ARPA model."""
    if path.exists() and not arpa.is_arpa(path):
        raise S2stError(f"{path} exists and is not named like a model; choose FILE.arpa")


def train_language_model(
    *texts: Text,
    language: str = "",
    options: LanguageModelOptions | None = None,
    held_out: Text | None = None,
    pretokenized: bool = False,
) -> LanguageModel:
    """Learn from files or lists of lines. `held_out` is for the weights of interpolation."""
    options = options or LanguageModelOptions()
    language = language and check_language_code(language)
    if not texts:
        raise S2stError("there is no text to learn from; give one or more files")
    if held_out is not None and options.smoothing != "interpolation":
        raise S2stError(f"{options.smoothing} learns nothing from held-out text; leave it out")
    lines = [line for text in texts for line in nonblank_lines(text)]
    with task("Reading the text"):
        held_lines = [] if held_out is None else nonblank_lines(held_out)
        if pretokenized:
            truecaser, (sentences, vocabulary) = None, _encode_as_given(lines)
            held, _ = _encode_as_given(held_lines, vocabulary)
        else:
            tokens = _tokenized(lines, language)
            truecaser = Truecaser.train(tokens)
            sentences, vocabulary = encode_sentences(_truecased(tokens, truecaser))
            held_tokens = _truecased(_tokenized(held_lines, language), truecaser)
            held, _ = encode_sentences(held_tokens, vocabulary)
    if not len(sentences.words):
        raise S2stError(f"there are no words in {name_of(texts[0])}; give a text file")
    with task("Estimating the model"):
        ngrams, weights = train_ngrams(sentences, vocabulary, options, held if held_lines else None)
    about = {
        "smoothing": options.smoothing,
        **({"k": options.k} if options.smoothing == "add-k" else {}),
        **({"order_weights": [round(weight, 4) for weight in weights]} if weights else {}),
        "trained_on": [Path(name_of(text, "lines")).name for text in texts],
        "sentences": len(sentences.starts) - 1,
        "tokens": len(sentences.words),
    }
    return LanguageModel(ngrams, language, truecaser, about)


def _encode_as_given(
    lines: list[str], known: Vocabulary | None = None
) -> tuple[Sentences, Vocabulary]:
    block, numbers = split_text("\n".join(lines)), WordNumbers()
    words = numbers.number(block, np.arange(len(block.start)))
    vocabulary = known or Vocabulary(numbers.words)
    return Sentences(vocabulary.encode(numbers.words)[words], block.first), vocabulary


def _tokenized(lines: list[str], language: str) -> list[list[str]]:
    return [tokenize(line, language) for line in lines]


def _truecased(lines: list[list[str]], truecaser: Truecaser) -> list[list[str]]:
    """Without the ¿ and ¡ that a translator adds, which other toolkits would not expect."""
    sentences = [sentence for line in lines for sentence in split_sentences(line)]
    for sentence in sentences:
        for position, token in enumerate(sentence):
            if token.isalpha() or is_word(token):
                sentence[position] = truecaser.usual_form(token)
                break
    return sentences
