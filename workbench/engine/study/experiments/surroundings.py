"""What an experiment's speech is heard in, by name and digest."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

Value = bool | int | float | str


class Frozen(BaseModel):
    """A value that cannot change, and that JSON can hold."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class NamedSound(Frozen):
    """A noise, an impulse response or a source of second talkers."""

    name: str
    """What the table calls it."""
    source: str
    """A path, or a built-in noise's name."""
    digest: str
    """Of its samples."""


class Surroundings(Frozen):
    """All of a cell's condition but the noise. A field is None where it does not apply."""

    room_s: float | None = None
    distance_m: float | None = None
    impulse_response: NamedSound | None = None
    talker: NamedSound | None = None
    tir_db: float | None = None
    codec: str | None = None

    @property
    def columns(self) -> dict[str, Value]:
        """Those that apply, by the names of their columns in a table."""
        given = self.as_fields("name")
        room = given.pop("room_s", None) or given.pop("impulse_response", None)
        return {"room": room, **given} if room else given

    @property
    def sounds(self) -> list[NamedSound]:
        """The impulse response and the talkers, where there are any."""
        return [each for each in (self.impulse_response, self.talker) if each]

    def as_fields(self, sounds_by: Literal["name", "digest"]) -> dict[str, Any]:
        """Those that apply, as a `Condition` names them, with each sound given by its name or its digest."""
        return {
            name: getattr(value, sounds_by) if isinstance(value, NamedSound) else value
            for name, value in self
            if value is not None
        }
