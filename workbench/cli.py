"""The `workbench` command. Engine imports stay inside the commands, so that `--help` is quick."""

import io
import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench import __version__
from workbench.engine.errors import WorkbenchError
from workbench.engine.progress import Progress, ignore_progress, part_of, steps

if TYPE_CHECKING:
    from workbench.engine.speakers.decision import Identification
    from workbench.engine.speakers.setup import Setup
    from workbench.engine.storage.state import Tuning

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)

AudioFiles = Annotated[list[Path], typer.Argument(metavar="AUDIO...")]
SessionFile = Annotated[Path, typer.Argument(metavar="SESSION")]
CorpusPath = Annotated[
    Path,
    typer.Argument(
        metavar="CORPUS", help="A CSV manifest with path and speaker columns, or a folder for each speaker."
    ),
]
Preset = Annotated[str | None, typer.Option(metavar="paper|default", help="The parameters to start from.")]
Changes = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change a parameter. Repeatable.")
]
Models = Annotated[Path | None, typer.Option(metavar="DIR", help="Use the output of `workbench train`.")]


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"Speaker Workbench {__version__}")
        raise typer.Exit


@app.callback()
def _overview(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Speaker identification in noise. `workbench [AUDIO | SESSION]` opens the window."""


@app.command(hidden=True)
def window(file: Annotated[Path | None, typer.Argument(metavar="[AUDIO | SESSION]")] = None) -> None:
    """Open the window."""
    if file is not None and not file.exists():
        raise WorkbenchError(
            f"{file} is neither a file nor a command. `workbench --help` lists the commands."
        )
    from workbench.gui.launch import run_window

    raise typer.Exit(run_window(file))


@app.command()
def mix(
    audio: Annotated[Path, typer.Argument(metavar="AUDIO")],
    noise: Annotated[str, typer.Option(help="An audio file, or white, pink, hum or bursts.")],
    snr: Annotated[float, typer.Option(metavar="DB", help="Speech power over noise power.")],
    out: Annotated[Path, typer.Option(metavar="FILE.wav", help="Written as 16 kHz float WAV.")],
    seed: Annotated[int, typer.Option(metavar="N", help="Picks where the noise starts.")] = 0,
) -> None:
    """Add noise to speech at a chosen SNR."""
    from workbench.engine.audio import mixing
    from workbench.engine.audio.noise import load_noise
    from workbench.engine.audio.reading import read_audio
    from workbench.engine.audio.writing import write_wav
    from workbench.engine.files import refuse_overwriting

    if out.suffix.lower() != ".wav":
        raise WorkbenchError(f"The mixture is written as WAV, so the name must end in .wav, unlike {out}.")
    refuse_overwriting(out, [audio, Path(noise)])
    mixture = mixing.mix(read_audio(audio), load_noise(noise), snr_db=snr, seed=seed)
    write_wav(out, mixture)
    print(f"{out}: SNR {round(mixture.achieved_snr_db(), 2) + 0:.2f} dB")


@app.command()
def analyse(
    audio: AudioFiles,
    out_dir: Annotated[Path, typer.Option(metavar="DIR", help="Receives <stem>.csv for each input.")],
    preset: Preset = None,
    changes: Changes = None,
    models: Models = None,
) -> None:
    """Write F0, voicing, CM and usable labels, a row for each 10 ms frame."""
    from workbench.engine.analysis.tracks import compute_tracks
    from workbench.engine.audio.reading import read_audio
    from workbench.engine.storage.tables import track_paths, write_tracks

    setup = _setup(_tuning(None, preset, changes), models)
    outputs = track_paths(audio, out_dir)

    def analyse_file(path: Path, progress: Progress) -> None:
        write_tracks(outputs[path], compute_tracks(setup.analyse(read_audio(path)), progress=progress))

    with _progress_bar("Analysing") as progress:
        _for_each_file(list(outputs), analyse_file, progress)


@app.command()
def enrol(
    session_path: SessionFile,
    corpus: CorpusPath,
    preset: Preset = None,
    changes: Changes = None,
    models: Models = None,
) -> None:
    """Add speakers to a session, creating it if need be. It keeps any --preset and --set."""
    from workbench.engine.processes import DEFAULT_JOBS
    from workbench.engine.storage.rosters import check_takes, load_roster, read_takes
    from workbench.engine.storage.session import Session
    from workbench.engine.study.corpus import read_corpus

    session = Session(session_path, create=True) if session_path.exists() else None
    tuning = _tuning(session.contents().tuning if session else None, preset, changes)
    setup = _setup(tuning, models)
    with _progress_bar("Enrolling") as progress:
        takes = read_takes(read_corpus(corpus), progress=part_of(progress, 0, 0.3))
        check_takes(takes, setup, session, progress=part_of(progress, 0.3, 0.4))
        session = session or Session(session_path, create=True)
        added = session.add_takes(takes)
        if preset or changes:
            session.save(tuning)
        roster = load_roster(session, setup, jobs=DEFAULT_JOBS, progress=part_of(progress, 0.4, 1))
    print(f"{session.path}: takes added: {added}; speakers enrolled: {len(roster.names)}")


@app.command()
def identify(
    session_path: SessionFile,
    audio: AudioFiles,
    method: Annotated[
        str | None, typer.Option(metavar="NAME", help="`workbench methods` lists them.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object for each file.")] = False,
    preset: Preset = None,
    changes: Changes = None,
    models: Models = None,
) -> None:
    """Say which of a session's speakers is heard in each file."""
    from workbench.engine.audio.reading import read_audio
    from workbench.engine.audio.writing import audio_digest
    from workbench.engine.processes import DEFAULT_JOBS
    from workbench.engine.speakers import decision
    from workbench.engine.speakers.methods import DEFAULT_METHOD, method_named
    from workbench.engine.storage.rosters import load_roster
    from workbench.engine.storage.session import Session
    from workbench.engine.storage.state import Stretch

    session, chosen = Session(session_path), method_named(method or DEFAULT_METHOD)
    contents = session.contents()
    if not contents.speakers:
        raise WorkbenchError(f"No one is enrolled in {session_path}. Use `workbench enrol` first.")
    setup = _setup(_tuning(contents.tuning, preset, changes), models)
    roster = None

    def identify_file(path: Path, _: Progress) -> None:
        nonlocal roster
        samples = read_audio(path)
        if roster is None:  # only now, so that a bad file is refused before any training
            with _progress_bar("Training speaker models") as progress:
                roster = load_roster(session, setup, method=chosen.name, jobs=DEFAULT_JOBS, progress=progress)
        result = decision.identify(setup.analyse(samples), roster, method=chosen.name)
        enrolled = bool(contents.enrolled_from(Stretch(audio_digest(samples), 0, len(samples))))
        print((_as_json if as_json else _as_text)(path, result, enrolled), flush=True)

    _for_each_file(audio, identify_file, ignore_progress)


@app.command()
def train(
    corpus: CorpusPath,
    noise: Annotated[list[Path], typer.Option(metavar="PATH", help="A noise file or folder. Repeatable.")],
    out_dir: Annotated[Path, typer.Option(metavar="DIR", help="Pass it to other commands as --models.")],
    preset: Annotated[str | None, typer.Option(metavar="paper|default", help="Train only this one.")] = None,
    changes: Changes = None,
) -> None:
    """Rebuild the shipped models from background speakers and training noises."""
    from workbench.engine.speakers.setup import PRESETS
    from workbench.engine.study.corpus import audio_files, read_corpus
    from workbench.engine.study.training import train_shipped_models

    noise_paths = [path for given in noise for path in (audio_files(given) if given.is_dir() else [given])]
    if not noise_paths:
        raise WorkbenchError(f"{noise[0]} holds no audio files.")
    with _progress_bar("Training") as progress:
        train_shipped_models(
            read_corpus(corpus),
            noise_paths,
            out_dir,
            presets=[preset] if preset else PRESETS,
            changes=_parse_changes(changes),
            progress=progress,
        )
    print(f"{out_dir}: models written")


@app.command()
def methods() -> None:
    """List the identification methods."""
    from workbench.engine.speakers.methods import DEFAULT_METHOD, METHODS

    for name, method in METHODS.items():
        print(f"{name:20}{method.description}{' (the default)' * (name == DEFAULT_METHOD)}")


@app.command()
def parameters() -> None:
    """List what --set can change, as a Markdown table."""
    from workbench.engine.parameter import markdown_table
    from workbench.engine.speakers.setup import all_declarations

    print(markdown_table(all_declarations().values()))


def _parse_changes(changes: Sequence[str] | None) -> dict[str, str]:
    for change in changes or ():
        if "=" not in change:
            raise WorkbenchError(f"--set takes NAME=VALUE, not '{change}'.")
    return {name.strip(): value.strip() for name, _, value in (each.partition("=") for each in changes or ())}


def _tuning(saved: "Tuning | None", preset: str | None, changes: Sequence[str] | None) -> "Tuning":
    """--preset replaces a session's own tuning; --set adds to either."""
    from workbench.engine.storage.state import Tuning

    base = Tuning(preset=preset) if preset else saved or Tuning()
    return Tuning(preset=base.preset, changes={**base.changes, **_parse_changes(changes)})


def _setup(tuning: "Tuning", models: Path | None) -> "Setup":
    from workbench.engine.speakers.setup import load_setup

    return load_setup(tuning.preset, tuning.changes, models_folder=models)


def _as_json(path: Path, result: "Identification", enrolled: bool) -> str:
    return json.dumps(
        {
            "file": str(path),
            "decision": result.decision,
            "speaker": result.speaker,
            "ranking": [candidate._asdict() for candidate in result.ranking],
            "method": result.method,
            "margin": result.margin,
            "confidence": result.confidence,
            "speech_s": result.speech_s,
            "enrolled_audio": enrolled,
        }
    )


def _as_text(path: Path, result: "Identification", enrolled: bool) -> str:
    outcome = f"identified as {result.speaker}" if result.speaker else result.decision.replace("_", " ")
    top = ", ".join(f"{speaker} {score:.2f}" for speaker, score in result.ranking[:3])
    return f"{path}: {outcome}{f' ({top})' * bool(top)}{'; this audio was itself enrolled' * enrolled}"


def _for_each_file(paths: Sequence[Path], work: Callable[[Path, Progress], None], progress: Progress) -> None:
    """A bad file costs one line and the exit status, not the rest of the batch."""
    failed = False
    for path, step in steps(paths, progress):
        try:
            work(path, step)
        except WorkbenchError as error:
            _report(str(error))
            failed = True
    if failed:
        raise typer.Exit(1)


@contextmanager
def _progress_bar(title: str) -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield ignore_progress
        return
    import rich.console
    import rich.progress

    with rich.progress.Progress(console=rich.console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=1)
        yield lambda share_done: bar.update(task, completed=share_done)


def _report(message: str) -> None:
    print(f"workbench: {' '.join(message.splitlines())}", file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> int:
    # The engine's matrices are small: more BLAS threads only spin, and they starve the window.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name in a script that the terminal lacks
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    commands = {command.callback.__name__ for command in app.registered_commands if command.callback}
    if not arguments or not (arguments[0] in commands or arguments[0].startswith("-")):
        arguments.insert(0, "window")
    try:
        return int(app(arguments, prog_name="workbench", standalone_mode=False) or 0)
    except WorkbenchError as error:
        _report(str(error))
        return 1
    except typer.TyperException as error:
        _report(error.format_message())
        return 2
    except typer.Abort:
        return 130
