"""Folders and long files through `s2st translate`, as whole processes on two cores."""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pysubs2
import soundfile

import media
import s2st
from dask_cluster import DaskCluster
from processes import S2ST, measure
from s2st_asr.recognizer import SAMPLE_RATE
from s2st_asr.whisper.conversion import whisper_folder
from speech_sets import read_clips, word_error_rate
from text_sets import print_table

PEER = """
import sys
from concurrent.futures import ThreadPoolExecutor
from faster_whisper import WhisperModel
workers, folder = int(sys.argv[2]), sys.argv[1]
model = WhisperModel(folder, compute_type="int8", cpu_threads=2 // workers, num_workers=workers)
def transcribe(file):
    return "".join(segment.text for segment in model.transcribe(file, language="en")[0])
print(*ThreadPoolExecutor(workers).map(transcribe, sys.argv[3:]), sep="\\n")
"""


def command(given, out, *options):
    return [
        S2ST,
        "translate",
        given,
        "--from",
        "en",
        "--to",
        "es",
        "--out",
        out,
        *map(str, options),
    ]


def as_files(folder, recordings):
    folder.mkdir()
    files = [folder / f"{number:04}.flac" for number in range(len(recordings))]
    for file, samples in zip(files, recordings, strict=True):
        soundfile.write(file, samples.clip(-1, 1), SAMPLE_RATE)
    return files


def against_peer(clips, folder, given):
    clips = clips[::2]
    files = as_files(folder / "in", [clip.samples for clip in clips])
    references, model = [clip.verbatim for clip in clips], whisper_folder("whisper")
    runs = {}
    for jobs in 2, 1:
        options = "--format", "srt,json", "--jobs", jobs
        runs[f"s2st to Spanish subtitles, `--jobs {jobs}`"] = measure(
            *command(folder / "in", folder / str(jobs), *options)
        )
    wers = []
    for out in "2", "1":
        documents = (json.loads(file.read_bytes()) for file in sorted(folder.glob(f"{out}/*.json")))
        heard = [" ".join(one["source"] for one in each["segments"]) for each in documents]
        wers.append(word_error_rate(references, heard))
    for workers, title in (2, "two workers"), (1, "two threads"):
        run = runs[f"faster-whisper, {title}"] = measure(
            sys.executable, "-c", PEER, model, workers, *files
        )
        wers.append(word_error_rate(references, run.output.splitlines()))
    ours = next(iter(runs.values())).wall
    rows = [
        [title, f"{run.wall:.1f}", f"{run.wall / ours:.2f}", f"{wer:.1f}"]
        for (title, run), wer in zip(runs.items(), wers, strict=True)
    ]
    minutes = sum(clip.seconds for clip in clips) / 60
    print_table([f"{len(clips)} files, {minutes:.0f} minutes", "Seconds", "Ratio", "WER"], rows)


def many_clips(clips, folder, given):
    """In the one file a pause follows each clip, as it would follow each answer in a survey."""
    speech, size = np.concatenate([clip.samples for clip in clips]), 2 * SAMPLE_RATE
    pieces = np.resize(speech, (given.short_clips, size))
    as_files(folder / "many", pieces)
    as_files(folder / "spaced", [np.pad(pieces, ((0, 0), (0, size // 2))).ravel()])
    as_files(folder / "joined", [pieces.ravel()])
    titles = {
        "many": "Each a file",
        "spaced": "One file, 1 s between",
        "joined": "One file, end to end",
    }
    walls = [
        measure(*command(folder / n, folder / f"{n}-out", "--format=srt")).wall for n in titles
    ]
    walls.append(measure(*command(folder / "many", folder / "many-out", "--format=srt")).wall)
    titles = [*titles.values(), "Each a file, all done before"]
    rows = [[t, f"{w:.1f}", f"{walls[0] / w:.2f}"] for t, w in zip(titles, walls, strict=True)]
    print_table([f"{given.short_clips:,} clips of 2 s", "Seconds", "The files against it"], rows)


def long_file(clips, folder, given):
    """`hybrid`, on the last clip alone, says when its speech begins and ends."""
    speech, rows = np.concatenate([clip.samples for clip in clips]), []
    last = clips[1].samples
    spoken = s2st.transcribe(last, "en", rate=SAMPLE_RATE, recognizer="hybrid")
    for minutes in 10, given.minutes:
        before = np.pad(np.resize(speech, minutes * 60 * SAMPLE_RATE), (0, 4 * SAMPLE_RATE))
        file = media.encode(folder / f"{minutes}.mp3", np.concatenate([before, last]))
        offset = len(before) / SAMPLE_RATE
        run = measure(*command(file, folder, "--format", "srt"))
        cues = [
            cue
            for cue in pysubs2.load(file.with_suffix(".es.srt"))
            if cue.start / 1000 > offset - 2
        ]
        errors = (
            cues[0].start / 1000 - offset - spoken[0].start,
            cues[-1].end / 1000 - offset - spoken[-1].end,
        )
        rows.append(
            [minutes, f"{run.wall:.0f}", f"{run.megabytes:.0f}", *(f"{e:+.2f}" for e in errors)]
        )
    print_table(
        ["Minutes of MP3", "Seconds", "Peak MB", "Last sentence's start, s", "End, s"], rows
    )


def formats(clips, folder, given):
    clips = clips[::10]
    speech = np.concatenate([np.pad(clip.samples, (0, SAMPLE_RATE)) for clip in clips])
    chain, reference = s2st.Chain("en"), [" ".join(clip.verbatim for clip in clips)]
    files = [media.encode(folder / f"talk{suffix}", speech) for suffix in media.KINDS]
    wers = [f"{word_error_rate(reference, [_heard(file, chain)]):.1f}" for file in files]
    print_table(["", *(suffix[1:] for suffix in media.KINDS)], [["WER", *wers]])


def kills(clips, folder, given):
    as_files(folder / "in", [clip.samples for clip in clips[::2]])

    def run(out, *options):
        arguments = command(folder / "in", folder / out, "--format=txt,srt,json,wav", *options)
        return subprocess.Popen(arguments, stderr=subprocess.DEVNULL)

    def outputs(out):
        return {file.name: file.read_bytes() for file in (folder / out).iterdir() if file.is_file()}

    assert run("calm").wait() == 0
    killed, chance, rows = 0, random.Random(0), []
    for _ in range(20):
        process = run("killed")
        time.sleep(chance.uniform(0.5, 3.2))
        killed += process.poll() is None
        process.kill()
        process.wait()
    done = len(outputs("killed"))
    assert run("killed").wait() == 0
    with closing(DaskCluster(folder)) as cluster:
        doomed, _ = cluster.add_worker("one"), cluster.add_worker("two")
        process = run("dask", "--scheduler", cluster.address)
        while process.poll() is None and len(list(folder.glob("dask/*.txt"))) < 5:
            time.sleep(0.1)
        doomed.kill()
        assert process.wait() == 0
    calm = outputs("calm")
    for out, title in (
        ("killed", f"Killed {killed} times, with {done} outputs made"),
        ("dask", "A Dask worker killed"),
    ):
        found = outputs(out)
        different = [
            name for name in calm.keys() | found.keys() if calm.get(name) != found.get(name)
        ]
        print(out, different, file=sys.stderr)
        rows.append([title, f"{len(different)} of {len(calm)}"])
    print_table(["Run", "Outputs that differ in any byte"], rows)


def cluster_client(clips, folder, given):
    """What stays on the computer that runs the command, beyond its start."""
    clips = clips[::4]
    as_files(folder / "in", [clip.samples for clip in clips])
    with closing(DaskCluster(folder)) as cluster:
        cluster.add_worker("one")
        few, many = (
            measure(
                *command(
                    folder / n, folder / f"{n}-far", "--format=srt", "--scheduler", cluster.address
                )
            )
            for n in ("warm", "in")
        )
    seconds = sum(clip.seconds for clip in clips) - sum(
        soundfile.info(f).duration for f in folder.glob("warm/*.flac")
    )
    print(
        f"With a cluster, the command takes {(many.cpu - few.cpu) / seconds:.4f} CPU s a second.\n"
    )


def _heard(file, chain):
    return " ".join(segment.source for segment in chain.stream(file))


PARTS = {
    part.__name__: part
    for part in (against_peer, many_clips, long_file, formats, kills, cluster_client)
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, default=Path("../shared/corpora"))
    parser.add_argument("--split", default="test")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--short-clips", type=int, default=2000)
    parser.add_argument("--minutes", type=int, default=180)
    given = parser.parse_args()
    clips = read_clips(given.corpora / f"librispeech/{given.split}.tsv")
    for name in given.parts:
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            as_files(folder / "warm", [clip.samples for clip in clips[:3]])
            measure(*command(folder / "warm", folder / "warm", "--format=srt"))
            PARTS[name](clips, folder, given)


if __name__ == "__main__":
    main()
