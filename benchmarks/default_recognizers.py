"""Which recogniser should be each language's default: WER on every kind of speech, harmed or not.

The speech goes through the segmenter, as it does in the commands. AN4's letters are left out,
since recognisers differ in how they write them rather than in what they hear.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import s2st
from conditions import CONDITIONS
from s2st.chain.inputs import as_input
from s2st_asr.catalogue import RECOGNIZERS
from s2st_asr.recognizer import SAMPLE_RATE
from speech_sets import read_clips, word_error_rate

# FLEURS has no development set.
MANIFESTS = {
    ("en", "dev"): ["librispeech/dev.tsv", "prompts/dev-en.tsv"],
    ("es", "dev"): ["spanish-speech/dev.tsv", "prompts/dev-es.tsv"],
    ("en", "test"): ["librispeech/test.tsv", "prompts/test-en.tsv", "fleurs/test-en.tsv"],
    ("es", "test"): ["spanish-speech/test.tsv", "prompts/test-es.tsv", "fleurs/test-es.tsv"],
}


def row(name, language, clips):
    chain = s2st.Chain(language, recognizer=name, verbatim=True, jobs=1)
    list(chain.stream(clips[0].samples, SAMPLE_RATE))  # loads the model
    began, rates = time.process_time(), []
    for harm in CONDITIONS.values():
        random = np.random.default_rng(0)
        inputs = [as_input(harm(clip.samples, random), SAMPLE_RATE) for clip in clips]
        texts = [" ".join(segment.text for segment in heard) for heard in chain.run(inputs)]
        rates.append(word_error_rate([clip.verbatim for clip in clips], texts, language))
    cost = (time.process_time() - began) / len(CONDITIONS) / sum(clip.seconds for clip in clips)
    cells = " | ".join(f"{rate:.1f}" for rate in [*rates, np.mean(rates)])
    return f"| {language} | `{name}` | {cells} | {cost:.3f} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, default=Path("../shared/corpora"))
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    parser.add_argument("--clips", type=int, default=12, help="from each manifest")
    parser.add_argument("--languages", nargs="+", default=["en", "es"])
    parser.add_argument("--recognizers", nargs="+", default=list(RECOGNIZERS))
    given = parser.parse_args()
    print(f"| Language | Recogniser | {' | '.join(CONDITIONS)} | Mean | CPU s per s of audio |")
    print("|---" * (len(CONDITIONS) + 4) + "|")
    sizes = []
    for language in given.languages:
        manifests = [given.corpora / name for name in MANIFESTS[language, given.split]]
        clips = [clip for manifest in manifests for clip in read_clips(manifest, given.clips)]
        words = sum(len(clip.verbatim.split()) for clip in clips)
        sizes.append(f"{language}: {len(clips)} {given.split} clips, {words} words")
        for name in given.recognizers:
            if language in RECOGNIZERS[name].languages:
                print(row(name, language, clips), flush=True)
    print(f"\n{'; '.join(sizes)}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
