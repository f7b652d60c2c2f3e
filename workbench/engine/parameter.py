"""How a parameter is declared. Forms, validation, `--set`, cache keys and the docs all read this."""

from dataclasses import dataclass
from typing import Any, TypeVar, cast

from pydantic import BaseModel, ConfigDict, Field

Value = TypeVar("Value")


class ParameterGroup(BaseModel):
    """Frozen, so a group can key a cache. Its docstring's first line is its title in forms."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


@dataclass(frozen=True)
class Notes:
    """What pydantic's own field description has no place for."""

    unit: str
    paper: Any
    printed: bool


def parameter(
    default: Value,
    *,
    help: str,
    unit: str = "",
    ge: float | None = None,
    le: float | None = None,
    paper: Value | None = None,
    printed: bool = True,
) -> Value:
    """Declare a field of a `ParameterGroup`: a bounded int or float, a bool, or a Literal of strings.

    `default` and `paper` are the values of the two presets; without `paper` both take `default`.
    Pass `printed=False` where the `paper` value is our reading, not a number that the paper states.
    """
    field = Field(default, description=help, ge=ge, le=le)
    notes = Notes(unit, default if paper is None else paper, printed and paper is not None)
    cast(Any, field).metadata.append(notes)
    return field
