"""The command that puts speech into a condition."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli.options import (
    CODEC_HELP,
    DISTANCE_HELP,
    ROOM_HELP,
    TALKER_HELP,
    TIR_HELP,
    AudioTrack,
    Channel,
)
from workbench.engine.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.engine.arrays import Floats
    from workbench.engine.study.talkers import Talker


def mix(
    audio: Annotated[Path, typer.Argument(metavar="AUDIO")],
    out: Annotated[Path, typer.Option(metavar="FILE.wav", help="Written as 16 kHz float WAV.")],
    noise: Annotated[
        str | None, typer.Option(help="An audio file, or white, pink, hum, bursts or babble.")
    ] = None,
    snr: Annotated[float | None, typer.Option(metavar="DB", help="Speech power over noise power.")] = None,
    room: Annotated[str | None, typer.Option(metavar="SECONDS|FILE", help=ROOM_HELP)] = None,
    distance: Annotated[float | None, typer.Option(metavar="METRES", help=DISTANCE_HELP)] = None,
    talker: Annotated[str | None, typer.Option(metavar="AUDIO|CORPUS", help=TALKER_HELP)] = None,
    session: Annotated[
        Path | None,
        typer.Option("--session", metavar="SESSION", help="Where --talker is an enrolled person."),
    ] = None,
    tir: Annotated[float | None, typer.Option(metavar="DB", help=TIR_HELP)] = None,
    codec: Annotated[str | None, typer.Option(metavar="NAME", help=CODEC_HELP)] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Picks the excerpts, and the room's echoes.")] = 0,
    channel: Channel = None,
    track: AudioTrack = None,
) -> None:
    """Put speech in a room, add a second talker and noise, and send it through a codec."""
    from workbench.engine.audio.conditions import (
        Condition,
        read_impulse_response,
        refuse_idle_settings,
        room_fields,
    )
    from workbench.engine.audio.reading import read_audio
    from workbench.engine.audio.writing import write_wav
    from workbench.engine.files import refuse_overwriting, require_suffix

    require_suffix(out, ".wav")
    if (noise is None) != (snr is None):
        raise WorkbenchError("--noise and --snr go together, as in --noise pink --snr 10.")
    if session and talker is None:
        raise WorkbenchError("--session goes with --talker, which then names one of its people.")
    if (noise, room, talker, codec) == (None,) * 4:
        raise WorkbenchError("Say what to do: give --noise, --room, --talker or --codec.")
    condition = Condition.checked(
        **room_fields(room or "none"),
        distance_m=distance,
        talker=talker,
        tir_db=tir,
        noise=noise,
        snr_db=snr,
        codec=codec,
        seed=seed,
    )
    refuse_idle_settings(
        distance=distance is not None,
        simulated_room=condition.room_s is not None,
        tir=tir is not None,
        talker=talker is not None,
    )
    refuse_overwriting(out, [Path(each) for each in (audio, noise, room, session) if each])
    speech = read_audio(audio, channel=channel, track=track)
    sounds: dict[str | int, Floats] = {}
    if isinstance(response := condition.impulse_response, str):
        sounds["room"] = read_impulse_response(response)
        condition = condition.model_copy(update={"impulse_response": "room"})
    if talker is not None:
        if session:
            drawn = _enrolled_talker(talker, session, len(speech), seed)
        else:
            drawn = _talker_from_files(talker, audio, out, len(speech), seed)
        sounds["second talker"] = drawn.samples
        condition = condition.model_copy(update={"talker": "second talker"})
    stages = condition.stages(speech, sounds)
    write_wav(out, stages.heard)
    snr_db, tir_db = stages.achieved_ratios_db()
    facts = []  # `+ 0` turns −0 into 0
    if snr_db is not None:
        facts.append(f"SNR {round(snr_db, 2) + 0:.2f} dB")
    if tir_db is not None:
        facts.append(f"TIR {round(tir_db, 2) + 0:.2f} dB against {drawn.name}")
    print(f"{out}: {', '.join(facts) or 'written'}")


def _enrolled_talker(name: str, path: Path, length: int, seed: int) -> "Talker":
    from workbench.engine.storage.session import Session
    from workbench.engine.study.talkers import draw_talker
    from workbench.engine.support.names import clean_name

    session, name = Session(path), clean_name(name)
    takes = {speaker.name: speaker.takes for speaker in session.contents().speakers}
    if name not in takes:
        raise WorkbenchError(f"{path} has nobody called '{name}'. It has {', '.join(takes) or 'no one'}.")
    return draw_talker({name: takes[name]}, session.samples, length, seed)


def _talker_from_files(source: str, audio: Path, out: Path, length: int, seed: int) -> "Talker":
    from workbench.engine.files import refuse_overwriting
    from workbench.engine.study.talkers import list_talkers, talker_over

    listing = list_talkers(Path(source))
    refuse_overwriting(out, listing.inputs())
    return talker_over(listing, length, seed, files=[audio])
