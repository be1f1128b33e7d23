"""The helper process that owns pyttsx3, which prints, keeps global state and can hang.

It writes the system's voices as one line of JSON, then answers each request line
`[voice, text, speed, path]` with whether the file was written.
"""

import json
import locale
import os
import sys
import threading
from collections.abc import Callable
from typing import Any

WORDS_PER_MINUTE = 165  # pyttsx3's 200 is too fast for a listener who is new to the voice


def serve_requests() -> None:
    reply_stream = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)

    def send_reply(reply: object) -> None:
        print(json.dumps(reply), file=reply_stream)

    if sys.platform in ("darwin", "win32"):
        _serve_system_voices(send_reply)
    else:
        _serve_espeak(send_reply)


def _serve_system_voices(send_reply: Callable[[object], None]) -> None:
    """Answer all requests with one engine: SAPI5 on Windows, NSSpeechSynthesizer on macOS."""
    if sys.platform == "win32":
        from pyttsx3.drivers import sapi5

        sapi5.SAPI5Driver._toVoice = staticmethod(_describe_sapi5_voice)
    engine = _create_engine()
    default_voice_id = engine.getProperty("voice")
    # The client takes the first voice of a language, which should be the user's own choice.
    send_reply(sorted(_list_voices(engine), key=lambda voice: voice[0] != default_voice_id))
    for request in sys.stdin:
        send_reply(_save_speech(engine, *json.loads(request)))


def _describe_sapi5_voice(token: Any) -> Any:
    """Return the pyttsx3 `Voice` of a SAPI5 `token`.

    pyttsx3's own version raises on a list of language IDs such as "409;9", and then lists no voice.
    """
    from pyttsx3.voice import Voice

    language_id = int(token.GetAttribute("Language").split(";")[0], 16)
    return Voice(token.Id, token.GetDescription(), [locale.windows_locale.get(language_id, "")])


def _serve_espeak(send_reply: Callable[[object], None]) -> None:
    """Answer each request in a new process, since eSpeak's output depends on all earlier input.

    Each process is forked and initialised before its request arrives.
    """
    # eSpeak connects to the sound server, which may be remote, even though it only writes files.
    os.environ["PULSE_SERVER"] = f"unix:{os.devnull}"
    from pyttsx3.drivers import _espeak, espeak

    # pyttsx3 has no setting for [[phonemes]], but passes this flag with every text.
    _espeak.ENDPAUSE |= _espeak.PHONEMES
    # runAndWait stops the driver as it starts, which can cancel the voice's settings.
    espeak.EspeakDriver.stop = lambda driver: None
    succeeded = _run_in_child(lambda engine: send_reply(_list_voices(engine)))
    while succeeded:
        succeeded = _run_in_child(
            lambda engine: send_reply(_save_speech(engine, *json.loads(input())))
        )


def _run_in_child(function: Callable[[Any], None]) -> bool:
    """Call `function` with a new engine in a forked process; return whether it succeeded."""
    if child_pid := os.fork():
        return os.waitpid(child_pid, 0)[1] == 0
    try:
        function(_create_engine())
        os._exit(0)
    finally:
        os._exit(1)


def _create_engine() -> Any:
    import pyttsx3

    return pyttsx3.init()


def _list_voices(engine: Any) -> list[list[str]]:
    """Return the ID, name and language tag (or "") of each voice of `engine`."""
    return [
        [voice.id, voice.name, str(next(iter(voice.languages), None) or "")]
        for voice in engine.getProperty("voices")
    ]


def _save_speech(engine: Any, voice_id: str, text: str, speed: float, path: str) -> bool:
    """Synthesise `text` into the file `path`; return whether the driver completed it."""
    outcomes: list[bool] = []
    finished = threading.Event()

    def record_outcome(completed: bool = False, **details: Any) -> None:
        outcomes.append(completed)
        finished.set()

    listeners = [engine.connect(topic, record_outcome) for topic in ("finished-utterance", "error")]
    # Only a new engine queues commands until its loop runs. After one runAndWait it executes them
    # at once, and on macOS the next loop then cancels the utterance as it starts.
    engine.proxy.setBusy(True)
    engine.setProperty("voice", voice_id)
    engine.setProperty("rate", round(WORDS_PER_MINUTE * speed))
    engine.save_to_file(text, path)
    engine.runAndWait()
    if engine.driver_name == "espeak":
        finished.wait()  # eSpeak works in a thread, which runAndWait does not always wait for
    elif engine.driver_name == "sapi5":
        outcomes.append(True)  # SAPI5 writes synchronously, and reports only errors
    for listener in listeners:
        engine.disconnect(listener)
    return bool(outcomes) and all(outcomes)


if __name__ == "__main__":
    serve_requests()
