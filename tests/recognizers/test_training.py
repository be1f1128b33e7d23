import json
import shutil

import jiwer
import numpy as np
import pytest

import s2st
from s2st.recognizers.transcripts import words_said
from s2st_asr.training import frame_network, pipeline


def manifest_of(bundle):
    return json.loads((bundle / "manifest.json").read_text("utf-8"))


def test_a_flat_start_learns_and_leaves_out_what_does_not_fit(trained, speak, hear):
    assert trained.left_out.keys() == {"4", "6"}
    assert "does not fit" in trained.left_out["4"]
    assert manifest_of(trained.bundle)["left_out"]["6"].startswith("6.wav is not audio")
    assert trained.held_out["wer"] < 5
    assert trained.held_out["other_speakers"]
    rising = manifest_of(trained.bundle)["log_likelihood"]["Monophones"][:7]
    assert rising == sorted(rising)
    assert hear(trained.bundle, speak("eight three three five")[0]) == "eight three three five"
    assert not list(trained.bundle.parent.glob("*.partial"))


def test_a_killed_run_resumes_to_the_same_bundle_on_any_number_of_cores(
    digits, trained, tmp_path, monkeypatch
):
    def interrupt(course):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(pipeline, "_discriminants", interrupt)
        s2st.train_recognizer(digits, "en", out=tmp_path / "again", jobs=1)
    monkeypatch.setattr(pipeline, "_monophones", interrupt)
    s2st.train_recognizer(digits, "en", out=tmp_path / "again", jobs=3)
    assert manifest_of(tmp_path / "again") == manifest_of(trained.bundle)


def test_letters_serve_as_phones_and_the_network_joins_in(
    digits, tmp_path, speak, hear, monkeypatch
):
    monkeypatch.setattr(pipeline, "NETWORK_NEEDS", 0)
    monkeypatch.setattr(frame_network, "HIDDEN", (64, 32))
    bundle = s2st.train_recognizer(digits, "haw", out=tmp_path / "letters").bundle
    facts = s2st.describe_model(bundle)
    assert (facts["network"], facts["phones"][-7:]) == ("yes", "u v w x")
    assert hear(bundle, speak("six two nine")[0], "haw") == "six two nine"


def test_text_and_a_word_list_add_words_that_no_recording_had(trained, tmp_path, speak, hear):
    samples, _ = speak("one fine two")
    assert hear(trained.bundle, samples) != "one fine two"
    assert hear(trained.bundle, samples, words=["fine"]) == "one fine two"
    texts = [["One fine 2."] * 3]
    s2st.adapt_recognizer(None, "en", recognizer=trained.bundle, texts=texts, out=tmp_path / "more")
    assert hear(tmp_path / "more", samples) == "one fine two"


def test_spanish_starts_from_the_english_model(record, tmp_path, speak, hear):
    words = "uno dos cuatro cinco ocho nueve llave niño".split()
    texts = [" ".join(np.random.default_rng(n).choice(words, 5)) for n in range(18)]
    manifest = record(texts, "es")
    with pytest.raises(s2st.S2stError, match=r"at least 120 are needed; .* --start-from gmm"):
        s2st.train_recognizer(manifest, "es", out=tmp_path / "es")
    assert not list(tmp_path.iterdir())
    s2st.train_recognizer(manifest, "es", out=tmp_path / "es", start_from="gmm")
    samples, _ = speak("niño cinco llave dos", language="es")
    assert hear(tmp_path / "es", samples, "es") == "niño cinco llave dos"
    with pytest.raises(s2st.S2stError, match="recognises es, not en"):
        hear(tmp_path / "es", samples)


@pytest.mark.parametrize("has_transcripts", [True, False])
def test_adapting_raises_the_likelihood_of_the_voice(trained, record, tmp_path, has_transcripts):
    manifest = record(["one two three four five six seven eight nine"] * 4, pitches=[1.25])
    if not has_transcripts:
        manifest.write_text(manifest.read_text().replace("\ttext", "\tremark"))
    before = manifest_of(trained.bundle)
    s2st.adapt_recognizer(manifest, "en", recognizer=trained.bundle, out=tmp_path / "mine")
    first, *_, last = manifest_of(tmp_path / "mine")["log_likelihood"]["MLLR and MAP"]
    assert last > first + 3
    assert manifest_of(trained.bundle) == before


def test_whole_words_are_taught_by_a_few_examples(record, tmp_path, speak, hear):
    manifest = record(["stop", "go left", "help me"] * 4)
    s2st.train_recognizer(manifest, "en", out=tmp_path / "commands", whole_words=True)
    for text in "go left", "stop", "help me":
        assert hear(tmp_path / "commands", speak(text)[0]) == text
    options = {"rate": 16000, "recognizer": tmp_path / "commands"}
    rejected = s2st.transcribe(speak("vanish unusually")[0], "en", **options)
    assert {(s.text, s.warnings[0].kind) for s in rejected} == {("", "unrecognized_speech")}
    with pytest.raises(s2st.S2stError, match="one usable recording of 'no'"):
        s2st.train_recognizer(
            record(["yes", "yes", "no"]), "en", out=tmp_path / "x", whole_words=True
        )


def test_a_bundle_goes_through_the_commands(trained, digits, run_s2st, tmp_path):
    recording, choice = digits.parent / "5.wav", ("--recognizer", trained.bundle)
    done = run_s2st("translate", recording, "--from", "en", "--to", "es", *choice)
    assert (done.returncode, "7" in done.stdout or "siete" in done.stdout.lower()) == (0, True)
    assert "does not fit its transcript" in run_s2st("inspect", trained.bundle).stdout
    damaged = shutil.copytree(trained.bundle, tmp_path / "damaged")
    (damaged / "sounds.hmms.weights.npy").write_bytes(b"")
    done = run_s2st("transcribe", recording, "--from", "en", "--recognizer", damaged)
    assert done.returncode == 1
    assert "is damaged" in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("line", "language", "expected"),
    [
        ("Well, it’s $25 -- OK?", "en", "well it's twenty five dollars ok"),
        ("<s> so [laughter] um yes </s>", "en", "so <unk> um yes"),
        ("¿Son 21?", "es", "son veintiuno"),
        ("Es ist 3 Uhr.", "de", "es ist drei uhr"),
    ],
)
def test_transcripts_become_the_words_that_were_said(line, language, expected):
    assert words_said(line, language) == expected.split()


def test_words_are_ranked_for_a_string_of_phones():
    ranked = s2st.words_for_phones("gmm", "m ow1 l")
    by_word = {candidate.word: candidate for candidate in ranked}
    assert (by_word["mole"].likelihood, by_word["mold"].rules) == (1, ("final d deletion",))
    assert sum(candidate.posterior for candidate in ranked) == pytest.approx(1)
    with pytest.raises(s2st.S2stError, match="are not its phones"):
        s2st.words_for_phones("gmm", "M Q")


def test_a_long_recording_is_adapted_to_alike_on_any_number_of_cores(corpora):
    from speech_sets import read_clips

    clips = [c for c in read_clips(corpora / "librispeech/dev.tsv") if c.name.startswith("1462")]
    samples = np.concatenate([clip.samples for clip in clips[:14]])
    choices = {"rate": 16000, "recognizer": "gmm", "verbatim": True}
    one, two = (s2st.transcribe(samples, "en", jobs=jobs, **choices) for jobs in (1, 2))
    assert [segment.words for segment in one] == [segment.words for segment in two]
    heard = " ".join(words_said(" ".join(segment.text for segment in one), "en"))
    assert jiwer.wer(" ".join(clip.verbatim for clip in clips[:14]), heard) < 0.3
