"""Scoring Chinese, Japanese and Thai. The sentences are model-written."""

import pytest
import sacrebleu

import s2st
from s2st.metrics.realignment import realigned

CHINESE = ["请每天服用两片药。", "医生明天上午十点见你。"]


@pytest.mark.parametrize(
    ("hypothesis", "reference", "tokenizer"),
    [
        ("请每天服用三片药。", CHINESE[0], "zh"),
        ("毎日三錠を飲んでください。", "毎日二錠を飲んでください。", "char"),
        ("กินยาวันละสามเม็ด", "กินยาวันละสองเม็ด", "char"),
        (
            "We flew to 北京 on a Monday in the spring.",
            "We flew to 北京 on a Friday in May.",
            "13a",
        ),
    ],
)
def test_score_chooses_tokenizer_by_script(hypothesis, reference, tokenizer):
    bleu = s2st.score([hypothesis], [reference], metrics=["bleu"])["bleu"]
    expected = sacrebleu.corpus_bleu([hypothesis], [[reference]], tokenize=tokenizer).score
    assert bleu.score == pytest.approx(expected)
    assert bleu.score > 30
    assert f"tok:{tokenizer}" in bleu.signature


def test_edit_rates_count_characters_unless_tokenizer_is_explicit():
    hypothesis, reference = ["请每天服用三片药。"], CHINESE[:1]
    scores = s2st.score(hypothesis, reference)
    rates = [scores[name].score for name in ("ter", "wer", "per")]
    assert rates == pytest.approx([100 / 9, 100 / 8, 100 / 8])
    assert "unit:char" in scores["wer"].signature
    assert s2st.score(hypothesis, reference, tokenizer="none")["wer"].score == 100


def test_realigned_cuts_text_without_spaces():
    expected = ["请每天服用 3 片药。", "医生明天见你。"]
    assert realigned("".join(expected), CHINESE) == expected
