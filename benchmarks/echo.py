"""A person talks over a synthesised voice in simulated rooms: whose words are heard?"""

import argparse
from pathlib import Path

import numpy as np
import soxr
from pywebrtc_audio import EchoCanceller as WebRtcCanceller

import s2st
from conditions import from_loudspeaker
from s2st_asr.catalogue import load_recognizer
from s2st_asr.echo.canceller import EchoCanceller
from s2st_asr.recognizer import SAMPLE_RATE
from s2st_asr.segmentation import Segmenter, Sound
from speech_sets import read_clips, word_error_rate
from text_sets import print_table, read_set

LEVEL = 0.04  # of the person
ROOMS = {  # the echo's level against the person's, and how it comes about
    "Headphones": (0, {"delay": 0.1}),
    "As loud as the person": (1, {"delay": 0.12}),
    "6 dB louder, distorted, clocks 50 ppm apart": (
        2,
        {"delay": 0.3, "overdrive": 1.5, "drift": 5e-5},
    ),
}
CANCELLERS = {
    "WebRTC alone": lambda heard, played: [Sound(WebRtcCanceller().process(heard, played))],
    "s2st": lambda heard, played: EchoCanceller().clean(heard, played),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, default=Path("../shared/corpora"))
    parser.add_argument("--split", default="test")
    given = parser.parse_args()
    clips = read_clips(given.corpora / f"librispeech/{given.split}.tsv", 12)
    person = np.concatenate(
        [np.pad(clip.samples * LEVEL / clip.samples.std(), (2 * SAMPLE_RATE, 0)) for clip in clips]
    )
    voice = s2st.speak("\n".join(read_set(given.corpora, "news", "dev", "es")[:25]), "es")
    played = np.resize(soxr.resample(voice.samples, voice.rate, SAMPLE_RATE), len(person))
    recognizer, rows = load_recognizer(None, "en"), []

    def words(sounds):
        segmenter = Segmenter()
        speech = [one for sound in sounds for one in segmenter.push(sound)]
        return " ".join(one.text for one in recognizer.recognize([*speech, *segmenter.finish()]))

    reference = [" ".join(clip.verbatim for clip in clips)]
    for title, (level, room) in ROOMS.items():
        random = np.random.default_rng(1)
        echo = from_loudspeaker(played, random=random, **room) * LEVEL * level
        echo += random.normal(0, 3e-4, len(echo))
        rows.append([title])
        for cancel in CANCELLERS.values():
            wer = word_error_rate(reference, [words(cancel(echo + person, played))])
            rows[-1].append(f"{wer:.1f} / {len(words(cancel(echo, played)).split())}")
    print(
        f"With nothing played, WER is {word_error_rate(reference, [words([Sound(person)])]):.1f}."
    )
    print("WER of the person / words heard with nobody speaking\n")
    print_table(["Echo", *CANCELLERS], rows)


if __name__ == "__main__":
    main()
