"""Praat's text files. Long or short, one is a run of numbers and quoted texts, and the rest is comment.

praatio's readers drop minus signs, refuse exponents and accept half a file, so it only writes.
"""

import json
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from workbench.engine.errors import WorkbenchError

_TOKEN = re.compile(r'!.*|\[[^]\n]*]|(?P<value>"(?:[^"]++|"")*+"|"|(?<![^\s=])[-+.\d]\S*)')


class Values:
    """Each call takes the next one, and raises `ValueError` with the place if it is of another kind."""

    def __init__(self, text: str) -> None:
        self._tokens = (token for token in _TOKEN.finditer(text) if token["value"])

    def text(self) -> str:
        return self._take(r'(?s)".*"', "a text in quotes")[1:-1].replace('""', '"')

    def number(self) -> float:
        number = float(self._take(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", "a number such as 0.25"))
        if not math.isfinite(number):
            raise ValueError("a number in it is too large")
        return number

    def count(self) -> int:
        return int(self._take(r"\d{1,9}", "a count"))

    def skip_domain(self) -> None:
        self.number()
        self.number()

    def end(self) -> None:
        if token := next(self._tokens, None):
            raise ValueError(f"from line {_line(token)} it holds more than its stated sizes")

    def _take(self, pattern: str, kind: str) -> str:
        token = next(self._tokens, None)
        if token is None:
            raise ValueError("it ends early")
        if not re.fullmatch(pattern, token[0]):
            raise ValueError(f"line {_line(token)} should have {kind}")
        return token[0]


@contextmanager
def praat_values(path: Path, kind: str) -> Iterator[Values]:
    """What follows the header and the time domain in a file of Praat's class `kind`. Take them all."""
    try:
        values = Values(path.read_text(json.detect_encoding(path.read_bytes())))  # UTF-8 or UTF-16
        known = values.text().startswith("ooTextFile") and values.text() == kind
    except OSError as error:
        raise WorkbenchError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError:
        known = False
    if not known:
        raise WorkbenchError(f"{path} is not a {kind} in UTF-8 or UTF-16 text. Save it as a text file.")
    try:
        values.skip_domain()
        yield values
        values.end()
    except ValueError as error:
        raise WorkbenchError(f"{path} is damaged: {error}.") from None


def _line(token: re.Match[str]) -> int:
    return token.string.count("\n", 0, token.start()) + 1
