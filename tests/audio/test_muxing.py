"""The properties of a video that its copy with subtitles must keep."""

from fractions import Fraction

import av
import pytest

from media_files import FRAME_RATE, create_tone, find_frequency, join_blocks, write_media
from s2st.audio.reading import read_audio
from s2st.formats.muxing import add_tracks
from s2st.formats.video import video_suffix

WIDE_PIXELS = Fraction(4, 3)  # 64 x 48 shown as 16:9


def copy_with_subtitles(original):
    path = original.with_name(f"copy{video_suffix(original)}")
    cues = original.with_name("cues")
    is_webm = path.suffix == ".webm"
    cues.write_text(
        "WEBVTT\n\n00:00.100 --> 00:00.900\nHola\n"
        if is_webm
        else "1\n00:00:00,100 --> 00:00:00,900\nHola\n"
    )
    add_tracks(original, cues, None, "es", path)
    return path


def write_video(path, audio_codec, **video):
    return write_media(path, [{"samples": create_tone(440)}], audio_codec, video=video)


def read_audio_delay(path):
    """Return the time of the first audio frame after that of the first video frame."""
    with av.open(path) as video, av.open(path) as audio:
        return next(audio.decode(audio=0)).time - next(video.decode(video=0)).time


def read_aspect_ratio(path):
    with av.open(path) as container:
        stream = container.streams.video[0]
        decoder = stream.codec_context
        return float(stream.sample_aspect_ratio) * decoder.width / decoder.height


@pytest.mark.parametrize("tag", ["hvc1", "hev1"])
def test_hevc_keeps_its_tag(tmp_path, tag):
    options = {"x265-params": "log-level=none", "preset": "ultrafast"}
    original = write_video(
        tmp_path / "a.mp4", "aac", codec="libx265", codec_tag=tag, options=options
    )
    with av.open(copy_with_subtitles(original)) as container:
        assert container.streams.video[0].codec_context.codec_tag == tag


@pytest.mark.parametrize(
    ("name", "video_codec", "audio_codec"),
    [("a.wmv", "wmv2", "wmav2"), ("a.wmv", "msmpeg4", "wmav1"), ("a.flv", "flv", "aac")],
)
def test_codecs_that_matroska_lacks_are_transcoded(tmp_path, name, video_codec, audio_codec):
    original = write_video(tmp_path / name, audio_codec, codec=video_codec)
    copy = copy_with_subtitles(original)
    with av.open(copy) as container:
        frames = list(container.decode(video=0))
        assert len(container.streams.subtitles) == 1
    assert len(frames) == FRAME_RATE
    assert frames[-1].time - frames[0].time == pytest.approx(24 / FRAME_RATE, abs=0.002)
    assert frames[20].to_ndarray(format="rgb24").mean() == pytest.approx(200, abs=4)
    assert find_frequency(join_blocks(read_audio(copy))) == 440
    assert read_audio_delay(copy) == pytest.approx(read_audio_delay(original), abs=0.002)


@pytest.mark.parametrize(
    ("name", "video_codec", "audio_codec"),
    [("a.mp4", "libx264", "aac"), ("a.wmv", "wmv2", "wmav2"), ("a.avi", "mpeg4", "mp2")],
)
def test_anamorphic_video_keeps_its_aspect_ratio(tmp_path, name, video_codec, audio_codec):
    video = {"codec": video_codec, "sample_aspect_ratio": WIDE_PIXELS}
    original = write_video(tmp_path / name, audio_codec, **video)
    assert read_aspect_ratio(copy_with_subtitles(original)) == pytest.approx(16 / 9)


@pytest.mark.parametrize("name", ["a.mp4", "a.3gp"])
def test_aspect_ratio_stored_only_in_container_is_kept(tmp_path, name):
    square = write_video(tmp_path / "square.mp4", "aac", codec="libx264")
    original = tmp_path / name
    with av.open(square) as source, av.open(original, "w", "mp4") as container:
        streams = [container.add_stream_from_template(stream) for stream in source.streams]
        streams[0].codec_context.sample_aspect_ratio = WIDE_PIXELS
        for packet in filter(lambda packet: packet.size, source.demux()):
            packet.stream = streams[packet.stream.index]
            container.mux(packet)
    copy = copy_with_subtitles(original)
    assert read_aspect_ratio(copy) == pytest.approx(16 / 9)
    with av.open(copy) as container:
        assert "title" not in container.streams.video[0].metadata
        assert len(list(container.decode(video=0))) == FRAME_RATE
