"""What each rule of the speech detector is worth: turns missed, and false segments, without it.

Sentences and one-word replies stand 1.5 s apart. A turn is missed if segments hold under 60% of it.
"""

from pathlib import Path

import numpy as np

from conditions import CONDITIONS, non_speech
from conversation_sets import (
    Conversation,
    add_music,
    draw_sources,
    join_turns,
    read_music,
    read_sentences,
    read_short_replies,
)
from s2st_asr.recognizer import SAMPLE_RATE, Span
from s2st_asr.segmentation import Segmenter, Sound
from s2st_asr.voicing import DetectorOptions
from text_sets import arguments, print_table

DISTORTIONS = CONDITIONS | {
    "music beneath": add_music,
    "very quiet": lambda samples, random: samples / 100,
}
MIN_COVERAGE = 0.6
NOISE_FLOOR = 2e-5  # RMS
VARIANTS = {
    "all rules": DetectorOptions(),
    **{f"without `{name}`": DetectorOptions(**{name: False}) for name in DetectorOptions._fields},
    "the network alone": DetectorOptions(*[False] * len(DetectorOptions._fields)),
}


def build_recordings(corpora: Path, split: str) -> dict[str, Conversation]:
    random, recordings = np.random.default_rng(0), {}
    for name, distort in DISTORTIONS.items():
        sources = [
            source.attenuate(random.uniform(0, 6))
            for language in ("en", "es")
            for read_sources in (read_sentences, read_short_replies)
            for source in draw_sources(read_sources(corpora, language, split), 12, random)
        ]
        samples, turns = join_turns([sources[i] for i in random.permutation(len(sources))], 1.5)
        samples = distort(samples, random)
        samples = samples + random.normal(0, NOISE_FLOOR, len(samples))
        recordings[name] = Conversation(samples.astype(np.float32), turns)
    return recordings


def find_segments(samples: np.ndarray, options: DetectorOptions) -> list[Span]:
    segmenter = Segmenter(options=options)
    segments = [*segmenter.push(Sound(samples)), *segmenter.finish()]
    return [Span(speech.start, speech.end) for speech in segments]


def count_missed_turns(conversation: Conversation, options: DetectorOptions) -> int:
    spans = find_segments(conversation.samples, options)
    return sum(
        sum(max(min(span.end, turn.end) - max(span.start, turn.start), 0) for span in spans)
        < MIN_COVERAGE * (turn.end - turn.start)
        for turn in conversation.turns
    )


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    options = parser.parse_args()
    recordings = build_recordings(options.corpora, options.split)
    sounds = {kind: non_speech(kind, 600) for kind in ("noise", "tones")}
    sounds["music"] = read_music()[: 600 * SAMPLE_RATE]
    rows = []
    for name, variant in VARIANTS.items():
        row = [name, *(count_missed_turns(recording, variant) for recording in recordings.values())]
        row += [len(find_segments(samples, variant)) for samples in sounds.values()]
        rows.append(row)
    header = ["Detector", *recordings, *(f"{kind} alone" for kind in sounds)]
    print_table(header, rows)


if __name__ == "__main__":
    main()
