"""Taking the loudspeaker's sound out of the microphone's."""
