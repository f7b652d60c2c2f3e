"""People's names as users type them."""

import unicodedata

from workbench.engine.errors import WorkbenchError


def clean_name(typed: str) -> str:
    """One spelling for names that look alike: macOS folders decompose accents, and cells gain spaces."""
    letters = (" " if unicodedata.category(each) == "Cc" else each for each in typed)
    name = " ".join(unicodedata.normalize("NFC", "".join(letters)).split())
    if not name:
        raise WorkbenchError("A speaker needs a name.")
    return printable(name)


def printable(text: str) -> str:
    """`text` with a mark for each byte of a file name that is no character, which SQLite would refuse."""
    return text.encode(errors="replace").decode()
