"""Starting the window, and saying why when it cannot start."""

import gc
import os
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.engine.errors import WorkbenchError
from workbench.engine.files import RESOURCES

if TYPE_CHECKING:
    from PySide6.QtCore import QMessageLogContext, QtMsgType

_QT_ADVICE = "On Debian or Ubuntu, scripts/system-packages in the source installs Qt's libraries"
SWITCH_INTERVAL_S = 0.0005  # how long the GUI thread may wait for the GIL, each time that it needs it


def run_window(file: Path | None) -> int:
    if sys.platform == "linux" and not any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    ):
        raise WorkbenchError(
            "There is no display for the window. `workbench --help` lists the commands that need none."
        )
    gc.disable()  # a collection on a worker thread can destroy Qt objects there
    try:
        from pyqtgraph.util.garbage_collector import GarbageCollector
        from PySide6.QtCore import qInstallMessageHandler
        from PySide6.QtGui import QIcon
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise WorkbenchError(f"Qt cannot be loaded ({error}). {_QT_ADVICE}.") from error
    from workbench.gui.window import MainWindow

    qInstallMessageHandler(_explain_failed_start)
    application = QApplication(["workbench", "-style", "Fusion"])
    qInstallMessageHandler(None)
    application.setApplicationName("Speaker Workbench")
    application.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    window = MainWindow()
    window.errors.install()
    signal.signal(signal.SIGINT, lambda *_: window.close())
    window.start(file)
    window.show()
    gc.freeze()  # collections then skip all that start-up made, and stay short
    _collector = GarbageCollector()
    return application.exec()


def _explain_failed_start(kind: "QtMsgType", _: "QMessageLogContext", message: str) -> None:
    """Qt would abort with a core dump."""
    if kind.name == "QtFatalMsg":
        print(f"workbench: Qt cannot reach the display, or lacks a library. {_QT_ADVICE}.", file=sys.stderr)
        os._exit(1)
