"""wav2vec 2.0 as a source of emission scores, in overlapping windows."""

from collections.abc import Iterator
from itertools import pairwise
from math import ceil
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.lib.stride_tricks import sliding_window_view

from s2st_asr.downloads import report_model_errors
from s2st_asr.hybrid.conversion import CONVOLUTIONS, FILTERS, PROBE, TRANSFORMER
from s2st_models.arrays import FloatArray

HOP, FIELD = 320, 400  # samples between frames, and that one frame sees
PATCH_HOP = 5  # samples between the first layer's patches

WINDOW = 1000  # frames scored at once, at most; attention costs the square of this
CONTEXT = 100  # frames heard on either side of a window
CHUNK = 25  # frames that go through the convolutions at once, within the processor's cache


class Wav2Vec2:
    def __init__(self, folder: Path, threads: int = 1) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4  # failures are raised anyway
        options.enable_mem_pattern = False  # it would keep a plan for every length of input
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        with report_model_errors(folder):
            if _products_saturate(folder / PROBE, options):
                options.add_session_config_entry("session.x64quantprecision", "1")  # exact, slower
            self._convolutions = _open_session(folder / CONVOLUTIONS, options)
            self._transformer = _open_session(folder / TRANSFORMER, options)
            with np.load(folder / FILTERS) as filters:
                self._taps, self._gain = filters["taps"], filters["gain"]
                self._bias = filters["bias"]

    def score(self, samples: FloatArray) -> Iterator[FloatArray]:
        """Blocks of (frames, len(ALPHABET)) log posteriors."""
        frames = _frames_in(samples)
        edges = np.linspace(0, frames, ceil(frames / WINDOW) + 1).astype(int)
        for start, stop in pairwise(edges):
            first = max(start - CONTEXT, 0)
            features = self._features(samples[first * HOP : (stop + CONTEXT) * HOP + FIELD])
            scores = self._transformer.run(None, {"features": features[None]})[0][0]
            yield scores[start - first : stop - first]

    def _features(self, samples: FloatArray) -> FloatArray:
        centred = samples - samples.mean(dtype=np.float64)
        patches = sliding_window_view(centred / max(centred.std(), 1e-12), len(self._taps))
        patches = patches[::PATCH_HOP] - patches[::PATCH_HOP].mean(axis=0)
        # Each filter's output is normalised over time; its variance follows from the patches'.
        variance = (self._taps * (patches.T @ patches @ self._taps)).sum(axis=0) / len(patches)
        filters = self._taps * (self._gain / np.sqrt(variance + 1e-5))
        filters = np.vstack([filters, self._bias], dtype=np.float32)
        patches = np.hstack([patches, np.ones((len(patches), 1))], dtype=np.float32)

        frames, chunks = _frames_in(samples), []
        for start in range(0, frames, CHUNK):
            end = (min(start + CHUNK, frames) - 1) * HOP + FIELD
            chunk = patches[start * HOP // PATCH_HOP : (end - len(self._taps)) // PATCH_HOP + 1]
            chunks += self._convolutions.run(None, {"patches": chunk, "filters": filters})
        return np.concatenate(chunks)


def _open_session(path: Path, options: onnxruntime.SessionOptions) -> onnxruntime.InferenceSession:
    """Load the graph at `path`; the fallback is disabled since it prints to standard output."""
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"], enable_fallback=0)


def _products_saturate(probe: Path, options: onnxruntime.SessionOptions) -> bool:
    """On x86 without VNNI, the fast int8 kernels clip the sum of two large products."""
    session = _open_session(probe, options)
    ones = np.ones(session.get_inputs()[0].shape, np.float32)
    return not np.allclose(session.run(None, {"ones": ones})[0], ones.shape[1])


def _frames_in(samples: FloatArray) -> int:
    return max((len(samples) - FIELD) // HOP + 1, 0)
