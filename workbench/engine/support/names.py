"""Names as users type them, and as disks allow them."""

import difflib
import itertools
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator

from workbench.engine.errors import WorkbenchError

_LONGEST_FILE_NAME_BYTES = 80  # a folder and a file must leave room in Windows's 260 characters
# `~` could match a Windows short name. A leading dot hides a file, and the other leads start a formula.
_UNPORTABLE = re.compile(r"""[<>:"/\\|?*~]|^'*[. =+@-]|[. ]$""")
_WINDOWS_DEVICE = re.compile(r"(CON(IN\$|OUT\$)?|PRN|AUX|NUL|(COM|LPT)[\d¹²³]) *(\.|$)", re.IGNORECASE)


def clean_name(typed: str) -> str:
    """One spelling for names that look alike: macOS folders decompose accents, and cells gain spaces."""
    letters = (" " if unicodedata.category(each) == "Cc" else each for each in typed)
    name = " ".join(unicodedata.normalize("NFC", "".join(letters)).split())
    if not name:
        raise WorkbenchError("A speaker needs a name.")
    return printable(name)


def refuse_lookalikes(new: Iterable[str], known: Iterable[str]) -> None:
    """Refuse a new name that differs from another in letter case alone: it is probably the same person."""
    known_names = set(known)
    by_letters = {name.casefold(): name for name in known_names}
    for name in map(clean_name, new):
        other = by_letters.setdefault(name.casefold(), name)
        if other != name and name not in known_names:
            raise WorkbenchError(
                f"'{name}' and '{other}' differ only in letter case. Spell one person's name one way,"
                " or give two people names that differ more."
            )


def did_you_mean(given: str, known: Collection[str]) -> str:
    """A question that offers the likeliest of `known`, or "". `count` is taken for `harmonics.count`."""
    alike = [name for name in known if name.endswith(f".{given}")]
    alike = alike or difflib.get_close_matches(given, known, n=1)
    return f"Did you mean {' or '.join(alike)}?" if alike else ""


def printable(text: str) -> str:
    """`text` with a mark for each byte of a file name that is no character, which SQLite would refuse."""
    return text.encode(errors="replace").decode()


def numbered(name: str) -> Iterator[str]:
    """`name`, `name (2)`, `name (3)`, and so on without end."""
    yield name
    yield from (f"{name} ({number})" for number in itertools.count(2))


def portable_names(names: Iterable[str]) -> list[str]:
    """A file name for each, close to it, that every system allows and tells from the others."""
    chosen: dict[str, str] = {}
    for name in names:
        stem = "".join(each if each.isprintable() else "_" for each in name)
        stem = _UNPORTABLE.sub("_", stem.encode()[:_LONGEST_FILE_NAME_BYTES].decode(errors="ignore"))
        stem = f"_{stem}" if not stem or _WINDOWS_DEVICE.match(stem) else stem
        candidate = next(each for each in numbered(stem) if _as_disks_compare(each) not in chosen)
        chosen[_as_disks_compare(candidate)] = candidate
    return list(chosen.values())


def _as_disks_compare(name: str) -> str:
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", name).upper().casefold())
