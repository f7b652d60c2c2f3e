"""The changes that a user can make to a tier. Each takes all its labels last, and gives them all back."""

from collections.abc import Callable, Sequence

from workbench.engine.analysis.labels import Label
from workbench.engine.errors import WorkbenchError

LabelChange = Callable[[list[Label]], list[Label]]

_SHORTEST_LABEL_S = 0.001
_TOUCHING_S = 0.001


def replace_label(label: Label, new: Label, labels: Sequence[Label]) -> list[Label]:
    """Put `new` in the place of `label`, as to rename or move it."""
    return [new, *without_label(label, labels)]


def resize_label(label: Label, from_s: float, to_s: float, labels: Sequence[Label]) -> list[Label]:
    """Move the end of `label` that is at `from_s`. As in Praat, an interval that meets it goes along."""
    own_first = [label, *without_label(label, labels)]
    spans = with_boundary_moved([each[:2] for each in own_first], from_s, to_s, _SHORTEST_LABEL_S)
    return [Label(*span, each.text) for each, span in zip(own_first, spans, strict=True)]


def without_label(label: Label, labels: Sequence[Label]) -> list[Label]:
    """With one fewer, even if the tier has this label twice."""
    if label not in labels:
        raise WorkbenchError("That label has changed meanwhile. Choose it again.")
    place = labels.index(label)
    return [*labels[:place], *labels[place + 1 :]]


def remove_labels(doomed: Callable[[Label], bool], labels: Sequence[Label]) -> list[Label]:
    """Without all those that are `doomed`."""
    return [each for each in labels if not doomed(each)]


def with_boundary_moved(
    spans: Sequence[tuple[float, float]], from_s: float, to_s: float, shortest_s: float
) -> list[tuple[float, float]]:
    """Move the end of the first span that is at `from_s`, and those of any spans that meet it there.

    It stops where one of them would become shorter than `shortest_s`. Points stay where they are.
    """
    intervals = [(place, span) for place, span in enumerate(spans) if span[0] < span[1]]
    ending = {place for place, (_, stop_s) in intervals if abs(stop_s - from_s) < _TOUCHING_S}
    starting = {place for place, (start_s, _) in intervals if abs(start_s - from_s) < _TOUCHING_S}
    if from_s == spans[0][0]:
        starting, ending = {0}, ending - starting
    else:
        starting, ending = starting - ending, {0}
    to_s = max([to_s, *(spans[place][0] + shortest_s for place in ending)])
    to_s = min([to_s, *(spans[place][1] - shortest_s for place in starting)])
    return [
        (to_s if place in starting else start_s, to_s if place in ending else stop_s)
        for place, (start_s, stop_s) in enumerate(spans)
    ]
