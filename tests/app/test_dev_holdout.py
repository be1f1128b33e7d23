"""A dev set's sentences are not trained on."""

import pytest

import s2st
from toy_corpus import toy_pairs


def test_train_translator_holds_out_dev_lines(tmp_path):
    english, spanish = map(list, zip(*dict(zip(*toy_pairs(40), strict=True)).items(), strict=True))
    arguments = {"source_language": "en", "target_language": "es", "out": tmp_path / "out"}
    dev = [line.upper() for line in english[:5]], spanish[:5]
    tuning = s2st.TuningOptions(rounds=1)
    trained = s2st.train_translator(english, spanish, dev=dev, tuning=tuning, jobs=1, **arguments)
    assert trained.pairs["used"] == len(english) - 5
    with pytest.raises(s2st.S2stError, match="the dev set has every pair of the training text"):
        s2st.train_translator(english, spanish, dev=(english, spanish), **arguments)
