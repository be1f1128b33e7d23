"""Sentences lost from conversations joined from the corpora, beside faster-whisper.

faster-whisper has the same 8-bit model and its default options. Both run on one thread.
A sentence that s2st replaces with a warning counts as lost.
"""

import time
from collections.abc import Callable, Sequence
from functools import cache
from itertools import product

import numpy as np
from faster_whisper import WhisperModel

import s2st
from conversation_sets import (
    SCENARIOS,
    Conversation,
    build_conversations,
    build_long_recording,
    find_lost_turns,
)
from s2st_asr.catalogue import choose_recognizer
from s2st_asr.recognizer import SAMPLE_RATE
from s2st_asr.whisper.conversion import whisper_folder
from speech_sets import word_error_rate
from text_sets import arguments

LONG_RECORDING = "long recording"
BLOCK_SAMPLES = SAMPLE_RATE // 10

Transcriber = Callable[[np.ndarray], tuple[str, int]]  # the text, and the number of warnings


def join_segments(segments) -> tuple[str, int]:
    finals = [segment for segment in segments if segment.final]
    return " ".join(s.source for s in finals), sum(len(s.warnings) for s in finals)


def load_file_system(language: str, recognizer: str) -> Transcriber:
    chain = s2st.Chain(language, recognizer=recognizer, jobs=1)
    return lambda samples: join_segments(chain.stream(samples, SAMPLE_RATE))


def load_live_system(language: str, recognizer: str) -> Transcriber:
    """Feed the live path as fast as it takes the blocks."""
    target = "es" if language == "en" else "en"
    interpreter = s2st.Interpreter(language, target, recognizer=recognizer, jobs=1)
    return lambda samples: join_segments(interpreter.stream(split_blocks(samples), SAMPLE_RATE))


def load_peer(language: str, recognizer: str) -> Transcriber:
    model = WhisperModel(str(whisper_folder(recognizer)), compute_type="int8", cpu_threads=1)
    return lambda samples: ("".join(s.text for s in model.transcribe(samples, language)[0]), 0)


SYSTEMS = {"file": load_file_system, "live": load_live_system, "faster-whisper": load_peer}


def split_blocks(samples: np.ndarray) -> list[np.ndarray]:
    return np.split(samples, range(BLOCK_SAMPLES, len(samples), BLOCK_SAMPLES))


def measure_system(
    transcribe: Transcriber, conversations: Sequence[Conversation], language: str, verbose: bool
) -> list[str]:
    """Return the cells for sentences lost, WER, warnings and CPU seconds a second."""
    start_time = time.process_time()
    texts, warning_counts = zip(*(transcribe(c.samples) for c in conversations), strict=True)
    cpu_seconds = time.process_time() - start_time
    lost_count = 0
    for conversation, text in zip(conversations, texts, strict=True):
        for turn in find_lost_turns(conversation.turns, text, language):
            lost_count += 1
            if verbose:
                print(f"lost {turn.text!r} from {text[:400]!r}")
    references = [" ".join(turn.text for turn in c.turns) for c in conversations]
    audio_seconds = sum(len(c.samples) for c in conversations) / SAMPLE_RATE
    return [
        f"{lost_count} of {sum(len(c.turns) for c in conversations)}",
        f"{word_error_rate(references, texts, language):.1f}",
        str(sum(warning_counts)),
        f"{cpu_seconds / audio_seconds:.3f}",
    ]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--languages", nargs="+", default=["en", "es"])
    parser.add_argument("--recognizer", help="a Whisper model; by default the language's")
    parser.add_argument("--scenarios", nargs="+", default=[*SCENARIOS, LONG_RECORDING])
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    parser.add_argument("--count", type=int, default=20, help="conversations for each scenario")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--long-seconds", type=float, default=300)
    parser.add_argument("--verbose", action="store_true", help="print the lost sentences")
    options = parser.parse_args()
    load_system = cache(lambda system, *choices: SYSTEMS[system](*choices))
    print("| Language | Model | Scenario | System | Lost | WER | Warnings | CPU s per s |")
    print("|---" * 8 + "|")
    for language, scenario in product(options.languages, options.scenarios):
        recognizer = choose_recognizer(options.recognizer, language)
        seed = f"{scenario} {options.seed}"
        source = options.corpora, language, options.split
        conversations = (
            [build_long_recording(*source, options.long_seconds)]
            if scenario == LONG_RECORDING
            else build_conversations(*source, SCENARIOS[scenario], options.count, seed)
        )
        for system in options.systems:
            transcribe = load_system(system, language, recognizer)
            cells = measure_system(transcribe, conversations, language, options.verbose)
            print(
                "|", " | ".join([language, recognizer, scenario, system, *cells]), "|", flush=True
            )


if __name__ == "__main__":
    main()
