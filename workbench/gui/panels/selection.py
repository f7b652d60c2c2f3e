"""The selection's times and measurements, for the status bar."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLabel

from workbench.engine.analysis.measurements import Measurements
from workbench.gui.compute.results import Results
from workbench.gui.formatting import number, times_text
from workbench.gui.model.document import Document

_EXPLAINED = (
    "<p>The selection and its length; the mean and the range of F0 and the median formants of its voiced"
    " frames; its level in dB of full scale; its mean CM; and the share that the k-NN calls usable."
    " Edit ▸ Copy Measurements copies them for a spreadsheet.</p>"
)


class SelectionReading(QLabel):
    """Empty without a selection."""

    def __init__(self, document: Document, results: Results) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self._document, self._measurer = document, results.measurer
        self.setMinimumWidth(1)  # a long text must not widen the window
        self.setContentsMargins(0, 0, 6, 0)
        self.setToolTip(_EXPLAINED)
        for signal in (
            document.view.selection_changed,
            document.shown.recording_changed,
            self._measurer.changed,
        ):
            signal.connect(self._show)

    @property
    def _measurements(self) -> Measurements | None:
        return self._measurer.value.selection if self._measurer.value else None

    def copy(self) -> None:
        """Put a header and a row on the clipboard, with tabs between the cells."""
        ends_s, found = self._document.view.selection_s, self._measurements
        if not (ends_s and found) or self._measurer.busy:
            self._document.failed.emit(
                "Select a stretch that has been analysed, and then copy its measurements."
            )
            return
        values = {
            "start_s": ends_s[0],
            "end_s": ends_s[1],
            "duration_s": ends_s[1] - ends_s[0],
            **vars(found),
        }
        values |= {f"f{place}_hz": hz for place, hz in enumerate(values.pop("formants_hz"), 1)}
        cells = ("" if value is None else f"{value:.3f}" for value in values.values())
        QGuiApplication.clipboard().setText("\t".join(values) + "\n" + "\t".join(cells) + "\n")

    def _show(self) -> None:
        ends_s, found = self._document.view.selection_s, self._measurements
        if ends_s is None or self._document.shown.live:
            self.clear()
            return
        parts = [f"selection {times_text(*ends_s, decimals=3)} ({ends_s[1] - ends_s[0]:.3f} s)"]
        self.setText(" · ".join(parts + (_as_texts(found) if found else [])))


def _as_texts(found: Measurements) -> list[str]:
    f0 = "unvoiced"
    if found.mean_f0_hz is not None:
        f0 = f"F0 {found.mean_f0_hz:.0f} Hz ({found.lowest_f0_hz:.0f}–{found.highest_f0_hz:.0f})"
    formants = ", ".join(f"F{place} {hz:.0f}" for place, hz in enumerate(found.formants_hz, 1) if hz)
    return [
        f0,
        *([f"{formants} Hz"] if formants else []),
        f"{number(found.level_db, 1)} dB",
        f"CM {found.mean_cm:.2f}",
        f"{found.usable_share:.0%} usable",
    ]
