"""A recogniser from a Sphinx acoustic model, a dictionary and a language model."""

from dataclasses import replace
from pathlib import Path

from s2st_asr.embedded import UNKNOWN_SCORE
from s2st_asr.gmm.recognizer import OPTIONS, GmmRecognizer, phone_space
from s2st_asr.pronunciation.pronouncer import Pronouncer
from s2st_asr.sphinx.acoustic import read_acoustic_model
from s2st_asr.sphinx.dictionary import read_pronunciations
from s2st_asr.sphinx.trigrams import read_trigrams
from s2st_asr.training.language import expecting_terms
from s2st_models.bundles import reading_bundle
from s2st_models.errors import S2stError
from s2st_models.ngram.arpa import read_arpa
from s2st_models.ngram.model import NgramModel
from s2st_models.vocabulary import MARKERS, Vocabulary


def import_sphinx(folder: Path, dictionary: Path, ngrams: Path, language: str) -> GmmRecognizer:
    if not (folder / "mdef").is_file():
        raise S2stError(f"{folder} is no Sphinx model; give the folder that holds mdef and means")
    pronouncer = Pronouncer(language, read_pronunciations(dictionary)).without_rules()
    with reading_bundle(folder):
        model = read_acoustic_model(folder, pronouncer)
    space = phone_space(model, expecting_terms(read_ngrams(ngrams)), OPTIONS)
    return GmmRecognizer(model, space)


def read_ngrams(path: Path) -> NgramModel:
    """ARPA, or Sphinx's binary trigrams. Words that are all in capitals lose them."""
    if path.suffix.lower() != ".bin":
        model = read_arpa(path)
    else:
        try:
            model = read_trigrams(path, UNKNOWN_SCORE)
        except (ValueError, LookupError) as error:
            raise S2stError(f"{path} is no whole trigram model; give it in ARPA format") from error
    words = model.vocabulary.words[len(MARKERS) :]
    is_shouted = "".join(words).isupper()
    return replace(model, vocabulary=Vocabulary(map(str.lower, words))) if is_shouted else model
