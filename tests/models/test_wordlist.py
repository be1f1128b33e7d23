import pytest

from s2st_models import wordlist
from s2st_models.errors import S2stError
from s2st_models.sounds import Sounds
from s2st_models.wordlist import Term, as_word_list, read_word_list

ROWS = "Nguyen,,/W IH1 N/,güin\npull request,solicitud de cambios\nSiobhán,,shivawn\nAcme\n"
CLEAN = "term,translation,sounds,translation sounds\n" + ROWS
TERMS = [
    ("Nguyen", None, Sounds(phones=(("W", "IH1", "N"),)), Sounds("güin")),
    ("pull request", "solicitud de cambios", None, None),
    ("Siobhán", None, Sounds("shivawn"), None),
    ("Acme", None, None, None),
]


@pytest.fixture
def read(tmp_path):
    def read(text, source="en", target="es"):
        path = tmp_path / "words.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return [term[:4] for term in read_word_list(path, source, target).terms]

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        ROWS,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";"),
        ROWS.replace(",", ";"),
        ROWS.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("pull ", "pull\t"),
        CLEAN.replace("\n", "\n,,,\n\n"),
        "Our names, spring\n\n" + CLEAN,
        "Glossary for the talk,,,\n" + ROWS,
        "# names; and so on\n" + ROWS + "# the end\n",
        "TERM,Translation,Sounds like,Translation_Sounds\n" + ROWS.replace("W IH1 N", "w ih1 n"),
        "English,Español,English pronunciation,Pronunciación en español\n" + ROWS,
        "en-US,es_MX,sounds (en),sounds (es)\n" + ROWS,
        ROWS.replace("/", ""),
        ROWS.replace("á", "a\u0301"),
        ROWS + "ACME\nPull Request,Solicitud de cambios\n",
        "".join(f",{line}\n" for line in ROWS.splitlines()),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(read, text):
    assert read(text) == TERMS


def test_a_header_of_languages_decides_the_direction(read):
    text = "Notes,Spanish,sounds,English\nx,nube,/N U B E/,cloud\ny,,,Acme\n"
    sounds = Sounds(phones=(("N", "U", "B", "E"),))
    assert read(text) == [("cloud", "nube", None, sounds), ("Acme", None, None, None)]
    assert read(text, "es", "en") == [("nube", "cloud", sounds, None), ("Acme", None, None, None)]
    assert read(text, "es", None) == [("nube", None, sounds, None), ("Acme", None, None, None)]


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("Acme\nWord\nC#\n#MeToo\n", ["Acme", "Word", "C#", "#MeToo"]),
        ("Our people\n\nTerm\nAcme\n", ["Acme"]),
        ("term\nWashington, D.C.\nAcme\n", ["Washington, D.C.", "Acme"]),
        ("word,palabra\nEnglish,inglés\ncat,gato\n", ["word", "English", "cat"]),
        ("cat,it\nAcme\n", ["cat", "Acme"]),
        ('"Washington, D.C."\nAcme\n', ["Washington, D.C.", "Acme"]),
        ("Washington, D.C.\tWashington\nAcme\n", ["Washington, D.C.", "Acme"]),
    ],
)
def test_terms_are_not_taken_for_headings_or_cells(read, text, terms):
    assert [term[0] for term in read(text)] == terms


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("bank,banco\n\nBank,orilla\n", "line 3: 'Bank' is .* 'orilla', but as 'banco' in line 1"),
        ("a,,win\na,,wen\n", "line 2: 'a' has other sounds in line 1"),
        ("Acme\nNguyen,,/W IX N/\n", "line 2: unknown phone 'IX'"),
        ("Nguyen,,,/W IH N/\n", "line 1: unknown phone 'IH'; those of es"),
        ("Nguyen,,W IX1 N\n", "line 1: .* not a respelling"),
        ("Nguyen,,/W | /\n", "line 1: a word has no phones"),
        ("a,b\n,,win\n", "line 2: the sounds 'win' have no term"),
        ("Acme\nWashington, D.C.\n", "line 2: is the comma part of the term"),
        ("cloud = nube\n", "line 1: .* looks like several cells"),
        ("term,translation\na,b,c\n", "line 2: 3 cells in a table of 2 columns"),
        ("English,French\ncat,chat\n", "line 1: the columns are English, French"),
        ("a" * 201, "line 1: a term is over 200 characters"),
        ("a,b\0\n", "line 1: a term holds a control character"),
        ("\n\n", "has no terms"),
        ("term,translation\n", "has no terms"),
        ("año".encode("cp1252"), "not UTF-8"),
        (b"PK\3\4rest", "is a workbook"),
    ],
)
def test_a_fault_is_named_with_its_line(read, text, message):
    with pytest.raises(S2stError, match=message):
        read(text)


def test_lists_past_the_limits_are_refused(read, monkeypatch):
    monkeypatch.setattr(wordlist, "MOST_TERMS", 3)
    with pytest.raises(S2stError, match="over 3 terms"):
        read(ROWS)
    with pytest.raises(S2stError, match="over 16 MB"):
        read(b"a\n" * (2**23 + 1))


def test_python_values_make_a_list():
    assert as_word_list({"cloud": "nube"}, "en", "es").terms == (Term("cloud", "nube", line=1),)
    words = as_word_list(["Acme", ("Nguyen", None, "win")], "en")
    assert words.terms == (Term("Acme", line=1), Term("Nguyen", None, Sounds("win"), line=2))
    assert as_word_list(words, "en") is words
    with pytest.raises(S2stError, match="entry 2: 7 is not a term"):
        as_word_list(["Acme", 7], "en")


def test_as_word_list_merges_files_mappings_and_terms(tmp_path):
    staff, wards = tmp_path / "staff.csv", tmp_path / "wards.csv"
    staff.write_text("Nguyen,,win\nward\n")
    wards.write_text("Spanish,English\nsala,Ward\n")
    words = as_word_list([staff, wards, {"cloud": "nube"}, "Acme", staff], "en", "es")
    assert [term[:3] for term in words.terms] == [
        ("Nguyen", None, Sounds("win")),
        ("ward", "sala", None),
        ("cloud", "nube", None),
        ("Acme", None, None),
    ]


def test_as_word_list_names_both_files_of_a_conflict(tmp_path):
    paths = [tmp_path / name for name in ("bare.csv", "first.csv", "second.csv")]
    for path, text in zip(paths, ["ward\n", "Acme\nward,sala\n", "ward,pabellón\n"], strict=True):
        path.write_text(text, encoding="utf-8")
    message = r"second.csv, line 1: 'ward' is .* 'pabellón', but as 'sala' in .*first.csv, line 2"
    with pytest.raises(S2stError, match=message):
        as_word_list(paths, "en", "es")
    with pytest.raises(S2stError, match=r"entry 1: .* is a file, but a string in a list is a term"):
        as_word_list([str(path) for path in paths], "en", "es")
