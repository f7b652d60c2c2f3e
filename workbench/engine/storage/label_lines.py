"""Files with a start, an end and a text on each line, as Audacity and TIMIT write them."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from workbench.engine.analysis.labels import Label, Tier
from workbench.engine.errors import WorkbenchError
from workbench.engine.files import write_text
from workbench.engine.storage.label_table import FREQUENCY_MARK, checked_label
from workbench.engine.support.time_columns import seconds

_QUOTED = re.compile(r'"([^"]|"")*"')


def read_label_lines(path: Path, lines: Sequence[str], units_per_s: int) -> Iterator[Label]:
    """The labels in the order of `lines`. Any title or header above the first is passed over."""
    began = False
    for number, line in enumerate(lines, 1):
        cells = _cells(line)
        if not any(cell.strip(";,") for cell in cells) or cells[0] == FREQUENCY_MARK:
            continue
        try:
            start_s, stop_s = (seconds(cell) / units_per_s for cell in cells[:2])
        except ValueError:
            if not began and _is_title(line, cells):
                continue
            wanted = "a start, an end and a text, apart by tabs"
            raise WorkbenchError(f"{path}, line {number}: expected {wanted}.") from None
        began = True
        try:
            yield checked_label(start_s, stop_s, "".join(cells[2:]))
        except ValueError as error:
            raise WorkbenchError(f"{path}, line {number}: {error}.") from None


def write_audacity_labels(path: Path, tier: Tier) -> None:
    """A line for each label: its start and end in seconds and its text, with tabs between them."""
    lines = (
        f"{start_s:.6f}\t{stop_s:.6f}\t{' '.join(text.split())}\n" for start_s, stop_s, text in tier.labels
    )
    write_text(path, "".join(lines))


def _is_title(line: str, cells: Sequence[str]) -> bool:
    """A digit where a time would begin marks a label with a fault. A title's second word may be a number."""
    places_of_times = cells[:2] if _separator(line) else cells[:1]
    return not any(cell[:1].isdigit() for cell in places_of_times)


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
