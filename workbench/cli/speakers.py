"""Commands on a session's speakers."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli.options import (
    AudioFiles,
    AudioTrack,
    Changes,
    Channel,
    CorpusPath,
    MethodName,
    Models,
    Preset,
    SessionFile,
    chosen_settings,
)
from workbench.cli.terminal import for_each_file, progress_bar, report, report_skipped
from workbench.engine.errors import WorkbenchError
from workbench.engine.support.progress import Progress, ignore_progress

if TYPE_CHECKING:
    from workbench.api.identification import Identification


def enrol(
    session_path: SessionFile,
    corpus: CorpusPath,
    channel: Channel = None,
    track: AudioTrack = None,
    preset: Preset = None,
    changes: Changes = None,
    models: Models = None,
) -> None:
    """Add speakers to a session, creating it if need be. It keeps any --preset, --set and --models."""
    from workbench.api.people import people_in
    from workbench.api.sessions import enrol_in
    from workbench.api.settings import a_method
    from workbench.engine.support.parallel import DEFAULT_JOBS

    people, settings = people_in(corpus), chosen_settings(preset, changes, models)
    with progress_bar("Enrolling") as progress:
        path, added, roster = enrol_in(
            session_path,
            people,
            settings,
            a_method(None),
            channel=channel,
            track=track,
            jobs=DEFAULT_JOBS,
            progress=progress,
        )
    report_skipped(roster.skipped)
    for note in (*roster.notes, *(doubt.sentence for doubt in roster.doubts)):
        report(note)
    print(f"{path}: takes added: {added}; speakers enrolled: {len(roster)}")


def identify(
    session_path: SessionFile,
    audio: AudioFiles,
    method: MethodName = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object for each file.")] = False,
    channel: Channel = None,
    track: AudioTrack = None,
    preset: Preset = None,
    changes: Changes = None,
    models: Models = None,
) -> None:
    """Say which of a session's speakers is heard in each file."""
    from workbench.api import identification
    from workbench.api.audio import audio_of
    from workbench.api.sessions import roster_in
    from workbench.api.settings import a_method
    from workbench.engine.storage.session import Session
    from workbench.engine.support.parallel import DEFAULT_JOBS

    session, chosen = Session(session_path), a_method(method)
    if not session.contents().speakers:
        raise WorkbenchError(f"No one is enrolled in {session_path}. Use `workbench enrol` first.")
    setup = chosen_settings(preset, changes, models).setup(session)
    roster = None

    def identify_file(path: Path, _: Progress) -> None:
        nonlocal roster
        heard = audio_of("AUDIO", path, None, channel, track)
        if roster is None:  # only now, so that a bad file is refused before any training
            with progress_bar("Training speaker models") as progress:
                roster = roster_in(session, setup, chosen, DEFAULT_JOBS, progress)
        result = identification.identify(heard, roster)
        line = json.dumps({"file": str(path), **result.to_dict()}) if as_json else _as_text(path, result)
        print(line, flush=True)

    for_each_file(audio, identify_file, ignore_progress)


def _as_text(path: Path, result: "Identification") -> str:
    from workbench.engine.speakers.wording import explain

    outcome = f"identified as {result.speaker}" if result.speaker else result.decision.replace("_", " ")
    top = ", ".join(f"{speaker} {score:.2f}" for speaker, score in result.ranking[:3])
    line = f"{path}: {outcome} ({top})" if top else f"{path}: {outcome}"
    line += f"; {explain(result)}; by {result.method}"
    return f"{line}; this audio was itself enrolled" if result.enrolled_audio else line
