"""`s2st speak`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from s2st.batch.protection import STDIN_DESCRIPTOR, OutputGuard
from s2st.chain.chain import word_list
from s2st.chain.inputs import standard_lines
from s2st.chain.segments import Segment
from s2st.commands.parameters import Overwrite, VoiceName, WordsFile
from s2st.formats.output import write_file
from s2st.formats.writer import Context
from s2st_models.errors import S2stError


def speak(
    text: Annotated[str, Argument(metavar="TEXT", help="What to say, or - for standard input.")],
    language: Annotated[str, Option(metavar="LANG", help="The text's language, such as es.")],
    out: Annotated[
        Path | None, Option(metavar="FILE.wav", help="Write the sound here.  [default: play it]")
    ] = None,
    voice: VoiceName = None,
    words: WordsFile = None,
    overwrite: Overwrite = False,
) -> None:
    """Say a text aloud, or into a file."""
    from s2st.audio.playing import play
    from s2st.voices import load_voice

    if out and out.suffix.lower() != ".wav":
        raise S2stError(f"{out} is not the name of a WAV file; end it in .wav")
    if not text.strip():
        raise S2stError("there is nothing to say; give a text")
    input_files = [*(words or ()), STDIN_DESCRIPTOR if text == "-" else None]
    guard = OutputGuard("speech", [out], input_files, overwrite)
    speaker = load_voice(language, voice, word_list(words, language))
    chunks = standard_lines() if text == "-" else [[text]]
    lines = (line for chunk in chunks for line in chunk if line.strip())
    if out:
        with guard.record_outputs():
            write_file(map(Segment, lines), "wav", out, Context(language, None, voice=speaker))
    else:
        for line in lines:
            play(speaker.speak(line))
