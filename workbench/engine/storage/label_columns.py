"""Which columns of a table of labels hold the times, the tier's name and the texts."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, pairwise, takewhile

from workbench.engine.support.delimited import Row
from workbench.engine.support.time_columns import TimeColumn, TimeColumns, Unit, is_time, is_timecode, seconds

_INDEX_HEADING = re.compile(r"|unnamed: \d+|x|\.\.\.1|index|id|line|row|no?\.?|#|selection")
_FILE_HEADING = re.compile(r"file|file[ _.]?(name|path)|path")
_TIER_HEADINGS = ("tier", "tier name", "tier_name")
_PLAIN_TEXT_HEADINGS = ("text", "label", "labels", "annotation")
_ROUNDING_S = 0.002  # ELAN's times are whole milliseconds
_LEAST_LABEL_MS = 20


@dataclass(frozen=True)
class LabelColumns:
    """Columns are given by their places in a row."""

    times: TimeColumns
    texts: dict[int, str]
    """Each column of texts, with the name that it gives its tier, if any."""
    tier: int | None = None
    blanks: tuple[str, ...] = ()
    """Texts that stand for no label."""


def named_columns(header: Sequence[str], times: TimeColumns, rows: Sequence[Row]) -> LabelColumns:
    """Every column that holds no time, row number or file name becomes a tier, so that none is dropped.

    Raises `ValueError` if the rows belong to several files.
    """
    headings = {place: name.lower() for place, name in enumerate(header) if place not in times.places}
    tier = next((place for place, heading in headings.items() if heading in _TIER_HEADINGS), None)
    texts = {}
    for place, heading in headings.items():
        cells = {row.cell(place) for row in rows} - {""}
        if _FILE_HEADING.fullmatch(heading):
            if len(cells) > 1:
                raise ValueError(f"its '{header[place]}' column names several files. Keep the rows of one")
        elif cells and place != tier and not (_INDEX_HEADING.fullmatch(heading) and all(map(is_time, cells))):
            texts[place] = header[place]
    if len(texts) > 1:
        return LabelColumns(times, texts, tier, blanks=("",))
    place, name = next(iter(texts.items()), (len(header), ""))
    named = {place: "" if tier is not None or name.lower() in _PLAIN_TEXT_HEADINGS else name}
    # Praat's tables list a TextGrid's empty intervals too, and between tabs they write them as "?".
    return LabelColumns(times, named, tier, blanks=("", "?") if "tmin" in header else ())


def guessed_columns(rows: Sequence[Row], *, one_text: bool) -> LabelColumns | None:
    """For rows without a header. None if they are simply a start, an end and a text.

    ELAN writes the tier and the participant, then the start, the end and the duration, each in every
    format that was ticked, and then the text. Any of these may be missing, and a row number may lead.
    With `one_text`, what follows the text is part of it, and otherwise further tiers.
    Raises `ValueError` if the unit of the times is in doubt.
    """
    width = max(len(row.cells) for row in rows)
    timed = [2 * sum(is_time(row.cell(place)) for row in rows) > len(rows) for place in range(width)]
    first = next((place for place, pair in enumerate(pairwise(timed)) if all(pair)), None)
    if first is None:
        return None
    run = len(list(takewhile(bool, timed[first:])))
    if run > 2 and first + run == width:
        run -= 1  # texts that are numbers
    names = [place for place in range(first) if not (place == 0 and _count_up(rows, place))]
    if run > 2 and _are_row_numbers(rows, first):
        first, run = first + 1, run - 1
    formats = 1 + sum(1 for _ in takewhile(lambda n: _repeats(rows, first, first + n), range(1, run // 2)))
    has_duration = run >= 3 * formats and _is_duration(rows, first, first + formats, first + 2 * formats)
    after = first + formats * (3 if has_duration else 2)
    if after == 2:
        return None
    unit = _unit_of(rows, first, first + formats, len(names), has_duration)
    times = TimeColumns(
        TimeColumn(first, unit), TimeColumn(first + formats, unit), frozenset(range(first, after))
    )
    if after == width and names:  # nothing follows the times, so the text comes before them
        return LabelColumns(times, {names[-1]: ""}, names[0] if len(names) > 1 else None)
    further = {place: f"column {place + 1}" for place in range(after + 1, width) if not one_text}
    return LabelColumns(times, {after: "", **further}, next(iter(names), None), ("",) if further else ())


def _unit_of(rows: Sequence[Row], start: int, end: int, names: int, has_duration: bool) -> Unit:
    """ELAN always writes seconds with a point, so its whole numbers are milliseconds."""
    if not (_are_whole(rows, start) and _are_whole(rows, end) and (names or has_duration)):
        return "s"
    longest = max(int(row.cell(end)) - int(row.cell(start)) for row in rows)
    if longest < _LEAST_LABEL_MS:
        return "s"
    if names > 1 or (names and has_duration):
        return "ms"
    raise ValueError("its times may be seconds or milliseconds. Add a header, such as start_ms and end_ms")


def _are_whole(rows: Sequence[Row], place: int) -> bool:
    return all(row.cell(place).isdecimal() for row in rows)


def _count_up(rows: Sequence[Row], place: int) -> bool:
    numbers = [row.cell(place) for row in rows]
    return any(numbers == [str(number) for number, _ in zip(count(first), rows)] for first in (0, 1))


def _are_row_numbers(rows: Sequence[Row], place: int) -> bool:
    """Rows that were sorted or filtered keep their old numbers, which still stand out beside fractions."""
    if not _are_whole(rows, place):
        return False
    if not all(_are_whole(rows, place + step) for step in (1, 2)):
        return all(map(float.__le__, _times_s(rows, place + 1), _times_s(rows, place + 2)))
    return _count_up(rows, place) and not (len(rows) == 1 and _is_duration(rows, place, place + 1, place + 2))


def _times_s(rows: Sequence[Row], place: int) -> Iterator[float]:
    """Not a number where a cell holds no time."""
    for row in rows:
        try:
            yield seconds(row.cell(place))
        except ValueError:
            yield math.nan


def _repeats(rows: Sequence[Row], place: int, other: int) -> bool:
    """Whether `other` gives the times of `place` again, in another format."""
    if all(is_timecode(row.cell(other)) for row in rows):
        return not is_timecode(rows[0].cell(place))
    pairs = zip(_times_s(rows, place), _times_s(rows, other), strict=True)
    differ = any(min(abs(one - same), abs(one - same / 1000)) > _ROUNDING_S for one, same in pairs)
    return not differ and any(row.cell(place) != row.cell(other) for row in rows)


def _is_duration(rows: Sequence[Row], *places: int) -> bool:
    columns = zip(*(_times_s(rows, place) for place in places), strict=True)
    return not any(abs(end - start - duration) > _ROUNDING_S for start, end, duration in columns)
