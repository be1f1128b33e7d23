"""The microphones and loudspeakers that PortAudio knows."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from s2st_models.errors import S2stError

Direction: TypeAlias = Literal["input", "output"]

NOUNS = {"input": "microphone", "output": "loudspeaker"}
_ANY_NUMBER = 32  # a sound server claims at least so many channels, and has one or two


@dataclass(frozen=True)
class Device:
    number: int
    name: str
    direction: Direction
    channels: int
    rate: int
    default: bool


def portaudio() -> Any:
    try:
        import sounddevice
    except OSError as error:
        raise S2stError(
            "PortAudio is missing; install it (on Debian or Ubuntu: sudo apt install libportaudio2)"
        ) from error
    except Exception as error:  # its class is in the module that did not load
        raise S2stError(f"PortAudio does not start ({error}); restart the sound server") from error
    return sounddevice


def list_devices() -> list[Device]:
    """A device that both records and plays is listed twice."""
    library = portaudio()
    directions: tuple[Direction, ...] = "input", "output"
    return [
        Device(
            number=found["index"],
            name=found["name"],
            direction=direction,
            channels=channels if channels < _ANY_NUMBER else 2,
            rate=round(found["default_samplerate"]),
            default=found["index"] == library.default.device[direction],
        )
        for direction in directions
        for found in library.query_devices()
        if (channels := found[f"max_{direction}_channels"])
    ]


def choose_device(wanted: str | None, direction: Direction) -> Device:
    """By number, by name or by a part of it; otherwise the default."""
    devices, noun = [d for d in list_devices() if d.direction == direction], NOUNS[direction]
    if wanted is None:
        if not devices:
            raise S2stError(f"there is no {noun}; connect one, or close the program that holds it")
        return max(devices, key=lambda device: device.default)
    text = wanted.strip().casefold()
    found = [device for device in devices if text == str(device.number)]
    found = found or [device for device in devices if text == device.name.casefold()]
    if not found and not text.isdigit():
        found = [device for device in devices if text in device.name.casefold()]
    if not found:
        raise S2stError(
            f"there is no {noun} {wanted!r}, or another program holds it; "
            "`s2st devices` lists those that are free"
        )
    if len({device.name for device in found}) > 1:
        names = ", ".join(f"{device.number} ({device.name})" for device in found)
        raise S2stError(f"{wanted!r} fits more than one {noun}; give a number: {names}")
    return found[0]


def list_same_name_devices(device: Device) -> list[Device]:
    """Return the connected devices with the name and direction of `device`, by number."""
    key = device.name, device.direction
    return [other for other in list_devices() if (other.name, other.direction) == key]


def open_stream(device: Device, **settings: Any) -> Any:
    """A running stream of float32, at the device's own rate and number of channels."""
    library = portaudio()
    kind = library.InputStream if device.direction == "input" else library.OutputStream
    try:
        stream = kind(device.rate, device=device.number, channels=device.channels, **settings)
        stream.start()
    except library.PortAudioError as error:
        raise S2stError(
            f"cannot open the {NOUNS[device.direction]} {device.name} ({error.args[0]}); close the "
            "program that holds it, or choose another from `s2st devices`"
        ) from error
    return stream


def look_again() -> None:
    """PortAudio sees new devices only as it starts. No stream may be open."""
    library = portaudio()
    library._terminate()
    library._initialize()
