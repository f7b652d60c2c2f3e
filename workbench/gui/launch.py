"""Starting the window, and saying why when it cannot start."""

import gc
import signal
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING

from workbench.engine.errors import WorkbenchError
from workbench.engine.files import RESOURCES
from workbench.engine.storage.locations import data_folder
from workbench.gui.prerequisites import explaining_failed_start, require_display_and_qt

if TYPE_CHECKING:
    from workbench.gui.window import MainWindow

SWITCH_INTERVAL_S = 0.0005  # how long the GUI thread may wait for the GIL, each time that it needs it


def run_window(file: Path | None) -> int:
    require_display_and_qt()
    gc.disable()  # a collection on a worker thread can destroy Qt objects there
    from pyqtgraph.util.garbage_collector import GarbageCollector
    from PySide6.QtGui import QIcon
    from PySide6.QtWidgets import QApplication

    from workbench.gui.window import MainWindow

    with explaining_failed_start():
        application = QApplication(["workbench", "-style", "Fusion"])
    application.setApplicationName("Speaker Workbench")
    application.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    window = MainWindow()
    sys.excepthook = lambda *error: report_unexpected(window, *error)
    signal.signal(signal.SIGINT, lambda *_: window.close())
    window.start(file)
    window.show()
    gc.freeze()  # collections then skip all that start-up made, and stay short
    _collector = GarbageCollector()
    return application.exec()


def report_unexpected(
    window: "MainWindow", kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    """Log an error that no code expected, tell the user, and go on."""
    if isinstance(error, WorkbenchError):
        window.messages.report(str(error))
        return
    log = data_folder() / "errors.log"
    with suppress(OSError), log.open("a", encoding="utf-8") as file:
        traceback.print_exception(kind, error, trace, file=file)
    window.messages.report(f"Unexpected error: {kind.__name__}: {error}. The details are in {log}.")
