"""`make demo`: one English recording through the whole chain, with no download.

Run it as `python -m s2st.demo [RECORDING]`.
"""

from pathlib import Path

import typer

import s2st
from s2st.__main__ import run
from s2st.formats.plain import heard_alternatives

SENTENCE = "I would like to know more about you."
FOLDER = Path("out", "demo")
ALTERNATIVES = 5


def demo(recording: Path | None = typer.Argument(None)) -> None:  # noqa: B008 (Typer's way)
    if recording:
        print(f"Recording    {recording}")
    else:
        recording = FOLDER / "synthesised.wav"
        s2st.save([s2st.Segment(SENTENCE)], recording, "en")
        print(f"Recording    {recording}, synthesised by this computer's voice from:")
        print(f"             {SENTENCE}")
        print("             For a person's speech, run: make demo RECORDING=talk.wav")
    segments = s2st.translate(recording, "en", "es", recognizer="gmm")
    for segment in segments:
        _show(segment)
    if not segments:
        raise s2st.S2stError(f"no speech was heard in {recording}; try another recording")
    spoken = FOLDER / f"{recording.stem}.es.wav"
    s2st.save(segments, spoken, "en", "es")
    print(f"\nSpoken into  {spoken}")
    print("\nThe demo uses the built-in recogniser. The default of `s2st translate` is far more")
    print("accurate, and downloads its model on first use.")


def _show(segment: s2st.Segment) -> None:
    assert segment.lattice and segment.translation
    print(f"\nHeard        {segment.source}  ({segment.start:.1f} to {segment.end:.1f} s)")
    print(f"Lattice      {len(segment.lattice.word):,} arcs; its best paths, with log odds:")
    paths = heard_alternatives(segment, ALTERNATIVES)
    for path in paths:
        print(f"{path.score - paths[0].score:11.1f}  {path.text}")
    print(f"Translated   {segment.translation.source}")
    print(f"Spanish      {segment.text}")


if __name__ == "__main__":
    run(lambda: typer.run(demo))
