"""Choosing among the audio tracks of a file, by language or by number."""

from collections.abc import Sequence
from typing import NamedTuple

from s2st_models.errors import S2stError

_UNSPECIFIED_LANGUAGES = frozenset({"und", "unk", "mul", "mis", "qaa"})
_MAX_LANGUAGE_DISTANCE = 4  # in CLDR's scale: "nor" matches "nb", and "cat" does not match "es"


class Track(NamedTuple):
    number: int = 1  # among the audio tracks, from 1
    channel_count: int = 1  # 0 if FFmpeg cannot decode the track
    language_tag: str | None = None  # as the file stores it, such as "spa"
    is_default: bool = True
    is_commentary: bool = False  # or an audio description

    def __str__(self) -> str:
        labels = [
            _parse_language(self.language_tag) and self.language_tag,
            self.is_commentary and "commentary",
            not self.channel_count and "not decodable",
        ]
        details = ", ".join(label for label in labels if label)
        return f"{self.number} ({details})" if details else str(self.number)


def check_track_number(track: int | None) -> int | None:
    if track is not None and (not isinstance(track, int) or track < 1):
        raise S2stError(f"track cannot be {track!r}; audio tracks are numbered from 1")
    return track


def get_track(tracks: Sequence[Track], number: int, source_name: str) -> Track:
    """Return track `number`, or raise `S2stError` if it is missing or not decodable."""
    if number <= len(tracks) and tracks[number - 1].channel_count:
        return tracks[number - 1]
    raise S2stError(
        f"{source_name} has no readable audio track {number}; "
        f"choose from {_list_tracks(tracks)} with --track"
    )


def rank_tracks(tracks: Sequence[Track], language: str | None) -> list[Track]:
    """Return the decodable tracks that may be in `language`, best first.

    Tracks tagged with another language are excluded, unless all are: recorders often write a
    fixed tag.
    """
    if len(tracks) == 1:
        return list(tracks)
    decodable = [track for track in tracks if track.channel_count]
    matches = {track: _match_language(track.language_tag, language) for track in decodable}
    candidates = [track for track in decodable if matches[track] is not False] or decodable
    return sorted(
        candidates,
        key=lambda track: (track.is_commentary, not matches[track], not track.is_default),
    )


def describe_selection(
    tracks: Sequence[Track], selected: Sequence[Track], language: str, source_name: str
) -> str | None:
    """Return a notice that names the tracks outside `selected`; None if there are none."""
    if not (skipped := [track for track in tracks if track not in selected]):
        return None
    may_lose_speech = any(
        _match_language(track.language_tag, language) is not False for track in skipped
    ) or all(_match_language(track.language_tag, language) is False for track in selected)
    prefix = "warning: " if may_lose_speech else ""
    alternative = ", or use all with --channels separate" if may_lose_speech else ""
    return (
        f"{prefix}{source_name}: using audio track {_list_tracks(selected)} and skipping "
        f"{_list_tracks(skipped)}; choose another with --track N{alternative}"
    )


def _list_tracks(tracks: Sequence[Track]) -> str:
    return ", ".join(map(str, tracks))


def _match_language(tag: str | None, language: str | None) -> bool | None:
    """Return whether `tag` names `language`; None if either is unspecified."""
    tagged_language, expected_language = _parse_language(tag), _parse_language(language)
    if not (tagged_language and expected_language):
        return None
    import langcodes

    return langcodes.tag_distance(expected_language, tagged_language) <= _MAX_LANGUAGE_DISTANCE


def _parse_language(tag: str | None) -> str | None:
    if not tag or tag.lower() in _UNSPECIFIED_LANGUAGES:
        return None
    import langcodes

    return langcodes.Language.get(tag).language if langcodes.tag_is_valid(tag) else None
