"""Commands that run experiments and export their results."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli import terminal
from workbench.cli.options import (
    CODEC_HELP,
    DISTANCE_HELP,
    ROOM_HELP,
    TALKER_HELP,
    TIR_HELP,
    Changes,
    Models,
    Preset,
    parse_changes,
)
from workbench.engine.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.engine.study.experiments.result import Result

_PROTOCOL_HELP = "fujihara-table3, iyer-table1, iyer-table1-same-speakers, iyer-figure4 or iyer-section5.1."
_NOISE_HELP = "A file, a folder of them, white, pink, hum, bursts, babble, or clean. Repeatable."
_SWEEP_HELP = "Make any of the options above, or any parameter, an axis of the grid. Repeatable."

ExportFolder = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Write every table, the trials and the plots here.")
]


def evaluate(
    out: Annotated[
        Path, typer.Option(metavar="FILE.csv", help="A row for each cell. FILE.experiment keeps the trials.")
    ],
    enrol: Annotated[list[Path] | None, typer.Option(metavar="CORPUS", help="Clean speech to enrol.")] = None,
    test: Annotated[list[Path] | None, typer.Option(metavar="CORPUS", help="Their other speech.")] = None,
    strangers: Annotated[list[Path] | None, typer.Option(metavar="CORPUS", help="Voices to reject.")] = None,
    protocol: Annotated[str | None, typer.Option(metavar="NAME", help=_PROTOCOL_HELP)] = None,
    corpus: Annotated[
        list[Path] | None, typer.Option("--corpus", metavar="CORPUS", help="For the protocol. Repeatable.")
    ] = None,
    noise: Annotated[list[str] | None, typer.Option("--noise", metavar="NOISE", help=_NOISE_HELP)] = None,
    snr: Annotated[list[float] | None, typer.Option(metavar="DB", help="0 if not given. Repeatable.")] = None,
    room: Annotated[
        list[str] | None, typer.Option(metavar="SECONDS|FILE", help=f"{ROOM_HELP} Repeatable.")
    ] = None,
    distance: Annotated[
        list[float] | None, typer.Option(metavar="METRES", help=f"{DISTANCE_HELP} Repeatable.")
    ] = None,
    talker: Annotated[
        list[str] | None, typer.Option(metavar="AUDIO|CORPUS", help=f"{TALKER_HELP} Repeatable.")
    ] = None,
    tir: Annotated[list[float] | None, typer.Option(metavar="DB", help=f"{TIR_HELP} Repeatable.")] = None,
    codec: Annotated[list[str] | None, typer.Option(metavar="NAME", help=f"{CODEC_HELP} Repeatable.")] = None,
    sweep: Annotated[list[str] | None, typer.Option(metavar="NAME=V1,V2", help=_SWEEP_HELP)] = None,
    method: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="`workbench methods` lists them. Repeatable.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Picks noise excerpts and protocols' speakers.")] = 0,
    jobs: Annotated[int | None, typer.Option(metavar="N", help="Worker processes; -1 for all cores.")] = None,
    rerun: Annotated[
        Path | None, typer.Option(metavar="FILE.experiment", help="Run it again, and compare the numbers.")
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Redo trials that have finished.")] = False,
    export_dir: ExportFolder = None,
    preset: Preset = None,
    changes: Changes = None,
    models: Models = None,
) -> None:
    """Measure error over methods and conditions, or run a paper's protocol. Repeat it to resume."""
    from workbench.engine.files import refuse_overwriting, require_suffix
    from workbench.engine.study.experiments import running
    from workbench.engine.study.experiments.axes import gathered, parse_sweep
    from workbench.engine.study.experiments.comparison import compare
    from workbench.engine.study.experiments.export import export_table
    from workbench.engine.study.experiments.planning import Request, describe
    from workbench.engine.study.experiments.result import RESULT_SUFFIX, Result
    from workbench.engine.support.parallel import DEFAULT_JOBS

    require_suffix(out, ".csv")
    axes = (("room", room), ("distance", distance), ("talker", talker), ("tir", tir), ("codec", codec))
    request = Request(
        enrol=tuple(enrol or ()),
        test=tuple(test or ()),
        strangers=tuple(strangers or ()),
        methods=tuple(method or ()),
        protocol=protocol,
        corpora=tuple(corpus or ()),
        noises=tuple(noise or ()),
        snrs_db=tuple(snr or ()),
        sweep=gathered([*axes, *map(parse_sweep, sweep or ())]),
        seed=seed,
        preset=preset or "default",
        changes=parse_changes(changes),
        models_folder=models,
    )
    path = out.with_suffix(RESULT_SUFFIX)
    recorded = Result.open(rerun) if rerun else None
    if recorded and request != Request():
        raise WorkbenchError("--rerun takes everything from the result, so it goes with no other settings.")
    refuse_overwriting(path, [rerun] if rerun else [])
    try:
        with terminal.stage_bar() as show:
            experiment = recorded.experiment if recorded else describe(request, progress=show)
            refuse_overwriting(out, experiment.inputs())
            jobs = DEFAULT_JOBS if jobs is None else jobs
            result = running.evaluate(experiment, path, jobs=jobs, fresh=fresh or bool(rerun), progress=show)
    except KeyboardInterrupt:
        terminal.report(f"Stopped. Finished trials are kept in {path}; the same command resumes.")
        raise typer.Exit(130) from None
    export_table(result, out)
    _show(result, export_dir)
    if recorded:
        same, verdict = compare(recorded, result)
        if not same:
            raise WorkbenchError(verdict)
        print(verdict)


def report(
    result_path: Annotated[Path, typer.Argument(metavar="FILE.experiment")], export_dir: ExportFolder = None
) -> None:
    """Show or export a result of `workbench evaluate`, finished or not."""
    from workbench.engine.study.experiments.result import Result

    _show(Result.open(result_path), export_dir)


def _show(result: "Result", export_dir: Path | None) -> None:
    from workbench.engine.study.experiments.cells import summarise
    from workbench.engine.study.experiments.export import export_all
    from workbench.engine.study.experiments.markup import as_text
    from workbench.engine.study.experiments.tables import all_tables

    terminal.report_skipped(result.experiment.skipped, "--export-dir lists them all.")
    tables = all_tables(result, summarise(result))
    print("\n\n".join(as_text(table.narrowed()) for table in tables), flush=True)
    if export_dir:
        with terminal.progress_bar("Exporting") as progress:
            export_all(result, export_dir, progress=progress)
