"""What is particular to each language, one file each. Any other gets the plain defaults."""

import re

from s2st_models.errors import S2stError
from s2st_models.languages.english import ENGLISH
from s2st_models.languages.japanese import JAPANESE
from s2st_models.languages.language import Language
from s2st_models.languages.spanish import SPANISH

LANGUAGES = {"en": ENGLISH, "es": SPANISH, "ja": JAPANESE}
_PLAIN = Language()


def language_of(code: str) -> Language:
    return LANGUAGES.get(code, _PLAIN)


def check_language_code(code: str) -> str:
    """The code in lower case, if it has the form of ISO 639."""
    if not re.fullmatch("[a-z]{2,3}", code.lower()):
        raise S2stError(f"{code!r} is not a language code; give two or three letters, such as es")
    return code.lower()
