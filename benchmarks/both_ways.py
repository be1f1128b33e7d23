"""Alternating English and Spanish turns through `--both-ways`: how many are lost?

A turn is also lost if it was taken for the other language.
"""

import s2st
from conversation_sets import build_two_way_conversation, find_lost_turns
from conversations import split_blocks
from s2st_asr.recognizer import SAMPLE_RATE
from speech_sets import word_error_rate
from text_sets import arguments, print_table

LANGUAGES = "en", "es"


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--turns", type=int, default=100)
    parser.add_argument("--gap", type=float, default=0.2, help="seconds before each reply")
    parser.add_argument("--verbose", action="store_true", help="print the segments")
    options = parser.parse_args()
    samples, turns = build_two_way_conversation(
        options.corpora, options.split, options.turns, options.gap
    )
    interpreter = s2st.Interpreter(*LANGUAGES, both_ways=True, jobs=1)
    segments = [s for s in interpreter.stream(split_blocks(samples), SAMPLE_RATE) if s.final]
    if options.verbose:
        print(*(f"{s.start:.1f} {s.language} {s.source}" for s in segments), sep="\n")
    rows = []
    for language in LANGUAGES:
        expected = [turn for turn in turns if turn.language == language]
        text = " ".join(segment.source for segment in segments if segment.language == language)
        lost_count = len(find_lost_turns(expected, text, language))
        wer = word_error_rate([" ".join(turn.text for turn in expected)], [text], language)
        rows.append([language, f"{lost_count} of {len(expected)}", f"{wer:.1f}"])
    print_table(["Spoken", "Turns lost", "WER"], rows)


if __name__ == "__main__":
    main()
