"""All that works behind the views."""

from PySide6.QtWidgets import QWidget

from workbench.gui.compute.doubts import EnrolmentDoubts
from workbench.gui.compute.encoder import EncoderInstaller
from workbench.gui.compute.ratings import Ratings
from workbench.gui.compute.results import Results
from workbench.gui.model.document import Document
from workbench.gui.model.preferences import Preferences
from workbench.gui.shell.notices import Notices
from workbench.gui.sound.attempting import Attempting
from workbench.gui.sound.capture import Capture
from workbench.gui.sound.listening import Listening
from workbench.gui.sound.live import Live
from workbench.gui.theme import Theme


class Services:
    """One of each for a window, however many views or workspaces show them."""

    def __init__(self, window: QWidget) -> None:
        self.preferences = Preferences()
        self.theme = Theme(window, str(self.preferences.value("theme", "System")))
        self.notices = Notices(window)
        self.document = Document(window)
        self.results = Results(self.document)
        self.doubts = EnrolmentDoubts(self.document, self.results.rosters)
        self.encoder = EncoderInstaller(self.document.settings)
        self.encoder.installed.connect(self.results.refresh)  # a damaged copy may have stopped the work
        self.capture = Capture(self.document, self.preferences)
        self.live = Live(self.document, self.results, self.capture)
        self.attempting = Attempting(self.document, self.results, self.capture)
        self.ratings = Ratings(self.document, self.results.judge)
        self.listening = Listening(self.document, self.results, self.capture, self.preferences)

    def close(self) -> None:
        """Stop the sound and the analysis, finish every change to the session, and note the theme."""
        for queue in (self.doubts.queue, self.encoder.queue, self.ratings.queue):
            queue.cancel()
        sound = self.listening, self.attempting, self.capture, self.live
        for worker in (*sound, self.results, self.document, self.notices):
            worker.close()
        self.preferences.setValue("theme", self.theme.choice)
