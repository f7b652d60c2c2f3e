"""The columns of a table that say when a stretch starts and ends, and the ways in which they say it."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from workbench.engine.support.delimited import Row

Unit = Literal["s", "ms", "min", "PAL", "PAL-50", "NTSC", "samples or frames"]

# Headings are matched by their letters and digits alone, so `Begin Time - msec` is `begin_time_msec`.
_UNITS: dict[Unit, str] = {  # the most exact first
    "s": "s|secs?|seconds?|ssmsec|(?:hh)?mmss(?:ms)?",
    "ms": "ms|msecs?|millis|milliseconds?",
    "min": "mins?|minutes?",
    "PAL-50": "pal50(?:fps)?",
    "NTSC": "ntsc",
    "PAL": "pal",
    "samples or frames": "samples?|frames?",
}
_ROLES = {
    "start": "start|begin|beginning|onset|[tx]min",
    "end": "end|stop|finish|[tx]max",
    "offset": "offset",
    "duration": "duration|dur",
}
_ANY_ROLE = "|".join(f"(?P<{role}>{words})" for role, words in _ROLES.items())
_HEADING = re.compile(
    rf"(?:segment|seg|time|t)?(?:{_ANY_ROLE})(?:time)?(?:in)?(?P<unit>{'|'.join(_UNITS.values())})?"
)
_UNIT_AT_END = re.compile(r"\w.*?(?: - |\(|\[|_)(?P<unit>[^()\[\]_]+)[)\]]?")
_NUMBER = re.compile(r"(?P<number>[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?) ?(?P<unit>m?s)?")
_CLOCK = re.compile(r"(?:(\d{1,4}):)?(\d{1,4}):([0-5]?\d(?:[.,]\d+)?)")
_TIMECODE = re.compile(r"(\d\d):(\d\d):(\d\d)[:;](\d\d)")
# Thousands are known by a space, or by a decimal mark of the other kind after them.
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:(?: \d{3})+(?:[.,]\d+)?|(?:,\d{3})+\.\d+|(?:\.\d{3})+,\d+)")
_GROUPED_OR_DECIMAL = re.compile(r"[1-9]\d{0,2},\d{3}|[1-9]\d?\.\d{3}")
_UNITS_PER_S = {"s": 1, "ms": 1000, "min": 1 / 60}


class TimeColumn(NamedTuple):
    """A column of times, by its place in a row."""

    place: int
    unit: Unit | None = None


@dataclass(frozen=True)
class TimeColumns:
    """`end` holds durations if `is_duration`. `places` are all the columns of times, repeats included."""

    start: TimeColumn
    end: TimeColumn
    places: frozenset[int]
    is_duration: bool = False

    def start_s(self, row: Row) -> float:
        """Raises `ValueError`, with the cause, if the cell holds no time."""
        return seconds(row.cell(self.start.place), self.start.unit or self.end.unit)

    def end_s(self, row: Row, start_s: float) -> float:
        """As `start_s`."""
        time_s = seconds(row.cell(self.end.place), self.end.unit or self.start.unit)
        return round(start_s + time_s, 9) if self.is_duration else time_s


def named_times(header: Sequence[str]) -> TimeColumns | None:
    """The start and end that `header` names, if any. Raises `ValueError` for just one, or one twice."""
    found: dict[str, list[TimeColumn]] = {role: [] for role in _ROLES}
    headings = list(map(_letters, header))
    # `start` itself comes before such as `start_time`, which may then be the time of day.
    for place, heading in sorted(enumerate(headings), key=lambda each: each[1] not in _ROLES):
        if match := _HEADING.fullmatch(heading):
            role = next(role for role in _ROLES if match[role])
            if role != "duration" and headings.count(heading) > 1:
                raise ValueError(f"more than one '{header[place].strip()}' column")
            found[role].append(TimeColumn(place, _unit(match["unit"] or "")))
    starts, ends, offsets, durations = found.values()
    if starts:  # an offset is the end of what has an onset, and otherwise the start of what has a duration
        ends = ends or ([] if durations else offsets)
    elif durations and not ends:
        starts = offsets
    if not (starts or ends):
        return None
    if not (starts and (ends or durations)):
        heading = header[(starts or ends)[0].place].strip()
        raise ValueError(f"the column '{heading}', but no '{'end' if starts else 'start'}' column")
    places = frozenset(column.place for columns in found.values() for column in columns)
    return TimeColumns(_most_exact(starts), _most_exact(ends or durations), places, is_duration=not ends)


def times_with_units(header: Sequence[str]) -> TimeColumns | None:
    """For headings in any language, such as `Anfang (ms)`: the first two that end in the same unit."""
    endings = (_UNIT_AT_END.fullmatch(heading.strip()) for heading in header)
    spelt = [_letters(match["unit"]) if match else "" for match in endings]
    columns = [TimeColumn(place, unit) for place, letters in enumerate(spelt) if (unit := _unit(letters))]
    if repeated := [each for each in columns if spelt.count(spelt[each.place]) > 1]:
        start = _most_exact(repeated)
        end = TimeColumn(spelt.index(spelt[start.place], start.place + 1), start.unit)
        return TimeColumns(start, end, frozenset(each.place for each in columns))
    return None


def is_time(cell: str) -> bool:
    """Whether it is written as a time: a number, `h:mm:ss.ms` or a timecode."""
    plain = _plain(cell)
    return any(form.fullmatch(plain) for form in (_NUMBER, _CLOCK, _TIMECODE))


def is_timecode(cell: str) -> bool:
    """Whether it is written as `hh:mm:ss:ff`."""
    return bool(_TIMECODE.fullmatch(cell))


def seconds(cell: str, unit: Unit | None = None) -> float:
    """A cell's time, with a decimal point or comma. Raises `ValueError`, with the cause, if it holds none."""
    cell = _plain(cell)
    if clock := _CLOCK.fullmatch(cell):
        hours, minutes, rest = (float(part.replace(",", ".")) for part in clock.groups("0"))
        return round(3600 * hours + 60 * minutes + rest, 9)
    if timecode := _TIMECODE.fullmatch(cell):
        return _timecode_s(timecode, unit)
    if not (match := _NUMBER.fullmatch(cell)):
        raise ValueError(
            f"'{cell[:40]}' is not a time, such as 1.25 or 0:01.25" if cell else "a time is missing"
        )
    units = match["unit"] or unit or "s"
    if units not in _UNITS_PER_S:
        raise ValueError(f"'{cell}' counts {units}, whose rate is not known. Give the times in seconds")
    if units == "ms" and _GROUPED_OR_DECIMAL.fullmatch(match["number"]):
        raise ValueError(f"the mark in '{cell}' may part thousands or decimals. Write whole milliseconds")
    if not math.isfinite(number := float(match["number"].replace(",", "."))):
        raise ValueError(f"'{cell[:40]}' is too large")
    return number / _UNITS_PER_S[units]


def _plain(cell: str) -> str:
    """With ordinary digits and spaces, and no marks between thousands."""
    cell = unicodedata.normalize("NFKC", cell).strip()
    return re.sub(r"[ .,](?=\d{3}[ .,])| ", "", cell) if _GROUPED.fullmatch(cell) else cell


def _timecode_s(timecode: re.Match[str], unit: Unit | None) -> float:
    hours, minutes, whole_s, frames = map(int, timecode.groups())
    minutes += 60 * hours
    if unit == "NTSC":  # drop-frame: two frame numbers are left out of nine minutes in ten
        return (30 * (60 * minutes + whole_s) + frames - 2 * (minutes - minutes // 10)) * 1001 / 30_000
    if unit in ("PAL", "PAL-50"):
        return 60 * minutes + whole_s + frames / (25 if unit == "PAL" else 50)
    raise ValueError(f"'{timecode[0]}' counts frames, whose rate is not known. Give the times in seconds")


def _letters(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())


def _unit(letters: str) -> Unit | None:
    return next((unit for unit, spellings in _UNITS.items() if re.fullmatch(spellings, letters)), None)


def _most_exact(columns: Sequence[TimeColumn]) -> TimeColumn:
    return min(columns, key=lambda column: list(_UNITS).index(column.unit or "s"))
