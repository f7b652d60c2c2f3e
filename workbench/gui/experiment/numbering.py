"""Names to fall back on when one is taken."""

import itertools
from collections.abc import Iterator


def numbered(name: str) -> Iterator[str]:
    """`name`, `name (2)`, `name (3)`, and so on without end."""
    yield name
    yield from (f"{name} ({number})" for number in itertools.count(2))
