"""Starting the window."""

import ctypes
import gc
import signal
import sys
from importlib import import_module
from pathlib import Path

from workbench.engine.files import RESOURCES
from workbench.gui.shell.prerequisites import explaining_failed_start, require_display_and_qt

_SWITCH_INTERVAL_S = 0.0002  # how long the GUI thread may wait for the GIL, each time that it needs it
_M_ARENA_MAX = -8  # from glibc's malloc.h


def prepare_for_threads() -> None:
    """Call this before any job has run."""
    sys.setswitchinterval(_SWITCH_INTERVAL_S)
    # glibc would give each job's thread a heap of its own, and each would keep tens of megabytes when idle.
    if sys.platform == "linux" and (set_option := getattr(ctypes.CDLL(None), "mallopt", None)):
        set_option(_M_ARENA_MAX, 1)


def run_window(file: Path | None) -> int:
    """Open `file`, a session or audio, and give the exit status once the window has closed."""
    gc.disable()  # a collection on a worker thread can destroy Qt objects there
    import_module("workbench.engine.storage.rosters")  # first: PySide reads the source of all later imports
    require_display_and_qt()
    from pyqtgraph.util.garbage_collector import GarbageCollector
    from PySide6.QtGui import QIcon
    from PySide6.QtWidgets import QApplication

    from workbench.gui.shell.window import MainWindow

    with explaining_failed_start():
        application = QApplication(["workbench", "-style", "Fusion"])
    application.setApplicationName("Speaker Workbench")
    application.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
    prepare_for_threads()
    window = MainWindow()
    window.errors.install()
    signal.signal(signal.SIGINT, lambda *_: window.close())
    window.start(file)
    window.show()
    gc.freeze()  # collections then skip all that start-up made, and stay short
    _collector = GarbageCollector()
    return application.exec()
