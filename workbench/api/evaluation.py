"""Experiments: error rates over methods, noises and SNRs."""

import shutil
import tempfile
import weakref
from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from workbench.api.arguments import (
    FilePath,
    a_number,
    a_path,
    a_progress,
    a_whole_number,
    is_path,
    job_count,
    one_of,
    public,
    several,
    telling_of_skips,
    wrong,
)
from workbench.api.audio import AnyAudio, as_sound, audio_of, is_pair, noise_of
from workbench.api.display import Columns, Rows, Shown, rows_from, skipped_notes
from workbench.api.people import (
    AnyCorpus,
    corpus_path,
    people_of,
    several_sounds,
    write_manifest,
    write_sound,
)
from workbench.api.settings import Changes, SetupChoice, a_method
from workbench.engine.audio.noise import BUILT_IN_NOISES
from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.methods import Method
from workbench.engine.storage.state import NewSound
from workbench.engine.study.experiments import export, running
from workbench.engine.study.experiments.axes import NONE, gathered
from workbench.engine.study.experiments.cells import summarise
from workbench.engine.study.experiments.description import CLEAN, added_axes
from workbench.engine.study.experiments.planning import Request, describe
from workbench.engine.study.experiments.plot_kinds import PlotKind, plot_kinds
from workbench.engine.study.experiments.protocols import PROTOCOLS
from workbench.engine.study.experiments.result import RESULT_SUFFIX, Result
from workbench.engine.study.experiments.status import Status
from workbench.engine.study.experiments.surroundings import Value
from workbench.engine.study.experiments.tables import Table, cell_table
from workbench.engine.support.names import numbered
from workbench.engine.support.progress import Progress
from workbench.engine.support.skipping import Skipped

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Corpora = AnyCorpus | Iterable[AnyCorpus] | None

_LONGEST_AXIS = 100  # an array of more numbers than this is a sound


class Evaluation(Shown):
    """What `evaluate` gives. `Evaluation(path)` opens any `.experiment` file, finished or not.

    Its data frame has a row for each cell, with the columns of `workbench evaluate`.
    """

    @public
    def __init__(self, path: FilePath) -> None:
        opened = Result.open(a_path("path", path, "the path of a .experiment file"))
        # A copy of its own, since a later run may fill the same file with another experiment.
        self._folder = Path(tempfile.mkdtemp(prefix="workbench-"))
        weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)
        opened.copy_to(self._folder / opened.path.name)
        self._result = Result.open(self._folder / opened.path.name)

    @property
    def cells(self) -> Rows:
        """A row for each method, noise and SNR, with `error_percent` and the other figures."""
        axes = added_axes(self._result.experiment.conditions)
        lines = export.cell_rows(self._result.experiment, summarise(self._result))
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

        result, conditions = self._result, self._result.experiment.conditions
        if (row := a_whole_number("cell", cell, 0)) >= len(conditions):
            raise WorkbenchError(f"`cell` must be from 0 to {len(conditions) - 1}, not {cell}.")
        cells = summarise(result)
        if kind == "det" and not result.experiment.strangers:
            raise WorkbenchError("A DET curve of decisions needs an experiment with `strangers`.")
        kinds: dict[str, PlotKind] = {each: each for each in plot_kinds(result.experiment, cells)}
        return figure_of(
            plots.plot_of(kinds[one_of("kind", kind, kinds)], result, cells, conditions[row]), path
        )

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

    def _columns(self) -> Columns:
        return self.cells._columns()

    def _table(self) -> Table:
        table = cell_table(self._result.experiment, summarise(self._result))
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
        snrs_db: Without it, 0 dB.
        room: A reverberation time in seconds, or an impulse response. A list of them is an axis of the grid,
            in which None is no room. The next four arguments take lists in the same way.
        distance_m: From the microphone, in a simulated room. Without it, 1 m.
        talker: A second talker's audio, or a corpus from which each trial draws someone else.
        tir_db: The power of the speech over that of the second talker. Without it, 0 dB.
        codec: "telephone", "gsm", "opus" or "mp3".
        sweep: More axes, by the name of a parameter or a column: `{"gmm.components": [8, 16, 32]}`.
        seed: Picks the excerpts of noise, and a protocol's speakers.
        protocol: In place of `enrol`, `test` and `methods`: "fujihara-table3", "iyer-table1",
            "iyer-table1-same-speakers", "iyer-figure4" or "iyer-section5.1".
        corpus: For the protocol to split.
        out: A `.experiment` file that keeps each trial as it finishes, so that the same call resumes. Audio
            that is only in memory is written into a folder of the same name, ending in `-audio`.
        fresh: Redo the trials that `out` holds.
        rate: In Hz, of any bare arrays.
        preset: "default" or "paper".
        changes: Parameters to change, such as `{"gmm.components": 16}`.
        models: The folder that `workbench train` wrote, in place of the shipped models.
        jobs: The worker processes, or -1 for one on each core. The result does not depend on it.
        progress: Called with the share of the trials that is done. It may raise `Cancelled`.
    """
    settings, workers, report = (
        SetupChoice.checked(preset, changes, models),
        job_count(jobs),
        a_progress(progress),
    )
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
        files = _AsFiles(path.with_name(f"{path.stem}-audio"), rate)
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
        running.evaluate(experiment, path, jobs=-1 if jobs == -1 else workers, fresh=fresh, progress=watch)
        return Evaluation(path)


class _AsFiles:
    """An experiment reads its audio from files, so whatever is only in memory is written into `folder`."""

    def __init__(self, folder: Path, rate: object) -> None:
        self.skipped: list[Skipped] = []
        self._folder, self._rate, self._talker_count = folder, rate, 0
        self._noise_names = {CLEAN, *BUILT_IN_NOISES}

    def corpora(self, name: str, given: object) -> list[Path]:
        paths = []
        for number, each in enumerate(several(given), 1):
            if isinstance(each, Mapping):
                people = people_of(name, each, self._rate)
                self.skipped += people.skipped
                paths.append(self._folder / f"{name}-{number}.csv")
                write_manifest(people, paths[-1])
            else:
                paths.append(corpus_path(name, each))
        return paths

    def values(self, axis: str, given: Any) -> list[Value]:
        """Those of one axis of the grid, as the command would have them."""
        is_sound = is_pair(given) or (isinstance(given, np.ndarray) and given.size > _LONGEST_AXIS)
        return [self._value(axis, each) for each in ([given] if is_sound else several(given))]

    def _value(self, axis: str, given: Any) -> Value:
        if given is None:
            return NONE
        if isinstance(given, np.generic | Real | str):
            plain: Value = np.asarray(given).item()
            return plain
        if is_path(given):
            return str(a_path(axis, given).absolute())
        if axis == "talker" and isinstance(given, Mapping):
            self._talker_count += 1
            return str(self.corpora(f"talkers{self._talker_count}", given)[0])
        if axis not in ("room", "talker", "noise"):
            raise wrong(f"each value of {axis}", "a number or a text", given)
        return self._written(as_sound(audio_of(axis, given, self._rate)))

    def noise(self, given: Any) -> str:
        if given is None:
            return CLEAN
        if is_path(given):
            path = a_path("noises", given)
            return str(path if isinstance(given, str) else path.absolute())
        return self._written(as_sound(noise_of(given, self._rate)))

    def _written(self, sound: NewSound) -> str:
        name = next(each for each in numbered(sound.name) if each.lower() not in self._noise_names)
        self._noise_names.add(name.lower())  # the table calls a noise by its file's stem
        return str(write_sound(replace(sound, name=name), self._folder))


def _result_path(out: object) -> Path:
    path = a_path("out", out)
    if path.suffix.lower() != RESULT_SUFFIX:
        advice = "The result's `save` writes the table as CSV."
        raise WorkbenchError(f"`out` must end in {RESULT_SUFFIX}, unlike {path}. {advice}")
    return path
