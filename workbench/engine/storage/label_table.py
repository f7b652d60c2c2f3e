"""Labels in a table: with a header, or as ELAN and data frames write them without one."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from workbench.engine.analysis.labels import Label, Tier
from workbench.engine.audio.formats.decoder import LONGEST_HOURS
from workbench.engine.errors import WorkbenchError
from workbench.engine.storage.label_columns import LabelColumns, guessed_columns, named_columns
from workbench.engine.support.delimited import SEPARATORS, SPACES, Row, cells_of, rows_of, without_row_names
from workbench.engine.support.time_columns import TimeColumns, is_time, named_times, times_with_units

FREQUENCY_MARK = "\\"
"""Audacity puts a label's frequency range on a line of its own, which starts with this."""

_LINES_TO_JUDGE_BY = 200
_MILLISECONDS_ADVICE = "If the times are in milliseconds, head their columns start_ms and end_ms"
# A cell that opens with a mark, and holds a doubled one or closes on a later line.
_SPREADSHEETS_QUOTES = re.compile(r'\t"[^\t"]*+""|\t"[^\t"\n]*+\n[^\t"]*+"')


def read_label_table(path: Path, lines: Sequence[str]) -> list[Tier] | None:
    """None unless it has a header or more columns than Audacity's start, end and text."""
    head = lines[:_LINES_TO_JUDGE_BY]
    if not (table := _with_header(head) or _without_header(head)):
        return None
    rows = list(_rows(path, lines, table))
    try:
        if table.times:
            rows = without_row_names(rows, len(table.header))
            columns = named_columns(table.header, table.times, rows)
        elif not (guessed := guessed_columns(rows, one_text=table.separator != "\t")):
            return None
        else:
            columns = guessed
    except ValueError as error:
        raise WorkbenchError(f"{path}: {error}.") from None
    labels: dict[str, list[Label]] = {}
    for row in rows:
        try:
            for tier, label in _labels_in(row, columns, table):
                labels.setdefault(unicodedata.normalize("NFC", tier) or path.stem, []).append(label)
        except ValueError as error:
            raise WorkbenchError(f"{path}, line {row.line}: {error}.") from None
    return [Tier(name, tuple(sorted(own))) for name, own in labels.items()]


@dataclass(frozen=True)
class _Table:
    separator: str
    first_line: int
    """The index of the line where its rows start."""
    header: Sequence[str] = ()
    times: TimeColumns | None = None


def _with_header(head: Sequence[str]) -> _Table | None:
    """Lines above the header are titles, or ELAN's notes on the media."""
    for number, line in enumerate(head):
        for separator in SEPARATORS:
            cells = cells_of(line, separator)
            with suppress(ValueError):  # a title may well hold the word "start"
                times = not any(map(is_time, cells)) and (named_times(cells) or times_with_units(cells))
                if times and (separator != SPACES or _heads_times(times, head[number + 1 :])):
                    return _Table(separator, number + 1, [cell.strip() for cell in cells], times)
        if any(_has_times(cells_of(line, separator)) for separator in SEPARATORS[:-1]):
            break
    return None


def _without_header(head: Sequence[str]) -> _Table | None:
    split = {separator: [cells_of(line, separator) for line in head] for separator in SEPARATORS}

    def fit(separator: str) -> tuple[bool, int, int]:
        """A tab or a semicolon between two times is no accident, as a decimal comma or a space may be."""
        timed = list(filter(_has_times, split[separator]))
        return bool(timed) and separator in "\t;", len(timed), sum(_has_times(each[:2]) for each in timed)

    separator = max(SEPARATORS, key=fit)
    rows = split[separator]
    first = next((number for number, cells in enumerate(rows) if _has_times(cells)), None)
    if first is None:
        return None
    while first and len(rows[first - 1]) >= max(len(rows[first]), 3) and any(map(is_time, rows[first - 1])):
        first -= 1  # a row with a fault, which must not pass for a title
    return _Table(separator, first)


def _heads_times(times: TimeColumns, lines: Sequence[str]) -> bool:
    """Words apart by spaces are a header only if times stand beneath them."""
    below = Row(0, cells_of(next(filter(str.strip, lines), ""), SPACES))
    return is_time(below.cell(times.start.place)) and is_time(below.cell(times.end.place))


def _has_times(cells: Sequence[str]) -> bool:
    return any(first and second for first, second in pairwise(map(is_time, cells)))


def _rows(path: Path, lines: Sequence[str], table: _Table) -> Iterator[Row]:
    # Between tabs, ELAN and Praat quote nothing, so quotation marks are the text's own.
    opening = lines[max(table.first_line - 1, 0) : table.first_line + 1]
    quoted = table.separator != "\t" or any(line.startswith('"') for line in opening)
    quoted = quoted or bool(_SPREADSHEETS_QUOTES.search("\n".join(lines)))
    for row in rows_of(path, lines, table.first_line, table.separator, is_row=_has_times, quoted=quoted):
        if row.cell(0) != FREQUENCY_MARK and [cell.strip() for cell in row.cells] != table.header:
            yield row


def _labels_in(row: Row, columns: LabelColumns, table: _Table) -> Iterator[tuple[str, Label]]:
    """Each label of the row, after its tier's name, which is empty if the table gives none."""
    last = len(table.header) - 1 if table.header else max(*columns.texts, *columns.times.places)
    if any(map(str.strip, row.cells[last + 1 :])):
        if list(columns.texts) != [last] or table.separator == "\t":
            raise ValueError("more cells than columns. A text holds a tab, or a separator that is not quoted")
        row = Row(row.line, [*row.cells[:last], table.separator.join(row.cells[last:])])
    start_s = columns.times.start_s(row)
    label = checked_label(start_s, columns.times.end_s(row, start_s), "")
    for place, name in columns.texts.items():
        if (text := row.cell(place)) not in columns.blanks:
            yield f"{row.cell(columns.tier)} {name}".strip(), label._replace(text=text)


def checked_label(start_s: float, stop_s: float, text: str, advice: str = _MILLISECONDS_ADVICE) -> Label:
    """Raises `ValueError` for times that no recording could have, with `advice` if they are too late."""
    if not start_s <= stop_s:
        raise ValueError("the label must end at or after its start")
    if stop_s > LONGEST_HOURS * 3600:
        raise ValueError(f"{stop_s:.0f} s is past the limit of {LONGEST_HOURS} hours. {advice}")
    return Label(start_s, stop_s, text)
