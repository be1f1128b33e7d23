"""WER on 5.1 mixes of real speech and synthetic noise: s2st's downmix beside two fixed ones."""

import argparse
from pathlib import Path

import numpy as np

import s2st
from conditions import coloured_noise
from s2st_asr.recognizer import SAMPLE_RATE
from speech_sets import read_clips, word_error_rate

LEFT, RIGHT, CENTER, LFE, REAR_LEFT, REAR_RIGHT = range(6)
OUTER_CHANNELS = [LEFT, RIGHT, REAR_LEFT, REAR_RIGHT]
# The speech gain of each channel, and the channels with noise as loud as the speech.
SCENES = {
    "centre; noise in four others": ({CENTER: 1}, OUTER_CHANNELS),
    "centre, -6 dB in front; noise in four others": (
        {CENTER: 1, LEFT: 0.5, RIGHT: 0.5},
        OUTER_CHANNELS,
    ),
    "rear left; noise in four others": ({REAR_LEFT: 1}, [LEFT, RIGHT, CENTER, REAR_RIGHT]),
    "left, -10 dB in a noisy centre": ({LEFT: 1, CENTER: 0.3}, [CENTER]),
    "left and right; silent centre": ({LEFT: 1, RIGHT: 1}, []),
}
DOWNMIXES = {
    "Average": lambda frames: frames.mean(axis=1),
    "Centre alone": lambda frames: frames[:, CENTER],
    "s2st": lambda frames: frames,
}


def build_scene(speech, speech_gains, noisy_channels, random):
    frames = np.zeros((len(speech), 6), np.float32)
    for channel, gain in speech_gains.items():
        frames[:, channel] = gain * speech
    for channel in noisy_channels:
        noise = coloured_noise(len(speech), 1, random)
        frames[:, channel] += noise * speech.std() / noise.std()
    return frames


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, default=Path("../shared/corpora"))
    parser.add_argument("--clips", type=int, default=10)
    parser.add_argument("--recognizer", default="whisper-tiny")
    arguments = parser.parse_args()
    clips = read_clips(arguments.corpora / "librispeech/dev.tsv", arguments.clips)
    pause = np.zeros(SAMPLE_RATE, np.float32)
    speech = np.concatenate(
        [part for clip in clips for part in (0.05 * clip.samples / clip.samples.std(), pause)]
    )
    reference = " ".join(clip.verbatim for clip in clips)
    print(f"| Speech | {' | '.join(DOWNMIXES)} |\n" + "|---" * (len(DOWNMIXES) + 1) + "|")
    with s2st.Chain("en", recognizer=arguments.recognizer, verbatim=True, jobs=1) as chain:
        for name, scene in SCENES.items():
            frames, error_rates = build_scene(speech, *scene, np.random.default_rng(0)), []
            for downmix in DOWNMIXES.values():
                segments = chain.stream(downmix(frames), SAMPLE_RATE)
                hypothesis = " ".join(segment.text for segment in segments)
                error_rates.append(f"{word_error_rate([reference], [hypothesis], 'en'):.1f}")
            print(f"| {name} | {' | '.join(error_rates)} |", flush=True)
    print(f"\n{len(speech) / SAMPLE_RATE:.0f} s, {len(reference.split())} words")


if __name__ == "__main__":
    main()
