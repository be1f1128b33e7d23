"""A manifest as a development set."""

from pathlib import Path
from typing import Any

from s2st.chain.chain import Chain
from s2st.evaluation.hearing import find_recognizer_family, hear
from s2st.evaluation.manifest import read_manifest
from s2st_models.errors import S2stError
from s2st_models.progress import notice


def tuning_set(path: Path, chain: Chain) -> tuple[list[Any], list[list[str]], str | None]:
    """The sources, whole sets of references, and the recogniser that heard them, if one did."""
    manifest = read_manifest(path, chain.source_language, chain.target_language)
    if not (references := manifest.references):
        raise S2stError(f"{path} has no translation column; tuning needs a reference for each row")
    if manifest.columns.isdisjoint({"audio", "lattice"}):
        return [row.text or row.verbatim for row in manifest.rows], references, None
    recordings = hear(manifest, chain)
    for recording in recordings:
        if recording.fault:
            notice(f"warning: left out, since {recording.fault}")
    recordings = [recording for recording in recordings if not recording.fault]
    return (
        [[one.item for one in recording.heard] for recording in recordings],
        [[" ".join(lines[n] for n in one.rows) for one in recordings] for lines in references],
        find_recognizer_family(manifest, recordings, chain),
    )
