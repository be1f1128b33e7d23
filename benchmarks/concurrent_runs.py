"""Concurrent batches into one directory, with colliding names and random kills, then resumed.

Every run has its own directory of one-line texts, and all directories have the same file names.
Each text has a unique number, which identifies its outputs. A run sends itself SIGKILL just before
a randomly chosen file operation, so that kills also land between a ledger entry and a rename.
"""

import argparse
import json
import multiprocessing
import os
import random
import signal
import sys
import tempfile
from collections import Counter
from pathlib import Path

import s2st

FORMATS = ("txt", "json")
FILE_EVENTS = {"open", "os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod"}
EVENTS_PER_INPUT = 15  # fewer than one input takes, so that most kills land before a run ends


def write_inputs(directory, run_count, file_count):
    """Return the input directories, and the lines of their files."""
    input_directories, lines = [directory / f"in{index}" for index in range(run_count)], []
    for input_directory in input_directories:
        input_directory.mkdir()
        for file_index in range(file_count):
            lines.append(f"I have {100 + len(lines)} dogs.")
            (input_directory / f"{file_index}.txt").write_text(f"{lines[-1]}\n")
    return input_directories, lines


def run_batch(input_directory, output_directory, barrier, kill_at_event):
    event_count = 0

    def count_event(event, arguments):
        nonlocal event_count
        if event in FILE_EVENTS and str(arguments[0]).startswith(str(output_directory)):
            event_count += 1
            if event_count == kill_at_event:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(count_event)
    barrier.wait()
    summary = s2st.translate_files(
        input_directory, "en", "es", out=output_directory, formats=FORMATS, jobs=1
    )
    sys.exit(not summary.ok)


def run_concurrently(input_directories, output_directory, kill_events):
    """Return the exit codes. Forked processes share the imports and start at the same moment."""
    context = multiprocessing.get_context("fork")
    barrier = context.Barrier(len(input_directories))
    processes = [
        context.Process(target=run_batch, args=(directory, output_directory, barrier, event))
        for directory, event in zip(input_directories, kill_events, strict=True)
    ]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    return [process.exitcode for process in processes]


def count_complete_outputs(output_directory, expected_translations):
    """Count by source line the stems whose text and JSON both have its expected translation."""
    counts = Counter()
    for json_path in output_directory.glob("*.es.json"):
        (segment,) = json.loads(json_path.read_text("utf-8"))["segments"]
        expected, text_path = (
            expected_translations[segment["source"]],
            json_path.with_suffix(".txt"),
        )
        if segment["text"] == expected and text_path.exists():
            counts[segment["source"]] += text_path.read_text("utf-8") == f"{expected}\n"
    return counts


def run_trial(directory, seed, run_count=8, file_count=10, kill_round_count=3):
    """Return the counts of one trial: `kill_round_count` rounds with kills, then one without."""
    generator, output_directory = random.Random(seed), directory / "out"
    input_directories, lines = write_inputs(directory, run_count, file_count)
    segments = s2st.translate(lines, "en", "es", jobs=1)  # also loads the kernels before the forks
    expected_translations = {segment.source: segment.text for segment in segments}
    exit_codes = []
    for _ in range(kill_round_count):
        events = [generator.randint(1, EVENTS_PER_INPUT * file_count) for _ in range(run_count)]
        exit_codes += run_concurrently(input_directories, output_directory, events)
    exit_codes += run_concurrently(input_directories, output_directory, [None] * run_count)
    counts = count_complete_outputs(output_directory, expected_translations)
    file_names = [path.name for path in output_directory.rglob("*") if path.is_file()]
    return {
        "inputs": len(lines),
        "kills": exit_codes.count(-signal.SIGKILL),
        "failed runs": sum(code > 0 for code in exit_codes),
        "inputs without output": sum(not counts[line] for line in lines),
        "inputs with several outputs": sum(counts[line] > 1 for line in lines),
        "stray files": len(file_names) - len(FORMATS) * counts.total() - 1,  # 1 for the ledger
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=10)
    totals = Counter()
    for seed in range(parser.parse_args().trials):
        with tempfile.TemporaryDirectory() as directory:
            totals.update(run_trial(Path(directory).resolve(), seed))
    for name, total in totals.items():
        print(f"{name:<28}{total:>6,}")


if __name__ == "__main__":
    main()
