"""CSV files in which names stay text."""

import csv
from collections.abc import Iterable
from pathlib import Path

from workbench.engine.files import replacing

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_csv(path: Path, rows: Iterable[Iterable[object]], *, for_excel: bool = True) -> None:
    """With a byte-order mark Excel reads names in any script, but a plain reader misnames column one."""
    encoding = "utf-8-sig" if for_excel else "utf-8"
    with (
        replacing(path) as scratch,
        scratch.open("w", encoding=encoding, errors="replace", newline="") as file,
    ):
        csv.writer(file).writerows(map(_as_text_cell, row) for row in rows)


def _as_text_cell(cell: object) -> object:
    """A spreadsheet would run a name such as `=1+1`."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
