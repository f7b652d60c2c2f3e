"""What the window benchmarks share: a real window on a session of the corpus's speakers."""

import gc
import os
import re
import time
from contextlib import contextmanager
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication
from tabulate import tabulate

from benchmarks.corpus import CORPUS
from benchmarks.speed.inputs import DEFAULT_METHODS, command, scratch_folder, use_encoder
from workbench.gui.shell.launch import prepare_for_threads
from workbench.gui.shell.window import MainWindow
from workbench.gui.tracks.spectral import SpectrogramTrack

METHODS = list(reversed(DEFAULT_METHODS))
"""With the encoder first, if it is here."""


def wait(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def wait_until(condition):
    while not condition():
        wait(0.002)


def settle(window):
    wait_until(lambda: not (window.document.store.changes.running or window.services.results.busy))


def peak_memory_mb():
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e6


def use_method(method):
    """One of `DEFAULT_METHODS`, for the windows that start from now on. Gives its name as Markdown."""
    use_encoder(DEFAULT_METHODS[method])
    return f"`{method}`"


def ms(seconds):
    return f"{1000 * seconds:.0f} ms"


def spread(seconds):
    """The median, and the 95th percentile in brackets."""
    median, high = 1000 * np.percentile(seconds, [50, 95])
    return f"{median:.0f} ({high:.0f}) ms"


def print_table(headings, rows):
    print(f"\n{tabulate(rows, headings, 'github', disable_numparse=True)}\n", flush=True)


class Paints(QObject):
    """Calls `painted` at the end of each paint of a plot or a table that began while `when()` held."""

    def __init__(self, view, painted, when=lambda: True):
        super().__init__(view)
        self._painted, self._when = painted, when
        view.viewport().installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint and self._when():
            QTimer.singleShot(0, self._painted)
        return False


class Stalls(QTimer):
    """Notes how long the GUI thread leaves a 2 ms timer waiting."""

    def __init__(self):
        super().__init__(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self.longest_s, self._last_s = 0.0, time.perf_counter()
        self.timeout.connect(self._tick)
        self.start()

    def _tick(self):
        now_s = time.perf_counter()
        self.longest_s, self._last_s = max(self.longest_s, now_s - self._last_s), now_s


@contextmanager
def window_on(session, *, settled=True):
    """At 1280×720, and set up as the app sets it up."""
    from pyqtgraph.util.garbage_collector import GarbageCollector

    _application = QApplication.instance() or QApplication(["workbench", "-style", "Fusion"])
    prepare_for_threads()
    gc.disable()
    window = MainWindow()
    window.resize(1280, 720)
    window.show()
    window.start(session)
    gc.freeze()
    _collector = GarbageCollector()
    if settled:
        settle(window)
    try:
        yield window
    finally:
        window.hide()
        window.close()
        window.deleteLater()


@contextmanager
def enrolled_window():
    """Yields a window on the corpus's 30 speakers, and a scratch folder."""
    with scratch_folder() as folder:
        session = folder / "corpus.workbench"
        command("enrol", session, CORPUS / "enrol.csv")
        with window_on(session) as window:
            yield window, folder


def open_in_noise(window, path):
    """Returns at once."""
    if window.document.settings.mix.noise is None:
        window.document.add_noise(CORPUS / "noise/eval/party.flac")
    window.document.add_recordings([path])


def drag_slider(window, step_count, *, with_verdict=True):
    """The times from each step until the visible tracks are painted, and until the verdict is.

    Each step follows 30 ms after the last has been answered. Gives the longest stall too.
    """
    results, slider = window.services.results, window.views.mix.slider
    tracks_s, verdicts_s = [], []

    def has_new_tracks():
        picture = results.picture
        if picture is None or results.analysed.analysis is old_analysis:
            return False
        (start_s, stop_s), times_s = picture.viewport.visible_s, picture.tracks.time_s
        return picture.analysed[(start_s <= times_s) & (times_s < stop_s)].all()

    def has_new_verdict():
        return results.judge.verdict is not None and results.judge.verdict is not old_verdict

    def note(times_s):
        if len(times_s) == step:
            times_s.append(time.perf_counter() - began_s)

    watches = [
        Paints(window.views.stack.tracks[SpectrogramTrack].plot, lambda: note(tracks_s), has_new_tracks),
        Paints(window.views.identification.ranking, lambda: note(verdicts_s), has_new_verdict),
    ]
    stalls = Stalls()
    for step in range(step_count):
        old_analysis, old_verdict = results.analysed.analysis, results.judge.verdict
        began_s = time.perf_counter()
        slider.setValue(slider.value() - 1 if slider.value() > slider.minimum() else slider.maximum())
        wait_until(lambda step=step: len(tracks_s) > step and (len(verdicts_s) > step or not with_verdict))
        wait(0.03)
    for watch in watches:
        watch.setParent(None)
    return tracks_s, verdicts_s, stalls.longest_s
