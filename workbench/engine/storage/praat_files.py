"""Tiers to and from Praat's TextGrids, and F0 to and from its PitchTiers."""

from collections.abc import Sequence
from itertools import chain, count
from pathlib import Path

from workbench.engine.analysis.labels import Label, Tier
from workbench.engine.analysis.tracks import Tracks
from workbench.engine.errors import WorkbenchError
from workbench.engine.files import replacing
from workbench.engine.storage.praat_text import Values, praat_values


def read_textgrid(path: Path) -> list[Tier]:
    """Its tiers, without their empty intervals. One whose name is taken gets a number."""
    tiers: dict[str, Tier] = {}
    with praat_values(path, "TextGrid") as values:
        for _ in range(values.count()):
            kind, stem = values.text(), values.text()
            values.skip_domain()
            labels = [_read_label(values, is_point=kind == "TextTier") for _ in range(values.count())]
            numbered = (f"{stem}_{number}" for number in count(2))
            name = next(each for each in chain([stem], numbered) if each not in tiers)
            tiers[name] = Tier(name, tuple(sorted(label for label in labels if label.text)))
    return list(tiers.values())


def write_textgrid(path: Path, tiers: Sequence[Tier], duration_s: float) -> None:
    """Praat allows no overlap in a tier, nor points among intervals, so those get tiers of their own."""
    from praatio import textgrid  # kept off the start-up path

    every_label = [label for tier in tiers for label in tier.labels]
    start_s = min([0.0, *(label.start_s for label in every_label)])
    stop_s = max([duration_s, *(label.stop_s for label in every_label)])
    grid = textgrid.Textgrid(start_s, stop_s)
    for tier in tiers:
        for layer in _layers(tier.labels):
            name = tier.name
            while name in grid.tierNames:
                name += "+"
            if layer and _is_point(layer[0]):
                points = [(each.start_s, each.text) for each in layer]
                grid.addTier(textgrid.PointTier(name, points, start_s, stop_s))
            else:
                grid.addTier(textgrid.IntervalTier(name, layer, start_s, stop_s))
    with replacing(path) as scratch:
        grid.save(str(scratch), "long_textgrid", includeBlankSpaces=True, minimumIntervalLength=None)


def read_pitch_tier(path: Path) -> list[tuple[float, float]]:
    """Each point's time in seconds and F0 in Hz, in order of time. There may be none."""
    with praat_values(path, "PitchTier") as values:
        points = sorted((values.number(), values.number()) for _ in range(values.count()))
    for time_s, f0_hz in points:
        if f0_hz <= 0:
            raise WorkbenchError(f"{path}: F0 must be above 0 Hz, but it is {f0_hz:g} at {time_s:g} s.")
    return points


def write_pitch_tier(path: Path, tracks: Tracks, duration_s: float) -> None:
    """The voiced frames."""
    from praatio.data_classes.data_point import PointObject2D

    times_s, f0s_hz = tracks.time_s[tracks.voiced], tracks.f0_hz[tracks.voiced]
    points = list(zip(times_s.tolist(), f0s_hz.tolist(), strict=True))
    with replacing(path) as scratch:
        PointObject2D(points, "PitchTier", 0, duration_s).save(str(scratch))


def _read_label(values: Values, *, is_point: bool) -> Label:
    start_s = values.number()
    stop_s = start_s if is_point else values.number()
    if stop_s < start_s:
        raise ValueError(f"the label at {start_s:g} s ends before it starts")
    return Label(start_s, stop_s, values.text().strip())


def _layers(labels: Sequence[Label]) -> list[list[Label]]:
    """Each label goes into the first layer that can take it. There is always at least one."""
    layers: list[list[Label]] = []
    for label in labels:
        for layer in layers:
            if _can_follow(layer[-1], label):
                layer.append(label)
                break
        else:
            layers.append([label])
    return layers or [[]]


def _can_follow(last: Label, label: Label) -> bool:
    is_later = last.stop_s <= label.start_s and last.stop_s < label.stop_s
    return is_later and _is_point(last) == _is_point(label)


def _is_point(label: Label) -> bool:
    return label.start_s == label.stop_s
