"""A result as tables for people to read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from workbench.engine.study.experiments.cells import Cell
from workbench.engine.study.experiments.description import AXIS_HEADINGS, Experiment, added_axes, value_text
from workbench.engine.study.experiments.protocols import PROTOCOLS

_HEADINGS = {
    "error_percent": ("Error %", 1),
    "correct_percent": ("Correct %", 1),
    "named_rightly_percent": ("Named rightly %", 1),
    "named_wrongly_percent": ("Named wrongly %", 1),
    "stranger_trials": ("Stranger trials", 0),
    "strangers_named_percent": ("Strangers named %", 1),
    "equal_error_percent": ("Equal error %", 1),
    "usable_percent": ("Usable frames %", 1),
    "usable_hit_percent": ("Usable hits %", 1),
    "unusable_hit_percent": ("Unusable hits %", 1),
    "used_s": ("Speech used (s)", 2),
    "p1": ("P1", 3),
    "p1_sd": ("SD of P1", 3),
    "p2_s": ("P2 (s)", 2),
}
_OPEN_SET_COLUMNS = (
    *("named_rightly_percent", "named_wrongly_percent"),
    *("stranger_trials", "strangers_named_percent", "equal_error_percent"),
)
_PUBLISHED_REDUCTION_PERCENT = 43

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

    def with_text(self, change: Callable[[str], str]) -> "Table":
        """The same table, with `change` applied to every piece of text in it."""
        header, notes, *rows = (list(map(change, texts)) for texts in (self.header, self.notes, *self.rows))
        return Table(change(self.title), header, rows, self.text_columns, notes)


def cell_table(experiment: Experiment, cells: Sequence[Cell]) -> Table:
    """A row for each of `cells`, with the columns that suit the experiment, and notes on them."""
    protocol = PROTOCOLS.get(experiment.protocol or "")
    open_set = _OPEN_SET_COLUMNS if experiment.strangers else ()
    shown = protocol.columns if protocol else ("error_percent", *open_set)
    conditions = [cell.condition for cell in cells]
    texts = _if_filled("Condition", [each.label for each in conditions])
    texts.append(("Method", [each.method for each in conditions]))
    texts.append(("Noise", [each.noise_name for each in conditions]))
    columns = [
        *texts,
        *_if_filled("SNR (dB)", [f"{each.snr_db:g}" if each.noise else "" for each in conditions]),
        *(
            (AXIS_HEADINGS.get(name, name), [value_text(each.axes.get(name)) for each in conditions])
            for name in added_axes(conditions)
        ),
        ("Trials", [_trials_text(cell) for cell in cells]),
        *(column for name in shown for column in _figure_columns(name, cells)),
    ]
    notes = [*_means(cells), *_reductions(cells), *experiment.notes]
    if protocol and any(each.published for each in conditions):
        notes.insert(0, f"† From other data ({protocol.published_on}): not a measurement on this corpus.")
    if left := sum(cell.trials_left for cell in cells):
        notes.insert(0, f"Unfinished: {left} trials have yet to run.")
    if experiment.skipped:
        notes.append(f"Files skipped: {len(experiment.skipped)}.")
    return Table(
        title=f"{protocol.title if protocol else 'Identification error'}: {_settings_text(experiment)}",
        header=[heading for heading, _ in columns],
        rows=[list(row) for row in zip(*(values for _, values in columns), strict=True)],
        text_columns=len(texts),
        notes=notes,
    )


def record_text(experiment: Experiment, path: Path) -> str:
    """What was run, on what, and what was left out."""
    provenance = experiment.provenance
    counts = {"enrolment": experiment.enrolment, "test": experiment.tests, "stranger": experiment.strangers}
    sections = {
        "Result": [str(path), _settings_text(experiment)],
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


def _figure_columns(name: str, cells: Sequence[Cell]) -> list[Column]:
    """The figure, and beside it any interval and published value."""
    heading, decimals = _HEADINGS[name]
    columns = [(heading, [_number_text(cell.figures.get(name), f".{decimals}f") for cell in cells])]
    if name in ("error_percent", "correct_percent"):
        columns += _if_filled("95% interval", [_interval_text(cell, name) for cell in cells])
    published = [_number_text(cell.condition.published.get(name), "g") for cell in cells]
    return columns + _if_filled("Published †", published)


def _if_filled(heading: str, texts: list[str]) -> list[Column]:
    return [(heading, texts)] if any(texts) else []


def _number_text(value: float | None, style: str) -> str:
    return "" if value is None else format(value, style)


def _settings_text(experiment: Experiment) -> str:
    parts = [f"{len(experiment.takes)} speakers", f"preset {experiment.preset}"]
    parts += [f"{name}={value}" for name, value in experiment.changes.items()]
    if experiment.models_folder:
        parts.append("own models")
    return ", ".join([*parts, f"seed {experiment.seed}", f"version {experiment.provenance.version}"])


def _trials_text(cell: Cell) -> str:
    return str(cell.figures["trials"]) + (" so far" if cell.trials_left else "")


def _interval_text(cell: Cell, name: str) -> str:
    if "error_percent" not in cell.figures:
        return ""
    low, high = cell.figures["error_low_percent"], cell.figures["error_high_percent"]
    return f"{low:.1f}–{high:.1f}" if name == "error_percent" else f"{100 - high:.1f}–{100 - low:.1f}"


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
