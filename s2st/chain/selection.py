"""Deciding which audio tracks and channels of each recording are recognised."""

from collections.abc import Sequence

from s2st.audio.tracks import describe_selection, rank_tracks
from s2st.chain.inputs import Input
from s2st_models.errors import S2stError
from s2st_models.progress import notice


def select_audio(
    recordings: Sequence[Input], language: str, track: int | None, separate_channels: bool = False
) -> list[list[Input]]:
    """Return, for each recording, one input for each speaker, and report the skipped tracks.

    Without `track`, that is the best track for `language` or, with `separate_channels`, each
    channel of every track that may be in `language`. A missing `track` fails when it is read.
    """
    from s2st.audio.reading import BlockStream

    selections, messages = [], []
    for recording in recordings:
        tracks = recording.header.tracks
        if separate_channels and isinstance(recording.source, BlockStream):
            raise S2stError(
                'channels="separate" reads a recording once for each channel; '
                "give a file or one array instead of a stream of blocks"
            )
        if track:
            selected = list(tracks[track - 1 : track])
        else:
            ranked = rank_tracks(tracks, language)
            selected = sorted(ranked) if separate_channels else ranked[:1]
            messages.append(describe_selection(tracks, selected, language, str(recording.source)))
        channels = [
            recording.select_audio(selected_track.number, channel_index)
            for selected_track in selected
            for channel_index in range(selected_track.channel_count if separate_channels else 0)
        ]
        selections.append(
            channels or [recording.select_audio(selected[0].number if selected else track)]
        )
    for message in dict.fromkeys(filter(None, messages)):  # spans of one file share theirs
        notice(message)
    return selections
