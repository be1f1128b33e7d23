"""An exported SLF file translates as the recording did. The speech is synthesised."""

import numpy as np

import s2st
from s2st.chain.provenance import restore_sentence
from s2st_models.lattice.graph import Lattice
from s2st_models.lattice.slf import format_slf, read_slf
from synthesised import FIRST, SECOND, pause, said


def test_exported_gmm_lattices_reproduce_translations_and_scores(tmp_path):
    chain = s2st.Chain("en", "es", recognizer="gmm", jobs=1)
    segments = list(chain.stream(np.concatenate([said(FIRST), pause(1), said(SECOND)]), 16_000))
    path = tmp_path / "talk.slf"
    path.write_text("".join(format_slf(segment.lattice) for segment in segments), encoding="utf-8")
    expected = [(segment.text, segment.translation.score) for segment in segments]
    assert expected
    assert [(segment.text, segment.translation.score) for segment in chain.stream(path)] == expected


def test_restore_sentence_ignores_stale_or_malformed_comment(tmp_path):
    path, slf = tmp_path / "edited.slf", format_slf(Lattice.from_words(["yes"]))

    def restore(units):
        path.write_text(f'# recognizer=gmm sentence={{"capitalized":true,"units":{units}}}\n{slf}')
        return restore_sentence(read_slf(path)[0])

    assert restore('[["word",["yes"],["yes"]],["mark",["!"],[]]]').sentence.tokens == ["yes", "!"]
    for units in '[["word",["no"],["no"]]]', '[["word",[],["yes"]]]', '[["word",7,7]]', "[":
        assert isinstance(restore(units), Lattice)
