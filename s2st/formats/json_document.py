"""Everything about each segment, as one JSON document with a segment on each line."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from s2st.chain.segments import Segment
from s2st.formats.plain import heard_alternatives
from s2st.formats.writer import Context, Printer
from s2st_mt.translation import Translation

DIGITS = 3
WORD_FIELDS = "text", "start", "end", "confidence"
ALTERNATIVES = 3  # of the recogniser, unless a number is asked for


class JsonWriter(Printer):
    def __init__(self, path: Path | None, context: Context) -> None:
        super().__init__(path, context)
        head: dict[str, Any] = {
            "input": context.path and str(context.path),
            "from": context.source_language,
            "to": context.target_language,
            "segments": [],
        }
        # Held back until there is something to say, so that a bad input prints nothing.
        self._head = _dumps(head).removesuffix("]}")

    def write(self, index: int, segment: Segment) -> None:
        self.put(f"{self._head or ','}\n{_dumps(self._fields(segment))}")
        self._head = ""

    def finish(self) -> None:
        self.put(f"{self._head}\n]}}\n")

    def _fields(self, segment: Segment) -> dict[str, Any]:
        fields: dict[str, Any] = {"text": segment.text, "source": segment.source}
        if segment.start is not None:
            fields |= {"start": segment.start, "end": segment.end}
        if segment.speaker:
            fields["speaker"] = segment.speaker
        if segment.words:
            fields["words"] = [
                {name: getattr(word, name) for name in WORD_FIELDS} for word in segment.words
            ]
        if segment.language not in (None, self.context.source_language):
            fields["language"] = segment.language
        fields["warnings"] = list(map(asdict, segment.warnings))
        if segment.lattice:
            heard = heard_alternatives(segment, self.context.nbest or ALTERNATIVES)
            fields["alternatives"] = list(map(_entry, heard))
        if translation := segment.translation:
            fields["translation"] = _entry(translation) | {
                "source": translation.source,
                "phrases": [asdict(phrase) for phrase in translation.phrases],
                "alternatives": list(map(_entry, translation.alternatives)),
            }
        return fields


def _entry(entry: Translation) -> dict[str, Any]:
    return {"text": entry.text, "score": entry.score, "features": dict(entry.features)}


def _dumps(fields: dict[str, Any]) -> str:
    return json.dumps(_rounded(fields), ensure_ascii=False)


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_rounded, value))
    return round(value, DIGITS) if isinstance(value, float) else value
