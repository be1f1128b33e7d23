"""The translators that come with s2st."""

import pytest
import sacrebleu

from s2st_models.errors import S2stError
from s2st_models.files import read_lines
from s2st_models.shipped import PACKED, shipped_translators
from s2st_mt.shipped import shipped_translator
from s2st_mt.translator import Translator


def translate(source, target, lines):
    translator = Translator.load(shipped_translator(source, target))
    return [result.text for result in translator.translate(lines)]


def test_each_is_small_and_credits_its_data():
    manifests = shipped_translators()
    assert [(one["source"], one["target"]) for one in manifests] == [("en", "es"), ("es", "en")]
    for one in manifests:
        files = (PACKED / f"{one['source']}-{one['target']}").iterdir()
        assert sum(file.stat().st_size for file in files) <= 40e6
        assert list(one["credits"]) == one["trained_on"]


def test_speech_comes_out_written():
    assert translate("en", "es", ["where is the station"]) == ["¿Dónde está la estación?"]
    assert translate("es", "en", ["dónde está la estación"])[0].endswith(" the station?")


def test_another_pair_names_those_that_there_are():
    with pytest.raises(S2stError, match="only en to es, es to en"):
        shipped_translator("en", "fr")


@pytest.mark.parametrize(("source", "target"), [("en", "es"), ("es", "en")])
def test_real_text_is_translated_well(corpora, source, target):
    lines, references = (
        read_lines(corpora / "europarl" / f"dev.{side}") for side in (source, target)
    )
    assert sacrebleu.corpus_bleu(translate(source, target, lines), [references]).score > 29


def test_am_after_a_time_is_no_verb():
    (line,) = translate("en", "es", ["It opens at 9:30 am local time."])
    assert "9:30 a.m." in line or "9:30 de la mañana" in line
