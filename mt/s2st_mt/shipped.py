"""The translators that come with s2st, unpacked into the cache on first use."""

import os
from pathlib import Path

import xxhash

from s2st_models.bundles import (
    FORMAT_VERSION,
    MANIFEST,
    Bundle,
    load_bundle,
    part,
    read_manifest,
    write_bundle,
)
from s2st_models.cache import cached
from s2st_models.errors import S2stError
from s2st_models.progress import task
from s2st_models.shipped import PACKED, shipped_translators
from s2st_models.speech.punctuation import Punctuator
from s2st_models.speech.scribe import Scribe
from s2st_models.text.casing import Truecaser
from s2st_models.wordlist import WordList


def shipped_translator(source: str, target: str) -> Path:
    packed = PACKED / f"{source}-{target}"
    if not (packed / MANIFEST).is_file():
        pairs = ", ".join(f"{one['source']} to {one['target']}" for one in shipped_translators())
        raise S2stError(
            f"no translator from {source} to {target} comes with s2st, only {pairs}; "
            "make one with `s2st train translator` and give it with --translator"
        )

    def build(folder: Path) -> None:
        from s2st_mt.packing import PACKED_KIND, unpack

        with task(f"Unpacking the {packed.name} translator, once"):
            write_bundle(folder, unpack(load_bundle(packed, PACKED_KIND)))

    return cached(f"translators/{packed.name}-{_edition(packed)}", build)


def translator_for(bundle: str | os.PathLike[str] | None, source: str, target: str) -> Path:
    """The bundle, if it is for these languages; with none, the shipped one."""
    if not bundle:
        return shipped_translator(source, target)
    manifest = read_manifest(folder := find_translator(Path(bundle)))
    languages = manifest.get("source", source), manifest.get("target", target)
    if languages != (source, target):
        raise S2stError(
            f"{bundle} translates {languages[0]} to {languages[1]}, not {source} to {target}; "
            "change --from and --to, or give another bundle"
        )
    return folder


def shipped_scribe(language: str, words: WordList | None = None) -> Scribe:
    """The scribe of the shipped translator from a language, which need not be unpacked for it."""
    manifest = next(PACKED.glob(f"{language}-*/{MANIFEST}"), None)
    if manifest is None:
        return Scribe(language, Truecaser([]), None, words)

    def build(folder: Path) -> None:
        from s2st_mt.packing import PACKED_KIND, unpack_plain

        names = "casing", "punctuation.weights", "punctuation.classes"
        arrays = unpack_plain(load_bundle(manifest.parent, PACKED_KIND), names)
        write_bundle(folder, Bundle({"kind": "scribe"}, arrays))

    folder = cached(f"translators/{language}-{_edition(manifest.parent)}", build)
    arrays = load_bundle(folder, "scribe").arrays
    punctuator = Punctuator.from_arrays(part("punctuation", arrays))
    return Scribe(language, Truecaser.from_array(arrays["casing"]), punctuator, words)


def _edition(packed: Path) -> str:
    return f"{FORMAT_VERSION}-{xxhash.xxh3_64_hexdigest((packed / MANIFEST).read_bytes())}"


def find_translator(name: str | Path) -> Path:
    """A bundle's folder or, where there is none by that name, a shipped pair such as en-es."""
    if (
        not Path(name).exists()
        and (PACKED / Path(name).name / MANIFEST).is_file()
        and Path(name).name == str(name)
    ):
        return shipped_translator(*str(name).split("-"))
    return Path(name)
