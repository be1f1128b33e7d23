"""Each reader gives the clean table's result, or refuses with the cause; `-s` prints the counts."""

import os
import random
import re

import numpy as np
import soundfile

from s2st.evaluation.manifest import read_manifest
from s2st_models.errors import S2stError
from s2st_models.wordlist import read_word_list
from s2st_mt.corpus.reading import read_parallel
from table_layouts import HEADING_PAIRS, generate_layout

LAYOUT_COUNT = int(os.environ.get("S2ST_LAYOUT_COUNT", "200"))
TERMS = ["ward", "tablet", "front desk", "nurse"]
TERM_TRANSLATIONS = ["sala", "pastilla", "recepción", "enfermera"]
SENTENCES = ["The ward is closed.", "Take one, then rest.", 'Say "yes".', "Wait here; sit down."]
TRANSLATIONS = ["La sala está cerrada.", "Tome una y descanse.", 'Diga "sí".', "Espere; siéntese."]
TIME_COLUMNS = [
    [("start", ["0", "1.5", "3", "4.25"]), ("end", ["1.5", "3", "4.25", "6"])],
    [("Start (s)", ["0,0", "1,5", "3,0", "4,25"]), ("End (s)", ["1,5", "3,0", "4,25", "6,0"])],
    [
        ("start_time", ["0:00", "0:01.5", "0:03", "00:00:04,250"]),
        ("end_time", ["0:01.5", "0:03", "0:04.25", "00:00:06,000"]),
    ],
    [("begin_ms", ["0", "1500", "3000", "4250"]), ("end_ms", ["1500", "3000", "4250", "6000"])],
    [("offset", ["0", "1.5", "3", "4.25"]), ("duration", ["1.5", "1.5", "1.25", "1.75"])],
    [("start", ["0", "1500", "3000", "4250"]), ("end", ["1500", "3000", "4250", "6000"])],
    [("start_frame", ["0", "37", "75", "106"]), ("end_frame", ["37", "75", "106", "150"])],
    [("from", ["0", "1.5", "3", "4.25"]), ("to", ["1.5", "3", "4.25", "6"])],
]
REFUSAL_CAUSES = re.compile(
    r"the columns are .+, and .+; |may be a header or an entry; |columns and no header; "
    r"|\d+ cells in a table of |the span reaches |has no header of a manifest; "
    r"|is in (en|es), not |is not text: |is translated as .+, but as "
)


def check_layouts(path, generate_columns, read, expected):
    clean_count = refused_count = 0
    for seed in range(LAYOUT_COUNT):
        generator = random.Random(seed)
        text = generate_layout(generator, generate_columns(generator))
        path.write_bytes(text.encode())
        try:
            result = read(path)
        except S2stError as error:
            assert path.name in str(error) and REFUSAL_CAUSES.search(str(error)), text
            refused_count += 1
        else:
            assert result == expected, text
            clean_count += 1
    print(f"\n{path.stem}: {clean_count} read as the clean table, {refused_count} refused")
    assert clean_count > LAYOUT_COUNT / 2


def test_read_word_list_never_misreads_generated_layout(tmp_path):
    check_layouts(
        tmp_path / "words.csv",
        lambda generator: list(
            zip(generator.choice(HEADING_PAIRS), [TERMS, TERM_TRANSLATIONS], strict=True)
        ),
        lambda path: [term[:4] for term in read_word_list(path, "en", "es").terms],
        [(*pair, None, None) for pair in zip(TERMS, TERM_TRANSLATIONS, strict=True)],
    )


def test_read_parallel_never_misreads_generated_layout(tmp_path):
    check_layouts(
        tmp_path / "corpus.csv",
        lambda generator: list(
            zip(generator.choice(HEADING_PAIRS), [SENTENCES, TRANSLATIONS], strict=True)
        ),
        lambda path: read_parallel([path], "en", "es"),
        (SENTENCES, TRANSLATIONS),
    )


def test_read_manifest_never_misreads_generated_layout(tmp_path):
    audio = tmp_path / "talk.wav"
    soundfile.write(audio, np.zeros(6 * 8000), 8000)

    def generate_columns(generator):
        audio_heading = generator.choice(["audio", "audio", "audio_filepath", "File name", "Media"])
        text_headings = generator.choice(
            [
                ("text", "translation"),
                ("transcript", "translation"),
                generator.choice(HEADING_PAIRS),
            ]
        )
        return [
            (audio_heading, [audio.name] * 4),
            *zip(text_headings, [SENTENCES, TRANSLATIONS], strict=True),
            *generator.choice(TIME_COLUMNS),
        ]

    def read(path):
        rows = read_manifest(path, "en", "es").rows
        return [(row.audio, row.span, row.text, *row.references) for row in rows]

    spans = [(0, 1.5), (1.5, 3), (3, 4.25), (4.25, 6)]
    expected = list(zip([audio] * 4, spans, SENTENCES, TRANSLATIONS, strict=True))
    check_layouts(tmp_path / "manifest.csv", generate_columns, read, expected)
