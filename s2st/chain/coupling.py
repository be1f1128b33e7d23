"""How much of the recogniser's doubt reaches the translator."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, TypeAlias

if TYPE_CHECKING:
    from s2st_models.lattice.graph import Lattice
    from s2st_mt.source.reading import Transcribed

Coupling: TypeAlias = Literal["best", "nbest", "lattice"]

NBEST = 20


def coupled(heard: Lattice | Transcribed, coupling: Coupling) -> Lattice | Transcribed:
    """With the best path alone, the n best, or them all."""
    from s2st_mt.source.reading import Transcribed

    if coupling == "lattice":
        return heard
    if not isinstance(heard, Transcribed):
        return _best_paths(heard, NBEST if coupling == "nbest" else 1)
    lattice = heard.lattice and coupling == "nbest" and _best_paths(heard.lattice, NBEST)
    return heard._replace(lattice=lattice or None)


def _best_paths(lattice: Lattice, count: int) -> Lattice:
    from s2st_models.lattice.merging import merge_paths
    from s2st_models.lattice.paths import nbest

    paths = nbest(lattice, count)
    return merge_paths([(path.words, path.score - paths[0].score) for path in paths])
