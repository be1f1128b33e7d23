"""`s2st live` on PulseAudio's virtual devices, with real speech played in real time."""

import argparse
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np

from sound_server import RATE, Live, Recorder, SoundServer
from speech_sets import read_clips, word_error_rate
from text_sets import print_table

SETS = {"en": "librispeech/{}.tsv", "es": "spanish-speech/{}.tsv"}
GAP, FRAME = 2.0, RATE // 100
PAGES = """
import selectors, socket, sys
pages = selectors.DefaultSelector()
for _ in range(99):
    page = socket.create_connection(("127.0.0.1", int(sys.argv[1])))
    page.sendall(sys.argv[2].encode())
    pages.register(page, selectors.EVENT_READ)
while all([key.fileobj.recv(65536) for key, _ in pages.select()]):
    pass
"""


def end_of_speech(samples):
    """The last 30 ms that are within 30 dB of the loudest, and well above the background."""
    levels = samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME).std(axis=1)
    is_loud = levels > max(levels.max() / 30, 4 * np.percentile(levels, 10))
    return (np.flatnonzero(np.convolve(is_loud, np.ones(3), "valid") == 3)[-1] + 3) * FRAME


def script(clips, gap):
    """The clips one after another; when each starts, and when its speech ends."""
    pieces = [np.pad(clip.samples.clip(-1, 1), (0, round(gap * RATE))) for clip in clips]
    starts = np.cumsum([0, *map(len, pieces)])[:-1]
    ends = starts + [end_of_speech(clip.samples) for clip in clips]
    return np.concatenate(pieces), starts / RATE, ends / RATE


def first_sound(samples):
    return np.flatnonzero(np.abs(samples) > 0.01)[0] / RATE


def delays(server, clips):
    """For each clip at whose end the loudspeaker is not still busy with an earlier sentence."""
    samples, _, ends = script(clips, GAP)
    microphone, loudspeaker = Recorder(server, "mic"), Recorder(server, "speaker")
    time.sleep(1)
    server.say(samples)
    time.sleep(2)
    began = microphone.origin + first_sound(microphone.samples) - first_sound(samples)
    sounds = loudspeaker.origin + np.flatnonzero(np.abs(loudspeaker.samples) > 0.01) / RATE
    after = np.searchsorted(sounds, began + ends)
    return [
        sounds[n] - end if n < len(sounds) else np.inf
        for n, end in zip(after, began + ends, strict=True)
        if n == 0 or end - sounds[n - 1] > 0.3
    ]


def delay_row(title, server, live, clips, language):
    found = delays(server, clips)
    live.interrupt()
    heard = " ".join(final["source"] for final in live.finals)
    wer = word_error_rate([" ".join(clip.verbatim for clip in clips)], [heard], language)
    print(title, np.round(found, 2), live.notices, file=sys.stderr)
    median, high = np.percentile(found, [50, 95])
    return [title, f"{len(found)} of {len(clips)}", f"{median:.2f}", f"{high:.2f}", f"{wer:.1f}"]


def open_pages(server, live):
    port = int(re.search(r":(\d+)/", live.wait_for("Captions are at"))[1])
    request = f"GET /events HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\n\r\n"
    server.spawn(sys.executable, "-c", PAGES, str(port), request, stdout=subprocess.DEVNULL)
    stalled = socket.socket()
    stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1)
    stalled.connect(("127.0.0.1", port))
    stalled.sendall(request.encode())
    return stalled


def idle_share(server, live, seconds=15):
    def used():
        fields = Path(f"/proc/{live.process.pid}/stat").read_text().rsplit(")", 1)[1].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    before, began = used(), time.monotonic()
    server.say(np.random.default_rng(0).normal(0, 0.001, seconds * RATE))
    return (used() - before) / (time.monotonic() - began)


def feedback_row(server, live, clips):
    """The person goes on talking while the loudspeaker plays; at the end it plays alone."""
    samples, starts, ends = script(clips, gap=1.0)
    server.feed_back()

    time.sleep(1)
    server.say(samples)
    time.sleep(12)
    live.interrupt()
    spans = np.array([[final["start"], final["end"]] for final in live.finals])
    spans += starts[0] + first_sound(clips[0].samples) - spans[0, 0]
    own = sum(not ((start < ends) & (end > starts)).any() for start, end in spans)
    heard = " ".join(final["source"] for final in live.finals)
    wer = word_error_rate([" ".join(clip.verbatim for clip in clips)], [heard])
    print(heard, live.notices, file=sys.stderr)
    return [len(live.finals), own, f"{wer:.1f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, default=Path("../shared/corpora"))
    parser.add_argument("--split", default="test")
    parser.add_argument("--clips", type=int, default=18)
    runs = ["en", "es", "pages", "idle", "feedback"]
    parser.add_argument("--runs", nargs="+", choices=runs, default=runs)
    given, options = parser.parse_known_args()
    rows = []
    for run in given.runs:
        source, target = ("es", "en") if run == "es" else ("en", "es")
        clips = read_clips(given.corpora / SETS[source].format(given.split))
        # By rising length, so that a translation is over before the next is due.
        clips = sorted((clip for clip in clips if clip.seconds < 9), key=lambda clip: clip.seconds)
        clips = [clips[n * len(clips) // given.clips] for n in range(given.clips)]
        with tempfile.TemporaryDirectory() as folder, closing(SoundServer(folder)) as server:
            serve = ["--serve", 0] * (run == "pages")
            live = Live(server, "--from", source, "--to", target, *serve, *options)
            if run == "idle":
                print(
                    f"Listening to a quiet room takes {idle_share(server, live):.1%} of a core.\n"
                )
            elif run == "feedback":
                header = ["Sentences with feedback", "Of them its own", "WER"]
                print_table(header, [feedback_row(server, live, clips[::2])])
            elif run == "pages":
                with open_pages(server, live):
                    rows.append(delay_row("en, 100 pages", server, live, clips, source))
            else:
                rows.append(delay_row(run, server, live, clips, source))
    print_table(["From", "Clips timed", "Median delay, s", "95%, s", "WER"], rows)


if __name__ == "__main__":
    main()
