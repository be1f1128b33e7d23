"""Which clips to learn from: those that can be said, less some to test on."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from zlib import crc32

from s2st_asr.pronunciation.variation import Variant
from s2st_asr.training.corpus import Clip, seconds_of
from s2st_models.errors import S2stError

HELD_OUT_SHARE, MOST_HELD_OUT = 0.07, 600.0  # of the speech; seconds
_FEWEST_SPEAKERS = 4  # with fewer, recordings are held out instead


def faults_of(clips: Sequence[Clip], variants: Mapping[str, Sequence[Variant]]) -> dict[int, str]:
    """Why each useless clip is so, by its number."""
    faults = {}
    for number, clip in enumerate(clips):
        unsayable = [word for word in clip.words if not variants[word]]
        if clip.useless:
            faults[number] = clip.useless
        elif unsayable:
            faults[number] = f"there is no pronunciation for {unsayable[0]!r}"
    return faults


def require_speech(
    clips: Sequence[Clip], faults: Mapping[int, str], seconds: float, advice: str
) -> None:
    usable = seconds_of(clip for number, clip in enumerate(clips) if number not in faults)
    if usable >= seconds:
        return
    lost = ""
    if faults:
        number, fault = min(faults.items())
        count = f"{len(faults):,} of {len(clips):,} recordings"
        lost = f" ({count} are of no use; {clips[number].name}: {fault})"
    raise S2stError(
        f"there are {usable:.0f} seconds of usable speech{lost}, and at least {seconds:.0f} are "
        f"needed; {advice}"
    )


def held_out(clips: Mapping[int, Clip]) -> tuple[list[int], bool]:
    """The clips to test on, and whether their speakers are heard nowhere else."""
    by_speaker = len({clip.speaker for clip in clips.values()}) >= _FEWEST_SPEAKERS
    groups = defaultdict(list)
    for number, clip in clips.items():
        groups[clip.speaker if by_speaker else clip.name].append(number)
    total, held = seconds_of(clips.values()), list[int]()
    for name in sorted(groups, key=lambda name: crc32(name.encode())):
        if seconds_of(map(clips.__getitem__, held)) >= min(HELD_OUT_SHARE * total, MOST_HELD_OUT):
            break
        if seconds_of(map(clips.__getitem__, held + groups[name])) <= total / 3:
            held += groups[name]
    return sorted(held), by_speaker
