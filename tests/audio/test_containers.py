"""Files as recorders, pipes and `cat` leave them."""

import io

import numpy as np
import pytest
import soundfile

from media_files import create_tone, find_frequency, join_blocks, write_media
from s2st.audio.decoding import measure_duration, read_header
from s2st.audio.reading import read_audio
from s2st.batch.finding import find_inputs
from s2st.chain.inputs import file_input, named_kind
from s2st_asr.recognizer import SAMPLE_RATE
from s2st_models.errors import CutShort, S2stError

CODECS = {
    ".wav": "pcm_s16le",
    ".aiff": "pcm_s16be",
    ".caf": "pcm_s16be",
    ".au": "pcm_s16be",
    ".flac": "flac",
    ".mp3": "libmp3lame",
    ".ogg": "libopus",
    ".m4a": "aac",
    ".mka": "flac",
    ".avi": "libmp3lame",
    ".wma": "wmav2",
    ".ts": "mp2",
}


def write_samples(path, samples, rate=SAMPLE_RATE):
    return write_media(path, [{"samples": samples}], CODECS[path.suffix], rate=rate)


class PipeWriter:
    """An output that cannot seek, so a muxer cannot complete its header."""

    def __init__(self, file):
        self.write = file.write


@pytest.mark.parametrize("declared_size", [0, 3200, 3201, 0x7FFFFFFF, 0xFFFFFFFF])
@pytest.mark.parametrize(
    ("suffix", "chunk_id", "byte_order"), [(".wav", b"data", "little"), (".aiff", b"SSND", "big")]
)
def test_stale_size_gives_all_samples(tmp_path, suffix, chunk_id, byte_order, declared_size):
    path = write_samples(tmp_path / f"a{suffix}", create_tone(440))
    expected, data = join_blocks(read_audio(path)), bytearray(path.read_bytes())
    size_offset = data.index(chunk_id) + 4
    data[size_offset : size_offset + 4] = declared_size.to_bytes(4, byte_order)
    data[4:8] = min(size_offset + declared_size, 0xFFFFFFFF).to_bytes(4, byte_order)
    path.write_bytes(data)
    np.testing.assert_array_equal(join_blocks(read_audio(path)), expected)
    assert read_header(path).seconds == 1


def test_stale_rf64_size_gives_all_samples(tmp_path):
    path = tmp_path / "a.wav"
    soundfile.write(path, create_tone(440), SAMPLE_RATE, format="RF64")
    data = path.read_bytes()
    path.write_bytes(data[:20] + bytes(24) + data[44:])
    assert len(join_blocks(read_audio(path))) == SAMPLE_RATE


@pytest.mark.parametrize(
    "trailer",
    [
        b"LIST\x40\0\0\0" + b"x" * 64,
        b"TAG" + b"x" * 125,
        b"ID3\3\0\0\0\0\0\x40" + b"x" * 64,
        bytes(512),
    ],
    ids=["chunk", "ID3v1", "ID3v2", "padding"],
)
def test_metadata_after_wav_samples_is_not_audio(tmp_path, trailer):
    path = write_samples(tmp_path / "a.wav", create_tone(440))
    path.write_bytes(path.read_bytes() + trailer)
    assert len(join_blocks(read_audio(path))) == SAMPLE_RATE


@pytest.mark.parametrize("suffix", [".flac", ".wav", ".aiff", ".mp3", ".ogg", ".avi"])
def test_file_written_to_pipe_is_complete(tmp_path, suffix):
    with (path := tmp_path / f"a{suffix}").open("wb") as file:
        tracks = [{"samples": create_tone(440)}]
        write_media(PipeWriter(file), tracks, CODECS[suffix], format_name=suffix[1:])
    assert measure_duration(path) == pytest.approx(1, abs=0.12)
    assert find_frequency(join_blocks(read_audio(path))) == 440


@pytest.mark.parametrize(
    ("suffix", "second_rate"),
    [(".mp3", 16_000), (".mp3", 44_100), (".ogg", 48_000), (".wav", 8_000), (".flac", 16_000)],
)
def test_concatenated_files_are_read_in_order(tmp_path, suffix, second_rate):
    first = write_samples(tmp_path / f"a{suffix}", create_tone(440, 2))
    second = write_samples(tmp_path / f"b{suffix}", create_tone(880, 2, second_rate), second_rate)
    first.write_bytes(first.read_bytes() + second.read_bytes())
    samples = join_blocks(read_audio(first))
    assert len(samples) / SAMPLE_RATE == pytest.approx(4, abs=0.2)
    assert [find_frequency(half) for half in np.array_split(samples, 2)] == [440, 880]


def test_ogg_chain_may_change_codec_and_channel_count(tmp_path):
    path, vorbis = write_samples(tmp_path / "a.ogg", create_tone(440)), io.BytesIO()
    soundfile.write(vorbis, np.tile(create_tone(880, 1, 22_050)[:, None], 2), 22_050, format="OGG")
    path.write_bytes(path.read_bytes() + vorbis.getvalue())
    halves = np.array_split(join_blocks(read_audio(path)), 2)
    assert [find_frequency(half) for half in halves] == [440, 880]
    assert read_header(path).tracks[0].channel_count == 2


@pytest.mark.parametrize("suffix", [".avi", ".wma", ".caf", ".aiff", ".au"])
def test_truncated_file_raises_after_its_samples(tmp_path, suffix):
    path, blocks = write_samples(tmp_path / f"a{suffix}", create_tone(440, 4)), []
    assert len(join_blocks(read_audio(path))) / SAMPLE_RATE == pytest.approx(4, abs=0.15)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(CutShort, match="is cut short"):
        blocks.extend(read_audio(path))
    assert 1.5 < len(join_blocks(blocks)) / SAMPLE_RATE < 3


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".mp3", ".ogg", ".m4a", ".mka", ".ts"])
def test_span_equals_slice_of_whole_recording(tmp_path, suffix):
    tones = np.concatenate([create_tone(frequency) for frequency in (333, 441, 557, 661, 773)])
    path = write_samples(tmp_path / f"a{suffix}", tones)
    expected = join_blocks(read_audio(path))[40_000:56_000]
    recording = file_input(path, span=(2.5, 3.5))
    np.testing.assert_allclose(join_blocks(recording.read(None)), expected, atol=0.05)
    assert recording.header.seconds == 1
    with pytest.raises(S2stError, match="ends before start=9 s"):
        list(read_audio(path, span=(9, None)))
    with pytest.raises(CutShort, match="ends before end=9 s"):
        list(read_audio(path, span=(4, 9)))


def test_absurd_channel_count_is_refused(tmp_path):
    path = write_samples(tmp_path / "a.caf", create_tone(440, 4))
    data = path.read_bytes()
    path.write_bytes(data[:44] + (50_000).to_bytes(4) + data[48:])
    with pytest.raises(S2stError, match=r"a\.caf"):
        list(read_audio(path))


def test_metadata_in_another_encoding_is_ignored(tmp_path):
    path = write_samples(tmp_path / "a.mka", create_tone(440))
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"L\xe9vf"))
    assert find_frequency(join_blocks(read_audio(path))) == 440


def test_directory_includes_transport_streams_and_unknown_suffixes(tmp_path):
    transport_stream = write_samples(tmp_path / "a.ts", create_tone(440)).read_bytes()
    (tmp_path / "b.m2ts").write_bytes(transport_stream)
    write_samples(tmp_path / "c.ogg", create_tone(440)).rename(tmp_path / "c.ogv")
    write_samples(tmp_path / "d.m4a", create_tone(440)).rename(tmp_path / "voice memo")
    write_media(tmp_path / "photo.heic", [], None, format_name="mp4", video={"codec": "mpeg4"})
    (tmp_path / "script.ts").write_text("const count: number = 1;\n")
    inputs = find_inputs([tmp_path], ["audio"], None, lambda path: False)
    assert [item.path.name for item in inputs] == ["a.ts", "b.m2ts", "c.ogv", "voice memo"]
    assert named_kind(tmp_path / "script.ts") is None
