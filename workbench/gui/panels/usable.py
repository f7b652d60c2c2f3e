"""The tree's path for the frame under the cursor, and the distances of Iyer's Figure 2."""

from html import escape

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTreeWidgetItem, QVBoxLayout, QWidget

from workbench.engine.analysis.detectors import DETECTORS
from workbench.engine.analysis.tracks import Tracks
from workbench.engine.analysis.tree import path_through
from workbench.engine.analysis.usable import TREE_QUESTIONS
from workbench.engine.speakers.explanation import UsableTruth
from workbench.gui.compute.results import Results
from workbench.gui.model.document import Document
from workbench.gui.theme import Theme
from workbench.gui.tracks.chart import Chart
from workbench.gui.widgets.controls import TableWidget, label

_BINS = 40


class UsablePanel(QWidget):
    """Also says how many of the truly usable frames each classifier finds. It rests while hidden."""

    def __init__(self, document: Document, results: Results, theme: Theme) -> None:
        super().__init__()
        self._document, self._results, self._theme = document, results, theme
        self.path = TableWidget(
            "The tree's path", columns=3, hint="Click in a track to follow the tree for that frame."
        )
        self.path.setHeaderLabels(["The tree asks", "Answer", "Usable"])
        self.path.setHeaderHidden(False)
        self.chart = Chart("Frames by distance to the codebook of", "")
        self.rival, self.own = self.chart.add_curve(), self.chart.add_curve()
        self.rates = label(wrap=True)
        self.rates.setAlignment(Qt.AlignmentFlag.AlignTop)
        for widget in (self.path, self.chart.plot):
            widget.setMinimumHeight(7 * self.fontMetrics().height())
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 8, 10, 8)
        for widget, share in ((self.path, 1), (self.rates, 0), (self.chart, 1)):
            column.addWidget(widget, share)
        for signal in (document.view.cursor_changed, results.analysis_changed):
            signal.connect(self._show_path)
        for signal in (results.truth.changed, results.truth.prediction.changed, theme.changed):
            signal.connect(self._show_truth)

    def showEvent(self, event: QShowEvent) -> None:
        self._show_path()
        self._show_truth()

    def _show_path(self) -> None:
        self.path.clear()
        analysed, frame = self._results.analysed, self._document.view.cursor_frame
        if not (self.isVisible() and analysed and analysed.growing.has(frame)):
            return
        tracks, tree = analysed.growing.tracks, analysed.analysis.usable_classifier("usable_tree")
        for question, answer, share in path_through(tree, analysed.growing.tree_answers[frame]):
            asked = TREE_QUESTIONS[question]
            cells = [f"{asked[0].upper()}{asked[1:]}?", "yes" if answer else "no", f"{share:.0%}"]
            QTreeWidgetItem(self.path, cells)
        QTreeWidgetItem(
            self.path,
            [
                "Edited to" if tracks.edited[frame] else "So the frame is",
                "usable" if tracks.usable_tree[frame] else "unusable",
            ],
        )

    def _show_truth(self) -> None:
        truth, analysed, colours = self._results.truth.usable, self._results.analysed, self._theme.colours
        if not self.isVisible():
            return
        known = bool(truth and truth.audible.any() and analysed and analysed.tracks)
        names = (
            escape(self._document.shown.true_speaker or "the speaker"),
            escape(self._document.settings.rival or "the nearest rival"),
        )
        self.chart.restyle(colours, [("━", colours.blue, names[0]), ("╌", colours.orange, names[1])])
        self.chart.plot.plotItem.vb.childGroup.setVisible(known)
        if not (known and truth and analysed and analysed.tracks):
            self.rates.setText(
                "The truth needs two speakers or more, and who is really speaking: say so in the Why panel."
            )
            return
        distances = truth.own_distance[truth.audible], truth.rival_distance[truth.audible]
        edges = np.linspace(0, float(np.percentile(distances[1], 99.5)) * 1.1, _BINS + 1)
        counts = [np.histogram(each, edges)[0] for each in distances]
        self.own.setData(edges, counts[0], stepMode="center", pen=colours.pen(colours.blue, 2))
        self.rival.setData(
            edges, counts[1], stepMode="center", pen=colours.pen(colours.orange, 2, Qt.PenStyle.DashLine)
        )
        self.chart.plot.setRange(xRange=(0, edges[-1]), yRange=(0, int(np.max(counts))), padding=0.03)
        means = f"Mean distances: {distances[0].mean():.3f} and {distances[1].mean():.3f}."
        self.rates.setText("\n".join([*self._rates(truth, analysed.tracks), means]))

    def _rates(self, truth: UsableTruth, tracks: Tracks) -> list[str]:
        """The usable share of all frames and of each detector's class, and each classifier's hits."""
        usable, detections = truth.usable[truth.audible], tracks.detectors[truth.audible]
        classes = [
            f"{name} {usable[detected].mean():.0%}"
            for name, detected in zip(DETECTORS, detections.T, strict=True)
            if detected.any()
        ]
        share = f"Truly usable, {self._results.truth.labelling}: {usable.mean():.0%} of the frames"
        lines = [f"{share} ({', '.join(classes)})." if classes else f"{share}."]
        ours = self._results.truth.prediction.value
        for name, labels in (
            ("The k-NN", tracks.usable_knn),
            ("The tree", tracks.usable_tree),
            ("Ours", ours),
        ):
            if labels is not None and len(labels) == len(truth.usable):
                right = labels[truth.audible] == usable
                hits = (
                    f"{right[usable == kind].sum()} of {(usable == kind).sum()}" for kind in (True, False)
                )
                lines.append("{} finds {} usable frames, and {} unusable ones.".format(name, *hits))
        return lines
