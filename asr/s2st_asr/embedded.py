"""The English data in the `pocketsphinx` wheel, converted once into bundles in the cache."""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

from s2st_asr.sphinx.trigrams import read_trigrams
from s2st_models.bundles import Arrays, Bundle, load_bundle, reading_bundle, write_bundle
from s2st_models.cache import cached
from s2st_models.errors import S2stError
from s2st_models.memory import report_load_errors
from s2st_models.ngram.model import NgramModel
from s2st_models.progress import task

Model = TypeVar("Model")

LAYOUT = 5  # raised whenever a conversion changes, so that older results are not used
UNKNOWN_SCORE = -5.0  # about one word in 150 is outside the vocabulary
CREDIT = "CMU Sphinx en-us, by Alpha Cephei Inc. and Carnegie Mellon University; BSD-2-Clause"
ABOUT = {"credits": [CREDIT]}


def sphinx_folder() -> Path:
    """Found without importing the package, whose decoder is never used."""
    package = find_spec("pocketsphinx")
    if package is None or package.origin is None:
        raise S2stError("the English model is missing; run `pip install pocketsphinx`")
    return Path(package.origin).parent / "model" / "en-us"


def converted(kind: str, convert: Callable[[], Arrays], open_: Callable[[Arrays], Model]) -> Model:
    """Open the cache's English `kind` of thing, which `convert` makes on first use."""

    def build(draft: Path) -> None:
        manifest = {"kind": kind, "language": "en", **ABOUT}
        with task(f"Preparing the English {kind}"), reading_bundle(sphinx_folder()):
            arrays = convert()
        write_bundle(draft, Bundle(manifest, arrays))

    folder = cached(f"embedded/{kind.replace(' ', '-')}-{LAYOUT}", build)
    damaged_message = f"{folder} is damaged; delete it, and it will be made again"
    with report_load_errors(f"the English {kind}", damaged_message):
        return open_(load_bundle(folder, kind).arrays)


def english_trigrams() -> NgramModel:
    return converted(
        "language model",
        lambda: read_trigrams(sphinx_folder() / "en-us.lm.bin", UNKNOWN_SCORE).to_arrays(),
        NgramModel.from_arrays,
    )
