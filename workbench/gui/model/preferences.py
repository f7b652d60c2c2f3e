"""What the app remembers between runs, apart from sessions."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QSettings

from workbench.devices.catalogue import Direction, lasting_name
from workbench.engine.files import data_folder

_MOST_RECENT = 8


class Preferences(QSettings):
    """Kept as preferences.ini in the data folder."""

    def __init__(self) -> None:
        super().__init__(str(data_folder() / "preferences.ini"), QSettings.Format.IniFormat)

    def recent(self, kind: Literal["sessions", "audio"]) -> list[Path]:
        """Newest first, without those that have gone. A file is listed once, by whichever path it came."""
        names = self.value(f"recent_{kind}", [], list)
        return _each_file_once(map(Path, names)) if isinstance(names, list) else []

    def remember(self, kind: Literal["sessions", "audio"], path: Path) -> None:
        """Put it first among the recent ones."""
        recent = _each_file_once([path.absolute(), *self.recent(kind)])
        self.setValue(f"recent_{kind}", [str(each) for each in recent][:_MOST_RECENT])

    def device(self, direction: Direction) -> str | None:
        """Its name, or None for the system's default."""
        stored = str(self.value(f"{direction}_device", ""))
        return lasting_name(stored) or None  # release 0.2.0 stored card numbers and host APIs

    def choose_device(self, direction: Direction, name: str | None) -> None:
        """By a name from `device_names`, or None for the system's default."""
        self.setValue(f"{direction}_device", name or "")


def _each_file_once(paths: Iterable[Path]) -> list[Path]:
    kept: list[Path] = []
    for path in paths:
        if path.exists() and not any(map(path.samefile, kept)):
            kept.append(path)
    return kept
