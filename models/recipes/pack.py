"""Pack a trained translator into the package, with credit for the data sets named after it."""

import sys
import tomllib
from dataclasses import replace
from pathlib import Path

from s2st_models.bundles import save_bundle
from s2st_models.shipped import PACKED
from s2st_mt.model import Model
from s2st_mt.packing import pack

LICENCE = "CC BY-SA 4.0"
MOST_MEGABYTES = 40


def main(bundle: str, *sets: str) -> None:
    credits = tomllib.loads(Path(__file__).with_name("credits.toml").read_text(encoding="utf-8"))
    model = Model.load(Path(bundle))
    about = {
        **model.about,
        "trained_on": list(sets),
        "licence": LICENCE,
        "credits": {name: credits[name] for name in sets},
    }
    packed = pack(replace(model, about=about))
    megabytes = sum(array.nbytes for array in packed.arrays.values()) / 1e6
    if megabytes > MOST_MEGABYTES:
        sys.exit(f"{bundle} packs to {megabytes:.1f} MB; prune it to {MOST_MEGABYTES}")
    folder = PACKED / f"{model.source_language}-{model.target_language}"
    save_bundle(folder, packed)
    print(f"{folder}: {megabytes:.1f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
