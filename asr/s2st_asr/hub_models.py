"""The pinned revision and the SHA-256 digests of each model that is downloaded from the hub.

To update a model, change its revision and digests here. The cached copy is then replaced, and
the batch ledger treats earlier transcripts as out of date.
"""

from collections.abc import Mapping
from typing import NamedTuple


class HubModel(NamedTuple):
    """Files of one commit of a Hugging Face repository."""

    repository: str  # OWNER/NAME
    revision: str  # commit hash
    digests: Mapping[str, str]  # hexadecimal, by path in the repository
    digest_algorithm: str = "sha256"  # a name that hashlib knows
    # True only for a repository that the user names: their token is then sent if it is required.
    allows_token: bool = False


RECOGNIZER_MODELS = {
    "hybrid": HubModel(
        "facebook/wav2vec2-base-960h",
        "22aad52d435eb6dbaf354bdad9b0da84ce7d6156",
        {
            "vocab.json": "19727f8944fe6459fc3f240ae2c198395b740f6a029bd23e06656266b83bcf64",
            "model.safetensors": "8aa76ab2243c81747a1f832954586bc566090c83a0ac167df6f31f0fa917d74a",
        },
    ),
    "whisper-tiny": HubModel(
        "openai/whisper-tiny",
        "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
        {
            "config.json": "ffdccec4f3211f4c63310f2b7098f309fe70f3952cedc5e4d11e43f5b2379b98",
            "generation_config.json": (
                "a5d5325911f16e74001a72fa13d6e208eee51548f994646de1f4b4cc8b35b512"
            ),
            "tokenizer.json": "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566",
            "model.safetensors": "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
        },
    ),
    "whisper": HubModel(
        "openai/whisper-base",
        "e37978b90ca9030d5170a5c07aadb050351a65bb",
        {
            "config.json": "a153c53883a6799b6f056b4a8d1a515c9926d03994682ba88a7616618d7da0c1",
            "generation_config.json": (
                "444b3f636d2fff89dd9ecf549e2a085b61f7ff0fa0246d4628bac6a3b8cc9ba4"
            ),
            "tokenizer.json": "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566",
            "model.safetensors": "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
        },
    ),
    "whisper-small": HubModel(
        "openai/whisper-small",
        "973afd24965f72e36ca33b3055d56a652f456b4d",
        {
            "config.json": "e6a2b489da1b5aed65a8eb8d1e7466fa867ad5643a8bc138ba708bd56b2875c4",
            "generation_config.json": (
                "71565b8ef50d0bf7a1193ed4bbed195b94e70c18894d81bba2f1233dcec3ab53"
            ),
            "tokenizer.json": "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566",
            "model.safetensors": "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b",
        },
    ),
}

# The index lists the files of every Piper voice in this revision, with their MD5 digests.
PIPER_INDEX_FILE = "voices.json"
PIPER_INDEX = HubModel(
    "rhasspy/piper-voices",
    "787e2bde51f316fdd6727dbe37b765f37c766413",
    {PIPER_INDEX_FILE: "d842a182959bdff6014a726b25e4b9dc882ed745ca5419b33bfb3b80007fcde4"},
)

# s2st 0.3.0 recorded no revision. A model that it cached counts as one of these, which were the
# heads of the repositories when they were first pinned. Do not update this set.
UNRECORDED_REVISIONS = {
    "22aad52d435eb6dbaf354bdad9b0da84ce7d6156",
    "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "973afd24965f72e36ca33b3055d56a652f456b4d",
    "787e2bde51f316fdd6727dbe37b765f37c766413",
}
