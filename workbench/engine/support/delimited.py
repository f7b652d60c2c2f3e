"""Text files, and the rows of tables in them, as people and programs really save them."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from workbench.engine.errors import WorkbenchError
from workbench.engine.files import refuse_database

SPACES = " "
"""As a separator, it stands for any run of spaces and tabs."""
SEPARATORS = ("\t", ";", ",", "|", SPACES)

_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")


class Row(NamedTuple):
    """The cells of a row, and the line, counted from 1, on which it starts."""

    line: int
    cells: list[str]

    def cell(self, column: int | None) -> str:
        """Its text without the white space around it. Empty if the row or the table has no such column."""
        return self.cells[column].strip() if column is not None and column < len(self.cells) else ""


def read_text(path: Path) -> str:
    """UTF-8 or UTF-16. Other bytes stay in it, for `require_decoded` to refuse where they matter."""
    refuse_database(path, "text")
    try:
        return path.read_text(json.detect_encoding(path.read_bytes()), "surrogateescape")
    except FileNotFoundError:
        raise WorkbenchError(f"{path} does not exist.") from None
    except OSError as error:
        raise WorkbenchError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeError:
        raise WorkbenchError(f"{path} is not UTF-8 or UTF-16 text, or it is cut short.") from None


def require_decoded(text: str, path: Path, line: int = 1, advice: str = "Save it as UTF-8") -> None:
    """Refuse `text`, which starts on this line of `path`, if `read_text` could not decode all of it."""
    if byte := _UNDECODED_BYTE.search(text):
        line += text.count("\n", 0, byte.start())
        raise WorkbenchError(
            f"{path}, line {line}: the text is not UTF-8, but in another encoding such as Latin-1. {advice}."
        )


def cells_of(line: str, separator: str) -> list[str]:
    """The cells of one line."""
    return _cells_from(line, 0, separator, quoted=True)[0]


def rows_of(
    path: Path,
    lines: Sequence[str],
    first: int,
    separator: str,
    *,
    is_row: Callable[[list[str]], bool],
    quoted: bool = True,
) -> Iterator[Row]:
    """The rows that are not blank, from `lines[first]` on. Without `quoted`, quotation marks are just text.

    The `csv` module lets a stray quotation mark swallow the rows after it. Here a mark opens a cell only if
    another closes it, and a cell is refused if `is_row` takes a line inside it for a row of the table.
    """
    text, position, line = "\n".join(lines[first:]), 0, first + 1
    while position < len(text):
        cells, end = _cells_from(text, position, separator, quoted)
        inner_lines = lines[line : line + text.count("\n", position, end)]
        if any(is_row(cells_of(each, separator)) for each in inner_lines):
            raise WorkbenchError(
                f"{path}, line {line}: a quotation mark is not closed, and takes in the rows after it."
            )
        if any(map(str.strip, cells)):
            yield Row(line, cells)
        position, line = end + 1, line + 1 + len(inner_lines)


def without_row_names(rows: list[Row], columns: int) -> list[Row]:
    """R's `write.table` numbers the rows in a first column, for which its header of `columns` has no cell."""
    numbered = all(len(row.cells) == columns + 1 and row.cell(0).isdecimal() for row in rows)
    distinct = len({row.cell(0) for row in rows}) == len(rows)
    if numbered and distinct and any(row.cell(columns) for row in rows):
        return [Row(row.line, row.cells[1:]) for row in rows]
    return rows


def _cells_from(text: str, position: int, separator: str, quoted: bool) -> tuple[list[str], int]:
    """The cells of the row that starts at `position`, and where it ends."""
    end = text.find("\n", position)
    if end < 0:
        end = len(text)
    if not quoted or text.find('"', position, end) < 0:
        return text[position:end].split(None if separator == SPACES else separator), end
    cells = []
    for cell in _cell_pattern(separator).finditer(text, position):
        cells.append(cell["plain"] if cell["quoted"] is None else cell["quoted"].replace('""', '"'))
        if not cell["more"]:
            return cells, cell.end()
    return cells, len(text)


@cache
def _cell_pattern(separator: str) -> re.Pattern[str]:
    """Tables with tabs often have no quoting, so there quotes that span lines hold no tab."""
    mark = " \t" if separator == SPACES else re.escape(separator)
    inside = r'(?:[^"\n]++|"")*+|(?:[^"\t]++|"")*+' if separator == "\t" else r'(?:[^"]++|"")*+'
    padding = "" if separator == SPACES else " *"
    more = r"[ \t]++(?=[^\n])" if separator == SPACES else mark
    quoted = rf' *+"(?P<quoted>{inside})"{padding}(?![^{mark}\n])'
    lead = r"[ \t]*+" if separator == SPACES else ""
    return re.compile(rf"{lead}(?:{quoted}|(?P<plain>[^{mark}\n]*+))(?:(?P<more>{more})|{lead})")
