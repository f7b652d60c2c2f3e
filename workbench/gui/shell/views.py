"""Every view of the document, wherever a layout puts it."""

from functools import cached_property

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from workbench.gui.model.document import Document
from workbench.gui.panels.details import Details
from workbench.gui.panels.doubts import DoubtsBar
from workbench.gui.panels.encoder_offer import EncoderOffer
from workbench.gui.panels.guided import GuidedEnrolment
from workbench.gui.panels.identification import IdentificationPanel
from workbench.gui.panels.input_bar import InputBar
from workbench.gui.panels.inspector import Inspector
from workbench.gui.panels.labels import LabelsPanel
from workbench.gui.panels.log import LogPanel
from workbench.gui.panels.microphone import Microphone
from workbench.gui.panels.mix import MixBar
from workbench.gui.panels.parameters import ParametersPanel
from workbench.gui.panels.recordings import RecordingsPanel
from workbench.gui.panels.roster_check import RosterCheck
from workbench.gui.panels.scenes import SceneBar
from workbench.gui.panels.settings import SettingsPanel
from workbench.gui.panels.speakers import SpeakersPanel
from workbench.gui.panels.stage import Stage
from workbench.gui.panels.status import StatusBar
from workbench.gui.panels.strictness import Strictness
from workbench.gui.panels.transport import Transport
from workbench.gui.panels.turns import TurnsPanel
from workbench.gui.panels.usable import UsablePanel
from workbench.gui.panels.verification import VerificationDialog
from workbench.gui.panels.why import WhyPanel
from workbench.gui.shell.services import Services
from workbench.gui.sound.listening import Listening
from workbench.gui.tracks.stack import TrackStack
from workbench.gui.tracks.turns import TurnsTrack
from workbench.gui.widgets.controls import column_of, label
from workbench.gui.widgets.messages import MessageBar


class Views:
    """Makes the views and joins the few signals that pass between them. It places none of them.

    The dialogs and the costlier panels are made on first use, to keep the start quick.
    """

    def __init__(self, window: QWidget, services: Services) -> None:
        self._window, self._services = window, services
        document, results, theme = services.document, services.results, services.theme
        capture, listening = services.capture, services.listening
        self.stack = TrackStack(document, results, theme)
        self.transport = Transport(document, capture, listening, services.preferences)
        self.mix = MixBar(document, results)
        self.input_bar = InputBar(document, capture, theme)
        self.encoder_offer = EncoderOffer(document.settings, services.encoder)
        self.speakers = SpeakersPanel(document, services.ratings, theme, lambda name: self.guided.begin(name))
        self.recordings = RecordingsPanel(document)
        self.identification = IdentificationPanel(document, results, capture, theme)
        microphone = Microphone(capture, services.preferences, self.transport.device_menus["input"], theme)
        self.stage = Stage(document, results, capture, services.attempting, microphone, theme)
        self.stage.enrolment_wanted.connect(lambda: self.guided.begin())
        self.operators_settings = column_of(
            Strictness(document.settings), EncoderOffer(document.settings, services.encoder), spacing_px=8
        )
        self.parameters = ParametersPanel(document, lambda: self.stack.parameter_groups)
        self.stack.parameters_changed.connect(self.parameters.refresh)
        self.settings = SettingsPanel(document.settings, self.encoder_offer, self.parameters)
        self.log = LogPanel(document)
        self.why = WhyPanel(document, results, theme)
        self.turns = TurnsPanel(document, results, self.stack.track_of(TurnsTrack))
        self.details = Details(
            {
                "Settings": self.settings,
                "Frame": lambda: self.inspector,
                "Why": self.why,
                "Usable": lambda: self.usable,
                "Labels": lambda: self.labels,
                "Turns": self.turns,
            }
        )
        self.scenes = SceneBar(document, self.stack, listening)
        self.messages = MessageBar()
        self.doubts = DoubtsBar(services.doubts)
        self.status = StatusBar(
            document, results, [*self.why.queues, services.doubts.queue, services.encoder.queue]
        )
        self.mix.achieved.setContentsMargins(8, 0, 6, 0)
        self.status.addPermanentWidget(self.mix.achieved)
        self.notice = label(role="notice")
        self._connect_tracks(document, listening)
        self.scenes.moved.connect(self.mix.show_what_is_in_use)
        for source in (document, results, capture, listening, services.doubts.queue, services.encoder):
            source.failed.connect(self.messages.report)
        services.ratings.queue.failed.connect(self.messages.report)
        services.encoder.installed.connect(lambda: self._announce_encoder())
        services.notices.arrived.connect(self.messages.report)
        for signal in (self.input_bar.no_longer_true, results.loader.no_longer_true):
            signal.connect(self.messages.withdraw)
        # A message is about the sound that it came with, so it goes when the user turns to another.
        for signal in (
            capture.opening,
            document.audio_requested,
            self.recordings.table.currentItemChanged,
            self.log.table.currentItemChanged,
            self.scenes.moved,
        ):
            signal.connect(lambda *_: self.messages.dismiss())

    @cached_property
    def inspector(self) -> Inspector:
        """The Frame panel."""
        return Inspector(self._services.document, self._services.results, self._services.theme)

    @cached_property
    def usable(self) -> UsablePanel:
        """The Usable panel."""
        return UsablePanel(self._services.document, self._services.results, self._services.theme)

    @cached_property
    def labels(self) -> LabelsPanel:
        """The Labels panel."""
        return LabelsPanel(self._services.document, self._services.results)

    @cached_property
    def guided(self) -> GuidedEnrolment:
        """The dialog for enrolling by microphone."""
        services = self._services
        return GuidedEnrolment(
            self._window,
            services.document,
            services.results,
            services.capture,
            services.listening,
            services.theme,
        )

    @cached_property
    def roster_check(self) -> RosterCheck:
        """The dialog that tries every take against the others."""
        return RosterCheck(self._window, self._services.document, self._services.results.rosters)

    @cached_property
    def verification(self) -> VerificationDialog:
        """The dialog that compares two voices."""
        services = self._services
        return VerificationDialog(self._window, services.document, services.listening, services.theme)

    def _announce_encoder(self) -> None:
        self.messages.dismiss()  # what an earlier try reported is no longer true
        self.messages.report("The encoder is installed, and with it the methods fused and neural.")

    def _connect_tracks(self, document: Document, listening: Listening) -> None:
        stack = self.stack
        stack.play_requested.connect(listening.toggle)
        stack.track_of(TurnsTrack).hear_requested.connect(listening.restart)
        stack.reading_changed.connect(self.status.reading.setText)
        listening.playhead_moved.connect(stack.show_playhead)
        # So that Space plays and the arrows step, wherever the user is about to look at frames.
        for signal in (
            document.opened,
            self.scenes.moved,
            self.why.jumped,
            self.details.chosen,
            self.details.tabBarClicked,
        ):
            signal.connect(lambda *_: QTimer.singleShot(0, stack, self._focus_tracks))
        for signal in (self.transport.stopped, document.shown.recording_changed):
            signal.connect(stack.put_pen_down)

    def _focus_tracks(self) -> None:
        if self.stack.isVisible():
            self.stack.focus_plot()
