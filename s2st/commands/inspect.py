"""`s2st inspect`."""

import json
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, TypeAlias

from typer import Argument, Option

from s2st.batch.protection import OutputGuard
from s2st.commands.parameters import Overwrite
from s2st.inspection.layout import columns, format_explanation, format_facts
from s2st_models.errors import S2stError

Finding: TypeAlias = tuple[dict[str, Any], str]  # for scripts, and for people


def inspect(
    subject: Annotated[
        Path,
        Argument(
            metavar="MODEL|TEXT",
            help="A bundle, en-es, es-en, gmm, an ARPA model or a text file.",
        ),
    ],
    perplexity: Annotated[
        Path | None, Option(metavar="TEXT", help="How well the model predicts this file.")
    ] = None,
    predict: Annotated[
        str | None, Option(metavar="WORDS", help="What follows this beginning of a sentence.")
    ] = None,
    translate: Annotated[
        str | None, Option(metavar="SENTENCE", help="Show its phrases and each feature's share.")
    ] = None,
    tokenize: Annotated[
        Path | None, Option(metavar="TEXT", help="Print this file as an exported model needs it.")
    ] = None,
    export_arpa: Annotated[
        Path | None, Option(metavar="FILE", help="Write the language model as ARPA.")
    ] = None,
    export_moses: Annotated[
        Path | None, Option(metavar="DIR", help="Write a translator as a Moses system.")
    ] = None,
    phones: Annotated[
        str | None,
        Option(metavar="PHONES", help="Rank the words that a recogniser takes these for."),
    ] = None,
    zipf: Annotated[
        Path | None, Option(metavar="PICTURE", help="Plot a text's counts: PNG, SVG or PDF.")
    ] = None,
    language: Annotated[str, Option(metavar="CODE", help="A text's language.")] = "",
    top: Annotated[int, Option(min=1, help="How many words to list.")] = 10,
    overwrite: Overwrite = False,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Look inside a model, or count the words of a text."""
    from s2st_models.ngram.arpa import is_arpa
    from s2st_mt.shipped import find_translator

    questions = [perplexity, predict, translate, tokenize, export_arpa, export_moses]
    asked = any(question is not None for question in questions)
    subject = find_translator(subject)
    if phones is not None:
        findings = [_words_for(str(subject), phones, top)]
    elif not subject.exists() and str(subject) != "gmm":
        raise S2stError(f"{subject} does not exist; give a bundle, an ARPA model or a text file")
    elif subject.is_file() and not is_arpa(subject):
        if asked:
            raise S2stError(f"{subject} is not a model; give a bundle, or a file named like X.arpa")
        with OutputGuard("picture", [zipf], [subject], overwrite).record_outputs():
            findings = [_counts(subject, language, top, zipf)]
    elif zipf or language:
        raise S2stError(f"{subject} is a model; --zipf and --language are for a text file")
    elif asked:
        input_paths = [subject, perplexity, tokenize]
        arpa_guard = OutputGuard("arpa", [export_arpa], input_paths, overwrite)
        moses_guard = _guard_moses_export(export_moses, input_paths, overwrite)
        with arpa_guard.record_outputs():
            findings = _ask_language_model(subject, perplexity, predict, top, export_arpa)
        with moses_guard.record_outputs():
            findings += _ask_translator(subject, translate, export_moses)
        findings += [_tokens(subject, tokenize)] if tokenize else []
    else:
        from s2st.inspection.summary import describe_model

        findings = [_facts(describe_model(subject))]
    if as_json:
        merged = {name: value for facts, _ in findings for name, value in facts.items()}
        print(json.dumps(merged, indent=2, ensure_ascii=False))
    elif findings:
        print("\n\n".join(text for _, text in findings))


def _guard_moses_export(
    directory: Path | None, input_paths: list[Path | None], overwrite: bool
) -> OutputGuard:
    """The ledger is in the parent of `directory`, which is replaced as a whole."""
    if not directory:
        return OutputGuard("moses", [], [], overwrite)
    from s2st_mt.moses.exporting import FILE_NAMES

    output_paths = [directory / name for name in FILE_NAMES]
    return OutputGuard("moses", output_paths, input_paths, overwrite, directory.resolve().parent)


def _facts(facts: dict[str, Any]) -> Finding:
    return facts, format_facts(facts)


def _words_for(recognizer: str, phones: str, top: int) -> Finding:
    from s2st.inspection.channel import words_for_phones

    found = words_for_phones(recognizer, phones)[:top]
    rows = [
        [c.word, ", ".join(c.rules), f"{c.prior:.2e}", f"{c.likelihood:.3f}", f"{c.posterior:.3f}"]
        for c in found
    ]
    shown = columns([["word", "rules", "prior", "likelihood", "posterior"], *rows], left=2)
    return {"words": list(map(asdict, found))}, shown if found else "No word is said so."


def _counts(text: Path, language: str, top: int, picture: Path | None) -> Finding:
    from s2st.inspection.counts import count_words

    words = count_words(text, language)
    if picture:
        words.plot_zipf(picture, text.name)
    facts = {name: getattr(words, name) for name in ("lines", "tokens", "types", "seen_once")}
    commonest = dict(islice(words.counts.items(), top))
    return _facts(facts | {"zipf_exponent": words.zipf()[0], "commonest": commonest})


def _ask_language_model(
    path: Path, text: Path | None, beginning: str | None, top: int, arpa: Path | None
) -> list[Finding]:
    from s2st.language_models import LanguageModel

    if not text and beginning is None and not arpa:
        return []
    model, findings = LanguageModel.load(path), []
    if text:
        findings.append(_facts(asdict(model.perplexity(text))))
    if beginning is not None:
        predictions = model.predict(beginning, top)
        shown = "\n".join(f"{guess.probability:7.2%}  {guess.word}" for guess in predictions)
        findings.append(({"predictions": list(map(asdict, predictions))}, shown))
    if arpa:
        model.write_arpa(arpa)
    return findings


def _ask_translator(path: Path, sentence: str | None, moses: Path | None) -> list[Finding]:
    from s2st.inspection.explanation import explain_translation

    findings = []
    if sentence is not None:
        explanation = explain_translation(path, sentence)
        findings.append(({"translation": asdict(explanation)}, format_explanation(explanation)))
    if moses:
        from s2st.inspection.exports import export_moses

        export_moses(path, moses, overwrite=True)  # the guard has checked its files
    return findings


def _tokens(path: Path, text: Path) -> Finding:
    from s2st.inspection.exports import tokenize_for_export

    lines = tokenize_for_export(path, text)
    return {"tokenized": lines}, "\n".join(lines)
