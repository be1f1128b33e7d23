"""Word boundaries against PocketSphinx's, the time of each, and telling wrong transcripts."""

import time
from itertools import pairwise

import numpy as np
import pocketsphinx
from threadpoolctl import threadpool_limits

import s2st
from speech_sets import read_clips
from text_sets import arguments, print_table


def theirs(decoder, clip):
    """Its first pass, which times words only; phones would take a second one."""
    decoder.set_align_text(clip.verbatim)
    decoder.start_utt()
    decoder.process_raw((clip.samples * 32767).astype("<i2").tobytes(), full_utt=True)
    decoder.end_utt()
    words = (one for one in decoder.seg() or () if one.word[0].isalpha() or one.word[0] == "'")
    return [(one.start_frame / 100, (one.end_frame + 1) / 100) for one in words]


def ours(samples, text):
    try:
        return [
            (one.start, one.end) for one in s2st.align_speech(samples, [text], rate=16000).words
        ]
    except s2st.S2stError:
        return []


def timed(work, clips):
    work(clips[0])
    began = time.process_time()
    return [work(clip) for clip in clips], time.process_time() - began


def main(corpora, split):
    decoder = pocketsphinx.Decoder(lm=None, bestpath=False, loglevel="FATAL")
    every = read_clips(corpora / f"librispeech/{split}.tsv")
    clips = [clip for clip in every if all(map(decoder.lookup_word, clip.verbatim.split()))]
    own, own_time = timed(lambda clip: ours(clip.samples, clip.verbatim), clips)
    peer, peer_time = timed(lambda clip: theirs(decoder, clip), clips)
    both = [(a, b) for a, b in zip(own, peer, strict=True) if a and len(a) == len(b)]
    apart = np.concatenate([abs(np.subtract(a, b)).ravel() for a, b in both])
    wrong = sum(not ours(clip.samples, other.verbatim) for clip, other in pairwise(clips))
    began = time.process_time()
    whole = ours(np.concatenate([c.samples for c in clips]), " ".join(c.verbatim for c in clips))
    long_time, before = time.process_time() - began, np.cumsum([0, *(c.seconds for c in clips)])
    alone = np.concatenate([np.add(times, at) for times, at in zip(own, before, strict=False)])
    rows = [
        ["Clips whose words PocketSphinx knows; aligned by both", f"{len(clips)}; {len(both)}"],
        ["Word boundaries within 50 ms of its", f"{np.mean(apart <= 0.0501):.1%}"],
        ["CPU seconds, s2st / PocketSphinx", f"{own_time:.1f} / {peer_time:.1f}"],
        ["Refused with their own transcript; with the next clip's", f"{own.count([])}; {wrong}"],
        ["As one recording: minutes; CPU seconds", f"{before[-1] / 60:.0f}; {long_time:.1f}"],
        ["Its boundaries within 50 ms of the clips'", f"{np.mean(abs(whole - alone) <= 0.05):.1%}"],
    ]
    print_table(["What", "Measured"], rows)


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    with threadpool_limits(1):
        main(**vars(parser.parse_args()))
