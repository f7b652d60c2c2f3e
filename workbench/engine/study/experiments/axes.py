"""The axes of a grid: any part of the condition, and any parameter."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any

from workbench.engine.audio.conditions import (
    DEFAULT_DISTANCE_M,
    Condition,
    refuse_idle_settings,
    room_fields,
)
from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.setup import all_declarations, preset_parameters
from workbench.engine.study.experiments.material import Intake
from workbench.engine.study.experiments.surroundings import Surroundings, Value
from workbench.engine.support.names import did_you_mean

Sweep = Mapping[str, Sequence[Value]]
"""The values of each axis, by the name of its column."""

CONDITION_AXES = ("method", "noise", "snr_db", "room", "distance_m", "talker", "tir_db", "codec")
NONE = "none"
_SHORT_NAMES = {"snr": "snr_db", "distance": "distance_m", "tir": "tir_db"}


def parse_sweep(text: str) -> tuple[str, list[str]]:
    """The name and the values of a text such as "room=none,0.3,0.6"."""
    name, _, listed = text.partition("=")
    values = [each.strip() for each in listed.split(",") if each.strip()]
    if not (name.strip() and values):
        raise WorkbenchError(f"A sweep is written NAME=V1,V2, such as room=0.3,0.6, not '{text}'.")
    return name.strip(), values


def gathered(axes: Iterable[tuple[str, Sequence[Value] | None]]) -> dict[str, Sequence[Value]]:
    """A `Sweep` of those that have values. A name that is unknown, or comes twice, is refused."""
    sweep: dict[str, Sequence[Value]] = {}
    for given, values in axes:
        name = _SHORT_NAMES.get(given.lower(), given.lower())
        known = [*CONDITION_AXES, *all_declarations()]
        if name not in known:
            advice = f"Choose from {', '.join(CONDITION_AXES)}, or what `workbench parameters` lists."
            raise WorkbenchError(f"There is no '{given}' to sweep. {did_you_mean(name, known) or advice}")
        if values and name in sweep:
            raise WorkbenchError(f"The values of {given} are given twice. List them all in one place.")
        if values:
            sweep[name] = values
    return sweep


def numbers(sweep: Sweep, name: str) -> list[float]:
    """The values of an axis that takes only numbers."""
    try:
        return [float(str(each).replace("−", "-")) + 0 for each in sweep.get(name, ())]  # + 0: no −0
    except ValueError:
        listed = ", ".join(map(str, sweep[name]))
        raise WorkbenchError(f"The values of {name} must be numbers, unlike {listed}.") from None


def parameter_grid(sweep: Sweep, preset: str, changes: Mapping[str, Value]) -> list[dict[str, Value]]:
    """Each combination of the swept parameters, checked and of their own types. With none, one empty one."""
    swept = {name: declared for name, declared in all_declarations().items() if name in sweep}
    if both := next((name for name in swept if name in changes), None):
        raise WorkbenchError(f"{both} is both set and swept. Give it once.")
    grid: list[dict[str, Value]] = []
    for values in product(*(sweep[name] for name in swept)):
        groups = preset_parameters(preset, {**changes, **dict(zip(swept, values, strict=True))}).model_dump()
        typed = {name: groups[each.group][each.field] for name, each in swept.items()}
        if typed not in grid:
            grid.append(typed)
    return grid


def surroundings_grid(sweep: Sweep, intake: Intake) -> list[Surroundings]:
    """Each combination of a room, a second talker and a codec. With none of them, one empty one."""
    given_rooms = [room_fields(str(each)) for each in sweep.get("room", [NONE])]
    given_talkers = [str(each) for each in sweep.get("talker", ()) if str(each).lower() != NONE]
    refuse_idle_settings(
        distance="distance_m" in sweep,
        simulated_room=any(each.get("room_s") for each in given_rooms),
        tir="tir_db" in sweep,
        talker=bool(given_talkers),
    )
    codecs = [Condition.checked(codec=str(each)).codec for each in sweep.get("codec", [NONE])]
    ratios_db = [Condition.checked(tir_db=each).tir_db for each in numbers(sweep, "tir_db") or [0]]
    distances_m = numbers(sweep, "distance_m") or [DEFAULT_DISTANCE_M]
    rooms = [room for each in given_rooms for room in _rooms(each, distances_m, intake)]
    also_without_talker = len(given_talkers) < len(sweep.get("talker", [NONE]))
    talkers: list[dict[str, Any]] = [{}] if also_without_talker else []
    talkers += [
        {"talker": talker, "tir_db": tir_db}
        for talker in map(intake.talkers, given_talkers)
        for tir_db in ratios_db
    ]
    combined = (
        Surroundings(**room, **talker, codec=codec) for room, talker, codec in product(rooms, talkers, codecs)
    )
    return list(dict.fromkeys(combined))


def _rooms(given: dict[str, Any], distances_m: Sequence[float], intake: Intake) -> list[dict[str, Any]]:
    if "impulse_response" in given:
        return [{"impulse_response": intake.impulse_response(given["impulse_response"])}]
    if not given.get("room_s"):
        return [{}]
    checked = (Condition.checked(**given, distance_m=each) for each in distances_m)
    return [{"room_s": each.room_s, "distance_m": each.distance_m} for each in checked]
