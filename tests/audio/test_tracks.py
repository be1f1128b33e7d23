"""Selection of tracks, channels and devices."""

import logging
from types import SimpleNamespace

import numpy as np
import pytest
from av.stream import Disposition

import s2st
from media_files import create_tone, find_frequency, join_blocks, write_media
from s2st.audio import devices, downmix
from s2st.audio.decoding import measure_duration
from s2st.audio.duplex import Duplex
from s2st.audio.reading import read_audio
from s2st.chain.inputs import as_input
from s2st.chain.selection import select_audio
from s2st_asr.recognizer import SAMPLE_RATE
from synthesised import FIRST, SECOND, pause, said

DEFAULT, COMMENTARY = Disposition.default.value, Disposition.comment.value


def write_tracks(path, *tracks):
    """Track N holds a tone of N * 100 Hz."""
    numbered = [{"samples": create_tone(100 * n)} | track for n, track in enumerate(tracks, 1)]
    return write_media(path, numbered, "pcm_s16le")


def read_frequencies(given, language, track=None, separate_channels=False):
    (sources,) = select_audio([as_input(given, SAMPLE_RATE)], language, track, separate_channels)
    return [find_frequency(join_blocks(source.read(None))) for source in sources]


@pytest.mark.parametrize(
    ("tracks", "language", "expected_number"),
    [
        ([{"language": "spa", "disposition": DEFAULT}, {"language": "eng"}], "en", 2),
        ([{"language": "eng"}, {"language": "ger"}], "de", 2),
        ([{"language": "eng"}, {"language": "chi"}], "zh", 2),
        ([{"language": "eng"}, {"language": "nor"}], "nb", 2),
        ([{"language": "cat"}, {"language": "und"}], "es", 2),
        ([{"language": "???"}, {"language": "eng"}], "en", 2),
        ([{"language": "eng", "disposition": COMMENTARY}, {"language": "eng"}], "en", 2),
        ([{"language": "eng"}, {"language": "eng", "disposition": DEFAULT}], "es", 2),
        ([{}, {}], "en", 1),
    ],
)
def test_track_is_chosen_by_language(tmp_path, caplog, tracks, language, expected_number):
    path = write_tracks(tmp_path / "a.mka", *tracks)
    with caplog.at_level(logging.INFO, "s2st"):
        assert read_frequencies(path, language) == [100 * expected_number]
    (message,) = caplog.messages
    assert f"using audio track {expected_number}" in message
    assert f"skipping {3 - expected_number}" in message
    assert read_frequencies(path.read_bytes(), language) == [100 * expected_number]
    assert find_frequency(join_blocks(read_audio(path, language=language))) == 100 * expected_number


def test_track_number_overrides_language(tmp_path, caplog):
    path = write_tracks(tmp_path / "a.mka", {"language": "eng"}, {"language": "spa"})
    with caplog.at_level(logging.INFO, "s2st"):
        assert read_frequencies(path, "en", track=2) == [200]
    assert not caplog.records
    with pytest.raises(s2st.S2stError, match=r"no readable audio track 3; .* 1 \(eng\), 2 \(spa\)"):
        read_frequencies(path, "en", track=3)
    with pytest.raises(s2st.S2stError, match="the array has no readable audio track 2"):
        read_frequencies(create_tone(100), "en", track=2)
    with pytest.raises(s2st.S2stError, match="track cannot be 0"):
        s2st.Chain("en", track=0)


def test_track_number_is_in_chain_settings():
    assert s2st.Chain("en", track=2).settings != s2st.Chain("en").settings


def test_separate_channels_cover_all_tracks_in_language(tmp_path):
    stereo = np.column_stack([create_tone(500), create_tone(600)])
    tracks = {}, {"language": "spa"}, {"samples": stereo, "layout": "stereo", "language": "eng"}
    path = write_tracks(tmp_path / "a.mka", *tracks)
    assert read_frequencies(path, "en", separate_channels=True) == [100, 500, 600]
    assert read_frequencies(path, "en", track=3, separate_channels=True) == [500, 600]
    assert read_frequencies(stereo, "en", separate_channels=True) == [500, 600]


def test_duration_is_that_of_longest_track(tmp_path):
    path = write_tracks(tmp_path / "a.mka", {}, {"samples": create_tone(200, 3)})
    assert measure_duration(path) == pytest.approx(3, abs=0.01)


@pytest.mark.parametrize(
    ("name", "layout", "center_index", "other_index"),
    [("a.wav", "5.1", 2, 4), ("a.flac", "7.1", 2, 7), ("a.wav", "3.0", 2, 0)],
)
def test_surround_mix_keeps_speech_of_any_channel_without_noise(
    tmp_path, monkeypatch, name, layout, center_index, other_index
):
    monkeypatch.setattr(downmix, "WINDOW_SIZE", 4 * downmix.CELL_SIZE)
    monkeypatch.setattr(downmix, "CONTEXT_SIZE", 2 * downmix.CELL_SIZE)
    first, second = said(FIRST) / 2, said(SECOND) / 2  # synthesised
    dialogue = np.concatenate([pause(0.3), first, pause(1), 0 * second, pause(0.3)])
    reply = np.concatenate([pause(0.3), 0 * first, pause(1), second, pause(0.3)])
    channel_count = sum(map(int, layout.split(".")))
    frames = np.random.default_rng(0).normal(0, first.std(), (len(dialogue), channel_count))
    frames[:, center_index], frames[:, other_index] = dialogue, reply
    frames[:, 1] += dialogue / 2  # a noisy copy of the dialogue
    codec = "flac" if name.endswith(".flac") else "pcm_s16le"
    path = write_media(tmp_path / name, [{"samples": frames, "layout": layout}], codec)
    residual = join_blocks(read_audio(path)) - (dialogue + reply)
    assert residual.std() < first.std() / 20  # 26 dB below each channel's noise


def test_surround_mix_keeps_simultaneous_voices():
    first = said(FIRST)
    frames = np.zeros((len(first), 6), np.float32)
    frames[:, 2], frames[:, 5] = (
        first,
        np.resize(said("Necesitamos mucha agua fría.", "es"), len(first)),
    )
    mixed = join_blocks(as_input(frames, SAMPLE_RATE).read(None))
    np.testing.assert_allclose(mixed, frames.sum(axis=1), atol=0.001)


@pytest.fixture
def device_names(monkeypatch):
    """The names of a mocked PortAudio's microphones; opening one returns its number."""
    names = ["Built-in", "USB Audio", "USB Audio"]
    capabilities = {"max_input_channels": 1, "max_output_channels": 0, "default_samplerate": 16_000}
    library = SimpleNamespace(
        default=SimpleNamespace(device={"input": 0}),
        query_devices=lambda: [
            {"index": index, "name": name} | capabilities for index, name in enumerate(names)
        ],
    )
    monkeypatch.setattr(devices, "portaudio", lambda: library)
    return names


def test_device_number_selects_among_equal_names_after_reconnection(device_names, monkeypatch):
    opened_numbers = []
    monkeypatch.setattr(
        "s2st.audio.duplex.open_stream", lambda device, **_: opened_numbers.append(device.number)
    )
    duplex = Duplex(devices.choose_device("2", "input"), None)
    duplex.open()
    device_names.pop()
    duplex.microphone.reopen()  # the remaining one is another person's microphone
    device_names[:] = ["Headset", "Built-in", "USB Audio", "USB Audio"]
    duplex.microphone.reopen()
    assert opened_numbers == [2, 3]
