"""`train lm`, `score` and `inspect`, as users run them."""

import json
import math

import pytest
import sacrebleu
from typer.testing import CliRunner

import s2st
from s2st.commands import app
from s2st_models.bundles import save_bundle
from s2st_mt.moses.importing import import_moses
from s2st_mt.options import TrainingOptions
from s2st_mt.training.pipeline import train

ENGLISH = ["The cat sat on the mat.", "Tom saw the cat. The cat saw Tom!", "I don't see the dog."]
SPANISH = ["El gato se sentó.", "Tom vio el gato. ¡El gato vio a Tom!", "No veo el perro."]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "text").write_text("\n\n".join(ENGLISH), encoding="utf-8")
    (tmp_path / "empty").touch()

    def run(command, *more, **options):
        result = CliRunner().invoke(
            app, [*command.split(), *more], catch_exceptions=False, **options
        )
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout) if "--json" in command else result.stdout

    return run


@pytest.fixture(scope="module")
def translator(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inspected") / "en-es"
    model = train((ENGLISH * 5, SPANISH * 5), ("en", "es"), TrainingOptions(), 1)
    save_bundle(folder, model.to_bundle())
    return folder


def test_train_then_ask(run):
    run("train lm text --out lm --language en --order 3")
    summary = run("inspect lm --json")
    assert (summary["order"], summary["sentences"], summary["tokens"]) == (3, 4, 24)
    assert run("inspect lm --top 1 --predict", "It rained. The").split()[1:] == ["cat"]
    assert run("inspect lm --tokenize text").splitlines()[2:] == [
        "the cat saw Tom !",
        "I don 't see the dog .",
    ]


def test_perplexity_is_kenlms_through_export_and_import(run, tmp_path):
    run("train lm text --out lm --smoothing interpolation --held-out text --arpa lm.arpa")
    tokens = run("inspect lm --tokenize text")
    (tmp_path / "tokens").write_text(tokens)
    total = sum(map(pytest.importorskip("kenlm").Model("lm.arpa").score, tokens.splitlines()))
    expected = 10 ** (-total / (len(tokens.split()) + 4))
    run("inspect lm --export-arpa again.arpa.gz")
    run("train lm again.arpa.gz --out imported")
    for question in (
        "lm --perplexity text",
        "imported --perplexity tokens",
        "lm.arpa --perplexity tokens",
    ):
        assert run(f"inspect {question} --json")["perplexity"] == pytest.approx(expected, rel=1e-4)


def test_pretokenized_text_is_taken_as_it_is():
    options = s2st.LanguageModelOptions(order=2, smoothing="add-k", k=1)
    model = s2st.train_language_model(
        ["A, <s>", "A, 1\u00a0000"], options=options, pretokenized=True
    )
    assert [(guess.word, guess.probability) for guess in model.predict("A,", 2)] == [
        (word, pytest.approx(2 / 7)) for word in ("<s>", "1\u00a0000")
    ]


def test_counts_and_plot(run, tmp_path):
    counts = run("inspect text --top 2 --zipf zipf.png --json")
    assert [counts[name] for name in ("lines", "tokens", "types", "seen_once")] == [3, 19, 11, 7]
    assert counts["commonest"] == {"the": 5, "cat": 3}
    assert (tmp_path / "zipf.png").read_bytes().startswith(b"\x89PNG")


def test_a_planted_zipf_exponent_is_found():
    lines = [f"w{rank} " * round(5000 * rank**-1.3) for rank in range(1, 60)]
    assert s2st.count_words(lines).zipf() == pytest.approx((1.3, 5000), rel=0.01)


def test_a_translations_shares_add_up(run, translator):
    found = run(f"inspect {translator} --json --translate", "I don't see the dog.")["translation"]
    assert found["text"] == "No veo el perro."
    assert math.fsum(found["shares"].values()) == pytest.approx(found["score"], abs=0.01)
    assert sum(step["score"] for step in found["steps"]) == pytest.approx(found["score"], abs=0.01)
    shown = run(f"inspect {translator} --translate", "Tom saw the dog.")
    assert "perro" in shown and "inverse_phrase" in shown


def test_a_translator_is_summarised_asked_and_exported(run, translator, tmp_path):
    summary = run(f"inspect {translator} --json")
    assert run(f"inspect {translator} --top 1 --predict", "No veo").split()[1:] == ["el"]
    assert run(f"inspect {translator} --tokenize text").splitlines()[3:] == [
        "",
        "I don &apos;t see the dog .",
    ]
    run(f"inspect {translator} --export-moses moses")
    table = (tmp_path / "moses" / "phrase-table").read_text(encoding="utf-8")
    assert summary["phrase_pairs"] == len(table.splitlines())
    weights = import_moses(tmp_path / "moses", "en", "es").weights
    assert weights["inverse_noisy_or"] == pytest.approx(summary["weights"]["inverse_noisy_or"])


def test_scores_are_sacrebleus(run, tmp_path):
    heard = ["The cat sat on a mat.", "Tom saw it.", ""]
    other = ["A cat sat.", "Tom saw it!", "No."]
    for name, lines in ("a", ENGLISH), ("b", other):
        (tmp_path / name).write_text("\ufeff" + "\r\n".join(lines), encoding="utf-8", newline="")
    scores = run("score - --ref a --ref b --json", input="\n".join(heard) + "\n")
    for name in ("bleu", "chrf", "ter"):
        expected = getattr(sacrebleu, f"corpus_{name}")(heard, [ENGLISH, other]).score
        assert scores[name]["score"] == pytest.approx(expected)
    assert scores["wer"]["score"] == pytest.approx(100 * (1 + 0 + 1) / (6 + 3 + 1))
    assert run("score a --ref a --metric BLEU").split()[:2] == ["BLEU", "100.00"]


def test_wer_hears_no_case_or_punctuation():
    heard = ["dont pay 3.5 si\u0301 well known", "um"]
    said = ["“Don’t pay 3.5—¿sí? Well-known.”", ""]
    assert s2st.score(heard, said, metrics=["wer"])["wer"].score == pytest.approx(100 * 2 / 6)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train lm gone --out lm", "cannot read gone"),
        ("train lm text empty --out lm", "no words in empty"),
        ("train lm text --out text", "text exists and is not a bundle"),
        ("train lm text --out lm --arpa text", "text exists and is not named like a model"),
        ("train lm text --out lm --arpa lm/lm.arpa", "inside the bundle"),
        ("train lm text --out lm --k 1", "add --smoothing add-k"),
        ("train lm text --out lm --held-out text", "learns nothing from held-out text"),
        ("train lm text --out lm --order 10", "give 1 to 9"),
        ("train lm a.arpa --out lm --order 2", "a.arpa is a finished model"),
        ("score text --ref empty", "text has 5 lines but empty has 0"),
        ("score empty --ref empty", "no words in empty"),
        ("score text --ref text --metric meteor", "choose from bleu"),
        ("inspect gone", "gone does not exist"),
        ("inspect .", "is not a bundle"),
        ("inspect text --predict the", "text is not a model"),
        ("inspect text --zipf plot.doc", "cannot draw plot.doc"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing(run, tmp_path, command, message):
    with pytest.raises(s2st.S2stError, match=message):
        run(command)
    assert {file.name for file in tmp_path.iterdir()} == {"text", "empty"}
    assert (tmp_path / "text").read_text().startswith(ENGLISH[0])
