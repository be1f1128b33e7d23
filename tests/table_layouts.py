"""Generated layouts of one table, for the readers of word lists, corpora and manifests.

The headings are model-written, and include some that the readers do not know.
"""

import csv
import io
import random

HEADING_PAIRS = [  # of the English column and the Spanish column
    pair.split("/")
    for pair in """
    en/es|English/Spanish|eng/spa|en-US/es-MX|en_GB/es_419|Inglés/Español|ingles/castellano
    |English term/Spanish equivalent|English original/Spanish version|text_en/text_es
    |Source (English)/Target (Spanish)|English (US)/Spanish (Latin America)|source/target|src/tgt
    |Source text/Target text|sourceText/targetText|term/translation|text/translation
    |Original/Translation|Término/Traducción|English/translation|source/Spanish
    |Texto en inglés/Texto en español|Source language/Target language|EN sentence/ES sentence
    |English copy/Spanish copy|English/Localised|Master/Spanish|Word/Meaning|Input/Output
    |Column 1/Column 2|From/To|Term/Preferred form|Anglais/Espagnol (es)|English draft/Final es
    """.replace("\n    ", "").split("|")
]
EXTRA_COLUMNS = {
    "id": ["101", "102", "103", "104"],
    "#": ["1", "2", "3", "4"],
    "eng_id": ["a17", "a18", "a19", "a20"],
    "spa_id": ["b21", "b22", "b23", "b24"],
    "es_notes": ["no usar pabellón", "", "ver la guía", "formal"],
    "Spanish (comments)": ["revisado", "dudoso", "", "revisado"],
    "English definition": ["a kind of room", "a small dose", "a desk", "a worker"],
    "Notes": ["check this, please", "", "old", "from the leaflet"],
    "Department": ["Cardiology", "Billing", "HR", "IT"],
    "French": ["salle", "comprimé", "accueil", "infirmière"],
    "pl": ["oddział", "tabletka", "recepcja", "pielęgniarka"],
    "source": ["leaflet", "website", "leaflet", "poster"],
    "Name": ["Kowalczyk", "Nguyen", "Okafor", "Lund"],
    "Last checked": ["2024-03-01", "2024-03-02", "2024-04-11", "2024-05-09"],
    "Shelf": ["upper", "lower", "lower", "upper"],
    "": ["0", "1", "2", "3"],
}
TITLES = [
    [["Clinic material"]],
    [["Reviewed in March, 2024"], []],
    [["English-Spanish glossary"], ["Client", "Acme"], []],
    [["Source", "English"], ["Target", "Spanish"]],
    [["Exported by", "Anna"], ["Date", "2024-03-01"]],
]


def generate_layout(generator: random.Random, columns: list[tuple[str, list[str]]]) -> str:
    """Return a table with `columns`, each a heading and four cells, among other columns."""
    headings = {heading.lower() for heading, _ in columns}
    extras = [item for item in EXTRA_COLUMNS.items() if item[0].lower() not in headings]
    columns = columns + generator.sample(extras, generator.choice([0, 0, 1, 2, 3]))
    generator.shuffle(columns)
    change_case = generator.choice([str, str, str.upper, str.lower, str.title])
    rows = [[change_case(heading) for heading, _ in columns]]
    rows += map(list, zip(*(cells for _, cells in columns), strict=True))
    if generator.random() < 0.4:
        padding = [""] * len(columns) * (generator.random() < 0.5)
        titles = generator.choice(TITLES)
        rows = [*(title + padding[len(title) :] for title in titles), *rows]
    if generator.random() < 0.15:
        rows = [["", *row] for row in rows]
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=generator.choice(",;\t"),
        quoting=generator.choice([csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        lineterminator=generator.choice(["\n", "\r\n"]),
    ).writerows(rows)
    return generator.choice(["", "\ufeff"]) + text.getvalue()
