"""Bundles survive a round trip, and damage gives a message instead of a crash."""

import json
import shutil

import numpy as np
import pytest

from s2st_models.bundles import Bundle, load_bundle, part, prefixed, reading_bundle, save_bundle
from s2st_models.errors import S2stError
from s2st_models.ngram.estimation import estimate
from s2st_models.ngram.model import NgramModel
from s2st_models.vocabulary import encode_sentences


@pytest.fixture
def folder(tmp_path):
    arrays = prefixed("inner", {"numbers": np.arange(100), "nothing": np.zeros((0, 3))})
    save_bundle(tmp_path / "bundle", Bundle({"kind": "toy", "credit": "Muñoz"}, arrays))
    return tmp_path / "bundle"


def test_round_trip_is_read_only(folder):
    bundle = load_bundle(folder, "toy")
    arrays = part("inner", bundle.arrays)
    assert bundle.manifest == {"kind": "toy", "credit": "Muñoz"}
    assert arrays["numbers"].tolist() == list(range(100))
    assert arrays["nothing"].shape == (0, 3)
    assert not arrays["numbers"].flags.writeable


def rewrite(name, change):
    return lambda folder: (folder / name).write_bytes(change((folder / name).read_bytes()))


def edit_manifest(**changes):
    return rewrite("manifest.json", lambda data: json.dumps(json.loads(data) | changes).encode())


NUMBERS = "inner.numbers.npy"


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "there is no such folder"),
        (lambda folder: (folder / "manifest.json").unlink(), "it has no manifest.json"),
        (lambda folder: (folder / NUMBERS).unlink(), f"{NUMBERS} is missing"),
        (lambda folder: np.save(folder / NUMBERS, np.array([{}])), "not an array"),
        (rewrite(NUMBERS, lambda data: data[:-8]), "cut short"),
        (rewrite(NUMBERS, lambda data: b""), "cut short"),
        (rewrite(NUMBERS, lambda data: data[:-1] + b"\1"), "fails its checksum"),
        (rewrite("manifest.json", lambda data: data[:20]), "is damaged"),
        (rewrite("manifest.json", lambda data: b"[]"), "is damaged"),
        (rewrite("manifest.json", lambda data: b'{"kind": "toy"}'), "it lacks 'format'"),
        (edit_manifest(format=99), "newer s2st"),
        (edit_manifest(kind="voice"), "holds a voice; give a toy"),
        (edit_manifest(arrays=[1]), "is damaged"),
        (edit_manifest(arrays={"../bundle/inner.numbers": ""}), "is missing"),
    ],
)
def test_damage_is_named_in_one_line(folder, damage, message):
    damage(folder)
    with pytest.raises(S2stError, match=message) as error:
        load_bundle(folder, "toy")
    assert str(folder) in str(error.value) and "\n" not in str(error.value)


def test_a_bundle_replaces_a_bundle_but_never_other_files(folder):
    save_bundle(folder, Bundle({"kind": "toy", "credit": "newer"}, {}))
    assert [file.name for file in folder.iterdir()] == ["manifest.json"]
    (folder / "notes.txt").write_text("mine")
    for place in (folder, folder / "notes.txt", folder.parent):
        with pytest.raises(S2stError, match="choose a new folder"):
            save_bundle(place, Bundle({"kind": "toy"}, {}))
    assert (folder / "notes.txt").read_text() == "mine"


def test_save_bundle_refuses_to_replace_another_kind(folder):
    with pytest.raises(S2stError, match="holds a toy, which a language model would replace"):
        save_bundle(folder, Bundle({"kind": "language model"}, {}))
    assert load_bundle(folder, "toy").manifest["credit"] == "Muñoz"


def test_save_bundle_restricts_permissions_to_owner(folder):
    assert {path.stat().st_mode & 0o777 for path in folder.iterdir()} == {0o600}
    assert folder.stat().st_mode & 0o777 == 0o700


def test_a_failed_save_leaves_the_old_bundle_whole(folder):
    with pytest.raises(ValueError, match="pickle"):
        save_bundle(folder, Bundle({"kind": "toy", "credit": "newer"}, {"objects": np.array([{}])}))
    assert load_bundle(folder, "toy").manifest["credit"] == "Muñoz"
    assert list(folder.parent.iterdir()) == [folder]


@pytest.mark.parametrize(
    ("array", "field", "value"),
    [
        ("slots", "next", 10**6),
        ("slots", "next", -1),
        ("slots", "word", 10**6),
        ("states", "first", 10**6),
        ("states", "shorter", 2),
    ],
)
def test_ngram_arrays_that_would_mislead_a_kernel_are_refused(tmp_path, array, field, value):
    model = estimate(*encode_sentences([["a", "b", "c"], ["b", "a"]]), order=3)
    arrays = {name: array.copy() for name, array in model.to_arrays().items()}
    save_bundle(tmp_path / "sound", Bundle({"kind": "toy"}, arrays))
    loaded = NgramModel.from_arrays(load_bundle(tmp_path / "sound", "toy").arrays)
    assert loaded.score(["a", "b", "a"]) == model.score(["a", "b", "a"])

    arrays[array][field][2] = value
    save_bundle(tmp_path / "forged", Bundle({"kind": "toy"}, arrays))
    with pytest.raises(S2stError, match="do not fit together"), reading_bundle(tmp_path):
        NgramModel.from_arrays(load_bundle(tmp_path / "forged", "toy").arrays)
