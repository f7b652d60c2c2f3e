"""What can be laid over the spectrogram besides F0: formants, intensity and a reference F0."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QToolButton

from workbench.engine.analysis.blocks import rows_of
from workbench.engine.analysis.reference_f0 import GROSS_ERROR, F0Disagreement
from workbench.engine.arrays import Floats
from workbench.engine.storage.notes import remove_reference_f0
from workbench.gui.drawing.rasters import height_of
from workbench.gui.model.editing import adopt_reference_f0, annotate
from workbench.gui.picture import Picture
from workbench.gui.theme import Colours
from workbench.gui.tracks.axes import F0Axis, glides
from workbench.gui.tracks.track import Track
from workbench.gui.widgets.controls import add_action, add_choice, label

_CEILINGS_HZ = {"5000 Hz, for Most Men": 5000, "5500 Hz, for Most Women": 5500, "8000 Hz, for Children": 8000}
_INTENSITY_RANGE_DB = 60
_INTENSITY_HEADROOM_DB = 12  # a stressed vowel is this far over the speech's mean level


class Overlays:
    """Adds its curves, a note and a button with its `menu` to the spectrogram's `track`."""

    def __init__(self, track: Track) -> None:
        self._track = track
        self.intensity, self.reference = track.add_curve(), track.add_curve()
        self.formants = track.add_curve()
        self.note = label(role="notice")
        self.note.setParent(track.plot)
        self.note.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.menu = QMenu("O&ver the Spectrogram", track)
        self._fill_menu()
        switch = track.add_control(
            "Overlay ▾", "Lay formants, intensity or a reference F0 over the spectrogram"
        )
        switch.setMenu(self.menu)
        switch.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        document = track.document
        for signal in (
            document.settings.display_changed,
            document.contents_changed,
            document.shown.recording_changed,
        ):
            signal.connect(self._follow_document)
        track.results.measurer.changed.connect(self._show_note)
        self._follow_document()

    def restyle(self, colours: Colours) -> None:
        """Set the pens."""
        self.intensity.setPen(colours.pen(colours.green, 2))
        self.reference.setPen(colours.pen(colours.purple, 5))
        self.formants.setPen(colours.pen(colours.blue, 3))
        self.note.move(self._track.plot.axis_width_px + 4, 2)

    def draw(self, picture: Picture) -> list[tuple[str, str, str]]:
        """Gives the legend's entries for what it drew."""
        colours, tracks, legend = self._track.colours, picture.tracks, []
        reference = self._track.document.shown.notes.reference_f0
        self.reference.setVisible(reference is not None)
        self.formants.setVisible(picture.formants_hz is not None)
        self.intensity.setVisible(picture.display.intensity)
        if reference:
            f0s_hz, axis = reference.beside(tracks), F0Axis.of(self._track.document.settings)
            self.reference.setData(tracks.time_s, axis.heights(f0s_hz), connect=glides(f0s_hz))
            legend.append(("▬", colours.purple, "reference"))
        if picture.formants_hz is not None:
            self._draw_formants(picture, picture.formants_hz)
            legend.append(("▪", colours.blue, "formants"))
        if picture.display.intensity:
            top_db = picture.top_db + _INTENSITY_HEADROOM_DB
            heights = 1 + (tracks.level_db - top_db) / _INTENSITY_RANGE_DB
            joined = picture.analysed & np.roll(picture.analysed, -1)
            self.intensity.setData(tracks.time_s, heights, connect=joined, antialias=True)
            legend.append(("─", colours.green, "intensity"))
        return legend

    def reading(self, picture: Picture, time_s: float) -> list[str]:
        """The values at this time of what is drawn."""
        column = int(np.abs(picture.tracks.time_s - time_s).argmin())
        parts = []
        if picture.formants_hz is not None and picture.tracks.voiced[column]:
            first_two_hz = picture.formants_hz[column, :2]
            parts += [f"F{place} {hz:.0f} Hz" for place, hz in enumerate(first_two_hz, 1) if not np.isnan(hz)]
        if reference := self._track.document.shown.notes.reference_f0:
            (hz,) = reference.beside(rows_of(picture.tracks, slice(column, column + 1)))
            parts.append("reference unvoiced" if np.isnan(hz) else f"reference {hz:.1f} Hz")
        return parts

    def _draw_formants(self, picture: Picture, formants_hz: Floats) -> None:
        """Each is a line of almost no length, which Qt draws as a dot far faster than a scatter plot's."""
        columns, places = np.nonzero(~np.isnan(formants_hz) & picture.tracks.voiced[:, None])
        ends_s = picture.tracks.time_s[columns, None] + np.array([-1, 1]) * picture.viewport.length_s / 1e4
        heights = height_of(formants_hz[columns, places], picture.display)
        self.formants.setData(ends_s.ravel(), np.repeat(heights, 2), connect="pairs")

    def _fill_menu(self) -> None:
        document, settings = self._track.document, self._track.document.settings

        def toggle(field: str) -> None:
            settings.set_display(**{field: not getattr(settings.display, field)})

        self._switches = {
            field: add_action(self.menu, text, partial(toggle, field))
            for field, text in (("formants", "&Formants"), ("intensity", "&Intensity"))
        }
        for switch in self._switches.values():
            switch.setCheckable(True)
        self._ceilings = self.menu.addMenu("Formant &Ceiling")
        add_choice(self._ceilings, _CEILINGS_HZ, None, lambda hz: settings.set_display(formant_ceiling_hz=hz))
        self.menu.addSeparator()
        self._reference_actions = [
            add_action(self.menu, "&Analyse with the Reference F0", self._adopt_reference),
            add_action(
                self.menu, "&Remove the Reference F0", partial(annotate, document, remove_reference_f0)
            ),
        ]

    def _adopt_reference(self) -> None:
        document, analysed = self._track.document, self._track.results.analysed
        if analysed and analysed.tracks:
            adopt_reference_f0(document, analysed.tracks)
        else:
            document.failed.emit("This needs all of the analysis. Try again once it has finished.")

    def _follow_document(self) -> None:
        document = self._track.document
        for field, switch in self._switches.items():
            switch.setChecked(getattr(document.settings.display, field))
        for action, hz in zip(self._ceilings.actions(), _CEILINGS_HZ.values(), strict=True):
            action.setChecked(hz == document.settings.display.formant_ceiling_hz)
        for action in self._reference_actions:
            action.setEnabled(document.shown.notes.reference_f0 is not None)
        self._show_note()

    def _show_note(self) -> None:
        measured = self._track.results.measurer.value
        disagreement = measured.f0_disagreement if measured else None
        self.note.setVisible(disagreement is not None)
        if measured and disagreement:
            scope = "In the selection" if measured.selection else "Against the reference"
            self.note.setText(f"{scope}: {_in_words(disagreement)}")
            self.note.adjustSize()


def _in_words(disagreement: F0Disagreement) -> str:
    gross, median_cents, voicing = disagreement
    parts = ["no frame is voiced in both"]
    if gross is not None:
        parts = [
            f"F0 differs by over {GROSS_ERROR:.0%} in {gross:.1%} of frames",
            f"median {median_cents:.0f} cents",
        ]
    return " · ".join(parts if voicing is None else [*parts, f"voicing differs in {voicing:.1%}"])
