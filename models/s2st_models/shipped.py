"""The packed bundles that come with s2st."""

from pathlib import Path
from typing import Any

from s2st_models.bundles import MANIFEST, read_manifest

PACKED = Path(__file__).with_name("packed")


def shipped_translators() -> list[dict[str, Any]]:
    """Their manifests; each lies in the folder of PACKED that is named like `en-es`."""
    return [read_manifest(file.parent) for file in sorted(PACKED.glob(f"*/{MANIFEST}"))]
