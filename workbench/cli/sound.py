"""Commands on audio files."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.options import (
    AudioFiles,
    AudioTrack,
    Changes,
    Channel,
    Models,
    Preset,
    chosen_settings,
)
from workbench.cli.terminal import for_each_file, progress_bar
from workbench.engine.errors import WorkbenchError
from workbench.engine.support.progress import Progress


def mix(
    audio: Annotated[Path, typer.Argument(metavar="AUDIO")],
    noise: Annotated[str, typer.Option(help="An audio file, or white, pink, hum, bursts or babble.")],
    snr: Annotated[float, typer.Option(metavar="DB", help="Speech power over noise power.")],
    out: Annotated[Path, typer.Option(metavar="FILE.wav", help="Written as 16 kHz float WAV.")],
    seed: Annotated[int, typer.Option(metavar="N", help="Picks where the noise starts.")] = 0,
    channel: Channel = None,
    track: AudioTrack = None,
) -> None:
    """Add noise to speech at a chosen SNR."""
    from workbench.engine.audio.conditions import Condition
    from workbench.engine.audio.mixing import measure_snr_db
    from workbench.engine.audio.reading import read_audio
    from workbench.engine.audio.writing import write_wav
    from workbench.engine.files import refuse_overwriting

    if out.suffix.lower() != ".wav":
        raise WorkbenchError(f"The mixture is written as WAV, so the name must end in .wav, unlike {out}.")
    refuse_overwriting(out, [audio, Path(noise)])
    condition, speech = (
        Condition.checked(noise=noise, snr_db=snr, seed=seed),
        read_audio(audio, channel=channel, track=track),
    )
    mixture = condition.apply(speech)
    write_wav(out, mixture)
    print(f"{out}: SNR {round(measure_snr_db(speech, mixture), 2) + 0:.2f} dB")


def analyse(
    audio: AudioFiles,
    out_dir: Annotated[
        Path, typer.Option(metavar="DIR", help="Receives <stem>.csv for each input, or <stem>.channelN.csv.")
    ],
    channel: Channel = None,
    track: AudioTrack = None,
    preset: Preset = None,
    changes: Changes = None,
    models: Models = None,
) -> None:
    """Write F0, voicing, CM and usable labels, a row for each 10 ms frame."""
    from workbench.engine.analysis.tracks import compute_tracks
    from workbench.engine.audio.reading import choice_words, read_audio
    from workbench.engine.audio.signal import read_only
    from workbench.engine.files import guard_of
    from workbench.engine.storage.tables import track_paths, write_tracks
    from workbench.engine.support.parallel import DEFAULT_JOBS

    setup = chosen_settings(preset, changes, models).setup()
    outputs = track_paths(audio, out_dir, choice_words(channel, track))
    refuse_input = guard_of(audio)

    def analyse_file(path: Path, progress: Progress) -> None:
        refuse_input(outputs[path])
        analysis = setup.analyse(read_only(read_audio(path, channel=channel, track=track)))
        write_tracks(outputs[path], compute_tracks(analysis, jobs=DEFAULT_JOBS, progress=progress))

    with progress_bar("Analysing") as progress:
        for_each_file(list(outputs), analyse_file, progress)
