"""The settings of an experiment."""

import re

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QLineEdit,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from workbench.engine.audio.noise import BUILT_IN_NOISES
from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.registry import all_methods, default_method
from workbench.engine.speakers.setup import PRESETS
from workbench.engine.storage.state import Tuning
from workbench.engine.study.experiments.description import CLEAN, Experiment
from workbench.engine.study.experiments.planning import Request, request_of
from workbench.engine.study.experiments.protocols import PROTOCOLS
from workbench.gui.experiment.axes import AxisFields
from workbench.gui.experiment.sources import Sources
from workbench.gui.model.preferences import Preferences
from workbench.gui.widgets.controls import label

_CORPUS_HINT = "manifest or folder"
_GRID_TEXT = (
    "Every method in every condition. A corpus is a CSV manifest, a folder for each speaker,"
    " or a LibriSpeech, TIMIT, VCTK or Kaldi folder."
)


class ExperimentForm(QWidget):
    """A grid or a paper's protocol, with only the fields that the chosen one needs."""

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._preferences = preferences
        self.design, self.parameters = QComboBox(), QComboBox()
        self._about = label(role="muted", wrap=True)
        self.design.addItem("Grid of methods and conditions")
        for protocol in PROTOCOLS.values():
            self.design.addItem(protocol.title, protocol.name)
        for preset in PRESETS:
            self.parameters.addItem(f"{preset} preset", Tuning(preset=preset))
        self.parameters.addItem("as in the open session")
        self.sources = {
            "Corpus": Sources.of_corpora("Corpus", _CORPUS_HINT),
            "Enrol": Sources.of_corpora("Speech to Enrol", _CORPUS_HINT),
            "Test": Sources.of_corpora("Speech to Test", _CORPUS_HINT),
            "Strangers": Sources.of_corpora("Strangers", "optional"),
            "Noises": Sources.of_noises("Noises", "none", [CLEAN, *BUILT_IN_NOISES]),
            "Models": Sources.of_one_folder("Folder of Trained Models", "the shipped ones"),
        }
        self.snrs = QLineEdit("0", placeholderText="such as -5 0 5 10")
        self.axes = AxisFields()
        self.seed = QSpinBox(maximum=(1 << 31) - 1)
        self.methods = QWidget()
        self.method_boxes: dict[str, QCheckBox] = {}
        self._default_method = default_method()
        self._method_column = QVBoxLayout(self.methods)
        self._method_column.setContentsMargins(0, 2, 0, 2)
        self._method_column.setSpacing(0)
        self.list_methods()
        self._rows = QFormLayout(self)
        self._rows.setContentsMargins(0, 0, 0, 0)
        self._rows.addRow(self.design)
        self._rows.addRow(self._about)
        for name in ("Corpus", "Enrol", "Test", "Strangers", "Noises"):
            self._rows.addRow(name, self.sources[name])
        self._rows.addRow("SNRs (dB)", self.snrs)
        for name, field in self.axes.rows.items():
            self._rows.addRow(name, field)
        self._rows.addRow("Methods", self.methods)
        self._rows.addRow("Parameters", self.parameters)
        self._rows.addRow("Models", self.sources["Models"])
        self._rows.addRow("Seed", self.seed)
        for name, sources in self.sources.items():
            remembered = preferences.value(f"experiment/{name}", [], list)
            sources.set_values(remembered if isinstance(remembered, list) else [])
        self.design.currentIndexChanged.connect(self._show_design)
        self._show_design()

    def list_methods(self) -> None:
        """Offer those that can run now. The user's ticks stay, and an untouched form ticks the default."""
        ticked = [name for name, box in self.method_boxes.items() if box.isChecked()]
        if ticked in ([], [self._default_method]):
            ticked = [default_method()]
        self._default_method = default_method()
        for box in self.method_boxes.values():
            box.hide()
            box.deleteLater()
        self.method_boxes = {}
        for name, method in all_methods().items():
            box = self.method_boxes[name] = QCheckBox(name)
            box.setToolTip(method.description)
            box.setChecked(name in ticked)
            self._method_column.addWidget(box)

    def request(self, session_tuning: Tuning) -> Request:
        """Also remembers the files and folders for the next time."""
        protocol, tuning = self.design.currentData(), self.parameters.currentData() or session_tuning
        methods = [name for name, box in self.method_boxes.items() if box.isChecked()]
        if not (protocol or methods):
            raise WorkbenchError("Tick at least one method.")
        for name, sources in self.sources.items():
            self._preferences.setValue(f"experiment/{name}", sources.values)
        paths = {name: each.paths for name, each in self.sources.items() if self._rows.isRowVisible(each)}
        sweep = self.axes.sweep()
        return Request(
            protocol=protocol,
            corpora=paths.get("Corpus", ()),
            enrol=paths.get("Enrol", ()),
            test=paths.get("Test", ()),
            strangers=paths.get("Strangers", ()),
            methods=() if protocol else methods,
            noises=self.sources["Noises"].values,
            snrs_db=parse_snrs(self.snrs.text()) if paths["Noises"] else (),
            sweep=sweep,
            seed=self.seed.value(),
            preset=tuning.preset,
            changes={name: value for name, value in tuning.changes.items() if name not in sweep},
            models_folder=next(iter(paths["Models"]), None),
        )

    def fill(self, experiment: Experiment) -> None:
        """Set every field, so that Run would ask for `experiment`."""
        request = request_of(experiment)
        self.axes.fill(experiment.conditions)
        self.design.setCurrentIndex(max(self.design.findData(request.protocol), 0))
        given = {
            "Corpus": request.corpora,
            "Enrol": request.enrol,
            "Test": request.test,
            "Strangers": request.strangers,
            "Noises": request.noises,
            "Models": [request.models_folder] if request.models_folder else [],
        }
        for name, values in given.items():
            self.sources[name].set_values(list(map(str, values)))
        self.snrs.setText(" ".join(str(each).removesuffix(".0") for each in request.snrs_db))
        if request.methods:
            for name, box in self.method_boxes.items():
                box.setChecked(name in request.methods)
        self.seed.setValue(min(request.seed, self.seed.maximum()))
        self._choose_tuning(Tuning(preset=request.preset, changes=dict(request.changes)))

    def _choose_tuning(self, tuning: Tuning) -> None:
        """A preset with changes gets an entry of its own, after the presets and the session's."""
        own_entry = len(PRESETS) + 1
        self.parameters.removeItem(own_entry)
        if tuning.changes:
            changes = ", ".join(f"{name}={value}" for name, value in tuning.changes.items())
            self.parameters.addItem("as in the opened result", tuning)
            self.parameters.setItemData(
                own_entry, f"{tuning.preset} preset, {changes}", Qt.ItemDataRole.ToolTipRole
            )
        self.parameters.setCurrentIndex(own_entry if tuning.changes else PRESETS.index(tuning.preset))

    def _show_design(self) -> None:
        protocol = PROTOCOLS.get(self.design.currentData())
        self._rows.setRowVisible(self.sources["Corpus"], protocol is not None)
        for field in (self.methods, *(self.sources[name] for name in ("Enrol", "Test", "Strangers"))):
            self._rows.setRowVisible(field, protocol is None)
        self._about.setText(protocol.summary if protocol else _GRID_TEXT)


def parse_snrs(text: str) -> list[float]:
    """Spaces part them. A comma between digits could be a decimal one, so it is refused."""
    words = re.split(r"[,;]?\s+|;", re.sub("(?i)db", " ", text).replace("−", "-").strip(" ,;"))
    try:
        return [float(word) for word in words if word]
    except ValueError:
        advice = "Write the SNRs as numbers with spaces between, such as -5 0 2.5"
        raise WorkbenchError(f"{advice}, not '{text}'.") from None
