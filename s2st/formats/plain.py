"""Lines of text, n-best lists in Moses's format, and lattices."""

from typing import TYPE_CHECKING

from s2st.chain.segments import Segment
from s2st.chain.speech_warnings import format_span
from s2st.formats.writer import Printer
from s2st_models.errors import S2stError
from s2st_mt.translation import Translation, moses_nbest

if TYPE_CHECKING:
    from s2st_models.lattice.graph import Lattice


class TextWriter(Printer):
    def write(self, index: int, segment: Segment) -> None:
        text = segment.labelled
        if segment.is_unrecognized:
            text = f"{text[:-1]}, {format_span(segment.start or 0, segment.end or 0)}]"
        self.put(f"{text}\n")


class NbestWriter(Printer):
    """The translator's alternatives, or in a transcript the recogniser's."""

    def write(self, index: int, segment: Segment) -> None:
        if segment.translation:
            self.put(moses_nbest(index, segment.translation))
        else:
            for alternative in heard_alternatives(segment, self.context.nbest):
                self.put(moses_nbest(index, alternative))


class SlfWriter(Printer):
    def write(self, index: int, segment: Segment) -> None:
        from s2st_models.lattice.slf import format_slf

        self.put(format_slf(_lattice_of(segment), str(index)))


class PlfWriter(Printer):
    def write(self, index: int, segment: Segment) -> None:
        from s2st_models.lattice.plf import format_plf

        self.put(f"{format_plf(_lattice_of(segment))}\n")


def _lattice_of(segment: Segment) -> "Lattice":
    if not segment.lattice:
        raise S2stError("text has no lattice to write; choose another format")
    return segment.lattice


def heard_alternatives(segment: Segment, count: int) -> list[Translation]:
    """The best paths of a segment's lattice, as entries of an n-best list."""
    from s2st_models.lattice.paths import nbest

    lattice, entries = segment.lattice, []
    assert lattice
    for words, score, arcs in nbest(lattice, count):
        features = {
            "acoustic": float(lattice.acoustic[arcs].sum()),
            "language": float(lattice.language[arcs].sum()),
            "words": len(words),
        }
        entries.append(Translation(" ".join(words), segment.source, score, features=features))
    return entries
