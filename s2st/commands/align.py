"""`s2st align`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from s2st.batch.protection import OutputGuard
from s2st.commands.parameters import Jobs, Overwrite, TrackNumber
from s2st.pictures import check_picture
from s2st_models.errors import S2stError
from s2st_models.files import write_text
from s2st_mt.options import AlignmentModel, AlignmentOptions, Symmetrization


def align(
    source: Annotated[
        Path, Argument(metavar="SOURCE", help="Text, one sentence a line; or audio.")
    ],
    target: Annotated[Path, Argument(metavar="TARGET", help="Its translation; or its transcript.")],
    model: Annotated[
        AlignmentModel, Option(help="The last model trained; each starts from the one before.")
    ] = AlignmentOptions.model,
    symmetrization: Annotated[
        Symmetrization, Option(help="How the two directions are merged.")
    ] = AlignmentOptions.symmetrization,
    learn_from: Annotated[
        tuple[Path, Path] | None, Option(metavar="SOURCE TARGET", help="More text to learn from.")
    ] = None,
    tokenize: Annotated[
        tuple[str, str] | None,
        Option(metavar="LANG LANG", help="Tokenise first.  [default: split at spaces]"),
    ] = None,
    gold: Annotated[
        Path | None,
        Option(metavar="FILE", help="Print precision, recall and F against these links."),
    ] = None,
    picture: Annotated[
        Path | None,
        Option(metavar="FILE", help="Draw a pair's matrix, or a spectrogram: PNG, SVG or PDF."),
    ] = None,
    line: Annotated[int, Option(metavar="N", min=1, help="The pair to draw.")] = 1,
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="For audio: .TextGrid, .ctm or .json.  [default: print]"),
    ] = None,
    language: Annotated[str, Option("--from", metavar="LANG", help="The audio's language.")] = "en",
    recognizer: Annotated[
        str | None, Option(metavar="BUNDLE", help="Align audio with a recogniser of your own.")
    ] = None,
    track: TrackNumber = None,
    start: Annotated[float, Option(metavar="SECONDS", min=0, help="Where to draw audio from.")] = 0,
    as_json: Annotated[
        bool, Option("--json", help="Words with links, or scores, as JSON.")
    ] = False,
    overwrite: Overwrite = False,
    jobs: Jobs = None,
) -> None:
    """Link the words of a text to those of its translation, or time those of a recording."""
    from s2st.chain.inputs import file_input

    if picture:
        check_picture(picture)
        if out and out.resolve() == picture.resolve():
            raise S2stError(f"--out and --picture are both {out}; give each its own file")
    input_paths = [source, target, gold, *(learn_from or ())]
    out_guard = OutputGuard("alignment", [out], input_paths, overwrite)
    picture_guard = OutputGuard("picture", [picture], input_paths, overwrite)
    options = AlignmentOptions(model, symmetrization)
    if file_input(source).kind == "audio":
        if learn_from or tokenize or gold or options != AlignmentOptions():
            raise S2stError(f"{source} is audio; leave out the options that are for two texts")
        from s2st.formats.timings import format_named
        from s2st.recognizers.timing import align_speech

        format_ = format_named(out) if out else "json" if as_json else "ctm"
        timed = align_speech(source, target, language, recognizer=recognizer, track=track)
        if picture:
            with picture_guard.record_outputs():
                timed.draw(picture, start)
        if out:
            with out_guard.record_outputs():
                timed.save(out)
        else:
            print(timed.written(format_), end="")
        return

    if track is not None:
        raise S2stError(f"{source} is text; --track is for audio")

    from s2st import alignment
    from s2st_mt.alignment.links import pharaoh

    pairs = alignment.align(
        source, target, languages=tokenize, learn_from=learn_from, options=options, jobs=jobs
    )
    truth = alignment.gold_for(pairs, gold) if gold else None
    if picture:
        if line > len(pairs):
            raise S2stError(f"{source} has no line {line}; give one from 1 to {len(pairs):,}")
        with picture_guard.record_outputs():
            pairs[line - 1].draw(picture, truth[line - 1] if truth else None)
    lines = (
        json.dumps(asdict(p), ensure_ascii=False) if as_json else pharaoh(p.links) for p in pairs
    )
    if out:
        with out_guard.record_outputs():
            write_text(out, "".join(f"{text}\n" for text in lines))
    if gold:
        scores = alignment.score_alignments(pairs, gold)
        plain = "precision {:.1f}  recall {:.1f}  F {:.1f}".format(*scores)
        print(json.dumps(scores._asdict()) if as_json else plain)
    elif not out:
        print(*lines, sep="\n")
