"""The parameters that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from s2st.chain.chain import Channels

From = Annotated[str, Option("--from", metavar="LANG", help="The input's language, such as en.")]
To = Annotated[str, Option("--to", metavar="LANG", help="The language to translate into.")]
Bundle = Annotated[Path, Option("--out", metavar="BUNDLE", help="The folder to write.")]
Dictionary = Annotated[
    Path | None, Option(metavar="FILE", help="A table of words and their translations.")
]
TargetText = Annotated[
    Path | None, Option("--text", metavar="FILE", help="More text in the target language alone.")
]
TranslatorBundle = Annotated[
    Path | None, Option(metavar="BUNDLE", help="A translator that you trained.")
]
Out = Annotated[
    Path | None,
    Option(metavar="DIR", help="Write files here, such as talk.es.txt.  [default: print]"),
]
RecognizerName = Annotated[
    str | None,
    Option(metavar="NAME", help="gmm, hybrid, whisper... or a bundle; see `s2st models`."),
]
VoiceName = Annotated[
    str | None,
    Option(metavar="NAME", help="A system voice, or a Piper voice's name or .onnx file."),
]
WordsFile = Annotated[
    list[Path] | None,
    Option(
        metavar="FILE",
        help="Your own names and terms, with translations and sounds if any. May be repeated.",
    ),
]
Nbest = Annotated[
    int | None,
    Option(
        metavar="N",
        min=1,
        max=10_000,
        help="Alternatives to list in the formats nbest and json.",
    ),
]
Jobs = Annotated[int | None, Option(metavar="N", help="Cores to use.  [default: all]")]
ChannelUse = Annotated[
    Channels, Option("--channels", help="With separate, each channel of a call is a speaker.")
]
TrackNumber = Annotated[
    int | None,
    Option(
        "--track",
        metavar="N",
        min=1,
        help="The audio track to read, from 1.  [default: one in the language of --from]",
    ),
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Recognise on the workers of this Dask scheduler.")
]
Overwrite = Annotated[
    bool,
    Option(
        "--overwrite",
        help="Write every output again, even one that was edited or that s2st did not write.",
    ),
]
AsJson = Annotated[bool, Option("--json", help="With --out, print the closing summary as JSON.")]
