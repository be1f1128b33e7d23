"""English phones: the CMU dictionary's, and for other words those of a model trained on it."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache
from itertools import chain, islice, product

from s2st_asr.embedded import converted, sphinx_folder
from s2st_asr.pronunciation.graphones import GraphoneModel, train_graphones
from s2st_asr.pronunciation.variation import Phones
from s2st_asr.sphinx.dictionary import read_dictionary
from s2st_models.bundles import Arrays, part, prefixed
from s2st_models.text.folding import fold
from s2st_models.vocabulary import Vocabulary

LONGEST_INITIALS = 5  # letters; longer capitals are read as a word
MAX_PHRASE_VARIANTS = 16

_LETTERS = str.maketrans(
    {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "th", "þ": "th", "ı": "i"}
)
_NOT_LETTERS = re.compile("[^a-z']")
_VOWEL = re.compile("[aeiouy]")


def dictionary_entries() -> list[tuple[str, list[str]]]:
    return list(read_dictionary(sphinx_folder() / "cmudict-en-us.dict"))


def plain_entries(entries: list[tuple[str, list[str]]]) -> list[tuple[str, list[str]]]:
    """Those to learn from."""
    return [(word, phones) for word, phones in entries if not _NOT_LETTERS.search(word)]


def _convert() -> Arrays:
    entries, variants = dictionary_entries(), defaultdict(list)
    for word, phones in entries:
        variants[word].append(" ".join(phones))
    return {
        "words": Vocabulary(variants).to_array(),
        "phones": Vocabulary(map("|".join, variants.values())).to_array(),
        **prefixed("graphones", train_graphones(plain_entries(entries)).ngrams.to_arrays()),
    }


def _open(arrays: Arrays) -> tuple[dict[str, str], GraphoneModel]:
    words, phones = (Vocabulary.from_array(arrays[name]).words for name in ("words", "phones"))
    model = GraphoneModel.from_arrays(part("graphones", arrays))
    return dict(zip(words, phones, strict=True)), model


@cache
def _load() -> tuple[dict[str, str], GraphoneModel]:
    return converted("pronunciations", _convert, _open)


def is_listed(word: str) -> bool:
    return word.lower() in _load()[0]


def english_phones(words: Collection[str]) -> dict[str, tuple[Phones, ...]]:
    """Each word's pronunciations; a word in another script has none."""
    dictionary, model = _load()
    plain = {word: _NOT_LETTERS.sub("", fold(word).translate(_LETTERS)) for word in words}
    unknown = [letters for letters in plain.values() if letters not in dictionary]
    guesses = dict(zip(unknown, model.pronounce(unknown), strict=True))

    def listed(entry: str) -> list[Phones]:
        return [tuple(variant.split()) for variant in dictionary[entry].split("|")]

    def variants(word: str, letters: str) -> tuple[Phones, ...]:
        if not word.isalpha() and word in dictionary:  # such as "b." and "x-ray"
            return tuple(listed(word))
        known = letters in dictionary
        found = listed(letters) if known else [guesses[letters]]
        unsayable = not (known or _VOWEL.search(letters))
        if unsayable or (word.isupper() and len(letters) <= LONGEST_INITIALS):
            names = [listed(f"{letter}.")[0] for letter in letters if letter != "'"]
            spelled = sum(names, ())
            first = len(letters) == 1 or (not known and len(letters) <= 3)
            found = [spelled] if unsayable else [spelled, *found] if first else [*found, spelled]
        return tuple(dict.fromkeys(filter(None, found)))

    return {word: variants(word, letters) for word, letters in plain.items()}


def are_homophones(first_words: Sequence[str], second_words: Sequence[str]) -> bool:
    """Return whether two phrases share a pronunciation.

    AH and IH count as one phone, because the dictionary uses both for the reduced vowel.
    """
    phones = english_phones({*first_words, *second_words})
    if not all(phones.values()):
        return False
    first_variants, second_variants = (
        {
            " ".join(chain.from_iterable(choice)).replace("IH", "AH")
            for choice in islice(product(*map(phones.__getitem__, words)), MAX_PHRASE_VARIANTS)
        }
        for words in (first_words, second_words)
    )
    return not first_variants.isdisjoint(second_variants)
