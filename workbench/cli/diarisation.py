"""The command that says who spoke when."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli.options import AudioFiles, AudioTrack, Changes, Channel, Models, Preset, chosen_settings
from workbench.cli.terminal import for_each_file, progress_bar
from workbench.engine.errors import WorkbenchError
from workbench.engine.support.progress import Progress, ignore_progress

if TYPE_CHECKING:
    from workbench.api.diarisation import Diarisation

_SUFFIXES = (".rttm", ".TextGrid", ".csv")


def diarise(
    audio: AudioFiles,
    out_dir: Annotated[
        Path, typer.Option(metavar="DIR", help="Receives <stem>.rttm, .TextGrid and .csv for each input.")
    ],
    session_path: Annotated[
        Path | None, typer.Option("--session", metavar="SESSION", help="Its speakers get their names.")
    ] = None,
    speakers: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="How many people speak, if that is known.")
    ] = None,
    reference: Annotated[
        Path | None,
        typer.Option(metavar="FILE|DIR", help="True turns, or a folder of <stem>.rttm. Prints the error."),
    ] = None,
    channel: Channel = None,
    track: AudioTrack = None,
    preset: Preset = None,
    changes: Changes = None,
    models: Models = None,
) -> None:
    """Find who spoke when in each file."""
    from workbench.api.audio import audio_of
    from workbench.api.diarisation import diarised
    from workbench.api.sessions import roster_in
    from workbench.api.settings import a_method
    from workbench.engine.audio.reading import choice_words
    from workbench.engine.files import guard_of
    from workbench.engine.storage.session import Session
    from workbench.engine.storage.tables import track_paths
    from workbench.engine.storage.turn_files import read_reference
    from workbench.engine.support.parallel import DEFAULT_JOBS

    session = Session(session_path) if session_path else None
    setup = chosen_settings(preset, changes, models).setup(session)
    tables = track_paths(audio, out_dir, choice_words(channel, track))
    references = _references(list(tables), reference)
    refuse_input = guard_of([*audio, *references.values()])
    roster = None
    if session and session.contents().speakers:
        with progress_bar("Training speaker models") as progress:
            roster = roster_in(session, setup, a_method(None), DEFAULT_JOBS, progress)

    def diarise_file(path: Path, _: Progress) -> None:
        outputs = [tables[path].with_suffix(suffix) for suffix in _SUFFIXES]
        for output in outputs:
            refuse_input(output)
            _refuse_own_annotation(output, path)
        heard = audio_of("AUDIO", path, None, channel, track)
        if references:  # a bad one is refused before the long work
            read_reference(references[path], heard.name, heard.duration_s)
        with progress_bar("Finding turns") as progress:
            found = diarised(heard, roster, setup, speakers, DEFAULT_JOBS, progress)
        for output in outputs:
            found.save(output)
        print(f"{path}: {_as_text(found)}", flush=True)
        if references:
            print(f"{path}: {found.error(references[path])}", flush=True)

    for_each_file(list(tables), diarise_file, ignore_progress)


def _refuse_own_annotation(output: Path, audio: Path) -> None:
    """Labels that lie beside their audio are usually someone's own work."""
    if output.exists() and output.parent.resolve() == audio.parent.resolve():
        raise WorkbenchError(
            f"{output} lies beside its audio and may be your own annotation, so it is not replaced."
            " Choose another --out-dir, or delete it."
        )


def _references(audio: list[Path], reference: Path | None) -> dict[Path, Path]:
    """The file of true turns for each audio file."""
    if reference is None:
        return {}
    if reference.is_dir():
        return {path: reference / f"{path.stem}.rttm" for path in audio}
    if len(audio) > 1:
        raise WorkbenchError(
            "With several audio files, --reference takes a folder with a <stem>.rttm for each."
        )
    return {audio[0]: reference}


def _as_text(found: "Diarisation") -> str:
    heard = ", ".join(f"{voice} {time_s:.1f} s" for voice, time_s in found.talking_times_s.items())
    return f"{heard or 'no speech was heard'}; by {found.method}"
