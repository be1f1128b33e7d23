import random

import numpy as np
import pytest

import s2st
from s2st_models.lattice.graph import EPSILON
from s2st_mt.combination.networks import Likeness, confusion_network
from toy_corpus import toy_pairs


def combined(*lines, **choices):
    return s2st.combine(*([line] for line in lines), language="en", **choices)[0]


@pytest.mark.parametrize("seed", range(20))
def test_a_network_holds_every_hypothesis_and_its_skeleton_in_order(seed):
    random = np.random.default_rng(seed)
    hypotheses = [random.integers(3, 12, random.integers(1, 9), np.int32) for _ in range(4)]
    likeness = Likeness(np.arange(12) // 2, np.arange(12) > 9)
    for reorders, arranged in (False, list), (True, sorted):
        network = confusion_network(hypotheses, 2, likeness, reorders)
        columns = [own[own != EPSILON].tolist() for own in network.T]
        assert list(map(arranged, columns)) == [arranged(own.tolist()) for own in hypotheses]
        assert columns[2] == hypotheses[2].tolist()
        assert (network != EPSILON).any(axis=1).all()


def test_the_vote_gives_a_sentence_that_no_system_gave():
    lines = "Would you like tea or milk, «sir»?", "Could you like tea or coffee, «sir»?"
    assert (
        combined(*lines, "Would you have tea or coffee, «sir»?")
        == "Would you like tea or coffee, «sir»?"
    )


def test_a_moved_word_still_votes():
    lines = "today he paid the old bill in cash", "he paid the big bill in cash today"
    assert (
        combined(*lines, "he pays the old bill in cash today")
        == "he paid the old bill in cash today"
    )


def test_an_empty_line_abstains():
    assert combined("", "we agree", "", " ") == "we agree"
    assert s2st.combine(["a b", "", "c"], ["a b", "", "c"], language="en") == ["a b", "", "c"]


def test_tuning_finds_the_system_to_trust_whatever_the_order_of_files(run_s2st, tmp_path):
    for split, seed in ("dev", 1), ("test", 2):
        chance, right = random.Random(seed), toy_pairs(60, seed)[1]
        wrong = [line.replace(chance.choice(line.split()[1:-1]), "error") for line in right]
        for name, lines in {"a": wrong, "b": wrong, "c": right, "ref": right}.items():
            (tmp_path / f"{split}.{name}").write_text("\n".join(lines) + "\n", "utf-8")
    run_s2st(*"combine dev.a dev.b dev.c --to es --ref dev.ref --out w.json".split(), cwd=tmp_path)
    voted, tuned = (
        run_s2st(*f"combine test.c test.a test.b --to es {more}".split(), cwd=tmp_path).stdout
        for more in ("", "--weights w.json")
    )
    assert voted.count("error") > 50
    assert tuned == (tmp_path / "test.ref").read_text("utf-8")


def test_bad_input_is_named(tmp_path):
    (tmp_path / "one").write_text("a\nb\n")
    (tmp_path / "two").write_text("a\nb\nc\n")
    with pytest.raises(s2st.S2stError, match=r"one has 2 lines but .*two has 3"):
        s2st.combine(tmp_path / "one", tmp_path / "two", language="en")
    with pytest.raises(s2st.S2stError, match="holds no weights"):
        combined("a", "b", weights=tmp_path / "one")
    with pytest.raises(s2st.S2stError, match="over 2,000 words"):
        combined("a", "b " * 2001)
