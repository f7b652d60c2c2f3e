"""The bar under the toolbar with the rest of the condition: the room, the second talker and the codec."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QDoubleSpinBox, QFrame, QHBoxLayout, QSizePolicy, QSpinBox, QWidget

from workbench.engine.audio.codecs import CODECS
from workbench.engine.audio.rooms import DISTANCE_RANGE_M, REVERBERATION_RANGE_S
from workbench.engine.storage.mixes import on_offer
from workbench.engine.storage.state import key_of
from workbench.gui.model import surroundings
from workbench.gui.model.document import Document
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.controls import label
from workbench.gui.widgets.mix_controls import Entry, Ratio, SoundBox

_NONE: list[Entry] = [("none", None)]
_SIMULATED = "simulated"
_FIRST_ROOM_S = 0.5


class SurroundingsBar(QFrame):
    """From left to right, in the order in which they act on the speech."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.setProperty("role", "bar")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.room = SoundBox("Room", {"From an impulse response…": self._add_response})
        self.reverberation = _number_box("Reverberation time", " s", REVERBERATION_RANGE_S, 0.1)
        self.reverberation.setValue(_FIRST_ROOM_S)
        self.distance = _number_box("Distance from the microphone", " m", DISTANCE_RANGE_M, 0.5)
        self.talker = SoundBox(
            "Second talker",
            {
                "From a file or manifest…": lambda: self._add_talker(
                    dialogs.choose_file(self, "Choose a Second Talker", dialogs.AUDIO_OR_MANIFEST)
                ),
                "From a corpus folder…": lambda: self._add_talker(
                    dialogs.choose_folder(self, "Draw a Second Talker From")
                ),
            },
        )
        self.talker.setMinimumContentsLength(14)
        self.talker.setToolTip("An enrolled person is heard in the very takes that they were enrolled from")
        self.tir = Ratio("Target-to-interferer ratio")
        self.tir.setToolTip(
            "Target-to-interferer ratio: how much louder the speaker is than the second talker"
        )
        self.codec = SoundBox("Codec", {})
        self.codec.setMinimumContentsLength(14)
        self.seed = QSpinBox(maximum=2**31 - 1)
        self.seed.setAccessibleName("Seed")
        self.seed.setKeyboardTracking(False)
        self.seed.setFixedWidth(self.tir.box.sizeHint().width())
        self.seed.setToolTip("Picks where the noise and the second talker start, and the room's reflections")
        self._at, self._seed_caption = label("at"), label("Seed")
        self._lay_out()
        set_mix = document.settings.set_mix
        self.room.chosen.connect(self._choose_room)
        self.reverberation.valueChanged.connect(lambda room_s: set_mix(room_s=room_s))
        self.distance.valueChanged.connect(lambda distance_m: set_mix(distance_m=distance_m))
        self.talker.chosen.connect(lambda talker: set_mix(talker=talker))
        self.tir.changed.connect(lambda tir_db: set_mix(tir_db=tir_db))
        self.codec.chosen.connect(lambda codec: set_mix(codec=codec))
        self.seed.valueChanged.connect(lambda seed: set_mix(seed=seed))
        for signal in (document.contents_changed, document.settings.mix_changed):
            signal.connect(self._show_mix)
        self._show_mix()

    def set_brief(self, brief: bool) -> None:
        """Hide the seed, as presentation mode does."""
        for widget in (self._seed_caption, self.seed):
            widget.setVisible(not brief)

    def _lay_out(self) -> None:
        row = QHBoxLayout(self)
        row.setContentsMargins(10, 4, 8, 4)
        groups: list[tuple[QWidget, ...]] = [
            (label("Room"), self.room, self.reverberation, self._at, self.distance),
            (label("Second talker"), self.talker, label(" TIR"), self.tir),
            (label("Codec"), self.codec),
            (self._seed_caption, self.seed),
        ]
        for group in groups:
            for widget in group:
                row.addWidget(widget, 9 * (widget is self.tir))
            row.addSpacing(12)
        row.addStretch(1)

    def _choose_room(self, room: str | None) -> None:
        if room == _SIMULATED:
            self._document.settings.set_mix(room_s=self.reverberation.value(), impulse_response=None)
        else:
            self._document.settings.set_mix(room_s=None, impulse_response=room)

    def _add_response(self) -> None:
        if path := dialogs.choose_file(self, "Choose an Impulse Response"):
            surroundings.add_response(self._document, path)

    def _add_talker(self, source: Path | None) -> None:
        if source:
            surroundings.add_talker(self._document, source)

    def _show_mix(self) -> None:
        contents, mix = self._document.contents, self._document.settings.condition
        is_simulated = mix.room_s is not None and mix.impulse_response is None
        measured = [(each.name, key) for key, each in on_offer(contents, "impulse_response").items()]
        rooms: list[Sequence[Entry]] = [[*_NONE, (_SIMULATED, _SIMULATED)], measured]
        self.room.show_choice(rooms, _SIMULATED if is_simulated else mix.impulse_response)
        talkers = [
            [(each.name, key_of(table, each.id)) for each in getattr(contents, table)]
            for table in ("speakers", "recordings", "talkers")
        ]
        self.talker.show_choice([_NONE, *talkers], mix.talker)
        self.tir.show_value(mix.tir_db, enabled=mix.talker is not None)
        self.codec.show_choice([_NONE, [(each.title, name) for name, each in CODECS.items()]], mix.codec)
        with QSignalBlocker(self.reverberation), QSignalBlocker(self.distance), QSignalBlocker(self.seed):
            self.reverberation.setValue(mix.room_s or self.reverberation.value())
            self.distance.setValue(mix.distance_m)
            self.seed.setValue(mix.seed)
        for control in (self.reverberation, self._at, self.distance):
            control.setVisible(is_simulated)
        self.seed.setEnabled(mix.uses_seed)


def _number_box(name: str, unit: str, limits: tuple[float, float], step: float) -> QDoubleSpinBox:
    box = QDoubleSpinBox(suffix=unit, decimals=2, minimum=limits[0], maximum=limits[1], singleStep=step)
    box.setAccessibleName(name)
    box.setToolTip(name)
    box.setKeyboardTracking(False)
    return box
