"""Audio in memory and in streams, and the lifetime of `Chain` and `Interpreter`."""

import array
import ast
import io
import logging
import os
import subprocess
import sys
import threading
from importlib.resources import files

import av
import numpy as np
import pytest

import s2st
from media_files import create_tone, join_blocks, write_media
from s2st.chain.inputs import create_audio_input
from s2st_asr.recognizer import SAMPLE_RATE
from s2st_models import progress
from synthesised import SECOND, pause, said

TONE = create_tone(440, 0.96)
PCM = (TONE * 32768).astype("<i2")
STEREO = np.column_stack([PCM, PCM])


class UploadStream:
    """A file object that cannot seek."""

    def __init__(self, data):
        self.read = io.BytesIO(data).read


def split_blocks(samples, size=960):
    return [samples[start : start + size] for start in range(0, len(samples), size)]


def encode_file(format_name, codec, samples=TONE):
    return write_media(io.BytesIO(), [{"samples": samples}], codec, format_name=format_name)


def create_frame(samples):
    frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), "s16", "stereo")
    frame.rate = SAMPLE_RATE
    return frame


RAW_FORMS = {
    "array": lambda: PCM,
    "list": lambda: TONE.tolist(),
    "list of frames": lambda: STEREO.tolist(),
    "array.array": lambda: array.array("h", PCM.tolist()),
    "reshaped to blocks": lambda: PCM.reshape(-1, 960),
    "unscaled floats": lambda: PCM.astype(np.float32),
    "16 bits in int32": lambda: split_blocks(PCM.astype(np.int32)),
    "16 bits in int64": lambda: PCM.astype(np.int64),
    "24 bits in int32": lambda: split_blocks((TONE * 2**23).astype(np.int32)),
    "full-scale int32": lambda: split_blocks(PCM.astype(np.int32) << 16),
    "(1, frames) blocks": lambda: (block[None] for block in split_blocks(PCM)),
    "planar blocks": lambda: (block.T for block in split_blocks(STEREO, len(PCM) - 1)),
    "interleaved blocks": lambda: split_blocks(STEREO, len(PCM) - 1),
    "bytes": PCM.tobytes,
    "file object": lambda: io.BytesIO(PCM.tobytes()),
    "pipe": lambda: UploadStream(PCM.tobytes()),
    "odd-sized bytes": lambda: iter(split_blocks(PCM.tobytes(), 333)),
    "bytearrays": lambda: split_blocks(bytearray(PCM.tobytes())),
    "memoryviews": lambda: split_blocks(memoryview(PCM.tobytes())),
    "typed memoryviews": lambda: split_blocks(memoryview(TONE)),
}
SELF_DESCRIBING_FORMS = {
    "Audio": lambda: s2st.Audio(TONE, SAMPLE_RATE),
    "Audio blocks": lambda: [s2st.Audio(block, SAMPLE_RATE) for block in split_blocks(TONE)],
    "PyAV frames": lambda: map(create_frame, split_blocks(STEREO)),
    "WAV bytes": lambda: encode_file("wav", "pcm_s16le").getvalue(),
    "FLAC file at its end": lambda: encode_file("flac", "flac"),
    "FLAC pipe": lambda: UploadStream(encode_file("flac", "flac").getvalue()),
    "WAV chunks": lambda: split_blocks(encode_file("wav", "pcm_s16le").getvalue(), 7),
}


@pytest.mark.parametrize("is_live", [False, True])
@pytest.mark.parametrize(
    ("form", "rate"),
    [(form, SAMPLE_RATE) for form in RAW_FORMS]
    + [(form, rate) for form in SELF_DESCRIBING_FORMS for rate in (None, 44_100)],
)
def test_every_form_gives_same_samples(form, rate, is_live):
    audio = (RAW_FORMS | SELF_DESCRIBING_FORMS)[form]()
    samples = join_blocks(create_audio_input(audio, rate, is_live=is_live).read(None))
    np.testing.assert_allclose(samples, TONE, atol=0.001)


def test_mpeg_sync_word_is_told_from_raw_samples():
    encoded = encode_file("adts", "aac").getvalue()
    decoded = join_blocks(create_audio_input(encoded, SAMPLE_RATE).read(None))
    assert len(decoded) / SAMPLE_RATE == pytest.approx(1, abs=0.1)
    raw = encoded[:2] + PCM.tobytes()
    assert len(join_blocks(create_audio_input(raw, SAMPLE_RATE).read(None))) == len(PCM) + 1


@pytest.mark.parametrize(
    ("audio", "rate", "message"),
    [
        (b"", None, "the byte string is empty"),
        (b"", 16_000, "holds no samples"),
        (PCM.tobytes(), None, "the byte string is not audio.*rate="),
        (io.StringIO("RIFF"), None, "open it in mode 'rb'"),
        ([PCM], None, "needs their rate"),
        ([np.zeros((100, 100))], 16_000, "more than 64 channels"),
        ([PCM, "text"], 16_000, "str .* is not audio"),
        (None, 16_000, "NoneType .* is not audio"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_audio_raises(audio, rate, message):
    with pytest.raises(s2st.S2stError, match=message):
        list(create_audio_input(audio, rate).read(None))


@pytest.fixture(scope="module")
def interpreter():
    with s2st.Interpreter("en", "es", recognizer="gmm", jobs=1) as instance:
        yield instance


@pytest.mark.parametrize("use_chain", [False, True])
def test_sentence_in_progress_is_delivered_before_exception(interpreter, use_chain):
    def generate_blocks():
        speech = np.concatenate([pause(0.3), said(SECOND)])  # synthesised
        yield from (block[None] for block in split_blocks(speech))
        raise ConnectionResetError("the caller hung up")

    streamer, segments = interpreter.chains["en"] if use_chain else interpreter, []
    with pytest.raises(ConnectionResetError, match="hung up"):
        segments.extend(streamer.stream(generate_blocks(), SAMPLE_RATE))
    (final,) = [segment for segment in segments if segment.final]
    assert final.end > len(said(SECOND)) / SAMPLE_RATE
    assert final.translation.text


def test_close_stops_threads_and_refuses_use():
    threads_before = set(threading.enumerate())
    with s2st.Chain("en", "es", recognizer="gmm", jobs=2) as chain:
        assert list(chain.stream(pause(0.2), SAMPLE_RATE)) == []
        assert set(threading.enumerate()) - threads_before
    assert not set(threading.enumerate()) - threads_before
    chain.close()
    for given in ["Hello."], pause(0.2):
        with pytest.raises(s2st.S2stError, match="this Chain is closed"):
            list(chain.stream(given, SAMPLE_RATE))


def test_closed_interpreter_refuses_use():
    with s2st.Interpreter("en", "es", recognizer="gmm", jobs=1) as interpreter:
        pass
    with pytest.raises(s2st.S2stError, match="this Interpreter is closed"):
        interpreter.stream([], SAMPLE_RATE)


FORK_SCRIPT = """
import os, signal, sys, s2st
chain = s2st.Chain("en", recognizer="whisper-tiny", jobs=2)
def print_transcript():
    print(*(segment.text for segment in chain.stream(sys.argv[1])), flush=True)
print_transcript()
if not (pid := os.fork()):
    signal.alarm(120)
    print_transcript()
    sys.exit()
sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_used_chain_works_and_exits_in_forked_child(tmp_path):
    speech = np.concatenate([pause(0.3), said(SECOND), pause(0.3)])
    path = write_media(tmp_path / "a.wav", [{"samples": speech}], "pcm_s16le")
    command = [sys.executable, "-c", FORK_SCRIPT, path]
    parent, child = subprocess.check_output(command, text=True).splitlines()
    assert child == parent
    assert "more water" in child


def test_notices_are_logged_at_level_of_prefix(caplog):
    reporter = progress.LoggingReporter()
    with caplog.at_level(logging.INFO, "s2st"):
        for message in "error: 100% lost", "warning: a: b", "a.mkv: fine":
            reporter.notice(message)
    assert caplog.record_tuples == [
        ("s2st", logging.ERROR, "100% lost"),
        ("s2st", logging.WARNING, "a: b"),
        ("s2st", logging.INFO, "a.mkv: fine"),
    ]


def test_type_stub_matches_lazy_exports():
    stub = ast.parse((files("s2st") / "__init__.pyi").read_text())
    modules = {alias.asname: node.module for node in stub.body for alias in node.names}
    assert modules == s2st._HOMES
    assert all(getattr(s2st, name) for name in s2st.__all__)
    for package in "s2st", "s2st_asr", "s2st_mt", "s2st_tts", "s2st_models":
        assert (files(package) / "py.typed").is_file()


def test_repeated_words_option_uses_both_lists(tmp_path, capsys):
    from s2st.commands import app

    arguments = ["translate", str(tmp_path / "a.txt"), "--from", "en", "--to", "es"]
    (tmp_path / "a.txt").write_text("The house is near the station.\n")
    for term, translation in ("house", "choza"), ("station", "parada"):
        (tmp_path / f"{term}.csv").write_text(f"en,es\n{term},{translation}\n")
        arguments += ["--words", str(tmp_path / f"{term}.csv")]
    app(arguments, standalone_mode=False)
    assert {"choza", "parada."} <= set(capsys.readouterr().out.split())
