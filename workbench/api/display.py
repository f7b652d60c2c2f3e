"""How results show themselves: as a few lines, as a table in a notebook, and as a data frame."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from workbench.api.arguments import one_of
from workbench.engine.errors import WorkbenchError
from workbench.engine.support.names import printable
from workbench.engine.support.skipping import Skipped

if TYPE_CHECKING:
    from pandas import DataFrame

    from workbench.engine.study.experiments.tables import Table

Columns = Mapping[str, Collection[Any]]
"""Of one length, by their headings."""

_MOST_ROWS = 5
_MOST_SKIPPED = 2


class Shown(ABC):
    """What every result of the API can do."""

    def to_pandas(self) -> "DataFrame":
        """The whole result as a data frame. This needs pandas to be installed."""
        try:
            import pandas
        except ImportError as error:
            raise WorkbenchError("`to_pandas` needs pandas. Install it with `pip install pandas`.") from error
        return pandas.DataFrame(self._columns())

    def __repr__(self) -> str:
        from workbench.engine.study.experiments.markup import as_text  # the commands start without it

        return as_text(self._table().with_text(printable))

    def _repr_html_(self) -> str:
        from workbench.engine.study.experiments.markup import as_html

        return as_html(self._table().with_text(printable))

    @abstractmethod
    def _columns(self) -> Columns:
        """The data frame's."""

    @abstractmethod
    def _table(self) -> "Table":
        """What is printed."""


@dataclass(frozen=True, repr=False)
class Rows(Shown):
    """A table, such as an experiment's trials. Iterating over it gives a dict for each row.

    `rows[0]` is one of those dicts, `rows[:10]` is a shorter table, and `rows["method"]` is a column's list.
    """

    title: str
    header: tuple[str, ...]
    """The names of the columns."""
    cells: tuple[tuple[Any, ...], ...]
    printed: tuple[str, ...] = ()  # the columns that fit on a line, if not all do

    def __len__(self) -> int:
        return len(self.cells)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (self[row] for row in range(len(self)))

    @overload
    def __getitem__(self, key: int) -> dict[str, Any]: ...
    @overload
    def __getitem__(self, key: slice) -> "Rows": ...
    @overload
    def __getitem__(self, key: str) -> list[Any]: ...
    def __getitem__(self, key: int | slice | str) -> "dict[str, Any] | Rows | list[Any]":
        if isinstance(key, slice):
            return replace(self, cells=self.cells[key])
        if isinstance(key, str):
            column = self.header.index(one_of("column", key, self.header))
            return [row[column] for row in self.cells]
        return dict(zip(self.header, self.cells[key], strict=True))

    def _columns(self) -> Columns:
        return {name: self[name] for name in self.header}

    def _table(self) -> "Table":
        columns = self._columns()
        printed = {name: columns[name] for name in self.printed or self.header}
        hidden = len(columns) - len(printed)
        notes = [f"`.header` lists {hidden} more columns."] if hidden else []
        return brief_table(f"{self.title}: {len(self):,} rows", printed, notes)


def rows_from(title: str, lines: Iterable[Sequence[Any]], *printed: str) -> Rows:
    """From a header and the lines that follow it, as a CSV file would get them."""
    header, *cells = map(tuple, lines)
    return Rows(title, header, tuple(cells), printed)


def brief_table(title: str, columns: Columns, notes: Iterable[str] = ()) -> "Table":
    """The first few rows, and a note of how many more there are."""
    from workbench.engine.study.experiments.tables import Table

    count = len(next(iter(columns.values())))
    more = count - _MOST_ROWS if count > _MOST_ROWS + 1 else 0  # the note would take a row's place
    rows = list(islice(zip(*columns.values(), strict=True), count - more))
    is_text = [isinstance(cell, str) for row in rows[:1] for cell in row]
    return Table(
        title=title,
        header=list(columns),
        rows=[list(map(_as_text, row)) for row in rows],
        text_columns=[*is_text, False].index(False),
        notes=[*([f"… and {more:,} more."] if more else []), *notes],
    )


def skipped_notes(skipped: Sequence[Skipped]) -> list[str]:
    """A line for each of the first few, and where to find the rest."""
    rest = len(skipped) - _MOST_SKIPPED
    more = [f"Skipped {rest:,} more, which `.skipped` lists."] if rest > 0 else []
    return [*map(str, skipped[:_MOST_SKIPPED]), *more]


def _as_text(cell: object) -> str:
    if isinstance(cell, float | np.floating):
        return "" if np.isnan(cell) else f"{cell:.2f}"
    return "" if cell is None else str(cell)
