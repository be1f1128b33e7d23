"""The files that the manual's examples name, made of toy text and synthesised speech."""

import lzma
import re
import shutil
import tarfile
from pathlib import Path

import numpy as np
import soundfile

import media
import s2st
from readers import MOSES, SAMPLES, STORED
from s2st_asr.embedded import sphinx_folder
from synthesised import FIRST, SECOND, pause, said, talk
from toy_corpus import toy_pairs

WORD_LIST = Path(__file__).parents[2] / "docs" / "word-list.md"
CHARLA = "Necesitamos más agua para el viaje."


def write_samples(folder):
    _write_texts(folder)
    _write_recordings(folder)
    _write_models(folder)


def _write(path, lines):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")


def _write_texts(folder):
    sizes = {"talks": 400, "clinic": 300, "news": 200, "text": 100, "train": 100, "few": 100}
    for seed, (name, size) in enumerate((sizes | {"dev": 30, "test": 30}).items()):
        english, spanish = toy_pairs(size, seed)
        _write(folder / f"{name}.en", english)
        _write(folder / f"{name}.es", spanish)
        _write(folder / f"{name}.links", ["0-0 1-1"] * size)
        if name == "clinic":
            _write(folder / "clinic.tsv", map("\t".join, zip(english, spanish, strict=True)))
        if name in ("dev", "test"):
            for cut, system in enumerate("ABC"):
                lines = (" ".join(line.split()[cut:]) for line in spanish)
                _write(folder / f"{name}.{system}.es", lines)
    copies = {
        "talks.es": "talks.fr",
        "dev.es": "dev.es.0 dev.es.1",
        "test.es": "input.es output.es first.es second.es",
        "test.en": "new.en old.en sentences.en talk.en.txt gmm.txt hybrid.txt whisper.txt",
        "news.en": "english.txt",
    }
    for name, others in copies.items():
        for other in others.split():
            shutil.copy(folder / name, folder / other)
    (folder / "talks.en.xz").write_bytes(lzma.compress((folder / "talks.en").read_bytes()))
    _write(folder / "talks.ja", ["電気を消してください。", "本を見た。"] * 200)
    _write(folder / "talk.txt", [FIRST, SECOND])
    _write(folder / "text.txt", [SECOND])
    _write(folder / "charla.txt", [CHARLA])
    _write(folder / "calls.en", ["the house", "the table"])
    _write(
        folder / "calls.plf", [f"((('la', 1, 1),), (('{w}', 1, 1),),)" for w in ("casa", "mesa")]
    )
    _write(folder / "names.csv", ["Siobhán", "Acme Cloud"])
    _write(folder / "words.csv", re.findall(r"```csv\n(.*?)\n```", WORD_LIST.read_text(), re.S))
    _write(folder / "words.dict", ["ve V EY", "casa K AA S AA"])
    for name, sample in {
        "talks.tmx": "a.tmx",
        "film.en.srt": "a.srt",
        "other.arpa": "a.arpa",
        "words.arpa": "a.arpa",
    }.items():
        _write(folder / name, [SAMPLES[sample]])
    for name, text in MOSES.items():
        _write(folder / "model" / name, [text])


def _write_recordings(folder):
    english, spanish = talk(), np.concatenate([pause(0.5), said(CHARLA, "es"), pause(0.5)])
    for name, samples in {
        **dict.fromkeys(["talk.flac", "talk.wav", "talk.mp3"], english),
        **dict.fromkeys(["charla.mp3", "recordings/one.wav"], spanish),
        "calls/one.wav": np.column_stack([english, np.roll(english, 24000)]),
    }.items():
        (folder / name).parent.mkdir(exist_ok=True)
        soundfile.write(folder / name, samples, 16000)
    media.encode(folder / "lecture.mp4", english)

    (folder / "clips").mkdir()
    for name, side, count in (
        ("recordings", 1, 70),
        ("my-voice", 0, 10),
        ("test", 0, 3),
        ("dev", 0, 3),
    ):
        pairs, rows = toy_pairs(count), ["audio\ttext\tverbatim\ttranslation"]
        for number, (text, other) in enumerate(zip(pairs[side], pairs[1 - side], strict=True)):
            clip, samples = f"clips/{name}-{number}.wav", said(text, ("en", "es")[side])
            soundfile.write(folder / clip, np.concatenate([pause(0.3), samples, pause(0.3)]), 16000)
            rows.append("\t".join([clip, text, re.sub(r"[^\w ]", "", text.lower()), other]))
        _write(folder / f"{name}.tsv", rows)


def _write_models(folder):
    english, spanish = toy_pairs(200)
    for names, source, target, pairs in [
        ("mine talks-en-es", "en", "es", (english, spanish)),
        ("my-es-en", "es", "en", (spanish, english)),
        ("fr-en", "fr", "en", (spanish, english)),
    ]:
        for name in names.split():
            languages = {"source_language": source, "target_language": target}
            s2st.train_translator(*pairs, out=folder / name, **languages)
    with tarfile.open(STORED / "more-bundles-1.tar.xz") as archive:
        japanese = [
            member for member in archive if member.name.removeprefix("./").startswith("ja-en")
        ]
        archive.extractall(folder, japanese, filter="data")
    (folder / "model-folder").symlink_to(sphinx_folder() / "en-us")
