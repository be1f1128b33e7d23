"""The converted model, and the three things asked of it: encode, search and align."""

from collections.abc import Sequence
from copy import copy
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
from ctranslate2 import StorageView
from ctranslate2.models import Whisper
from tokenizers import Tokenizer

from s2st_asr.downloads import report_model_errors
from s2st_asr.recognizer import SAMPLE_RATE
from s2st_asr.whisper.features import FILTERS_FILE, HOP, log_mel
from s2st_asr.whisper.languages import get_iso_code, whisper_code
from s2st_asr.whisper.words import split_words
from s2st_models.arrays import FloatArray

BEAM = 5
FULL_WINDOW = 30  # seconds
# A segment is silence if the model's no-speech probability exceeds `NO_SPEECH` and its mean score
# is below a limit. The limit falls with the token count, since what it invents for noise is short.
NO_SPEECH = 0.6
SILENCE_TOKEN_COUNTS, SILENCE_SCORES = (3, 7), (-0.6, -1.2)
STATES_PER_SECOND = 50
# Giving up early is likelier than any long sentence. So the search goes by the mean per token,
# and only hypotheses with this share of its winner's length compete by their probability.
WHOLE = 0.85


class Hypothesis(NamedTuple):
    tokens: list[int]
    score: float  # natural-log probability
    is_truncated: bool = False  # whether the search stopped at its token limit

    @property
    def mean_score(self) -> float:
        return self.score / (len(self.tokens) + 1)


class Network:
    """`streams` calls can run at once, each on `threads` cores."""

    def __init__(self, folder: Path, language: str, threads: int = 1, streams: int = 1) -> None:
        with report_model_errors(folder):
            self._model = Whisper(
                str(folder), compute_type="int8", intra_threads=threads, inter_threads=streams
            )
            self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            self._filters = np.load(folder / FILTERS_FILE)
        self.tokenizer.encode_special_tokens = True  # in a user's term, <|en|> is only text
        self._set_language(language)
        self._end, self._untimed, self._earlier = self._marks(
            "endoftext", "notimestamps", "startofprev"
        )

    def _set_language(self, language: str) -> None:
        self.language = language
        self._task = self._marks("startoftranscript", whisper_code(language), "transcribe")

    def in_language(self, language: str) -> "Network":
        """The same weights, listening for another language."""
        other = copy(self)
        other._set_language(language)
        return other

    def _marks(self, *names: str) -> list[int]:
        return [cast(int, self.tokenizer.token_to_id(f"<|{name}|>")) for name in names]

    def tokens(self, words: Sequence[str]) -> list[int]:
        return self.tokenizer.encode(f" {' '.join(words)}", add_special_tokens=False).ids

    def words(self, tokens: Sequence[int]) -> list[str]:
        return split_words(self.tokenizer.decode(tokens))

    def encode(self, samples: FloatArray, seconds: int) -> FloatArray:
        """The (1, states, width) encoding of the samples, padded to so many seconds."""
        features = log_mel(samples, seconds * SAMPLE_RATE // HOP, self._filters)
        return np.array(self._model.encode(StorageView.from_array(features[None])))

    def detect_language(self, states: FloatArray) -> dict[str, float]:
        """Return the probability of each language, by ISO 639 code, for one encoding."""
        (result,) = self._model.detect_language(StorageView.from_array(states))
        return {get_iso_code(token.strip("<|>")): probability for token, probability in result}

    def search(
        self, states: FloatArray, most_tokens: int, beam: int = BEAM, timestamps: bool = False
    ) -> list[list[Hypothesis]]:
        """For each encoding its hypotheses, best first; none if the model hears no speech.

        With `timestamps` the model skips less speech, but the beam fills with hypotheses that
        differ only in their timestamp tokens, which are dropped.
        """
        results = self._model.generate(
            StorageView.from_array(states),
            [self._task if timestamps else [*self._task, self._untimed]] * len(states),
            beam_size=beam,
            num_hypotheses=beam,
            length_penalty=1,
            max_length=2 * most_tokens,  # CTranslate2 keeps half for a prompt
            return_scores=True,
            return_no_speech_prob=True,
        )
        return [self._hypotheses(result, most_tokens) for result in results]

    def _hypotheses(self, result: Any, token_limit: int) -> list[Hypothesis]:
        shortest = WHOLE * len(result.sequences_ids[0])
        hypotheses = [
            Hypothesis(
                [token for token in tokens if token < self._end],
                mean * len(tokens),
                len(tokens) >= token_limit,
            )
            for tokens, mean in zip(result.sequences_ids, result.scores, strict=True)
            if len(tokens) >= shortest
        ]
        hypotheses.sort(key=lambda hypothesis: -hypothesis.score)
        best = hypotheses[0]
        min_score = np.interp(len(best.tokens), SILENCE_TOKEN_COUNTS, SILENCE_SCORES)
        is_silence = result.no_speech_prob > NO_SPEECH and best.mean_score < min_score
        has_words = any(map(str.isalnum, self.tokenizer.decode(best.tokens)))
        return hypotheses if has_words and not is_silence else []

    def align(
        self, states: FloatArray, tokens: list[int], seconds: float
    ) -> tuple[FloatArray, list[float]]:
        """When each token starts and the last ends, by the decoder's attention; and how likely."""
        frames = max(round(seconds * SAMPLE_RATE / HOP), 2)  # two make one state
        (forced,) = self._model.align(StorageView.from_array(states), self._task, [tokens], frames)
        token, state = np.array(forced.alignments).T
        first_states = state[np.searchsorted(token, np.arange(len(tokens) + 1))].clip(min=0)
        return first_states / STATES_PER_SECOND, forced.text_token_probs

    def score(self, states: FloatArray, tokens: list[int], earlier: list[int]) -> float:
        """The log probability of these tokens, had the `earlier` ones been said before."""
        prompt = [self._earlier, *earlier, *self._task]
        (forced,) = self._model.align(StorageView.from_array(states), prompt, [tokens], 0)
        return float(np.log(np.maximum(forced.text_token_probs, 1e-30)).sum())
