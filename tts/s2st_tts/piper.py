"""Piper's neural voices. Piper is GPL, so it comes as the `piper` extra."""

import json
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

from s2st_models.errors import S2stError
from s2st_models.memory import report_load_errors
from s2st_tts.phones import Notation
from s2st_tts.voice import Audio, passages


def require_piper() -> None:
    if not find_spec("piper"):
        raise S2stError("Piper voices need the piper extra; run `pip install piper-tts`")


class PiperVoice:
    """The voice in an `.onnx` file with its `.onnx.json` beside it."""

    def __init__(self, model: Path) -> None:
        require_piper()
        import onnxruntime
        import piper

        for file in (model, Path(f"{model}.json")):
            if not file.is_file():
                raise S2stError(f"{file} is missing; a Piper voice is NAME.onnx and NAME.onnx.json")
        with report_load_errors(model, f"{model} is damaged or not a Piper voice; fetch it again"):
            config = piper.PiperConfig.from_dict(json.loads(Path(f"{model}.json").read_bytes()))
            # PiperVoice.load enables onnxruntime's fallback, which prints to standard output.
            session = onnxruntime.InferenceSession(
                model, providers=["CPUExecutionProvider"], enable_fallback=0
            )
        if config.phoneme_type == "pinyin":
            raise S2stError(
                f"{model} needs Piper's pinyin phonemiser, which makes unverified downloads of its "
                "own; choose another voice with --voice"
            )
        self._piper = piper.PiperVoice(session=session, config=config)
        self.rate = self._piper.config.sample_rate
        self.language = self._piper.config.espeak_voice.split("-")[0]
        takes_ipa = self._piper.config.phoneme_type == "espeak"
        self.notation: Notation | None = "ipa" if takes_ipa else None

    def speak(
        self, text: str, speed: float = 1.0, markup: Mapping[int, str] | None = None
    ) -> Audio:
        from piper import SynthesisConfig

        parts = passages(text, markup)
        pace = SynthesisConfig(length_scale=self._piper.config.length_scale / speed)
        try:
            sentences = [chunk for part in parts for chunk in self._piper.synthesize(part, pace)]
        except ModuleNotFoundError as error:  # the phonemisers of some languages are optional
            raise S2stError(
                f"this Piper voice needs the Python module {error.name}; install it, or choose "
                "another voice with --voice"
            ) from error
        return Audio.joined([sentence.audio_float_array for sentence in sentences], self.rate)
