"""The one function that runs experiments, for the command line and the window alike."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from workbench.engine.analysis.trained import TrainedModels
from workbench.engine.audio.signal import SAMPLE_RATE_HZ
from workbench.engine.errors import WorkbenchError
from workbench.engine.files import refuse_overwriting
from workbench.engine.speakers.backend.store import packed_calibrations
from workbench.engine.speakers.registry import method_named
from workbench.engine.speakers.scorers.vq import VQ
from workbench.engine.study.experiments.classifiers import packed_models, train_classifiers
from workbench.engine.study.experiments.description import CellPlan, Experiment
from workbench.engine.study.experiments.enrolling import enrol_everyone
from workbench.engine.study.experiments.material import hearer
from workbench.engine.study.experiments.planning import Request, describe
from workbench.engine.study.experiments.result import Result
from workbench.engine.study.experiments.status import Status, Watcher, ignore_status
from workbench.engine.study.experiments.trials import Bench, Presentation, Question, run_trials
from workbench.engine.support.parallel import DEFAULT_JOBS, in_processes

# Enough audio to outweigh sending the models, and little enough that a cancel loses about a second.
_BATCH_SAMPLES = 60 * SAMPLE_RATE_HZ


def evaluate(
    wanted: Request | Experiment,
    path: str | PathLike[str],
    *,
    jobs: int = DEFAULT_JOBS,
    fresh: bool = False,
    building_on: Result | None = None,
    progress: Watcher = ignore_status,
) -> Result:
    """Run every trial that the result file at `path` lacks, or with `fresh`, every trial.

    A new file starts with any cells that it shares with the result `building_on`.
    The numbers do not depend on `jobs`, nor on where an earlier run stopped.
    """
    if not jobs:
        raise WorkbenchError("At least one job is needed.")
    experiment = describe(wanted, progress=progress) if isinstance(wanted, Request) else wanted.as_run_here()
    refuse_overwriting(Path(path), experiment.inputs())
    if building_on and not Path(path).exists():
        building_on.copy_to(Path(path))
    result = Result.begin(Path(path), experiment, fresh=fresh)
    total = sum(map(experiment.trial_count, experiment.conditions))
    done = sum(map(result.finished_count, experiment.conditions))
    unfinished = [
        each for each in experiment.conditions if result.finished_count(each) < experiment.trial_count(each)
    ]
    for changes in dict.fromkeys(tuple(each.changes.items()) for each in unfinished):
        plans = [each for each in unfinished if each.changes == dict(changes)]
        bench = _prepare(result, plans, jobs, progress)
        progress(Status("Trials", done, total))
        tasks = ((batch, bench) for batch in _batches(_presentations(result, plans)))
        for trials in in_processes(run_trials, tasks, jobs):
            result.add_trials(trials)
            done += len(trials)
            progress(Status("Trials", done, total))
    result.conclude()
    return result


def _prepare(result: Result, plans: Sequence[CellPlan], jobs: int, progress: Watcher) -> Bench:
    """For cells that share their parameters."""
    methods = list(map(method_named, dict.fromkeys(each.method for each in plans)))
    changes = plans[0].changes
    # A sweep of a parameter that no speaker's model rests on enrols everyone only once.
    scorers = [scorer for method in methods for scorer in method.scorers]
    groups = {"enrolment", *(group for scorer in scorers for group in scorer.depends_on)}
    enrolling = result.tuned({name: value for name, value in changes.items() if name.split(".")[0] in groups})
    result = result.tuned(changes)
    on_disk = result.experiment.load_setup()

    # The models travel with each task, so that a worker on another machine needs no files.
    folder, packed = on_disk.models.folder, packed_calibrations(methods) | on_disk.models.packed()
    setup = replace(on_disk, models=TrainedModels(folder, packed))
    rosters = enrol_everyone(enrolling, methods, setup, jobs, progress)
    classifiers: dict[str | None, TrainedModels] = {}
    with_own = {result.experiment.classifiers_key(each): each for each in plans if each.labelling}
    for key, plan in with_own.items():
        codebooks = next(each for each in rosters.values() if VQ in each.method.scorers)
        train_classifiers(result, plan, codebooks, setup, jobs, progress)
        classifiers[key] = TrainedModels(folder, packed_models(result, plan, setup))
    return Bench(setup, rosters, classifiers)


def _presentations(result: Result, plans: Sequence[CellPlan]) -> Iterator[Presentation]:
    """One condition after another, so that cells finish early and one noise is in memory at a time."""
    experiment = result.experiment
    for hearing in dict.fromkeys(each.hearing for each in plans):
        alike = {experiment.cell_key(each): each for each in plans if each.hearing == hearing}
        query = "SELECT DISTINCT probe FROM trials WHERE cell = :cell"
        finished = {key: {probe for (probe,) in result.select(query, each)} for key, each in alike.items()}
        hear = hearer(experiment, next(iter(alike.values())))
        for probe, clip in enumerate(experiment.probes):
            questions = [
                Question(key, each.method, each.labelling and experiment.classifiers_key(each), rival)
                for key, each in alike.items()
                if probe not in finished[key]
                for rival in experiment.rivals_in(each, probe)
            ]
            if questions:
                yield Presentation(probe, clip.speaker, *hear(clip), questions)


def _batches(presentations: Iterator[Presentation]) -> Iterator[list[Presentation]]:
    batch: list[Presentation] = []
    for presentation in presentations:
        batch.append(presentation)
        if sum(len(each.mixture) for each in batch) >= _BATCH_SAMPLES:
            yield batch
            batch = []
    if batch:
        yield batch
