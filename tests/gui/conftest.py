import gc
import threading
from functools import partial

import pytest
from PySide6.QtCore import QEvent, QPointF, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from tests.conftest import SAMPLE
from workbench.engine.storage import sample_models
from workbench.engine.storage.session import Session
from workbench.gui.held_painting import HeldPainting
from workbench.gui.jobs import JobQueue
from workbench.gui.panels.ranking import NOBODY
from workbench.gui.shell.window import MainWindow

PATIENCE_MS = 120_000


class Driver:
    """Works a real window as a user would."""

    def __init__(self, qtbot, file):
        self.qtbot = qtbot
        self.window = MainWindow()
        self.document, self.results = self.window.document, self.window.services.results
        self.window.resize(1280, 720)
        self.window.show()
        self.window.start(file)
        qtbot.waitUntil(self.window.windowHandle().isExposed)
        self.settle()

    def settle(self):
        """Wait for all work but input and playback, which last until they are stopped."""
        services = self.window.services
        lasting = [services.capture.queue, services.listening.queue, *services.live.queues]
        queues = [queue for queue in self.window.findChildren(JobQueue) if queue not in lasting]
        others = [self.results, *self.window.findChildren(HeldPainting)]
        self.qtbot.waitUntil(
            lambda: not (any(each.busy for each in others) or any(queue.running for queue in queues))
        )

    def menu(self, text, answer=None):
        """Trigger a menu entry. `answer` fills in the dialog that it opens."""
        actions = [action for menu in self.window.menuBar().actions() for action in leaves(menu)]
        (action,) = (each for each in actions if each.text().replace("&", "").split("\t")[0] == text)
        assert action.isEnabled()
        self.answering(action.trigger, *([answer] if callable(answer) else answer or []))

    def answering(self, act, *answers):
        waiting, timer = list(answers), QTimer(interval=20)

        def answer_next():
            if waiting and (dialog := QApplication.activeModalWidget()):
                waiting.pop(0)(dialog)

        timer.timeout.connect(answer_next)
        timer.start()
        act()
        self.qtbot.waitUntil(lambda: not waiting)  # some questions follow background work
        timer.stop()
        self.settle()

    def make_every_view(self):
        """Some are otherwise made on first use."""
        views = self.window.views
        for title in reversed(views.details.titles):
            views.details.show_panel(title)
        self.settle()
        return views.guided, views.roster_check, views.verification

    def parameter_editors(self):
        """Unfolds the parameters."""
        self.window.views.details.show_panel("Settings")
        self.window.views.settings.fold_button.setChecked(True)
        return self.window.views.parameters.editors

    def pixel(self, plot, time_s, height=None):
        height = sum(plot.box.viewRange()[1]) / 2 if height is None else height
        return plot.mapFromScene(plot.box.mapViewToScene(QPointF(time_s, height)))

    def click(self, plot, time_s, height=None):
        self.qtbot.mouseClick(
            plot.viewport(), Qt.MouseButton.LeftButton, pos=self.pixel(plot, time_s, height)
        )
        self.settle()

    def drag(self, plot, from_s, to_s, height=None):
        start, end = self.pixel(plot, from_s, height), self.pixel(plot, to_s, height)
        self.qtbot.mousePress(plot.viewport(), Qt.MouseButton.LeftButton, pos=start)
        self.qtbot.mouseMove(plot.viewport(), end)
        self.qtbot.mouseRelease(plot.viewport(), Qt.MouseButton.LeftButton, pos=end)
        self.settle()

    def press(self, plot, keys, *answers):
        """As from the keyboard, so that the menus' shortcuts compete for them."""
        self.window.activateWindow()
        plot.setFocus()
        self.qtbot.waitUntil(plot.hasFocus)
        self.answering(lambda: QTest.keySequence(plot, QKeySequence(keys)), *answers)

    @property
    def headline(self):
        return self.window.views.identification.headline.text()

    @property
    def ranking(self):
        return [name for name in names_in(self.window.views.identification.ranking) if name != NOBODY]


def leaves(action):
    return (
        [leaf for child in action.menu().actions() for leaf in leaves(child)] if action.menu() else [action]
    )


def names_in(table):
    return [table.topLevelItem(row).text(0) for row in range(table.topLevelItemCount())]


def picking(*paths):
    def pick(dialog):
        assert isinstance(dialog, QFileDialog)
        dialog.setDirectory(str(paths[0].parent))
        names = " ".join(f'"{path.name}"' for path in paths) if len(paths) > 1 else paths[0].name
        dialog.findChild(object, "listView").clearSelection()  # it would count for more than the typed name
        dialog.findChild(object, "fileNameEdit").setText(names)
        dialog.accept()

    return pick


def pressing(text):
    return lambda box: next(each for each in box.buttons() if text in each.text()).click()


def naming(name):
    def type_name(dialog):
        dialog.setTextValue(name)
        dialog.accept()

    return type_name


@pytest.fixture(autouse=True)
def _no_real_hub(monkeypatch):
    """A stray click on Download then fails before any connection is made."""
    monkeypatch.setenv("HF_ENDPOINT", "nowhere:")


@pytest.fixture(scope="session")
def _models_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("sample-models")


@pytest.fixture(autouse=True)
def _shared_sample_models(_models_folder, monkeypatch):
    """The samples' voices are trained once for all tests, as they are once for all of a user's starts."""
    monkeypatch.setattr(sample_models, "data_folder", lambda: _models_folder)


@pytest.fixture
def qtbot(qtbot):
    """A wait ends as soon as it can, so only a test that is failing anyway uses up this patience."""
    qtbot.waitUntil = partial(qtbot.waitUntil, timeout=PATIENCE_MS)
    return qtbot


@pytest.fixture
def start(qtbot):
    """Starts windows, and checks that closing them leaves no thread behind."""
    drivers = []
    gc.disable()  # as in the app: a collection on a worker thread can destroy Qt objects there
    gc.freeze()  # as in the app, so that the collection below looks only at what the test made
    yield lambda file=None: drivers.append(Driver(qtbot, file)) or drivers[-1]
    for driver in drivers:
        driver.window.hide()  # a visible window would ask about unsaved sound
        driver.window.close()
        driver.window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    drivers.clear()
    gc.collect()
    gc.unfreeze()
    gc.enable()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith(("jobs", "recorder"))]


@pytest.fixture
def sample(start):
    return start(SAMPLE)


@pytest.fixture
def empty(start):
    return start(Session.untitled().path)
