"""Tiers to and from TextGrid and Audacity labels, and from tables and TIMIT; F0 to and from PitchTier."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, count
from pathlib import Path

from workbench.engine.analysis.labels import Label, Tier
from workbench.engine.analysis.tracks import Tracks
from workbench.engine.errors import WorkbenchError
from workbench.engine.files import replacing
from workbench.engine.storage.label_table import FREQUENCY_MARK, checked_label, read_label_table
from workbench.engine.storage.praat_text import Values, praat_values
from workbench.engine.support.delimited import read_text, require_decoded
from workbench.engine.support.time_columns import seconds

PITCH_TIER_SUFFIX = ".pitchtier"
RTTM_SUFFIX = ".rttm"
_TIER_SUFFIXES = (".textgrid", ".txt", ".csv", ".tsv", ".table", ".phn", ".wrd")
ANNOTATION_SUFFIXES = (*_TIER_SUFFIXES, PITCH_TIER_SUFFIX, RTTM_SUFFIX)
_TIMIT_RATE_HZ = 16_000
_QUOTED = re.compile(r'"([^"]|"")*"')


def read_tiers(path: Path) -> list[Tier]:
    """A TextGrid or a TIMIT file by its suffix, and anything else as a table or as Audacity's labels."""
    suffix = path.suffix.lower()
    if suffix == ".textgrid":
        return _read_textgrid(path)
    require_decoded(text := read_text(path), path)
    lines, timit_name = text.split("\n"), {".phn": "phones", ".wrd": "words"}.get(suffix)
    tiers = None if timit_name else read_label_table(path, lines)
    if tiers is None:
        labels = sorted(_read_lines(path, lines, _TIMIT_RATE_HZ if timit_name else 1))
        tiers = [Tier(timit_name or path.stem, tuple(labels))] if labels else []
    if not tiers:
        raise WorkbenchError(f"{path} holds no labels: each line should be a start, an end and a text.")
    return tiers


def read_pitch_tier(path: Path) -> list[tuple[float, float]]:
    """Each point's time in seconds and F0 in Hz, in order of time. There may be none."""
    with praat_values(path, "PitchTier") as values:
        points = sorted((values.number(), values.number()) for _ in range(values.count()))
    for time_s, f0_hz in points:
        if f0_hz <= 0:
            raise WorkbenchError(f"{path}: F0 must be above 0 Hz, but it is {f0_hz:g} at {time_s:g} s.")
    return points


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
            if layer and layer[0].start_s == layer[0].stop_s:
                grid.addTier(
                    textgrid.PointTier(name, [(each.start_s, each.text) for each in layer], start_s, stop_s)
                )
            else:
                grid.addTier(textgrid.IntervalTier(name, layer, start_s, stop_s))
    with replacing(path) as scratch:
        grid.save(str(scratch), "long_textgrid", includeBlankSpaces=True, minimumIntervalLength=None)


def write_audacity_labels(path: Path, tier: Tier) -> None:
    """A line for each label: its start and end in seconds and its text, with tabs between them."""
    lines = (
        f"{start_s:.6f}\t{stop_s:.6f}\t{' '.join(text.split())}\n" for start_s, stop_s, text in tier.labels
    )
    with replacing(path) as scratch:
        scratch.write_text("".join(lines), encoding="utf-8")


def write_pitch_tier(path: Path, tracks: Tracks, duration_s: float) -> None:
    """The voiced frames."""
    from praatio.data_classes.data_point import PointObject2D

    points = list(
        zip(tracks.time_s[tracks.voiced].tolist(), tracks.f0_hz[tracks.voiced].tolist(), strict=True)
    )
    with replacing(path) as scratch:
        PointObject2D(points, "PitchTier", 0, duration_s).save(str(scratch))


def _read_textgrid(path: Path) -> list[Tier]:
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


def _read_label(values: Values, *, is_point: bool) -> Label:
    start_s = values.number()
    stop_s = start_s if is_point else values.number()
    if stop_s < start_s:
        raise ValueError(f"the label at {start_s:g} s ends before it starts")
    return Label(start_s, stop_s, values.text().strip())


def _read_lines(path: Path, lines: Sequence[str], units_per_s: int) -> Iterator[Label]:
    began = False
    for number, line in enumerate(lines, 1):
        cells = _cells(line)
        if not any(cell.strip(";,") for cell in cells) or cells[0] == FREQUENCY_MARK:
            continue
        try:
            start_s, stop_s = (seconds(cell) / units_per_s for cell in cells[:2])
        except ValueError:
            if (
                began
                or cells[0][:1].isdigit()
                or (_separator(line) and cells[1:2] and cells[1][:1].isdigit())
            ):
                raise WorkbenchError(
                    f"{path}, line {number}: expected a start, an end and a text, apart by tabs."
                ) from None
            continue  # a title or a header
        began = True
        try:
            yield checked_label(start_s, stop_s, "".join(cells[2:]))
        except ValueError as error:
            raise WorkbenchError(f"{path}, line {number}: {error}.") from None


def _cells(line: str) -> list[str]:
    """Quotes in the text are its own where Audacity wrote the line, and otherwise a spreadsheet's."""
    separator = _separator(line)
    cells = [cell.strip() for cell in line.strip().split(separator, 2)]
    if separator == "\t" and not line.startswith('"'):
        return cells
    return [cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell for cell in cells]


def _separator(line: str) -> str | None:
    """None stands for spaces. One comma in the first word is a decimal comma; two part the cells."""
    first_word = "".join(line.split()[:1])
    marks = {
        "\t": "\t" in line,
        ";": ";" in first_word,
        ",": first_word.count(",") > 1 or first_word.endswith(","),
    }
    return next((mark for mark, found in marks.items() if found), None)


def _layers(labels: Sequence[Label]) -> list[list[Label]]:
    layers: list[list[Label]] = []
    for label in labels:
        is_point = label.start_s == label.stop_s
        for layer in layers:
            last = layer[-1]
            if (
                (last.start_s == last.stop_s) == is_point
                and last.stop_s <= label.start_s
                and last.stop_s < label.stop_s
            ):
                layer.append(label)
                break
        else:
            layers.append([label])
    return layers or [[]]
