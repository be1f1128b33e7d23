"""Headers and contents of word lists and corpora that must not be guessed at."""

from pathlib import Path

import pytest

from s2st_models import progress
from s2st_models.errors import S2stError
from s2st_models.wordlist import read_word_list
from s2st_mt.corpus.reading import read_parallel

ENGLISH = ["The pharmacy opens at nine in the morning.", "Please bring your insurance card."]
SPANISH = ["La farmacia abre a las nueve de la mañana.", "Traiga su tarjeta del seguro, por favor."]


@pytest.fixture(autouse=True)
def use_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_file(text, name="table.csv"):
    Path(name).write_bytes(text.encode())
    return Path(name)


def read_terms(text, source="en", target="es"):
    return [term[:2] for term in read_word_list(write_file(text), source, target).terms]


def read_pairs(text, source="en", target="es"):
    return list(zip(*read_parallel([write_file(text)], source, target), strict=True))


@pytest.mark.parametrize("read", [read_terms, read_pairs])
@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("Spanish term,English equivalent\nY,X\n", "es"),
        ("pl,en\nY,X\n", "pl"),
        ("Polish,English\nY,X\n", "pl"),
        ("polski;angielski\nY;X\n", "pl"),
        ("日本語,英語\nY,X\n", "ja"),
        ("Tagalog,English\nY,X\n", "tl"),
        ("id,Indonesian,English\n7,Y,X\n", "id"),
        ("en,es_notes,es\nX,a note,Y\n", "es"),
        ("eng_id,eng,spa_id,spa\n1,X,2,Y\n", "es"),
        ("English,Translation,MT\nX,Y,Z\n", "es"),
        ("source,target,French,German\nX,Y,Z,Z\n", "es"),
        ("#,English,Spanish\n1,X,Y\n", "es"),
        ("source,text,translation\nHR,X,Y\n", "es"),
        ("Source,Term,Translation\nIT,X,Y\n", "es"),
        ("Source language,Target language\nX,Y\n", "es"),
        ("Source language,Target language,Source text,Target text\nSpanish,English,Y,X\n", "es"),
        ("source,target,text,translation\nen,fr,X,Z\nen,es,X,Y\n", "es"),
        ("English,Spanish\nX,Y\nEnglish,Spanish\n", "es"),
    ],
)
def test_headings_select_columns(read, text, target):
    assert read(text, "en", target) == [("X", "Y")]


@pytest.mark.parametrize("read", [read_terms, read_pairs])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("en,es-MX,es-ES\na,b,c\n", "the es text may be in es-MX or es-ES; rename"),
        ("Polish,English\na,b\n", "the columns are Polish, English, and none is in es; rename"),
        ("Last name,First name\na,b\n", "none is known to hold the en text"),
        ("Term,Equivalencia\na,b\n", "line 1: Term, Equivalencia may be a header or an entry"),
        ("Word,Meaning\na,b\n", "the columns are Word, Meaning, and"),
        ("en,fr\na,b\n", "the columns are en, fr, and none is in es"),
        ("de,fr\na,b\n", "may be a header or an entry"),
        ("Source,Target\nSpanish,English\na,b\n", "line 2 is another header"),
        ("en,es\na,b\nes,en\nc,d\n", "line 3 has them in another order"),
        ("Source language,Target language,Source,Target\nfr,de,a,b\n", "no row is in en and es"),
    ],
)
def test_unsettled_header_is_refused(read, text, message):
    with pytest.raises(S2stError, match=message):
        read(text)


@pytest.mark.parametrize("read", [read_terms, read_pairs])
@pytest.mark.parametrize(
    "first_line",
    "name,nombre|source,fuente|term,plazo|first name,nombre|department,servicio|spa,balneario"
    "|is,es|he,él|IT,TI|polish,pulir|Spanish,español|MS Word,Microsoft Word|region,zona".split("|"),
)
def test_entry_that_resembles_header_is_kept(read, first_line):
    assert read(f"{first_line}\ncloud,nube\n") == [tuple(first_line.split(",")), ("cloud", "nube")]


@pytest.mark.parametrize("header", ["Name,Department", "Term,Definition", "Nombre;Cargo"])
def test_word_list_ignores_metadata_column_with_notice(header, monkeypatch):
    notices = []
    monkeypatch.setattr(progress._reporter, "notice", notices.append)
    separator = ";" if ";" in header else ","
    assert read_terms(f"{header}\nOkafor{separator}Radiology\n") == [("Okafor", None)]
    assert notices[0].endswith(f"kept as they are; ignored: {header.split(separator)[1]}.")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1. Okafor\n2) Lund\n- Acme\n• Zeta\n", ["Okafor", "Lund", "Acme", "Zeta"]),
        ("1.\tOkafor\n2.\tLund\n", ["Okafor", "Lund"]),
        ("1. FC Köln\n3.5 inch\n-ing\n", ["1. FC Köln", "3.5 inch", "-ing"]),
        ("Mission: Impossible\nAcme\n", ["Mission: Impossible", "Acme"]),
        ("term\nOkafor, Ada\nnote: urgent\n", ["Okafor, Ada", "note: urgent"]),
    ],
)
def test_word_list_strips_only_list_markers(text, expected):
    assert read_terms(text) == [(term, None) for term in expected]


def test_word_list_accepts_space_after_comma():
    assert read_terms("cloud, nube\nLondon, Londres\n") == [
        ("cloud", "nube"),
        ("London", "Londres"),
    ]
    assert read_terms("New York, Nueva York\n") == [("New York", "Nueva York")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Okafor, Ada\nvan der Berg, Jan Willem\n", "line 1: is the comma part of the term"),
        ("ward,sala\nOkafor, Ada\n", "line 2: is the comma part of the term"),
        ("Acme\nbed - cama\n", "line 2: 'bed - cama' looks like a term and its translation"),
        ("Bed: Cama\nChair: Silla\n", "line 1: .* looks like a term and its translation"),
        ("1,Okafor\n2,Lund\n", "line 1: the first column counts the rows"),
        (f"Jargon,Blurb\nopening,{ENGLISH[0]}\ncard,{ENGLISH[1]}\n", "the second column is in en"),
    ],
)
def test_word_list_refuses_ambiguous_entries(text, message):
    with pytest.raises(S2stError, match=message):
        read_terms(text)


@pytest.mark.parametrize(
    ("sources", "targets", "message"),
    [
        (SPANISH, ENGLISH, "first is in es, not en; swap the two sides"),
        (ENGLISH, ENGLISH, "second is in en, not es; give text and its translation"),
        (["1276", "1277"], SPANISH, "first is not text: .* '1276'"),
        (ENGLISH, ["https://example.org/a", "clips/b.wav"], "second is not text"),
    ],
)
def test_corpus_content_is_checked(sources, targets, message):
    paths = write_file("\n".join(sources), "first"), write_file("\n".join(targets), "second")
    with pytest.raises(S2stError, match=message):
        read_parallel(paths, "en", "es")


def test_corpus_in_language_unknown_to_identifier_is_accepted():
    paths = write_file("\n".join(SPANISH), "first"), write_file("\n".join(SPANISH), "second")
    assert read_parallel(paths, "lad", "es") == (SPANISH, SPANISH)


def test_corpus_column_of_labels_is_refused():
    rows = "".join(f"{'leaflet' if n % 2 else 'website'},Tome {n} pastillas.\n" for n in range(12))
    with pytest.raises(S2stError, match="the en column only repeats labels such as 'leaflet'"):
        read_pairs(f"source,translation\n{rows}")
