"""The HMM recognisers beside their peers, on one thread: word errors and CPU time.

`gmm` is compared with PocketSphinx, and `hybrid` with faster-whisper base in int8 and with greedy
decoding of its own frame scores. The systems take turns on each clip. Loading is not timed.
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from s2st_asr.gmm.recognizer import load_gmm
from s2st_asr.hybrid.letters import spell_greedily
from s2st_asr.hybrid.recognizer import load_hybrid, search_letters
from s2st_asr.recognizer import Speech, Utterance
from s2st_asr.search.transcript import utterance_of
from s2st_asr.whisper.conversion import whisper_folder
from s2st_models.lattice.paths import oracle_path
from speech_sets import normalise, read_clips, word_error_rate


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def gmm():
    recognizer = load_gmm()
    return lambda samples: {"gmm": timed(next, recognizer.recognize([Speech(samples)]))}


def pocketsphinx():
    from pocketsphinx import Decoder

    decoder = Decoder(loglevel="ERROR")

    def recognise(samples):
        decoder.start_utt()
        decoder.process_raw(
            (samples * 32768).clip(-32768, 32767).astype("<i2").tobytes(), full_utt=True
        )
        decoder.end_utt()
        return decoder.hyp().hypstr if decoder.hyp() else ""

    return lambda samples: {"PocketSphinx": timed(recognise, samples)}


def hybrid():
    recognizer = load_hybrid()

    def search(samples, scores):
        lattice = search_letters(recognizer.space, recognizer.options, scores)
        return utterance_of(Speech(samples), lattice)

    def both(samples):
        scores, scoring = timed(list, recognizer.acoustics.score(samples))
        utterance, searching = timed(search, samples, scores)
        text, spelling = timed(spell_greedily, np.concatenate(scores))
        return {"hybrid": (utterance, scoring + searching), "greedy": (text, scoring + spelling)}

    return both


def faster_whisper():
    from faster_whisper import WhisperModel

    model = WhisperModel(str(whisper_folder("whisper")), compute_type="int8", cpu_threads=1)

    def recognise(samples):
        return " ".join(segment.text for segment in model.transcribe(samples, language="en")[0])

    return lambda samples: {"faster-whisper": timed(recognise, samples)}


SYSTEMS = {system.__name__: system for system in (gmm, pocketsphinx, hybrid, faster_whisper)}
COMPARISONS = [("gmm", "PocketSphinx"), ("hybrid", "faster-whisper"), ("hybrid", "greedy")]


def lattice_cells(references, utterances):
    """The oracle's WER, and arcs for each word spoken."""
    if not isinstance(utterances[0], Utterance):
        return "| | |"
    truths = [normalise(reference) for reference in references]
    lattices = [utterance.lattice for utterance in utterances]
    oracles = [" ".join(path.words) for path in map(oracle_path, lattices, truths)]
    density = sum(len(lattice.word) for lattice in lattices) / sum(map(len, truths))
    return f"| {word_error_rate(references, oracles):.2f} | {density:.1f} |"


def report(title, clips, systems):
    heard, spent = defaultdict(list), defaultdict(float)
    for clip in clips:
        for system in systems:
            for name, (result, seconds) in system(clip.samples).items():
                heard[name].append(result)
                spent[name] += seconds

    references, duration = [clip.verbatim for clip in clips], sum(clip.seconds for clip in clips)
    print(f"\n{title}: {len(clips)} clips, {duration / 60:.1f} minutes\n")
    print("| Recogniser | WER | CPU seconds per second | Oracle WER | Arcs per word |")
    print("|---|---|---|---|---|")
    wer = {}
    for name, results in heard.items():
        texts = [result if isinstance(result, str) else result.text for result in results]
        wer[name], cells = word_error_rate(references, texts), lattice_cells(references, results)
        print(f"| {name} | {wer[name]:.2f} | {spent[name] / duration:.3f} {cells}")
    print("\n| Ratio | Errors | Time |\n|---|---|---|")
    for ours, peer in COMPARISONS:
        if ours in wer and peer in wer:
            errors = f"{wer[ours] / wer[peer]:.2f}" if wer[peer] else ""
            print(f"| {ours} to {peer} | {errors} | {spent[ours] / spent[peer]:.2f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, default=Path("../shared/corpora"))
    parser.add_argument("--sets", nargs="+", default=["librispeech/test"], help="such as an4/test")
    parser.add_argument("--clips", type=int, help="at most so many from each set")
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    options = parser.parse_args()

    sets = {
        name: read_clips(options.corpora / f"{name}.tsv", options.clips) for name in options.sets
    }
    systems = [SYSTEMS[name]() for name in options.systems]
    with threadpool_limits(1):
        for system in systems:  # compiles
            system(sets[options.sets[0]][0].samples)
        for name, clips in sets.items():
            report(name, clips, systems)


if __name__ == "__main__":
    main()
