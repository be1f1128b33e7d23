"""Listed acronyms and names do not capture the common words that they are spelled like."""

import pytest

from s2st_models.lattice.graph import Lattice
from s2st_models.wordlist import as_word_list
from s2st_mt.shipped import shipped_translator
from s2st_mt.translator import Translator

TERMS = {
    "CAT": "TAC",
    "AIDS": "sida",
    "SAD": "TAE",
    "MRI": "IRM",
    "Mark": None,
    "Hope": None,
    "Green Card": None,
    "Nowak": None,
    "May": "mayo",
    "Invoice": "albarán",
}


@pytest.fixture(scope="module")
def translator():
    return Translator.load(shipped_translator("en", "es"), as_word_list(TERMS, "en", "es"))


@pytest.mark.parametrize("is_speech", [False, True])
@pytest.mark.parametrize(
    ("text", "expected_terms"),
    [
        ("The cat is sad.", []),
        ("Sad songs help.", []),
        ("THE CAT IS SAD", []),
        ("the cat is sad", []),
        ("We sell visual aids.", []),
        ("we sell visual aids", []),
        ("Mark the box.", []),
        ("Hope you feel better.", []),
        ("I hope that it may leave a mark.", []),
        ("May Tom come in?", []),
        ("She drew a green card.", []),
        ("She needs a CAT scan.", ["TAC"]),
        ("SAD is common in May.", ["TAE", "mayo"]),
        ("Hope is my nurse.", ["Hope"]),
        ("Hope needs a doctor.", ["Hope"]),
        ("Hope, sit down.", ["Hope"]),
        ("I saw Mark and Hope.", ["Mark", "Hope"]),
        ("he died of aids", ["sida"]),
        ("doctor nowak wants an mri", ["IRM", "Nowak"]),
        ("Send nowak the mri.", ["IRM", "Nowak"]),
        ("she has a green card", ["Green Card"]),
        ("Green Card holders may enter.", ["Green Card"]),
        ("Send the invoice.", ["albarán"]),
    ],
)
def test_term_matches_only_where_it_is_meant(translator, text, expected_terms, is_speech):
    item = Lattice.from_words(text.split()) if is_speech else text
    (result,) = translator.translate([item])
    translations = [translation or term for term, translation in TERMS.items()]
    assert [term for term in translations if term in result.text] == expected_terms, result.text
