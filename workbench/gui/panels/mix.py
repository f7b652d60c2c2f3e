"""The noise and SNR controls of the toolbar."""

from html import escape

from PySide6.QtWidgets import QHBoxLayout, QToolButton, QWidget

from workbench.engine.storage.mixes import on_offer
from workbench.gui.compute.results import Results
from workbench.gui.formatting import number
from workbench.gui.model.document import Document
from workbench.gui.panels.surroundings import SurroundingsBar
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.controls import label
from workbench.gui.widgets.mix_controls import Ratio, SoundBox

_MORE = "Room, talker, line"


class MixBar(QWidget):
    """The noise, the SNR that is asked for and the one achieved, and the button that shows `surroundings`."""

    def __init__(self, document: Document, results: Results) -> None:
        super().__init__()
        self._document, self._results = document, results
        self.surroundings = SurroundingsBar(document)
        self.noise = SoundBox("Noise", {"From a file…": self._add_noise})
        self._ratio = Ratio("SNR")
        self.slider, self.snr = self._ratio.slider, self._ratio.box
        self.achieved = label(role="muted")
        """It is placed in the status bar, which leaves the toolbar's room to the slider."""
        self.more_button = QToolButton()
        self.more_button.setCheckable(True)
        self.more_button.setAccessibleName(_MORE)
        row = QHBoxLayout(self)
        row.setContentsMargins(12, 0, 0, 0)
        for widget in (
            label("Noise"),
            self.noise,
            label(" SNR"),
            self._ratio,
            self.more_button,
        ):
            row.addWidget(widget, 9 * (widget is self._ratio))
        row.addStretch(1)
        self.noise.chosen.connect(lambda noise: document.settings.set_mix(noise=noise))
        self._ratio.changed.connect(lambda snr_db: document.settings.set_mix(snr_db=snr_db))
        self.more_button.toggled.connect(self._show_mix)
        for signal in (document.contents_changed, document.settings.mix_changed):
            signal.connect(self._show_mix)
        document.opened.connect(self.show_what_is_in_use)
        results.analysis_changed.connect(self._show_achieved)
        self._show_mix()

    def set_brief(self, brief: bool) -> None:
        """Hide the achieved SNR and the seed, as presentation mode does."""
        self.achieved.setVisible(not brief)
        self.surroundings.set_brief(brief)

    def show_what_is_in_use(self) -> None:
        """Open `surroundings` if any of it is in use, and close it if none is."""
        self.more_button.setChecked(bool(self._in_use))

    @property
    def _in_use(self) -> list[str]:
        mix = self._document.settings.condition
        parts = {"room": mix.has_room, "talker": mix.talker is not None, "line": mix.codec is not None}
        return [name for name, used in parts.items() if used]

    def _add_noise(self) -> None:
        if path := dialogs.choose_file(self, "Choose a Noise"):
            self._document.add_noise(path)

    def _show_mix(self) -> None:
        settings = self._document.settings
        mix, in_use, is_open = settings.condition, self._in_use, self.more_button.isChecked()
        noises = [(each.name, key) for key, each in on_offer(self._document.contents, "noise").items()]
        own = [(name, key) for name, key in noises if isinstance(key, int)]
        self.noise.show_choice([[("none", None)], own, noises[len(own) :]], mix.noise)
        self._ratio.show_value(mix.snr_db, enabled=mix.noise is not None)
        # While the bar is closed, nothing else says that the sound is not just speech and noise.
        text = f"● With {', '.join(in_use)}" if in_use and not is_open else _MORE
        self.more_button.setText(f"{text} {'▴' if is_open else '▾'}")
        self.more_button.setToolTip(f"<p>{escape(settings.resolved_mix.described or 'Clean speech')}</p>")
        self.surroundings.setVisible(is_open)

    def _show_achieved(self) -> None:
        snr_db = self._results.analysed.achieved_snr_db if self._results.analysed else None
        self.achieved.setText("" if snr_db is None else f"SNR achieved {number(snr_db, 2)} dB")
