"""Whether the microphone is listened to: mute, push-to-talk, and taking turns."""

import time

PUSHED = 2.5  # seconds in which to begin; a key that is held down repeats sooner
RINGING = 0.5  # seconds that the loudspeaker may still be heard


class Switch:
    def __init__(self, push_to_talk: bool, take_turns: bool) -> None:
        self._push_to_talk, self._take_turns = push_to_talk, take_turns
        self._is_muted = False
        self._open_until = self._deaf_until = 0.0

    def press(self, key: str) -> None:
        if key == "m":
            self._is_muted, self._open_until = not self._is_muted, 0.0
        elif key == " ":
            self._open_until = time.monotonic() + PUSHED

    def why_deaf(self, is_talking: bool, is_playing: bool) -> str:
        """Empty while listening. A push lasts until the person pauses."""
        now = time.monotonic()
        if is_talking and now < self._open_until:
            self._open_until = max(self._open_until, now + 1)
        if is_playing and self._take_turns and not is_talking:
            self._deaf_until = now + RINGING
        if now < self._deaf_until:
            return "speaking"
        if now < self._open_until:
            return ""
        if self._is_muted:
            return "muted; press m"
        return "press the space bar to talk" if self._push_to_talk else ""
