"""The languages that Whisper was trained on, known before any model is downloaded."""

_CODES = (
    "af am ar as az ba be bg bn bo br bs ca cs cy da de el en es et eu fa fi fo fr gl gu ha haw "
    "he hi hr ht hu hy id is it ja jv ka kk km kn ko la lb ln lo lt lv mg mi mk ml mn mr ms mt "
    "my ne nl nn no oc pa pl ps pt ro ru sa sd si sk sl sn so sq sr su sv sw ta te tg th tk tl "
    "tr tt uk ur uz vi yi yo zh "
)
LANGUAGES = frozenset(_CODES.split())
# Scripts for which the tokeniser has fewer pieces, or needs one to three tokens for each character.
_NON_LATIN = frozenset("ar ba be bg el fa he ja kk ko mk mn ps ru sd sr tg tt uk ur zh".split())
_BYTE_LEVEL = frozenset("am as bn bo gu hi hy ka km kn lo ml mr my ne pa sa si ta te th yi".split())


def whisper_code(language: str) -> str:
    """Whisper's own code, which is ISO 639's but for Javanese."""
    return "jw" if language == "jv" else language


def get_iso_code(code: str) -> str:
    """Return the ISO 639 code for Whisper's `code`."""
    return "jv" if code == "jw" else code


def get_max_token_rate(language: str) -> int:
    """Return a bound on the tokens a second of speech in `language`: twice a fast speaker's."""
    return 60 if language in _BYTE_LEVEL else 20 if language in _NON_LATIN else 12
