"""Mixing channels to mono without cancelling speech or burying it in other channels' noise."""

from collections.abc import Iterable, Iterator

import numpy as np

from s2st_asr.recognizer import HOP, SAMPLE_RATE
from s2st_models.arrays import BoolArray, FloatArray

INVERTED_CORRELATION = -0.5  # a channel below this correlation has inverted polarity

# Surround audio is mixed in cells, from windows with context on both sides; all in samples.
CELL_SIZE = SAMPLE_RATE // 2
WINDOW_SIZE, CONTEXT_SIZE = 60 * CELL_SIZE, 6 * CELL_SIZE
SPEECH_MARGIN = SAMPLE_RATE // 4  # around a frame of likely speech, for weak first and last sounds
FADE_SIZE = SAMPLE_RATE // 50
MAX_DELAY = SAMPLE_RATE // 20  # between two copies of one voice
MIN_COPY_CORRELATION = 0.11  # independent voices stayed below this on development speech
WHITENING_EXPONENT = 0.65  # 0 lets similar pitches correlate; 1 gives noise-only bins full weight
MIN_NEW_VOICE_SNR = 2.0  # power over the noise floor at which a channel stops counting as a copy
CENTER_PREFERENCE = 4.0  # power ratio by which another copy's SNR must exceed the centre's
NOISE_PERCENTILE, MIN_NOISE_RATIO = 10, 1e-4  # the noise floor is at least -40 dB of the window


def average_channels(blocks: Iterable[FloatArray], channel_count: int) -> Iterator[FloatArray]:
    """Average (frames, channels) blocks, after inverting channels that would cancel the loudest."""
    products = np.zeros((channel_count, channel_count))
    for block in blocks:
        products += block.T.astype(np.float64) @ block
        power = products.diagonal()
        loudest_index = power.argmax()
        threshold = INVERTED_CORRELATION * np.sqrt(power * power[loudest_index])
        signs = np.where(products[loudest_index] < threshold, -1, 1).astype(np.float32)
        yield block @ signs / channel_count


def mix_surround(blocks: Iterable[FloatArray], center_index: int) -> Iterator[FloatArray]:
    """Mix (frames, channels) blocks at `SAMPLE_RATE` from the channels that contain speech.

    Where none does, the centre channel is used. A voice that is in several channels is taken
    from the one with the best signal-to-noise ratio.
    """
    pending: list[FloatArray] = []
    pending_size = start = 0  # `start` samples of `pending` are context that was already mixed
    for block in blocks:
        pending.append(block)
        pending_size += len(block)
        while pending_size >= start + WINDOW_SIZE + CONTEXT_SIZE:
            samples, stop = np.concatenate(pending), start + WINDOW_SIZE
            yield _mix_window(samples[: stop + CONTEXT_SIZE], center_index)[start:stop]
            pending, start = [samples[stop - CONTEXT_SIZE :]], CONTEXT_SIZE
            pending_size = len(pending[0])
    if pending_size > start:
        yield _mix_window(np.concatenate(pending), center_index)[start:]


def _mix_window(samples: FloatArray, center_index: int) -> FloatArray:
    padded = np.pad(samples, ((0, -len(samples) % CELL_SIZE), (0, 0)))
    channels = np.ascontiguousarray(padded.T)
    cells = channels.reshape(len(channels), -1, CELL_SIZE)  # (channels, cells, samples)
    in_segment, has_speech = np.stack([_detect_speech(channel) for channel in channels], axis=1)
    has_speech[center_index] = in_segment[center_index]
    extended = np.pad(channels, ((0, 0), (CELL_SIZE // 2, CELL_SIZE // 2)))
    snr = np.maximum(_estimate_snr(cells, samples), 1)
    is_near_noise = snr < MIN_NEW_VOICE_SNR
    is_copy = np.zeros(len(channels), bool)
    snr[center_index] *= CENTER_PREFERENCE
    gains = np.zeros(has_speech.shape, np.float32)
    for cell_index in range(cells.shape[1]):
        selected: list[int] = []
        # Half a cell on either side identifies a copy even where its speech starts or ends.
        excerpts = extended[:, cell_index * CELL_SIZE : (cell_index + 2) * CELL_SIZE]
        ranking = np.argsort(-snr[:, cell_index], kind="stable")
        # The detector's decision outlasts a noisy copy, so the copy flag must outlast it too.
        is_copy &= is_near_noise[:, cell_index] & has_speech[:, cell_index]
        for index in ranking:
            if has_speech[index, cell_index] and not is_copy[index]:
                is_copy[index] = any(_is_copy(excerpts[index], excerpts[n]) for n in selected)
                if not is_copy[index]:
                    selected.append(index)
        # Faint speech is followed in the best channel alone: segments also trail through noise.
        faint = [index for index in ranking if in_segment[index, cell_index]]
        gains[selected or faint[:1] or [center_index], cell_index] = 1
    cell_starts = np.arange(cells.shape[1]) * CELL_SIZE
    knots = np.stack([cell_starts + FADE_SIZE // 2, cell_starts + CELL_SIZE - FADE_SIZE // 2], 1)
    mixed, sample_indices = np.zeros(len(padded), np.float32), np.arange(len(padded))
    for channel, channel_gains in zip(channels, gains, strict=True):
        if channel_gains.any():
            mixed += channel * np.interp(sample_indices, knots.ravel(), channel_gains.repeat(2))
    return mixed[: len(samples)]


def _detect_speech(channel: FloatArray) -> BoolArray:
    """Return (2, cells): whether each cell is in a speech segment, and is near likely speech."""
    from s2st_asr.segmentation import segment
    from s2st_asr.voicing import LIKELY

    flags = np.zeros((2, len(channel)), bool)
    for speech in segment([channel] if channel.any() else []):
        start = round(speech.start * SAMPLE_RATE)
        flags[0, start : start + len(speech.samples)] = True
        assert speech.probabilities is not None
        for offset in start + HOP * np.flatnonzero(speech.probabilities > LIKELY):
            flags[1, max(offset - SPEECH_MARGIN, 0) : offset + SPEECH_MARGIN] = True
    return np.asarray(flags.reshape(2, -1, CELL_SIZE).any(axis=2))


def _estimate_snr(cells: FloatArray, samples: FloatArray) -> FloatArray:
    """Return each cell's power over its channel's noise floor in `samples`."""
    frame_count = max(len(samples) // FADE_SIZE, 1)
    frame_power = np.square(cells).reshape(len(cells), -1, FADE_SIZE).mean(axis=2)[:, :frame_count]
    min_noise = MIN_NOISE_RATIO * frame_power.mean(axis=1).max() + np.finfo(np.float32).tiny
    noise = np.maximum(np.percentile(frame_power, NOISE_PERCENTILE, axis=1), min_noise)
    return np.square(cells).mean(axis=2) / noise[:, None]


def _is_copy(first: FloatArray, second: FloatArray) -> bool:
    """Compare two excerpts by the peak of their partly whitened cross-correlation (GCC-PHAT-β)."""
    spectra = np.fft.rfft(np.stack([first, second]) * np.hanning(len(first)))
    spectra /= np.abs(spectra) ** WHITENING_EXPONENT + 1e-20
    correlation = np.fft.irfft(spectra[0] * spectra[1].conj())
    peak = np.abs(np.concatenate([correlation[:MAX_DELAY], correlation[-MAX_DELAY:]])).max()
    return bool(peak > MIN_COPY_CORRELATION * np.linalg.norm(np.fft.irfft(spectra), axis=1).prod())
