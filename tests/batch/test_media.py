"""Containers, channels and videos, with synthesised speech."""

from pathlib import Path

import av
import numpy as np
import pysubs2
import pytest
import soundfile

import media
import s2st
from s2st.audio.reading import read_audio
from s2st_asr.recognizer import SAMPLE_RATE
from synthesised import FIRST, SECOND, pause, said, talk

TINY = {"recognizer": "whisper-tiny"}
VIDEOS = [suffix for suffix, kind in media.KINDS.items() if kind[3]]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def onset(samples):
    return np.flatnonzero(np.abs(samples) > 0.05)[0] / SAMPLE_RATE


@pytest.mark.parametrize("suffix", media.KINDS)
def test_every_container_gives_the_sound_at_its_time(suffix):
    late = 2 * (suffix in VIDEOS and suffix != ".avi")
    path = media.encode(Path(f"-http:año 1{suffix}"), talk(), sound_from=late)
    samples = np.concatenate(list(read_audio(path)))
    assert onset(samples) == pytest.approx(onset(talk()) + late, abs=0.06)
    assert len(samples) / SAMPLE_RATE == pytest.approx(len(talk()) / SAMPLE_RATE + late, abs=0.15)


def test_amr_is_read():
    frame = b"\x3c" + bytes(31)  # 20 ms at 12.2 kbit/s; PyAV has no encoder
    Path("a.amr").write_bytes(
        b"#!AMR\n" + (frame * 40 + b"\x7c" * 10 + frame * 50)
    )  # ten frames of no data
    assert sum(map(len, read_audio(Path("a.amr")))) == 2 * SAMPLE_RATE


def test_a_video_gets_subtitles_and_a_dub_and_its_picture_is_untouched():
    def packets(path, kind, number=0):
        with av.open(f"file:{path}") as container:
            stream = getattr(container.streams, kind)[number]
            found = [packet for packet in container.demux(stream) if packet.size]
            return [(float(one.pts * one.time_base), bytes(one)) for one in found]

    for suffix in VIDEOS:
        media.encode(Path(f"-a:{suffix[1:]}{suffix}"), talk())
    soundfile.write("radio.wav", said(FIRST), SAMPLE_RATE)
    summary = s2st.translate_files(".", "en", "es", out="out", formats="srt,wav,video", **TINY)
    assert [len(one.written) for one in summary.outcomes] == [3] * len(VIDEOS) + [2]
    for one in summary.outcomes[:-1]:
        subtitles, dub, copy = one.written
        assert copy.suffix == one.input.suffix.replace(".avi", ".mkv")
        pictures = [[data for _, data in packets(path, "video")] for path in (one.input, copy)]
        assert pictures[0] == pictures[1]
        cues = [(time, text) for time, text in packets(copy, "subtitles") if len(text) > 2]
        for (time, text), cue in zip(cues, pysubs2.load(subtitles), strict=True):
            assert time == pytest.approx(cue.start / 1000, abs=0.03)
            assert text.endswith(cue.plaintext.encode())
        assert soundfile.info(dub).duration == pytest.approx(len(talk()) / SAMPLE_RATE, abs=0.3)
        with av.open(f"file:{copy}") as container:
            assert [stream.language for stream in container.streams][2:] == ["spa", "spa"]
            loud = (
                f.time for f in container.decode(audio=1) if np.abs(f.to_ndarray()).max() > 0.05
            )
            assert next(loud) == pytest.approx(1, abs=0.3)


def test_each_channel_is_a_speaker_and_one_voice_on_both_is_heard_once():
    first, second = said(FIRST), said(SECOND)
    left = np.concatenate([pause(3), first, pause(4), first])
    right = np.zeros_like(left)
    right[8000 : 8000 + len(second)], right[-len(first) :] = second, first
    soundfile.write("call.wav", np.column_stack([left, right]), SAMPLE_RATE)
    s2st.transcribe_files("call.wav", "en", out=".", formats="txt,vtt", channels="separate", **TINY)
    lines = Path("call.en.txt").read_text().splitlines()
    assert lines[0].startswith("[2] ")
    assert "more water" in lines[0]
    assert lines[1:] == [f"[1] {FIRST}"] * 2
    assert [cue.plaintext for cue in pysubs2.load("call.en.vtt")] == lines


def test_a_truncated_recording_gives_what_it_has_and_says_so_each_time():
    soundfile.write("a.flac", talk(), SAMPLE_RATE)
    Path("a.flac").write_bytes(Path("a.flac").read_bytes()[:-12_000])
    for status in "done", "skipped":
        summary = s2st.transcribe_files("a.flac", "en", out=".", **TINY)
        assert (summary.ok, summary.outcomes[0].status) == (False, status)
        assert "a.flac is cut short" in summary.outcomes[0].fault
    assert Path("a.en.txt").read_text().startswith(FIRST)
    with pytest.warns(UserWarning, match="cut short"):
        assert s2st.transcribe("a.flac", "en", **TINY)[0].text == FIRST
