"""Sound to the default loudspeaker."""

import numpy as np
import soxr

from s2st.audio.devices import choose_device, open_stream
from s2st_models.errors import S2stError
from s2st_tts.voice import Audio


def play(audio: Audio) -> None:
    try:
        device = choose_device(None, "output")
        stream = open_stream(device)
    except S2stError as error:
        raise S2stError(f"{error}, or write a file with --out FILE.wav") from error
    samples = soxr.resample(audio.samples, audio.rate, device.rate)
    try:
        stream.write(np.repeat(samples[:, None], device.channels, axis=1))
        stream.stop()
    finally:
        stream.close()
