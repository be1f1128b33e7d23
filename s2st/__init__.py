"""Offline speech-to-speech translation on a CPU.

Each name is imported on first use, so `import s2st` costs nothing.
"""

from importlib import import_module
from typing import Any

import s2st_models  # noqa: F401 (disables telemetry before any dependency is imported)

_HOMES = {
    "translate": "s2st.api",
    "transcribe": "s2st.api",
    "speak": "s2st.api",
    "save": "s2st.api",
    "translate_files": "s2st.batch.files",
    "transcribe_files": "s2st.batch.files",
    "interpret": "s2st.api",
    "Interpreter": "s2st.live.interpreter",
    "list_devices": "s2st.audio.devices",
    "Chain": "s2st.chain.chain",
    "Options": "s2st_mt.options",
    "Segment": "s2st.chain.segments",
    "Audio": "s2st_tts.voice",
    "train_translator": "s2st.training",
    "tune": "s2st.training",
    "adapt_translator": "s2st.adapting",
    "triangulate": "s2st.training",
    "train_rescorer": "s2st.training",
    "RescoringOptions": "s2st_mt.options",
    "combine": "s2st.combining",
    "tune_combination": "s2st.combining",
    "import_moses": "s2st.training",
    "train_recognizer": "s2st.recognizers.training",
    "adapt_recognizer": "s2st.recognizers.training",
    "import_sphinx": "s2st.recognizers.training",
    "align_speech": "s2st.recognizers.timing",
    "words_for_phones": "s2st.inspection.channel",
    "align": "s2st.alignment",
    "score_alignments": "s2st.alignment",
    "TrainingOptions": "s2st_mt.options",
    "TuningOptions": "s2st_mt.options",
    "AlignmentOptions": "s2st_mt.options",
    "LanguageModel": "s2st.language_models",
    "LanguageModelOptions": "s2st_models.ngram.options",
    "train_language_model": "s2st.language_models",
    "score": "s2st.scoring",
    "evaluate": "s2st.evaluation.evaluating",
    "count_words": "s2st.inspection.counts",
    "describe_model": "s2st.inspection.summary",
    "explain_translation": "s2st.inspection.explanation",
    "export_moses": "s2st.inspection.exports",
    "S2stError": "s2st_models.errors",
    # Result types.
    "Cue": "s2st.chain.segments",
    "SegmentWarning": "s2st.chain.segments",
    "Word": "s2st_asr.recognizer",
    "Lattice": "s2st_models.lattice.graph",
    "Translation": "s2st_mt.translation",
    "Phrase": "s2st_mt.translation",
    "Summary": "s2st.batch.summary",
    "Outcome": "s2st.batch.summary",
    "Device": "s2st.audio.devices",
    "Trained": "s2st.training",
    "Adapted": "s2st.adapting",
    "CombinationWeights": "s2st.combining",
    "TrainedRecognizer": "s2st.recognizers.training",
    "SpeechAlignment": "s2st.recognizers.timing",
    "Timed": "s2st.recognizers.timing",
    "Alignment": "s2st.alignment",
    "Agreement": "s2st_mt.alignment.links",
    "Prediction": "s2st.language_models",
    "Score": "s2st.metrics.scorer",
    "Evaluation": "s2st.evaluation.results",
    "Condition": "s2st.evaluation.results",
    "Candidate": "s2st.inspection.channel",
    "WordCounts": "s2st.inspection.counts",
    "Explanation": "s2st.inspection.explanation",
    "Step": "s2st.inspection.explanation",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 's2st' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
