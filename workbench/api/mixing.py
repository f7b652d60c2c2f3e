"""Speech put into a condition: a room, a second talker, noise and a codec."""

from collections.abc import Iterable
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any

from workbench.api.arguments import a_number, a_path, a_whole_number, is_path, one_of, public, wrong
from workbench.api.audio import ANY_NOISE, AnyAudio, Audio, audio_of, from_sound, noise_of, refuse_idle_rate
from workbench.api.people import several_sounds
from workbench.engine.audio.codecs import CODECS
from workbench.engine.audio.conditions import Condition, refuse_idle_settings
from workbench.engine.audio.rooms import measured_response
from workbench.engine.errors import WorkbenchError
from workbench.engine.storage.state import NewSound
from workbench.engine.study.talkers import draw_talker, list_talkers, talker_over


@public
def mix(
    speech: AnyAudio,
    noise: AnyAudio | None = None,
    snr_db: float | None = None,
    *,
    room: float | AnyAudio | None = None,
    distance_m: float | None = None,
    talker: AnyAudio | Iterable[AnyAudio] | None = None,
    tir_db: float | None = None,
    codec: str | None = None,
    seed: int = 0,
    rate: float | None = None,
) -> Audio:
    """Put speech in a room, add a second talker and noise, and send it through a codec, in that order.

    The result is as long as the speech and aligned with it. It is computed as it is read, so it takes
    little memory of its own.

    Args:
        speech: Any audio that `load` takes.
        noise: "babble", "white", "pink", "hum" or "bursts", or any audio. A short noise is looped.
        snr_db: The power of the speech over that of the noise, across the whole of the speech.
        room: A reverberation time from 0.1 to 3 s, or an impulse response as any audio.
        distance_m: The speaker's distance from the microphone, in a simulated room. Without it, 1 m.
        talker: Any audio; a list of one person's, such as `session.takes("Ada")`; or a corpus to draw from.
        tir_db: The power of the speech over that of the second talker. Without it, 0 dB.
        codec: "telephone" (G.711), "gsm", "opus" or "mp3".
        seed: Picks where the noise and the talker start, the corpus's talker, and the room's reflections.
        rate: The sample rate in Hz of any array that is given without one.
    """
    voices, measured_room = several_sounds(talker), None if isinstance(room, Real) else room
    refuse_idle_rate(rate, *(each for each in (speech, noise, measured_room, *voices) if each is not None))
    numbers = {"snr_db": snr_db, "distance_m": distance_m, "tir_db": tir_db}
    condition = Condition.checked(
        **{name: a_number(name, value) for name, value in numbers.items() if value is not None},
        room_s=a_number("room", room) if isinstance(room, Real) else None,
        codec=None if codec is None else one_of("codec", codec, CODECS),
        seed=a_whole_number("seed", seed, 0),
    )
    if noise is None and snr_db is not None:
        raise wrong("noise", ANY_NOISE, noise)
    if noise is not None and snr_db is None:
        raise WorkbenchError("`mix` needs `snr_db` with a noise, such as `snr_db=10`.")
    refuse_idle_settings(
        distance=distance_m is not None,
        simulated_room=isinstance(room, Real),
        tir=tir_db is not None,
        talker=bool(voices),
    )
    if all(each is None for each in (noise, room, talker, codec)):
        raise WorkbenchError("`mix` needs a `noise`, a `room`, a `talker` or a `codec`.")
    clean, sounds = audio_of("speech", speech, rate), {}
    if noise is not None:
        sounds["noise"] = noise_of(noise, rate)
    if measured_room is not None:
        sounds["impulse_response"] = response = audio_of("room", measured_room, rate)
        measured_response(response.samples, f"`room`, {response.name},")
    if talker is not None:
        sounds["talker"] = _talker_over(clean, voices, condition.seed, rate)
    condition = condition.model_copy(update={field: field for field in sounds})
    heard_in = condition.described({field: audio.name for field, audio in sounds.items()})
    stages = condition.stages(clean.signal, {field: audio.samples for field, audio in sounds.items()})
    return replace(
        clean,
        stages=stages,
        name=f"{clean.name} in {heard_in}" if heard_in else clean.name,
        signal=stages.heard,
        files=clean.files + tuple(path for audio in sounds.values() for path in audio.files),
    )


def _talker_over(speech: Audio, voices: list[Any], seed: int, rate: object) -> Audio:
    files: list[Path]
    if not voices:
        raise WorkbenchError("`talker` holds no audio.")
    if len(voices) == 1 and is_path(voices[0]):
        listing = list_talkers(a_path("talker", voices[0]))
        drawn, files = talker_over(listing, len(speech), seed, files=speech.files[:1]), listing.inputs()
    else:
        said = [audio_of("talker", each, rate) for each in voices]
        drawn = draw_talker({said[0].name: said}, lambda audio: audio.samples, len(speech), seed)
        files = [path for audio in said for path in audio.files]
    return from_sound(NewSound(*drawn), *(path.absolute() for path in files))
