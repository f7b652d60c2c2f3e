"""Each condition's figures, from the trials that have finished."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.engine.study.experiments.description import CellPlan
from workbench.engine.study.experiments.differences import baseline_of, error_difference
from workbench.engine.study.experiments.intervals import share_interval
from workbench.engine.study.experiments.metrics import DetCurve, det_curve
from workbench.engine.study.experiments.result import Result
from workbench.engine.study.experiments.scores import read_scores

OPEN_SET_FALSE_ALARM_PERCENT = 5

_WRONG, _NAMED = "leader IS NOT speaker", "decision = 'identified'"
_NOT_NAMED = {each: f"sum(decision = '{each}')" for each in ("ambiguous", "unknown", "too_little_speech")}
_ENROLLED_FIGURES = {
    "trials": "count(*)",
    "errors": f"sum({_WRONG})",
    "error_percent": f"100 * avg({_WRONG})",
    "correct_percent": "100 * avg(leader IS speaker)",
    "named_rightly": f"sum({_NAMED} AND leader IS speaker)",
    "named_wrongly": f"sum({_NAMED} AND {_WRONG})",
    **_NOT_NAMED,
    "named_rightly_percent": f"100 * avg({_NAMED} AND leader IS speaker)",
    "named_wrongly_percent": f"100 * avg({_NAMED} AND {_WRONG})",
    "unnamed_percent": f"100 * avg(NOT {_NAMED})",
    "unscored": "sum(leader IS NULL)",
    "p1": "avg(p1)",
    "p1_mean_square": "avg(p1 * p1)",
    "p2_s": "avg(p2_s)",
    "used_s": "avg(used_s)",
    "usable_percent": "100.0 * sum(usable_frames) / sum(usable_frames + unusable_frames)",
    "usable_hit_percent": "100.0 * sum(usable_kept) / sum(usable_frames)",
    "unusable_hit_percent": "100.0 * sum(unusable_dropped) / sum(unusable_frames)",
}
_STRANGER_FIGURES = {
    "stranger_trials": "nullif(count(*), 0)",
    "strangers_named": f"sum({_NAMED})",
    **{f"strangers_{name}": count for name, count in _NOT_NAMED.items()},
    "strangers_named_percent": f"100 * avg({_NAMED})",
}

Figures = dict[str, float]


@dataclass(frozen=True)
class Cell:
    """One row of an experiment's table, from the trials that have finished."""

    condition: CellPlan
    """Its plan: the method, and what that was tried in."""
    trials_left: int
    figures: Figures
    """By CSV column. A figure that has no trials to rest on is absent."""
    baseline: CellPlan | None = None
    """What `difference_percent` is measured from."""

    def interval(self, name: str) -> tuple[float, float] | None:
        """The 95% interval of a figure such as "error_percent", if it has one."""
        if name == "correct_percent":
            of_error = self.interval("error_percent")
            return of_error and (100 - of_error[1], 100 - of_error[0])
        stem = name.removesuffix("_percent")
        if f"{stem}_low_percent" not in self.figures:
            return None
        return self.figures[f"{stem}_low_percent"], self.figures[f"{stem}_high_percent"]


def summarise(result: Result, only: Sequence[CellPlan] | None = None) -> list[Cell]:
    """A cell for each of the experiment's conditions, or for `only` these."""
    return [_summarise(result, plan) for plan in only or result.experiment.conditions]


def _summarise(result: Result, plan: CellPlan) -> Cell:
    figures = _aggregated(result, plan, _ENROLLED_FIGURES, "NOT stranger")
    figures |= _aggregated(result, plan, _STRANGER_FIGURES, "stranger")
    if "p1" in figures:
        figures["p1_sd"] = math.sqrt(max(figures.pop("p1_mean_square") - figures["p1"] ** 2, 0))
    figures |= _interval(result, plan, "error", _WRONG, "NOT stranger")
    figures |= _interval(result, plan, "strangers_named", _NAMED, "stranger")
    figures |= _from_scores(result, plan)
    if curve := det_curve_of(result, plan):
        figures["decision_crossover_percent"] = 100 * curve.crossover
    baseline = baseline_of(result.experiment, plan)
    if baseline and (difference := error_difference(result, plan, baseline)):
        figures |= difference._asdict()
    finished = int(figures["trials"] + figures.get("stranger_trials", 0))
    return Cell(plan, result.experiment.trial_count(plan) - finished, figures, baseline)


def _aggregated(result: Result, plan: CellPlan, columns: dict[str, str], of_trials: str) -> Figures:
    query = f"SELECT {', '.join(columns.values())} FROM trials WHERE cell = :cell AND {of_trials}"
    values = zip(columns, result.select(query, plan)[0], strict=True)
    return {name: value for name, value in values if value is not None}


def _interval(result: Result, plan: CellPlan, name: str, counted: str, of_trials: str) -> Figures:
    query = f"SELECT sum({counted}), count(*) FROM trials WHERE cell = :cell AND {of_trials} GROUP BY speaker"
    if not (by_speaker := result.select(query, plan)):
        return {}
    low, high = share_interval(*np.array(by_speaker).T)
    return {f"{name}_low_percent": 100 * low, f"{name}_high_percent": 100 * high}


def _from_scores(result: Result, plan: CellPlan) -> Figures:
    scores = read_scores(result, plan)
    figures: Figures = {}
    if scores and (pairs := scores.verification_curve()):
        figures |= {"eer_percent": 100 * pairs.equal_error_rate, "min_dcf": pairs.min_dcf}
    if scores and (open_set := scores.open_set_curve()):
        missed = open_set.misses_at(OPEN_SET_FALSE_ALARM_PERCENT / 100)
        figures["open_set_identified_percent"] = 100 * (1 - missed)
        figures["open_set_false_alarm_percent"] = OPEN_SET_FALSE_ALARM_PERCENT
    return figures


def det_curve_of(result: Result, plan: CellPlan) -> DetCurve | None:
    """Strangers named and the enrolled not named rightly, at every strictness. None without both kinds."""
    query = "SELECT stranger, leader IS speaker, named_below FROM trials WHERE cell = :cell"
    rows = result.select(query, plan)
    enrolled = np.array([below if right else -np.inf for stranger, right, below in rows if not stranger])
    strangers = np.array([below for stranger, _, below in rows if stranger])
    return det_curve(enrolled, strangers) if len(enrolled) and len(strangers) else None


def confusions(result: Result, plan: CellPlan) -> dict[tuple[str, str | None], int]:
    """The enrolled speakers' trials, counted by who spoke and who led."""
    query = "SELECT speaker, leader, count(*) FROM trials WHERE cell = :cell AND NOT stranger GROUP BY 1, 2"
    return {(speaker, leader): count for speaker, leader, count in result.select(query, plan)}
