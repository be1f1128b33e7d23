"""Models for other toolkits, and text in the tokens that those models expect."""

from pathlib import Path

from s2st.language_models import LanguageModel
from s2st.texts import Text, lines_of
from s2st_models.bundles import read_manifest, report_training_data
from s2st_models.ngram.arpa import escape_marker
from s2st_models.text.tokens import tokenize
from s2st_mt.model import KIND, Model
from s2st_mt.moses import exporting
from s2st_mt.moses.escapes import escape
from s2st_mt.shipped import find_translator


def export_moses(bundle: str | Path, folder: str | Path, *, overwrite: bool = False) -> None:
    """Write a translator as Moses's phrase and reordering tables, ARPA model and `moses.ini`.

    With `overwrite`, `folder` may hold an earlier export.
    """
    exporting.export_moses(Model.load(find_translator(bundle)), Path(folder), overwrite=overwrite)
    report_training_data(Path(folder), KIND)


def tokenize_for_export(bundle: str | Path, text: Text) -> list[str]:
    """A translator's source text for Moses, line by line; a language model's, by sentence."""
    bundle = find_translator(bundle)
    if bundle.is_file() or read_manifest(bundle)["kind"] != KIND:
        sentences = LanguageModel.load(bundle).sentences(text)
        return [" ".join(map(escape_marker, sentence)) for sentence in sentences]
    model = Model.load(bundle)
    lines = (tokenize(line, model.source_language) for line in lines_of(text))
    return [escape(" ".join(model.truecaser.truecase(tokens))) for tokens in lines]
