"""`s2st live` and `s2st devices`."""

import json
from contextlib import ExitStack, closing
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option
from typer.core import TyperCommand

from s2st.audio.devices import NOUNS, choose_device, list_devices
from s2st.commands.heap import share_one_heap
from s2st.commands.parameters import From, Jobs, RecognizerName, To, TranslatorBundle, WordsFile
from s2st.live.keys import has_keyboard
from s2st.live.options import HOST, PAUSE, PORT, check_pause
from s2st_models.errors import S2stError
from s2st_models.languages import check_language_code
from s2st_models.progress import notice


def _flag(name: str, text: str) -> Any:
    return Option(name, help=text)


class LiveCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Typer has no option whose value may be left out."""
        bare = (
            f"--serve={PORT}" if word == "--serve" and following.startswith("-") else word
            for word, following in zip(args, [*args[1:], "-"], strict=False)
        )
        return super().parse_args(ctx, list(bare))


def live(
    source: From,
    target: To,
    input_device: Annotated[
        str | None, Option(metavar="D", help="A number or part of a name from `s2st devices`.")
    ] = None,
    output_device: Annotated[str | None, Option(metavar="D", help="The same, to speak.")] = None,
    serve: Annotated[
        int | None,
        Option(metavar="[PORT]", min=0, max=65535, help=f"Serve captions.  [default port: {PORT}]"),
    ] = None,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Serve here; 0.0.0.0 lets the whole network read.")
    ] = HOST,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Keep the transcript, translation and subtitles.")
    ] = None,
    pause: Annotated[
        float, Option(metavar="SECONDS", help="The silence that ends a sentence.")
    ] = PAUSE,
    both_ways: Annotated[bool, _flag("--both-ways", "Translate either into the other.")] = False,
    push_to_talk: Annotated[bool, _flag("--push-to-talk", "Listen after the space bar.")] = False,
    take_turns: Annotated[
        bool, _flag("--take-turns", "Speak only in pauses, and do not listen meanwhile.")
    ] = False,
    recognizer: RecognizerName = None,
    translator: TranslatorBundle = None,
    back_translator: Annotated[
        Path | None, Option(metavar="BUNDLE", help="With --both-ways, one for the way back.")
    ] = None,
    voice: Annotated[
        str | None, Option(metavar="NAME", help="A system or Piper voice; none for captions alone.")
    ] = None,
    back_voice: Annotated[
        str | None, Option(metavar="NAME", help="With --both-ways, one for the way back.")
    ] = None,
    words: WordsFile = None,
    as_json: Annotated[bool, _flag("--json", "Print partial and final results as JSON.")] = False,
    jobs: Jobs = None,
) -> None:
    """Interpret from the microphone to the loudspeaker, until Ctrl-C."""
    source, target = check_language_code(source), check_language_code(target)
    check_pause(pause)
    if push_to_talk and not has_keyboard():
        raise S2stError("--push-to-talk needs a keyboard; run it in a terminal, in the foreground")
    is_silent = (voice or "").lower() == "none"
    microphone = choose_device(input_device, "input")
    try:
        loudspeaker = None if is_silent else choose_device(output_device, "output")
    except S2stError as error:
        raise S2stError(f"{error}; --voice none needs no loudspeaker") from error
    share_one_heap()

    from s2st.audio.duplex import Duplex
    from s2st.live.interpreter import Interpreter
    from s2st.live.record import Record
    from s2st.live.session import Display, Session
    from s2st.voices import load_voice

    with ExitStack() as stack:
        displays: list[Display] = []
        if serve is not None:
            from s2st.live.server import CaptionServer

            server = stack.enter_context(closing(CaptionServer(host, serve, (source, target))))
            displays.append(server)
            notice(f"Captions are at {server.url}")
        interpreter = Interpreter(
            source,
            target,
            pause=pause,
            both_ways=both_ways,
            recognizer=recognizer,
            translator=translator,
            back_translator=back_translator,
            words=words,
            jobs=jobs,
        )
        spoken = {source: (target, voice), target: (source, back_voice)}
        voices = {
            heard: load_voice(*spoken[heard], chain.words)
            for heard, chain in interpreter.chains.items()
            if loudspeaker
        }
        for each in voices.values():
            each.speak("1")  # the first words take longest
        record = out and stack.enter_context(closing(Record(out, (source, target))))
        session = Session(
            interpreter, Duplex(microphone, loudspeaker), voices, push_to_talk, take_turns
        )
        session.run([record, *displays] if record else displays, as_json)
    if record and record.has_failed:
        raise Exit(1)


def devices(as_json: Annotated[bool, _flag("--json", "Print JSON, for scripts.")] = False) -> None:
    """List microphones and loudspeakers."""
    found = list_devices()
    if as_json:
        print(json.dumps(list(map(asdict, found)), indent=2))
        return
    if not found:
        raise S2stError(
            "there is no microphone or loudspeaker; connect one, or start the sound server"
        )
    width = max(len(device.name) for device in found)
    for direction, noun in NOUNS.items():
        print(f"{noun.capitalize()}s")
        for device in (device for device in found if device.direction == direction):
            details = f"{device.rate} Hz, {device.channels} ch{'  (default)' * device.default}"
            print(f"{device.number:4}  {device.name:{width}}  {details}")
