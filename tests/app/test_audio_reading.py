import av
import numpy as np
import pytest
import soundfile

from s2st.audio.decoding import read_header
from s2st.audio.reading import read_audio
from s2st.chain.inputs import as_input
from s2st_asr.recognizer import SAMPLE_RATE
from s2st_models.errors import CutShort, S2stError

SECONDS = 6


def tone(rate):
    return 0.5 * np.sin(2 * np.pi * 440 * np.arange(SECONDS * rate) / rate)


def whole(blocks):
    return np.concatenate(list(blocks))


def assert_is_the_tone(samples):
    assert len(samples) / SAMPLE_RATE == pytest.approx(SECONDS, abs=0.1)
    assert np.abs(np.fft.rfft(samples, SAMPLE_RATE)).argmax() == 440
    assert samples.std() == pytest.approx(0.5 / np.sqrt(2), rel=0.1)


def save(path, rate=44_100, channels=2, subtype=None):
    frames = np.tile(tone(rate)[:, None], channels)
    if path.suffix not in (".m4a", ".mkv"):
        soundfile.write(path, frames, rate, subtype)
        return path
    with av.open(path, "w") as container:
        stream = container.add_stream("aac", rate, layout="stereo")
        frame = av.AudioFrame.from_ndarray(frames.T.astype("f4", order="C"), "fltp", "stereo")
        frame.rate, frame.pts = rate, 0
        container.mux(stream.encode(frame) + stream.encode())
    return path


@pytest.mark.parametrize(
    ("name", "rate", "channels", "subtype"),
    [
        ("a.wav", 16_000, 1, "PCM_16"),
        ("a.wav", 8_000, 1, "ULAW"),
        ("a.wav", 11_025, 2, "PCM_U8"),
        ("a.wav", 96_000, 6, "FLOAT"),
        ("a.flac", 44_100, 2, "PCM_24"),
        ("a.aiff", 22_050, 1, None),
        ("a.ogg", 48_000, 2, "OPUS"),
        ("a.mp3", 44_100, 2, None),
        ("a.m4a", 44_100, 2, None),
        ("-é: x.mkv", 48_000, 2, None),
    ],
)
def test_any_format_rate_and_layout_gives_the_same_sound(tmp_path, name, rate, channels, subtype):
    path = save(tmp_path / name, rate, channels, subtype)
    assert_is_the_tone(whole(read_audio(path)))
    header = read_header(path)
    assert header.seconds == pytest.approx(SECONDS, abs=0.1)
    assert [track.channel_count for track in header.tracks] == [channels]


@pytest.mark.parametrize(
    "samples",
    [
        tone(8000),
        (tone(8000) * 32768).astype(np.int16),
        (tone(8000) * 128 + 128).astype(np.uint8),
        np.stack([tone(8000)] * 2),
        np.stack([tone(8000), -tone(8000)], axis=1),
        np.where(np.arange(SECONDS * 8000) == 5, np.nan, tone(8000)),
    ],
    ids=["floats", "int16", "uint8", "channels first", "opposite phases", "nan"],
)
def test_arrays(samples):
    assert_is_the_tone(whole(as_input(samples, 8000).read(None)))


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.ogg", "a.mp3", "a.mkv"])
def test_a_truncated_file_gives_what_it_has_and_then_says_so(tmp_path, name):
    path, blocks = save(tmp_path / name), []
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 7 // 8])
    with pytest.raises(CutShort, match=f"{name} is cut short"):
        blocks.extend(read_audio(path))
    assert SECONDS / 3 < len(whole(blocks)) / SAMPLE_RATE < SECONDS * 0.9
    assert np.abs(np.fft.rfft(whole(blocks), SAMPLE_RATE)).argmax() == 440


def test_an_m4a_that_has_lost_its_index_is_refused(tmp_path):
    path = save(tmp_path / "a.m4a")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(S2stError, match="is cut short"):
        next(read_audio(path))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot read .*a.wav: No such file"),
        (b"", "a.wav is empty"),
        (b"Dear Sir,\n" * 50, "a.wav is not audio"),
        (b"RIFF" + bytes(100), "a.wav is not audio"),
        (np.random.default_rng(0).bytes(5000), "a.wav is not audio"),
    ],
    ids=["missing", "empty", "text", "bare header", "random"],
)
def test_what_is_not_audio_is_named(tmp_path, content, message):
    if content is not None:
        (tmp_path / "a.wav").write_bytes(content)
    with pytest.raises(S2stError, match=message):
        list(read_audio(tmp_path / "a.wav"))


def test_a_playlist_opens_nothing_that_it_lists(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "other.wav")
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(S2stError, match=r"list\.wav"):
        list(read_audio(tmp_path / "list.wav"))


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.mp3"])
def test_damaged_headers_give_sound_or_a_message(tmp_path, name):
    path, random, refused = save(tmp_path / name, 8000, 1), np.random.default_rng(0), 0
    clean = np.fromfile(path, np.uint8)
    for _ in range(25):
        damaged = clean.copy()
        damaged[random.integers(0, 64, 3)] = random.integers(0, 256, 3)
        damaged.tofile(path)
        try:
            assert np.isfinite(whole(read_audio(path))).all()
        except S2stError as error:
            assert name in str(error)
            refused += 1
    assert refused < 25
