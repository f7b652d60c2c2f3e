"""The same speech in one condition after another, along one of the condition's fields."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from workbench.engine.analysis.blocks import BlockCache
from workbench.engine.audio.conditions import Condition, Sounds
from workbench.engine.audio.mixing import power
from workbench.engine.audio.noise import BUILT_IN_NOISES
from workbench.engine.speakers.setup import VoiceAnalysis

AxisValue = float | str | None


@dataclass(frozen=True)
class Axis:
    """A field of `Condition`, and the values that it is given, from the easiest on."""

    title: str
    steps: tuple[AxisValue, ...]
    unit: str = ""
    needs: Mapping[str, Any] = field(default_factory=dict)
    """Other fields without which it has no effect, and the values that they get if they have none."""


AXES = {
    "snr_db": Axis("SNR", tuple(range(30, -11, -5)), "dB", {"noise": "pink"}),
    "tir_db": Axis("TIR", tuple(range(30, -11, -5)), "dB"),
    "room_s": Axis("reverberation time", (None, 0.2, 0.4, 0.6, 0.9, 1.3, 2), "s"),
    "distance_m": Axis("distance", (0.25, 0.5, 1, 2, 4, 8), "m", {"room_s": 0.6}),
    "codec": Axis("codec", (None, "mp3", "opus", "telephone", "gsm")),
    "noise": Axis("noise", (None, *BUILT_IN_NOISES)),
}


def held_during(condition: Condition, name: str) -> Condition:
    """What stays the same along the axis `name`, whose own field is at its default."""
    fields = {need: value for need, value in AXES[name].needs.items() if getattr(condition, need) is None}
    fields[name] = Condition.model_fields[name].default
    if name in ("room_s", "distance_m"):
        fields["impulse_response"] = None
    return condition.model_copy(update=fields)


def sweep_condition(
    analysis: VoiceAnalysis, condition: Condition, sounds: Sounds, name: str
) -> list[tuple[AxisValue, VoiceAnalysis]]:
    """The analysis of the same clean speech in `condition`, at each step of one of `AXES`."""
    clean = analysis.signal if analysis.clean is None else analysis.clean
    speech_power, cache = power(clean), BlockCache(64)
    swept = []
    for step in AXES[name].steps:
        heard = condition.model_copy(update={name: step}).apply(clean, sounds, speech_power)
        swept.append((step, replace(analysis, signal=heard, clean=clean, cache=cache)))
    return swept
