"""Training the shipped kinds of model on a user's own corpus."""

import time
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QHBoxLayout, QVBoxLayout, QWidget

from workbench.engine.files import data_folder
from workbench.engine.speakers.setup import PRESETS
from workbench.engine.storage.session import Session
from workbench.engine.study.training.retraining import retrain
from workbench.engine.support.skipping import Skipped
from workbench.gui.experiment.background import SpawnedWork
from workbench.gui.experiment.meter import Meter
from workbench.gui.experiment.sources import Sources
from workbench.gui.model.document import Document
from workbench.gui.widgets.controls import button, label
from workbench.gui.widgets.skipped import show_skipped

_ABOUT = (
    "Trains the speech detector, the UBMs, the models of CM and usable speech, and every back end, with"
    " this session's parameters. Use clean speech of many people whom you will neither enrol nor test."
)


class TrainingDialog(QDialog):
    """Trains in a process of its own, and applies the models if the same session is still open."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent)
        self.setWindowTitle("Train Models")
        self._document = document
        self.work = SpawnedWork(self)
        self.meter = Meter()
        self.outcome = label(wrap=True)
        self.corpus = Sources.of_corpora("Background Speakers", "manifest or folder")
        self.noises = Sources.of_noises("Training Noises", "the generated ones alone")
        self.folder = Sources.of_one_folder("Folder for the Models", "a new one in the data folder")
        self.both_presets = QCheckBox("Train for the other preset too")
        self.train_button, self.cancel_button = button("Train", self._train), button("Cancel", self._cancel)
        form, buttons = QFormLayout(), QHBoxLayout()
        for text, field in {"Speech": self.corpus, "Noises": self.noises, "Save in": self.folder}.items():
            form.addRow(text, field)
        form.addRow("", self.both_presets)
        buttons.addStretch()
        for each in (self.train_button, self.cancel_button, button("Close", self.accept)):
            buttons.addWidget(each)
        column = QVBoxLayout(self)
        column.addWidget(label(_ABOUT, role="muted", wrap=True))
        column.addLayout(form)
        column.addStretch()
        column.addWidget(self.meter)
        column.addWidget(self.outcome)
        column.addLayout(buttons)
        self.resize(500, 300)
        self.work.reported.connect(partial(self.meter.show_progress, "Training"))
        self.work.queue.failed.connect(self.outcome.setText)
        self.work.queue.idle.connect(partial(self._show_running, False))
        self._show_running(False)

    def _train(self) -> None:
        if not self.corpus.values:
            self.outcome.setText("Add the speech to train on.")
            return
        session, tuning = self._document.session, self._document.settings.tuning
        new_folder = data_folder() / "models" / time.strftime("Trained %Y-%m-%d %H.%M.%S")
        folder = next(iter(self.folder.paths), new_folder)
        presets = PRESETS if self.both_presets.isChecked() else [tuning.preset]
        work = partial(retrain, self.corpus.paths, self.noises.paths, folder, presets, tuning.changes)
        self.outcome.clear()
        self.meter.show_progress("Training", 0)
        self._show_running(True)
        self.work.start("Training", work, partial(self._finish, folder, session))

    def _finish(
        self, folder: Path, trained_for: Session | None, outcome: tuple[list[Skipped], list[str]]
    ) -> None:
        if self._document.session is trained_for:
            self._document.use_models(folder)
            use = "This session now uses them."
        else:
            use = "Experiment ▸ Use Trained Models applies them."
        skipped, notes = outcome
        self.outcome.setText("\n".join([f"The models are in {folder}. {use}", *notes]))
        show_skipped(self, skipped)

    def _cancel(self) -> None:
        self.work.queue.cancel()
        self.outcome.setText("Cancelled. No model was changed.")

    def _show_running(self, running: bool) -> None:
        self.meter.setVisible(running)
        self.train_button.setEnabled(not running)
        self.cancel_button.setEnabled(running)
