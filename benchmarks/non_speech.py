"""Words that each recogniser invents over synthesised silence, noise and tones, and real music."""

import argparse
from pathlib import Path

import s2st
from conditions import non_speech
from s2st.chain.inputs import as_input, file_input
from s2st_asr.catalogue import RECOGNIZERS
from s2st_asr.recognizer import SAMPLE_RATE


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=10, help="of each synthesised kind")
    parser.add_argument(
        "--music",
        type=Path,
        default=Path("/usr/share/asterisk/moh"),
        help="a folder of music without singing; the default is Debian's asterisk-moh-opsound-wav",
    )
    parser.add_argument("--recognizers", nargs="+", default=list(RECOGNIZERS))
    given = parser.parse_args()
    sounds = {
        kind: [as_input(non_speech(kind, 60 * given.minutes), SAMPLE_RATE)]
        for kind in ("silence", "noise", "tones")
    }
    if given.music.is_dir():
        sounds["music"] = list(map(file_input, sorted(given.music.iterdir())))
    else:
        print(f"There is no music in {given.music}; see --help.\n")
    print(f"| Recogniser | {' | '.join(sounds)} |\n" + "|---" * (len(sounds) + 1) + "|")
    for name in given.recognizers:
        chain = s2st.Chain("en", recognizer=name, jobs=1)
        counts = [
            sum(len(segment.words) for heard in chain.run(inputs) for segment in heard)
            for inputs in sounds.values()
        ]
        print(f"| `{name}` | {' | '.join(map(str, counts))} |", flush=True)


if __name__ == "__main__":
    main()
