"""Which plots a result has. It is apart from them, since matplotlib is slow to import."""

from collections.abc import Sequence
from typing import Literal

from workbench.engine.study.experiments.cells import Cell
from workbench.engine.study.experiments.description import Experiment

PlotKind = Literal["error", "confusion", "det", "score-det", "figure4", "classes"]


def plot_kinds(experiment: Experiment, cells: Sequence[Cell]) -> list[PlotKind]:
    """Those that this experiment has the trials for."""
    available: dict[PlotKind, bool] = {
        "error": True,
        "confusion": True,
        "det": bool(experiment.strangers),
        "score-det": any("eer_percent" in cell.figures for cell in cells),
        "figure4": experiment.protocol == "iyer-figure4",
        "classes": bool(experiment.classifier_training),
    }
    return [kind for kind, has_trials in available.items() if has_trials]
