"""What a model is and how large."""

from pathlib import Path
from typing import Any

import numpy as np

from s2st.language_models import KIND, LanguageModel
from s2st_asr.catalogue import KIND as RECOGNIZER
from s2st_models.bundles import load_bundle, read_manifest
from s2st_models.ngram.model import NgramModel
from s2st_models.vocabulary import MARKERS
from s2st_mt.shipped import find_translator


def describe_model(path: str | Path) -> dict[str, Any]:
    """A bundle's manifest, or an ARPA file's, with its sizes. Loading it checks it for damage."""
    path = find_translator(path)
    if str(path) == "gmm" and not path.exists():
        return {"kind": RECOGNIZER, **_describe_recognizer("gmm")}
    kind = KIND if path.is_file() else read_manifest(path)["kind"]
    if kind == KIND:
        model = LanguageModel.load(path)
        facts = {"language": model.language, **_ngram_sizes(model.ngrams), **model.about}
    elif kind == "translator":
        facts = _describe_translator(path)
    elif kind == RECOGNIZER:
        facts = _describe_recognizer(str(path.resolve()))
    else:
        facts = load_bundle(path, kind).manifest
    size = sum(file.stat().st_size for file in ([path] if path.is_file() else path.iterdir()))
    return {"kind": kind, "megabytes": round(size / 1e6, 1), **facts}


def _describe_translator(path: Path) -> dict[str, Any]:
    from s2st_mt.model import Model
    from s2st_mt.phrases.table import COPIED

    model = Model.load(path)
    return {
        "source": model.source_language,
        "target": model.target_language,
        "source_words": len(model.source_words) - len(MARKERS),
        "source_phrases": int(np.count_nonzero(np.diff(model.table.first_row))) - len(COPIED),
        "phrase_pairs": len(model.table.values) - len(COPIED),
        "language_model": _ngram_sizes(model.lm),
        "weights": dict(model.weights),
        "model": "hierarchical" if model.gap_word else "phrases",
        "second_pass": model.second_pass and model.second_pass.describe(),
        **model.about,
    }


def _describe_recognizer(name: str) -> dict[str, Any]:
    from s2st_asr.stored import FAMILIES, GMM, open_recognizer

    stored = open_recognizer(name, FAMILIES, "here")
    facts: dict[str, Any] = {"language": stored.language, "family": stored.family}
    if stored.family == GMM:
        model = stored.model
        facts |= {
            "phones": " ".join(model.hmms.triphones.phones),
            "senones": model.hmms.mixtures.senones,
            "gaussians": model.hmms.mixtures.polynomials[..., 0].size,
            "network": "yes" if model.network else "no",
            "rules": {name: chance for name, chance in model.pronouncer.rules.items() if chance},
        }
    return {**facts, "language_model": _ngram_sizes(stored.space.language_model), **stored.about}


def _ngram_sizes(model: NgramModel) -> dict[str, Any]:
    return {
        "order": model.order,
        "words": len(model.vocabulary) - len(MARKERS),
        "ngrams": {f"{n}-grams": len(level.word) for n, level in enumerate(model.levels(), 1)},
    }
