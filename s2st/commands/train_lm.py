"""`s2st train lm`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from s2st.batch.protection import OutputGuard
from s2st.commands.parameters import Overwrite
from s2st_models.errors import S2stError
from s2st_models.ngram.options import LanguageModelOptions, Smoothing
from s2st_models.progress import notice

DEFAULTS = LanguageModelOptions()


def train_lm(
    texts: Annotated[
        list[Path], Argument(metavar="TEXT...", help="Text files, or one ARPA model to import.")
    ],
    out: Annotated[Path, Option(metavar="BUNDLE", help="The folder to write.")],
    language: Annotated[
        str, Option(metavar="CODE", help="Its abbreviations and clitics guide the tokeniser.")
    ] = "",
    order: Annotated[int, Option(help="Words in the longest n-gram.")] = DEFAULTS.order,
    smoothing: Smoothing = DEFAULTS.smoothing,
    k: Annotated[float, Option("--k", help="What add-k adds to each count.")] = DEFAULTS.k,
    held_out: Annotated[
        Path | None, Option(metavar="TEXT", help="Text on which interpolation learns its weights.")
    ] = None,
    most_ngrams: Annotated[
        int | None, Option(help="Prune to about this many n-grams above unigrams.")
    ] = None,
    pretokenized: Annotated[
        bool, Option("--pretokenized", help="A word is whatever lies between spaces.")
    ] = False,
    arpa: Annotated[Path | None, Option(metavar="FILE", help="Also write an ARPA file.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Train an n-gram language model, or import one from ARPA."""
    from s2st.language_models import KIND, LanguageModel, check_arpa_path, train_language_model
    from s2st_models.bundles import check_replaceable
    from s2st_models.ngram.arpa import is_arpa

    options = LanguageModelOptions(order, smoothing, k, most_ngrams)
    if k != DEFAULTS.k and smoothing != "add-k":
        raise S2stError(f"--k means nothing to {smoothing}; add --smoothing add-k")
    check_replaceable(out, KIND)
    if arpa and arpa.resolve().is_relative_to(out.resolve()):
        raise S2stError(f"{arpa} would lie inside the bundle; choose a place outside {out}")
    if arpa:
        check_arpa_path(arpa)
    guard = OutputGuard("arpa", [arpa], [*texts, held_out], overwrite)
    if imported := next(filter(is_arpa, texts), None):
        if len(texts) > 1 or options != DEFAULTS or held_out or language:
            raise S2stError(f"{imported} is a finished model; give it alone, with --out")
        model = LanguageModel.from_arpa(imported)
    else:
        model = train_language_model(
            *texts, language=language, options=options, held_out=held_out, pretokenized=pretokenized
        )
    if arpa:
        with guard.record_outputs():
            model.write_arpa(arpa)
    model.save(out)
    notice(f"Wrote {out}; see what it holds with `s2st inspect {out}`.")
