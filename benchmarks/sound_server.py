"""A private PulseAudio with a virtual microphone and loudspeaker, and `s2st live` on them."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np

RATE = 16_000
RAW = ["--raw", "--format=float32le", "--channels=1", f"--rate={RATE}"]


def until(condition, seconds, what):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"after {seconds} s, still waiting for {what}")
        time.sleep(0.05)
    return result


class SoundServer:
    def __init__(self, folder):
        self.env = os.environ | {
            "XDG_RUNTIME_DIR": str(folder),
            "PULSE_SERVER": f"unix:{folder}/pulse/native",
            "PULSE_STATE_PATH": str(folder),
            "PULSE_SOURCE": "mic.monitor",
            "PULSE_SINK": "speaker",
            "ALSA_CONFIG_PATH": str(Path(folder, "asound.conf")),  # hides any real devices
        }
        Path(folder, "asound.conf").write_text("pcm.default { type pulse }\n")
        self.children = []
        self.start()

    def start(self):
        # Without rewinds, what is played is not put before sound that a monitor has given out.
        sinks = [f"module-null-sink sink_name={name} norewinds=1" for name in ("mic", "speaker")]
        modules = [
            f"--load={one}" for one in ("module-native-protocol-unix auth-anonymous=1", *sinks)
        ]
        self.server = self.spawn("pulseaudio", "-n", "--exit-idle-time=-1", *modules)
        until(lambda: "speaker" in self.control("list", "short", "sinks"), 30, "PulseAudio")

    def stop(self):
        self.server.terminate()
        self.server.wait()

    def close(self):
        for child in reversed(self.children):
            child.kill()
            child.wait()

    def spawn(self, *command, **pipes):
        quiet = {"stdin": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.children.append(subprocess.Popen(command, env=self.env, **quiet | pipes))
        return self.children[-1]

    def control(self, *words):
        return subprocess.run(
            ["pactl", *words], env=self.env, capture_output=True, text=True
        ).stdout

    def feed_back(self):
        self.control(
            "load-module",
            "module-loopback",
            "source=speaker.monitor",
            "sink=mic",
            "latency_msec=80",
            "adjust_time=0",
        )

    def say(self, samples):
        """Into the microphone; returns when it has been said."""
        player = self.spawn("pacat", "-d", "mic", "--latency-msec=100", *RAW, stdin=subprocess.PIPE)
        player.communicate(samples.astype("<f4").tobytes())


class Recorder:
    """What a virtual device plays. `origin` is the monotonic time of the first sample."""

    def __init__(self, server, sink):
        self.origin, self._data = np.inf, bytearray()
        command = "parec", "-d", f"{sink}.monitor", "--latency-msec=20", *RAW
        self._process = server.spawn(*command, stdout=subprocess.PIPE)
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        while chunk := self._process.stdout.read1():
            self._data += chunk
            self.origin = min(self.origin, time.monotonic() - len(self._data) / 4 / RATE)

    @property
    def samples(self):
        return np.frombuffer(self._data[: len(self._data) // 4 * 4], "<f4")


class Live:
    """The command, once it is listening. `events` and `notices` grow as it runs."""

    def __init__(self, server, *options, **pipes):
        command = sys.executable, "-m", "s2st", "live", "--json", *map(str, options)
        pipes |= {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        self.process, self.events, self.notices = server.spawn(*command, **pipes), [], []
        self._readers = [
            threading.Thread(target=kept.extend, args=[lines], daemon=True)
            for kept, lines in [
                (self.events, map(json.loads, self.process.stdout)),
                (self.notices, self.process.stderr),
            ]
        ]
        for reader in self._readers:
            reader.start()
        self.wait_for("Listening.", 600)

    @property
    def finals(self):
        return [event for event in self.events if event["final"]]

    def wait_for(self, text, seconds=30):
        def found():
            assert self.process.poll() is None, self.notices
            return next((line for line in self.notices if text in line), None)

        return until(found, seconds, text)

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        for reader in self._readers:
            reader.join(60)
        return self.process.wait(10)
