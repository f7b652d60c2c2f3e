"""A result as files for other programs."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from workbench.engine.audio.conditions import Condition
from workbench.engine.errors import WorkbenchError
from workbench.engine.files import refuse_overwriting, write_text
from workbench.engine.study.experiments.cells import Cell, summarise
from workbench.engine.study.experiments.classifiers import speech_classes
from workbench.engine.study.experiments.description import CellPlan, Experiment, added_axes
from workbench.engine.study.experiments.differences import Difference, all_differences
from workbench.engine.study.experiments.latex import as_latex
from workbench.engine.study.experiments.markup import as_markdown
from workbench.engine.study.experiments.result import Result
from workbench.engine.study.experiments.tables import all_tables
from workbench.engine.study.experiments.trials import unpack_scores
from workbench.engine.support.progress import Progress, ignore_progress, steps
from workbench.engine.support.spreadsheet import write_csv

_CLOSED_SET_COLUMNS = (
    *("trials", "error_percent", "error_low_percent", "error_high_percent", "errors", "correct_percent"),
    *("named_rightly_percent", "named_wrongly_percent", "unnamed_percent", "p1", "p1_sd", "p2_s", "used_s"),
    *("usable_percent", "usable_hit_percent", "unusable_hit_percent"),
)
_STRANGER_COLUMNS = (
    *("stranger_trials", "strangers_named_percent", "strangers_named_low_percent"),
    *("strangers_named_high_percent", "decision_crossover_percent"),
)
# Columns that came later go last, so that the earlier ones keep their places.
_LATER_COLUMNS = (
    *Difference._fields,
    *("eer_percent", "min_dcf", "unscored"),
    *("named_rightly", "named_wrongly", "ambiguous", "unknown", "too_little_speech"),
)
_LATER_STRANGER_COLUMNS = (
    *("open_set_identified_percent", "open_set_false_alarm_percent"),
    *("strangers_named", "strangers_ambiguous", "strangers_unknown", "strangers_too_little_speech"),
)
_TRIAL_COLUMNS = (
    *("noise_seed", "path", "sha256", "speaker", "stranger", "rival", "leader", "place", "decision"),
    *("confidence", "named_below", "p1", "p2_s", "used_s", "right", "score", "start_s", "end_s"),
)
_PUBLISHED = "published_other_data_"


def protect_inputs(path: Path, result: Result) -> None:
    """Refuse `path` as an output if it is the result file, or anything that the experiment reads."""
    refuse_overwriting(path, [result.path, *result.experiment.inputs()])


def export_table(result: Result, path: Path) -> None:
    """As CSV, Markdown or LaTeX, by the name's ending."""
    protect_inputs(path, result)
    cells, suffix = summarise(result), path.suffix.lower()
    if suffix == ".csv":
        write_csv(path, cell_rows(result.experiment, cells), for_excel=False)
    elif suffix == ".md":
        write_text(path, "\n".join(map(as_markdown, all_tables(result, cells))))
    elif suffix == ".tex":
        write_text(path, as_latex(result.experiment, cells))
    else:
        raise WorkbenchError(f"A table is written as .csv, .md or .tex, unlike {path}.")


def export_trials(result: Result, path: Path) -> None:
    """Write `trial_rows` as CSV."""
    protect_inputs(path, result)
    write_csv(path, trial_rows(result))


def export_scores(result: Result, path: Path) -> None:
    """Write a CSV row for each trial, with its score for each person: all that EER and minDCF rest on."""
    protect_inputs(path, result)
    write_csv(path, _score_rows(result))


def export_differences(result: Result, path: Path) -> None:
    """Write a CSV row for every two methods that have the same trials."""
    protect_inputs(path, result)
    rows = (
        [*_cell_values(result.experiment, plan), other.system, *map(_tidy, difference)]
        for plan, other, difference in all_differences(result)
    )
    write_csv(path, [[*_cell_columns(result.experiment), "baseline", *Difference._fields], *rows])


def export_all(result: Result, folder: Path, *, progress: Progress = ignore_progress) -> None:
    """Every table and plot, each named after the result file."""
    from workbench.engine.study.experiments import plots, rendering  # matplotlib is slow to import

    def named(ending: str) -> Path:
        path = folder / f"{result.path.stem}{ending}"
        protect_inputs(path, result)
        return path

    for suffix in (".csv", ".md", ".tex"):
        export_table(result, named(suffix))
    export_trials(result, named("-trials.csv"))
    export_scores(result, named("-scores.csv"))
    export_differences(result, named("-differences.csv"))
    if result.experiment.classifier_training:
        write_csv(named("-classes.csv"), _class_rows(result))
    write_csv(named("-skipped.csv"), [("file", "reason"), *result.experiment.skipped])
    write_text(named(".json"), result.experiment.to_json())
    for (name, plot), _ in steps(list(plots.all_plots(result).items()), progress):
        rendering.save_plot(plot, *(named(f"-{name}.{kind}") for kind in rendering.FILE_KINDS))


def cell_rows(experiment: Experiment, cells: Sequence[Cell]) -> Iterator[list[object]]:
    """A header and a row for each cell, with the columns that docs/results.md lists."""
    header = _cell_header(experiment, cells)
    yield [*header]
    for cell in cells:
        plan = cell.condition
        values = {
            "method": plan.method,
            "noise": plan.noise_name,
            **{name: _tidy(value) for name, value in (plan.axes | cell.figures).items()},
            **{f"{_PUBLISHED}{name}": value for name, value in plan.published.items()},
            "condition": plan.label,
            "trials_left": cell.trials_left,
            "preset": experiment.preset,
            "seed": experiment.seed,
            "version": experiment.provenance.version,
            "baseline": cell.baseline and cell.baseline.system,
        }
        yield [values.get(name) for name in header]


def _cell_header(experiment: Experiment, cells: Sequence[Cell]) -> list[str]:
    header = ["method", "noise", "snr_db", *added_axes(experiment.conditions), *_CLOSED_SET_COLUMNS]
    header += _STRANGER_COLUMNS if experiment.strangers else ()
    header += dict.fromkeys(f"{_PUBLISHED}{name}" for cell in cells for name in cell.condition.published)
    header += ["condition", "trials_left", "preset", "seed", "version", "baseline", *_LATER_COLUMNS]
    header += _LATER_STRANGER_COLUMNS if experiment.strangers else ()
    return header


def trial_rows(result: Result) -> Iterator[list[object]]:
    """A header and a row for each trial."""
    experiment = result.experiment
    yield [*_cell_columns(experiment), *_TRIAL_COLUMNS]
    for plan in experiment.conditions:
        of_cell = _cell_values(experiment, plan)
        uses_seed = Condition(**plan.condition_fields("digest")).uses_seed
        for trial in result.trials(plan):
            clip = experiment.probes[trial.probe]
            values = {
                **{name: _tidy(value) for name, value in trial._asdict().items()},
                "noise_seed": experiment.noise_seed(clip, plan.noise) if uses_seed else None,
                "path": str(clip.path),
                "sha256": clip.digest,
                "right": int(trial.right),
                "score": trial.ranking[0].score if trial.ranking else None,
                "start_s": _tidy(clip.start_s),
                "end_s": _tidy(clip.end_s),
            }
            yield [*of_cell, *(values[name] for name in _TRIAL_COLUMNS)]


def _score_rows(result: Result) -> Iterator[list[object]]:
    experiment = result.experiment
    score_columns = [f"score_{name}" for name in experiment.takes]
    yield [*_cell_columns(experiment), "path", "start_s", "speaker", *score_columns]
    for plan in experiment.conditions:
        values = _cell_values(experiment, plan)
        for trial in result.trials(plan):
            if trial.scores is None:
                continue
            clip, roster = experiment.probes[trial.probe], experiment.roster_names(trial.speaker, trial.rival)
            scores = dict(zip(roster, unpack_scores(trial.scores).tolist(), strict=True))
            in_order = map(scores.get, experiment.takes)
            yield [*values, str(clip.path), _tidy(clip.start_s), trial.speaker, *in_order]


def _class_rows(result: Result) -> Iterator[list[object]]:
    yield [*_cell_columns(result.experiment), "detector", "frames", "usable_percent"]
    for plan, classes in speech_classes(result):
        values = _cell_values(result.experiment, plan.model_copy(update={"method": ""}))
        yield from ([*values, *map(_tidy, each)] for each in classes)


def _cell_columns(experiment: Experiment) -> list[str]:
    """Those that say which cell a row belongs to."""
    return ["condition", "method", "noise", "snr_db", *added_axes(experiment.conditions)]


def _cell_values(experiment: Experiment, plan: CellPlan) -> list[object]:
    places = (plan.axes.get(name) for name in ("snr_db", *added_axes(experiment.conditions)))
    return [plan.label, plan.method, plan.noise_name, *map(_tidy, places)]


def _tidy(value: object) -> object:
    """Flags are 0 or 1, and whole numbers have no point."""
    if isinstance(value, bool | float):
        return int(value) if float(value).is_integer() else round(value, 4)
    return value
