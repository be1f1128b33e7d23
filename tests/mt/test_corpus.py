"""Parallel text from each kind of file."""

import gzip
import lzma

import pytest

from s2st_models.errors import S2stError
from s2st_mt.corpus.reading import read_parallel

SPANISH, ENGLISH = ["Hola, Juan.", "Buenos días"], ["Hello, John.", "Good morning"]
TMX = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE tmx SYSTEM "tmx14.dtd">
<tmx version="1.4"><header srclang="en-US"/><body>
<tu><tuv xml:lang="en-US">
<seg>Hello, <bpt i="1">&lt;b&gt;</bpt>John<ept i="1">&lt;/b&gt;</ept>.</seg>
</tuv><tuv xml:lang="ES-MX"><note>Checked</note><seg>Hola,
  <hi>Juan</hi>.</seg></tuv><tuv xml:lang="es-ES"><seg>Buenas, Juan.</seg></tuv></tu>
<tu><tuv xml:lang="en"><seg>Thanks</seg></tuv><tuv xml:lang="fr"><seg>Merci</seg></tuv></tu>
<tu><tuv lang="es"><seg>Buenos<ph>&lt;br/&gt;</ph>días</seg></tuv>
<tuv lang="en"><seg>Good morning</seg></tuv></tu>
</body></tmx>
"""
PO = """msgid ""
msgstr "Language: es_ES\\n"

msgctxt "greeting"
msgid "Hello, "
"John."
msgstr "Hola,\u2028Juan.\\n"

#, fuzzy
msgid "Doubtful"
msgstr "Dudoso"

msgid "Not yet"
msgstr ""

msgid "Good morning"
msgstr "Buenos días"

#~ msgid "Old"
#~ msgstr "Viejo"
"""
FILES = {
    "bare.tsv": "Hola, Juan.\tHello, John.\nBuenos días\tGood morning\n",
    "codes.CSV": 'id,EN-us,es_MX\n1,"Hello, John.","Hola, Juan."\n2,Good morning,Buenos días\n',
    "names.csv": "Mine\nInglés;Spanish (MX)\nHello, John.;Hola, Juan.\nGood morning;Buenos días",
    "roles.txt": "Target\tSource\nHello, John.\tHola, Juan.\nGood morning\tBuenos días\n",
    "memory.tmx": TMX,
    "wide.tmx": TMX.replace("UTF-8", "UTF-16").encode("utf-16"),
    "spaced.tmx.gz": gzip.compress(TMX.replace("<tmx", '<tmx xmlns="urn:tmx"').encode()),
    "catalogue.po": PO,
}


@pytest.fixture
def read(tmp_path):
    def read(files, source="es", target="en"):
        for name, data in files.items():
            (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return read_parallel([tmp_path / name for name in files], source, target)

    return read


@pytest.mark.parametrize("name", FILES)
def test_one_file(read, name):
    assert read({name: FILES[name]}) == (SPANISH, ENGLISH)


@pytest.mark.parametrize("name", ["codes.CSV", "memory.tmx", "catalogue.po"])
def test_the_other_direction(read, name):
    assert read({name: FILES[name]}, "en", "es") == (ENGLISH, SPANISH)


def test_two_files_stay_aligned(read):
    files = {
        "a.es.xz": lzma.compress("uno\rdos\n\nsí\u2028no".encode()),
        "a.en": "one\nx\ny\r\n\n \n",
    }
    assert read(files) == (["uno\rdos", "", "sí\u2028no"], ["one", "x", "y"])


def test_plurals_give_two_pairs(read):
    text = 'msgid "file"\nmsgid_plural "files"\nmsgstr[0] "archivo"\nmsgstr[1] "archivos"\n'
    assert read({"a.po": text}, "en", "es") == (["file", "files"], ["archivo", "archivos"])


def test_sentences_that_mention_languages_are_no_header(read):
    text = "Es inglés\tIt is English\nEn español\tIn Spanish\nespañol\tSpanish\n"
    assert read({"a.tsv": text})[0] == ["Es inglés", "En español", "español"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            {"a.es": "x\n" * 1204, "a.en": "y\n" * 1203},
            "a.es has 1,204 lines but .*a.en has 1,203;",
        ),
        ({"a.es": "", "a.en": ""}, "no sentence pairs in .*a.es and"),
        ({"a.txt": "Hola\nSí, claro\nNo\n"}, "a.txt has only one column"),
        ({"a.es": "uno\n"}, "a.es is not a TSV, CSV, TMX or PO file"),
        ({"a": "", "b": "", "c": ""}, "3 files are no parallel corpus"),
        ({"a.tsv": "uno\ndos\n"}, "only one column"),
        ({"a.tsv": "1\tuno\tone\n"}, "3 columns and no header"),
        ({"a.csv": "fr,en\noui,yes\n"}, "the columns are fr, en"),
        ({"a.csv": "id,es\n1,sí\n"}, "the columns are id, es"),
        ({"a.csv": "es,en\n"}, "no sentence pairs"),
        ({"a.tmx": TMX[:-30]}, "not readable XML"),
        ({"a.tmx": TMX.replace('lang="en', 'lang="de')}, "among de, es, fr"),
        ({"a.tmx": '<!DOCTYPE tmx [<!ENTITY a "b">]><tmx>&a;</tmx>'}, "defines XML entities"),
        ({"a.po": PO.replace("es_ES", "fr")}, "translates into fr"),
        ({"a.po": PO.replace("msgctxt", "context")}, "line 4"),
    ],
)
def test_a_fault_is_named(read, files, message):
    with pytest.raises(S2stError, match=message):
        read(files)
