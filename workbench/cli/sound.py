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
from workbench.engine.support.progress import Progress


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
