"""A result as tables for people to read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from workbench.engine.study.experiments.cells import OPEN_SET_FALSE_ALARM_PERCENT, Cell
from workbench.engine.study.experiments.classifiers import speech_classes
from workbench.engine.study.experiments.description import AXIS_HEADINGS, Experiment, added_axes, value_text
from workbench.engine.study.experiments.intervals import FEWEST_SPEAKERS
from workbench.engine.study.experiments.metrics import TARGET_PRIOR
from workbench.engine.study.experiments.protocols import PROTOCOLS
from workbench.engine.study.experiments.result import Result


class Heading(NamedTuple):
    """What a table calls a figure, and the `format` of its values."""

    text: str
    style: str


HEADINGS = {
    "error_percent": Heading("Error %", ".1f"),
    "correct_percent": Heading("Correct %", ".1f"),
    "difference_percent": Heading("Error less baseline", "+.1f"),
    "eer_percent": Heading("EER %", ".2f"),
    "min_dcf": Heading("minDCF", ".3f"),
    "open_set_identified_percent": Heading(f"Open-set ID % at {OPEN_SET_FALSE_ALARM_PERCENT}% FA", ".1f"),
    "named_rightly_percent": Heading("Named rightly %", ".1f"),
    "strangers_named_percent": Heading("Strangers named %", ".1f"),
    "usable_percent": Heading("Usable frames %", ".1f"),
    "usable_hit_percent": Heading("Usable hits %", ".1f"),
    "unusable_hit_percent": Heading("Unusable hits %", ".1f"),
    "used_s": Heading("Speech used (s)", ".2f"),
    "p1": Heading("P1", ".3f"),
    "p1_sd": Heading("SD of P1", ".3f"),
    "p2_s": Heading("P2 (s)", ".2f"),
}
_GRID_FIGURES = ("error_percent", "difference_percent", "eer_percent", "min_dcf")
_OPEN_SET_FIGURES = ("open_set_identified_percent", "named_rightly_percent", "strangers_named_percent")
_NOT_NAMED = {"ambiguous": "Ambiguous", "unknown": "Unknown", "too_little_speech": "Too little speech"}
_OUTCOMES = {
    "trials": "Trials",
    "named_rightly": "Named rightly",
    "named_wrongly": "Named wrongly",
    **_NOT_NAMED,
}
_STRANGERS_OUTCOMES = {
    "stranger_trials": "Strangers",
    "strangers_named": "Named",
    **{f"strangers_{name}": heading for name, heading in _NOT_NAMED.items()},
}
_PUBLISHED_REDUCTION_PERCENT = 43
_NARROW_LETTERS = 12

Column = tuple[str, list[str]]
"""A heading, and a text for each cell."""


@dataclass(frozen=True)
class Table:
    """Text that `markup` lays out for a terminal, a notebook or a paper."""

    title: str
    header: list[str]
    rows: list[list[str]]
    """One for each cell, in order."""
    text_columns: int
    """The rest hold numbers."""
    notes: list[str]

    def narrowed(self) -> "Table":
        """The same table, with its long headings on two lines."""
        return replace(self, header=list(map(_on_two_lines, self.header)))

    def with_text(self, change: Callable[[str], str]) -> "Table":
        """The same table, with `change` applied to every piece of text in it."""
        header, notes, *rows = (list(map(change, texts)) for texts in (self.header, self.notes, *self.rows))
        return Table(change(self.title), header, rows, self.text_columns, notes)


def all_tables(result: Result, cells: Sequence[Cell]) -> list[Table]:
    """The table of `cells`, and after it a grid's outcomes or a protocol's classes of speech."""
    experiment = result.experiment
    second = _class_table(result) if experiment.protocol else outcome_table(experiment, cells)
    return [cell_table(experiment, cells), *([second] if second else [])]


def shown_figures(experiment: Experiment) -> tuple[str, ...]:
    """Those of a `Cell` that suit the experiment."""
    if protocol := PROTOCOLS.get(experiment.protocol or ""):
        return protocol.columns
    return _GRID_FIGURES + (_OPEN_SET_FIGURES if experiment.strangers else ())


def cell_table(experiment: Experiment, cells: Sequence[Cell]) -> Table:
    """A row for each of `cells`, with the columns that suit the experiment, and notes on them."""
    protocol, shown = PROTOCOLS.get(experiment.protocol or ""), shown_figures(experiment)
    columns = [
        ("Trials", [_trials_text(cell) for cell in cells]),
        *(column for name in shown for column in _figure_columns(name, cells)),
    ]
    notes = [*explanations(experiment, cells, shown), *_means(cells), *_reductions(cells), *experiment.notes]
    if experiment.skipped:
        notes.append(f"Files skipped: {len(experiment.skipped)}.")
    title = f"{protocol.title if protocol else 'Identification error'}: {settings_text(experiment)}"
    return _table_of_cells(title, cells, columns, notes)


def outcome_table(experiment: Experiment, cells: Sequence[Cell]) -> Table:
    """A row for each of `cells`, with the number of its trials that ended in each decision."""
    headings = _OUTCOMES | (_STRANGERS_OUTCOMES if experiment.strangers else {})
    columns = [
        (heading, [_number_text(cell.figures.get(name), "d") for cell in cells])
        for name, heading in headings.items()
    ]
    whose = "the enrolled, and then of the strangers" if experiment.strangers else "the trials"
    return _table_of_cells(f"Outcomes of {whose}", cells, columns, [])


def _class_table(result: Result) -> Table | None:
    """Iyer et al.'s section 4.2, if the experiment has trained classifiers."""
    if not (found := speech_classes(result)):
        return None
    columns = [("Detector", [each.name for each in found[0][1]])]
    for plan, classes in found:
        texts = [f"{_number_text(each.usable_percent, '.1f') or '–'} ({each.frames})" for each in classes]
        columns.append((plan.model_copy(update={"method": ""}).title, texts))
    title = "Usable share of each detector's frames in %, and their number (section 4.2)"
    return _table(title, columns, 1, ["These are the frames that the classifiers were trained on."])


def figure_text(cell: Cell, name: str) -> str:
    """One of `HEADINGS`, or "" if the cell lacks it."""
    return _number_text(cell.figures.get(name), HEADINGS[name].style)


def interval_text(cell: Cell, name: str) -> str:
    """The 95% interval of one of `HEADINGS`, or "" if it has none."""
    style = HEADINGS[name].style
    joint = " to " if style.startswith("+") else "–"
    return joint.join(_number_text(end, style) for end in cell.interval(name) or ())


def record_text(experiment: Experiment, path: Path) -> str:
    """What was run, on what, and what was left out."""
    provenance = experiment.provenance
    counts = {"enrolment": experiment.enrolment, "test": experiment.tests, "stranger": experiment.strangers}
    sections = {
        "Result": [str(path), settings_text(experiment)],
        "Skipped": [f"{item}: {reason}" for item, reason in experiment.skipped],
        "Audio": [
            *map(str, experiment.sources),
            ", ".join(f"{len(clips)} {role} files" for role, clips in counts.items() if clips),
            *dict.fromkeys(each.noise.source for each in experiment.conditions if each.noise),
            *dict.fromkeys(
                sound.source for each in experiment.conditions for sound in each.surroundings.sounds
            ),
        ],
        "Digests": [f"code {provenance.code_digest[:16]}", f"models {provenance.models_digest[:16]}"],
        "Parameters": [f"{name} = {value}" for name, value in provenance.parameters.items()],
    }
    return "\n\n".join("\n    ".join([title, *lines]) for title, lines in sections.items() if lines)


def _table_of_cells(title: str, cells: Sequence[Cell], figures: list[Column], notes: list[str]) -> Table:
    plans = [cell.condition for cell in cells]
    texts = _if_filled("Condition", [each.label for each in plans])
    texts.append(("Method", [each.method for each in plans]))
    texts.append(("Noise", [each.noise_name for each in plans]))
    snrs = _if_filled("SNR (dB)", [f"{each.snr_db:g}" if each.noise else "" for each in plans])
    axes = [
        (AXIS_HEADINGS.get(name, name), [value_text(each.axes.get(name)) for each in plans])
        for name in added_axes(plans)
    ]
    return _table(title, [*texts, *snrs, *axes, *figures], len(texts), notes)


def _table(title: str, columns: list[Column], text_columns: int, notes: list[str]) -> Table:
    rows = [list(row) for row in zip(*(values for _, values in columns), strict=True)]
    return Table(title, [heading for heading, _ in columns], rows, text_columns, notes)


def _figure_columns(name: str, cells: Sequence[Cell]) -> list[Column]:
    """The figure, and beside it any interval and published value."""
    published = [_number_text(cell.condition.published.get(name), "g") for cell in cells]
    return [
        *_if_filled(HEADINGS[name].text, [figure_text(cell, name) for cell in cells]),
        *_if_filled("95% interval", [interval_text(cell, name) for cell in cells]),
        *_if_filled("Published †", published),
    ]


def explanations(experiment: Experiment, cells: Sequence[Cell], figures: Sequence[str]) -> list[str]:
    """What a reader must know of these figures of `cells`."""
    shown = {name for name in figures if any(name in cell.figures for cell in cells)}
    protocol, notes = PROTOCOLS.get(experiment.protocol or ""), []
    if left := sum(cell.trials_left for cell in cells):
        notes.append(f"Unfinished: {left} trials have yet to run.")
    if protocol and any(name in cell.condition.published for cell in cells for name in figures):
        notes.append(f"† From other data ({protocol.published_on}): not a measurement on this corpus.")
    if any(cell.interval(name) for cell in cells for name in shown):
        groups = filter(None, (experiment.tests, experiment.strangers))
        few = any(len({clip.speaker for clip in clips}) < FEWEST_SPEAKERS for clips in groups)
        caveat = f"; with fewer than {FEWEST_SPEAKERS}, they are too narrow" if few else ""
        notes.append(f"Intervals come from resampling speakers{caveat}.")
    if "difference_percent" in shown:
        baselines = dict.fromkeys(cell.baseline.system for cell in cells if cell.baseline)
        notes.append(f"The baseline is {' or '.join(baselines)}, on the same trials.")
    if shown & {"eer_percent", "min_dcf"}:
        notes.append(f"EER and minDCF (target prior {TARGET_PRIOR}) set each clip against each person.")
        if unscored := sum(cell.figures.get("unscored", 0) for cell in cells):
            notes.append(f"Trials in which no frame counted are errors and misses; there are {unscored}.")
    return notes


def _on_two_lines(heading: str) -> str:
    words = heading.split()
    if len(heading) <= _NARROW_LETTERS or len(words) < 2:
        return heading
    splits = ((" ".join(words[:count]), " ".join(words[count:])) for count in range(1, len(words)))
    return "\n".join(min(splits, key=lambda lines: max(map(len, lines))))


def _if_filled(heading: str, texts: list[str]) -> list[Column]:
    return [(heading, texts)] if any(texts) else []


def _number_text(value: float | None, style: str) -> str:
    if value is None:
        return ""
    return format(value, style if value else style.lstrip("+")).replace("-", "−")


def settings_text(experiment: Experiment) -> str:
    """Such as "30 speakers, preset default, seed 0, version 0.3.0"."""
    parts = [f"{len(experiment.takes)} speakers", f"preset {experiment.preset}"]
    parts += [f"{name}={value}" for name, value in experiment.changes.items()]
    if experiment.models_folder:
        parts.append("own models")
    return ", ".join([*parts, f"seed {experiment.seed}", f"version {experiment.provenance.version}"])


def _trials_text(cell: Cell) -> str:
    return str(cell.figures["trials"]) + (" so far" if cell.trials_left else "")


def _errors_over_noises(cells: Sequence[Cell]) -> dict[tuple[str, float | None], list[float]]:
    """By system and SNR, in noise alone. Empty until every cell has finished."""
    if any(cell.trials_left for cell in cells):
        return {}
    errors: dict[tuple[str, float | None], list[float]] = {}
    for cell in cells:
        if cell.condition.noise and not cell.condition.surroundings.columns:
            key = cell.condition.system, cell.condition.snr_db
            errors.setdefault(key, []).append(cell.figures["error_percent"])
    return errors


def _means(cells: Sequence[Cell]) -> list[str]:
    means: dict[str, list[str]] = {}
    for (system, snr_db), errors in _errors_over_noises(cells).items():
        if len(errors) > 1:
            means.setdefault(system, []).append(f"{fmean(errors):.1f}% at {snr_db:g} dB")
    systems = "; ".join(f"{system} {', '.join(values)}" for system, values in means.items())
    return [f"Mean error over the noises: {systems}."] if means else []


def _reductions(cells: Sequence[Cell]) -> list[str]:
    """Fujihara et al.'s claim, where the table holds their conditions (i) and (iii) at 0 dB."""
    errors = _errors_over_noises(cells)
    proposed, baseline = errors.get(("(i) harmonic-weighted", 0)), errors.get(("(iii) gmm", 0))
    if not (proposed and baseline and any(baseline)):
        return []
    percent = 100 * (1 - fmean(proposed) / fmean(baseline))
    ours = f"{abs(percent):.0f}% {'fewer' if percent >= 0 else 'more'}"
    return [
        f"At 0 dB, (i) makes {ours} errors than (iii). Published †: {_PUBLISHED_REDUCTION_PERCENT}% fewer."
    ]
