"""Experiments: error rates over methods, noises and SNRs."""

import shutil
import tempfile
import weakref
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.api.arguments import (
    FilePath,
    a_number,
    a_path,
    a_progress,
    a_whole_number,
    job_count,
    one_of,
    public,
    several,
    telling_of_skips,
    wrong,
)
from workbench.api.audio import AnyAudio
from workbench.api.display import Columns, Rows, Shown, rows_from, skipped_notes
from workbench.api.experiment_files import ExperimentFiles
from workbench.api.people import (
    AnyCorpus,
    several_sounds,
)
from workbench.api.settings import Changes, SetupChoice, a_method
from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.methods import Method
from workbench.engine.study.experiments import export, running
from workbench.engine.study.experiments.axes import gathered
from workbench.engine.study.experiments.cells import Cell, summarise
from workbench.engine.study.experiments.description import added_axes
from workbench.engine.study.experiments.planning import Request, describe
from workbench.engine.study.experiments.plot_kinds import PlotKind, plot_kinds
from workbench.engine.study.experiments.protocols import PROTOCOLS
from workbench.engine.study.experiments.result import RESULT_SUFFIX, Result
from workbench.engine.study.experiments.status import Status
from workbench.engine.study.experiments.tables import Table, cell_table
from workbench.engine.support.progress import Progress
from workbench.engine.support.skipping import Skipped

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Corpora = AnyCorpus | Iterable[AnyCorpus] | None


class Evaluation(Shown):
    """What `evaluate` gives. `Evaluation(path)` opens any `.experiment` file, finished or not.

    Its data frame has a row for each cell, with the columns of `workbench evaluate`.
    """

    @public
    def __init__(self, path: FilePath) -> None:
        opened = Result.open(a_path("path", path, "the path of a .experiment file"))
        copy = self._own_file(opened.path.name)  # a later run may fill the file with another experiment
        opened.copy_to(copy)
        self._result = Result.open(copy)

    @property
    def cells(self) -> Rows:
        """A row for each method, noise and SNR, with `error_percent` and the other figures."""
        axes = added_axes(self._result.experiment.conditions)
        lines = export.cell_rows(self._result.experiment, self._cells)
        return rows_from("Cells", lines, "method", "noise", "snr_db", *axes, "trials", "error_percent")

    @property
    def trials(self) -> Rows:
        """A row for each trial: who spoke, who led, and the decision."""
        lines = export.trial_rows(self._result)
        return rows_from("Trials", lines, "method", "noise", "speaker", "leader", "decision", "snr_db")

    @property
    def skipped(self) -> tuple[Skipped, ...]:
        """What was left out of the corpora, as pairs of an item and the reason."""
        return self._result.experiment.skipped

    @public
    def plot(self, path: FilePath | None = None, *, kind: str = "error", cell: int = 0) -> "Figure":
        """One of the window's plots.

        Args:
            path: A name that ends in .pdf, .svg or .png, to save the figure under.
            kind: "error" for every cell, or "confusion" for one. For all the methods in that cell's
                condition, "score-det" is the curve of the EER, and "det" that of the decisions on strangers.
                Iyer et al.'s protocols also have "figure4" or "classes".
            cell: Its row in `cells`, from 0.
        """
        from workbench.api.plots import figure_of
        from workbench.engine.study.experiments import plots

        result, plans = self._result, self._result.experiment.conditions
        if (row := a_whole_number("cell", cell, 0)) >= len(plans):
            raise WorkbenchError(f"`cell` must be from 0 to {len(plans) - 1}, not {cell}.")
        if kind == "det" and not result.experiment.strangers:
            raise WorkbenchError("A DET curve of decisions needs an experiment with `strangers`.")
        kinds: dict[str, PlotKind] = {each: each for each in plot_kinds(result.experiment, self._cells)}
        chosen = kinds[one_of("kind", kind, kinds)]
        return figure_of(plots.plot_of(chosen, result, self._cells, plans[row]), path)

    @public
    def save(self, path: FilePath) -> None:
        """Write the table as .csv, .md or .tex, or all of it as .experiment, which the window opens."""
        target = a_path("path", path)
        if target.suffix.lower() != RESULT_SUFFIX:
            export.export_table(self._result, target)
        else:
            export.protect_inputs(target, self._result)
            self._result.copy_to(target)

    @public
    def export(self, folder: FilePath) -> None:
        """Write every table and plot into `folder`, as `workbench report --export-dir` does."""
        export.export_all(self._result, a_path("folder", folder))

    def __getstate__(self) -> tuple[str, bytes]:
        """Its own file goes when it does, so a pickle or a copy must hold the file's contents."""
        return self._result.path.name, self._result.path.read_bytes()

    def __setstate__(self, state: tuple[str, bytes]) -> None:
        name, contents = state
        copy = self._own_file(name)
        copy.write_bytes(contents)
        self._result = Result.open(copy)

    def _own_file(self, name: str) -> Path:
        """A path in a private folder, which lasts as long as this object."""
        folder = Path(tempfile.mkdtemp(prefix="workbench-"))
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return folder / name

    @cached_property
    def _cells(self) -> list[Cell]:
        return summarise(self._result)

    def _columns(self) -> Columns:
        return self.cells._columns()

    def _table(self) -> Table:
        table = cell_table(self._result.experiment, self._cells)
        return replace(table, notes=[*table.notes, *skipped_notes(self.skipped)])


@telling_of_skips
@public
def evaluate(
    *,
    enrol: Corpora = None,
    test: Corpora = None,
    strangers: Corpora = None,
    methods: str | Method | Iterable[str | Method] | None = None,
    noises: AnyAudio | Iterable[AnyAudio] | None = None,
    snrs_db: float | Iterable[float] | None = None,
    room: float | AnyAudio | Iterable[float | AnyAudio | None] | None = None,
    distance_m: float | Iterable[float] | None = None,
    talker: AnyAudio | AnyCorpus | Iterable[AnyAudio | AnyCorpus | None] | None = None,
    tir_db: float | Iterable[float] | None = None,
    codec: str | Iterable[str | None] | None = None,
    sweep: Mapping[str, Iterable[Any]] | None = None,
    seed: int = 0,
    protocol: str | None = None,
    corpus: Corpora = None,
    out: FilePath | None = None,
    fresh: bool = False,
    rate: float | None = None,
    preset: str | None = None,
    changes: Changes | None = None,
    models: FilePath | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Measure error over methods and conditions, or run a paper's protocol, as `workbench evaluate` does.

    Args:
        enrol: Clean speech to enrol: a corpus or a dict, as `enrol` takes, or a list of them.
        test: Other speech of the same people.
        strangers: People who are not enrolled. They add open-set rates and DET curves.
        methods: Any of `methods()`. Without it, the default one.
        noises: Names of built-in noises, any audio, folders of it, and "clean". Without it, clean speech.
        snrs_db: The SNRs at which each noise is tried. Without it, 0 dB.
        room: A reverberation time in seconds, or an impulse response. A list of them is an axis of the grid,
            in which None is no room. The next four arguments take lists in the same way.
        distance_m: The speaker's distance from the microphone, in a simulated room. Without it, 1 m.
        talker: A second talker's audio, or a corpus from which each trial draws someone else.
        tir_db: The power of the speech over that of the second talker. Without it, 0 dB.
        codec: "telephone", "gsm", "opus" or "mp3".
        sweep: More axes, by the name of a parameter or a column: `{"gmm.components": [8, 16, 32]}`.
        seed: Picks the excerpts of noise, and a protocol's speakers.
        protocol: In place of `enrol`, `test` and `methods`: "fujihara-table3", "iyer-table1",
            "iyer-table1-same-speakers", "iyer-figure4" or "iyer-section5.1".
        corpus: The speech that the protocol divides into enrolment and test.
        out: A `.experiment` file that keeps each trial as it finishes, so that the same call resumes. Audio
            that is only in memory is written into a folder of the same name, ending in `-audio`.
        fresh: Redo the trials that `out` holds.
        rate: The sample rate in Hz of any array that is given without one.
        preset: "default" or "paper".
        changes: Parameters to change, such as `{"gmm.components": 16}`.
        models: The folder that `workbench train` wrote, in place of the shipped models.
        jobs: The worker processes, or -1 for one on each core. The result does not depend on it.
        progress: Called with the share of the trials that is done. It may raise `Cancelled`.
    """
    settings = SetupChoice.checked(preset, changes, models)
    workers = -1 if jobs == -1 else job_count(jobs)  # on a cluster, -1 is all of its workers
    report = a_progress(progress)
    request = Request(
        methods=[a_method(each).name for each in several(methods)],
        protocol=None if protocol is None else one_of("protocol", protocol, PROTOCOLS),
        snrs_db=[a_number("snrs_db", each) for each in several(snrs_db)],
        seed=a_whole_number("seed", seed, 0),
        preset=settings.preset or "default",
        changes=settings.changes,
        models_folder=settings.models,
    )

    if not (sweep is None or (isinstance(sweep, Mapping) and all(isinstance(name, str) for name in sweep))):
        raise wrong("sweep", 'a dict such as {"gmm.components": [8, 16]}', sweep)
    named = {"room": room, "distance_m": distance_m, "talker": talker, "tir_db": tir_db, "codec": codec}
    axes = [*named.items(), *(sweep or {}).items()]

    def watch(status: Status) -> None:
        report(status.done / status.total if status.stage == "Trials" else 0.0)

    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, f"evaluation{RESULT_SUFFIX}") if out is None else _result_path(out)
        files = ExperimentFiles(path.with_name(f"{path.stem}-audio"), rate)
        request = replace(
            request,
            enrol=files.corpora("enrol", enrol),
            test=files.corpora("test", test),
            strangers=files.corpora("strangers", strangers),
            corpora=files.corpora("corpus", corpus),
            noises=[files.noise(each) for each in several_sounds(noises)],
            sweep=gathered((name, files.values(name, given)) for name, given in axes),
        )
        experiment = describe(request, progress=watch)
        experiment = experiment.model_copy(update={"skipped": (*files.skipped, *experiment.skipped)})
        running.evaluate(experiment, path, jobs=workers, fresh=fresh, progress=watch)
        return Evaluation(path)


def _result_path(out: object) -> Path:
    path = a_path("out", out)
    if path.suffix.lower() != RESULT_SUFFIX:
        advice = "The result's `save` writes the table as CSV."
        raise WorkbenchError(f"`out` must end in {RESULT_SUFFIX}, unlike {path}. {advice}")
    return path
