"""Finding and opening sound devices. This is the only module that imports sounddevice."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Literal

from workbench.engine.errors import WorkbenchError

Direction = Literal["input", "output"]

_FALLBACK_RATES_HZ = (48_000, 44_100, 16_000)
_NOUNS = {"input": "microphone", "output": "loudspeaker"}
_DEVICE_UNAVAILABLE, _INVALID_RATE = -9985, -9997  # PortAudio's error codes

_lock = threading.RLock()  # PortAudio's set-up calls are not safe from two threads at once
_open_streams: set[Any] = set()


def _library() -> Any:
    try:
        import sounddevice
    except OSError as error:
        advice = "On Debian or Ubuntu, install libportaudio2. Files can still be analysed"
        raise WorkbenchError(f"Recording and playback need the PortAudio library. {advice}.") from error
    return sounddevice


def device_names(direction: Direction, *, rescan: bool = False) -> list[str]:
    """Names outlast a device's number, which changes when others are plugged in."""
    with _lock:
        if rescan:
            if _open_streams:
                raise WorkbenchError("Stop recording and playback before looking for devices.")
            _restart()
        return list(_devices(direction))


@contextmanager
def open_stream(direction: Direction, name: str | None, **options: Any) -> Iterator[Any]:
    """A started sounddevice stream at the device's own rate. No `name` means the system's default."""
    with _lock:
        try:
            stream = _start(direction, name, options)
        except WorkbenchError:
            if _open_streams:
                raise
            _restart()  # the device may have come, or come back, since PortAudio made its list
            stream = _start(direction, name, options)
        _open_streams.add(stream)
    try:
        yield stream
    except _library().PortAudioError as error:
        raise vanished(direction) from error
    finally:
        with _lock:
            stream.close()
            _open_streams.discard(stream)


def vanished(direction: Direction) -> WorkbenchError:
    return WorkbenchError(f"The {_NOUNS[direction]} stopped answering. Was it unplugged?")


def _restart() -> None:
    library = _library()
    with suppress(library.PortAudioError):
        library._terminate()
    try:
        library._initialize()
    except library.PortAudioError as error:
        raise WorkbenchError(f"The sound system cannot be reached: {error}.") from error


def _devices(direction: Direction) -> dict[str, Any]:
    library = _library()
    try:
        systems = library.query_hostapis()
        usable = [each for each in library.query_devices() if each[f"max_{direction}_channels"]]
    except library.PortAudioError:
        return {}
    if len({each["hostapi"] for each in usable}) > 1:
        return {f"{each['name']} ({systems[each['hostapi']]['name']})": each for each in usable}
    return {each["name"]: each for each in usable}


def _start(direction: Direction, name: str | None, options: dict[str, Any]) -> Any:
    library, devices, noun = _library(), _devices(direction), _NOUNS[direction]
    if not devices:
        raise WorkbenchError(f"No {noun} was found. Connect one and try again.")
    if name is None:
        default = library.default.device[direction]
        name = next((each for each in devices if devices[each]["index"] == default), next(iter(devices)))
    if name not in devices:
        raise WorkbenchError(f"The {noun} '{name}' is not connected. Choose another in the Audio menu.")
    device, kind = devices[name], library.InputStream if direction == "input" else library.OutputStream
    channels = min(device[f"max_{direction}_channels"], 2)
    for rate_hz in (round(device["default_samplerate"]), *_FALLBACK_RATES_HZ):
        stream = None
        try:
            stream = kind(rate_hz, rate_hz // 100, device["index"], channels, **options)
            stream.start()
        except library.PortAudioError as error:
            if stream is not None:
                stream.close()
            if _INVALID_RATE in error.args:
                continue
            cause = (
                "is busy: another program holds it"
                if _DEVICE_UNAVAILABLE in error.args
                else f"cannot be opened: {error}"
            )
            raise WorkbenchError(f"The {noun} '{name}' {cause}.") from error
        return stream
    raise WorkbenchError(f"The {noun} '{name}' refuses its own sample rate, and the common ones too.")
