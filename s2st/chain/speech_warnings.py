"""Segments with warnings, for speech that gave no words or is in an unexpected language."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from s2st.chain.segments import Segment, SegmentWarning
from s2st_asr.recognizer import Span
from s2st_mt.translation import Translation

if TYPE_CHECKING:
    from s2st.chain.sentences import Result


def format_span(start: float, end: float) -> str:
    """Return a time range such as "0:07.2 to 1:02:03.0"."""

    def format_time(seconds: float) -> str:
        minutes, tenths = divmod(round(seconds * 10), 600)
        hours_and_minutes = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
        return f"{hours_and_minutes}:{tenths / 10:04.1f}"

    return f"{format_time(start)} to {format_time(end)}"


def create_warning_segment(result: Result, source_language: str, is_translating: bool) -> Segment:
    """Return the segment for an unrecognised span, or a sentence not in `source_language`.

    With `is_translating`, its translation is a copy of its source text.
    """
    from s2st_models.lattice.merging import merge_paths

    if isinstance(result, Span):
        lattice = merge_paths([((), 0.0)])
        segment = Segment("", None, *result, lattice=lattice, language=source_language)
        message = f"speech from {format_span(*result)} was not recognised"
        warning = SegmentWarning("unrecognized_speech", message, *result)
    else:
        segment, span = result.to_segment(None), Span(result.start, result.words[-1].end)
        name, expected_name = map(_get_language_name, (result.language, source_language))
        action = "left untranslated" if is_translating else f"transcribed in {name}"
        message = (
            f"speech from {format_span(*span)} is in {name} ({result.language}), "
            f"not {expected_name}, and was {action}"
        )
        warning = SegmentWarning("other_language", message, *span)
    translation = Translation(segment.source, segment.source, 0.0) if is_translating else None
    return replace(segment, translation=translation, warnings=(warning,))


def _get_language_name(code: str) -> str:
    from langcodes import Language

    return Language.get(code, normalize=False).display_name()
