"""One speaker's margin under every method, along one axis of the condition."""

from collections.abc import Iterator
from copy import deepcopy
from html import escape
from itertools import cycle
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QTimer

from workbench.engine.speakers.explanation import compare_methods, margin_of
from workbench.engine.speakers.sweeps import AXES, AxisValue, held_during, sweep_condition
from workbench.engine.storage.mixes import ResolvedMix
from workbench.engine.storage.state import Mix, key_of
from workbench.engine.support.progress import Progress, steps
from workbench.gui.compute.derived import Derived
from workbench.gui.compute.results import Results
from workbench.gui.model.document import Document
from workbench.gui.theme import Theme
from workbench.gui.tracks.chart import Chart

_SYMBOLS = {
    "o": "●",
    "s": "■",
    "t1": "▲",
    "t": "▼",
    "d": "◆",
    "+": "✚",
    "x": "✖",
    "star": "★",
    "t2": "▶",
    "t3": "◀",
}


Margins = dict[str, dict[AxisValue, float]]
"""By the method's name, and then by the step along the axis."""


class _Swept(NamedTuple):
    caption: str
    margins: Margins


class SweepChart(Chart):
    """The chart of a sweep, which fills in as the results come."""

    def __init__(self, document: Document, results: Results, theme: Theme) -> None:
        super().__init__("Margin", "")
        self.axis = "snr_db"
        """One of `AXES`."""
        self._speaker = ""
        self._document, self._results, self._theme = document, results, theme
        self._swept: Derived[_Swept] = Derived(self, "Sweeping")
        self.queue = self._swept.queue
        for signal in (
            document.shown.recording_changed,
            document.settings.tuning_changed,
            document.shown.notes_changed,
            results.judge.rosters.changed,
        ):
            signal.connect(lambda: self._swept.expect(None))
        for signal in (document.settings.mix_changed, document.view.selection_changed):
            signal.connect(lambda: self._swept.expect(self._subject))
        self._curves: dict[str, pg.PlotDataItem] = {}
        self._draw_soon = QTimer(self, singleShot=True, interval=0)  # results can come several at once
        self._draw_soon.timeout.connect(self._draw)
        self._swept.changed.connect(self._draw_soon.start)
        theme.changed.connect(self._draw_afresh)
        self._draw_afresh()

    @property
    def margins(self) -> Margins:
        """As far as the sweep has come."""
        return self._swept.value.margins if self._swept.value else {}

    @property
    def _held(self) -> ResolvedMix:
        """What stays the same along the axis. Where that needs a second talker, a rival stands in."""
        contents, settings = self._document.contents, self._document.settings
        held = Mix(**dict(held_during(settings.condition, self.axis)))
        others = [each for each in contents.speakers if each.name != self._speaker]
        if self.axis == "tir_db" and held.talker is None and others:
            rival = next((each for each in others if each.name == settings.rival), others[0])
            held = held.model_copy(update={"talker": key_of("speakers", rival.id)})
        return ResolvedMix.of(held, contents)

    @property
    def _subject(self) -> object:
        return self.axis, self._held, self._document.view.chosen_frames

    def choose_axis(self, name: str) -> None:
        """One of `AXES`. A sweep along another one is dropped."""
        self.axis = name
        self._swept.expect(self._subject)
        self._draw_afresh()

    def begin(self) -> None:
        """Sweep the true speaker, or else the winner, with the rest of the condition as it is."""
        document, analysed, verdict = self._document, self._results.analysed, self._results.judge.verdict
        if analysed is None or verdict is None or verdict.identification.margin is None:
            return
        speaker = self._speaker = document.shown.true_speaker or verdict.identification.ranking[0].speaker
        name, held, frames = self.axis, self._held, document.view.chosen_frames
        read_sounds, roster_for = document.settings.sounds_reader(held), self._results.rosters.reader()
        methods = [each for each, method in document.settings.methods.items() if method.needs is None]
        axis, rest = AXES[name], held.condition.described(held.names, leaving_out=name)
        along = f"{axis.title} ({axis.unit})" if axis.unit else axis.title
        caption = f"of {speaker} by {along}{f', with {rest}' if rest else ''}; each scaled to its largest"

        def work(progress: Progress) -> Iterator[_Swept]:
            margins: Margins = {}
            yield _Swept(caption, {})
            swept = sweep_condition(analysed.analysis, held.condition, read_sounds(), name)
            for (step, analysis), report in steps(swept, progress):
                for found in compare_methods(analysis, frames, methods, roster_for, report):
                    margins.setdefault(found.method, {})[step] = margin_of(found, speaker)
                    if found.method == methods[-1] or step == axis.steps[0]:
                        yield _Swept(caption, deepcopy(margins))

        self._swept.expect(None)
        self._swept.compute(work, subject=self._subject)

    def _draw_afresh(self) -> None:
        colours, steps_along = self._theme.colours, AXES[self.axis].steps
        self._curves.clear()
        self.plot.clear()
        self.plot.setRange(xRange=(-0.4, len(steps_along) - 0.6), yRange=(-1.1, 1.1), padding=0)
        self.plot.getAxis("bottom").setTicks([list(enumerate(map(_step_text, steps_along)))])
        self.plot.addItem(pg.InfiniteLine(0, angle=0, pen=colours.pen(colours.text)))
        self._draw()

    def _draw(self) -> None:
        """The methods' scores have different units, so only where each crosses zero can be compared."""
        colours, legend = self._theme.colours, []
        inks = (colours.blue, colours.orange, colours.green, colours.muted)
        for method in self._curves.keys() - self.margins.keys():
            self.plot.removeItem(self._curves.pop(method))
        for (method, margins), symbol, ink in zip(self.margins.items(), cycle(_SYMBOLS), cycle(inks)):
            if method not in self._curves:  # making a curve takes far longer than giving it new data
                marks = {"symbol": symbol, "symbolSize": 7, "symbolBrush": ink, "symbolPen": ink}
                self._curves[method] = self.plot.plot(
                    pen=colours.pen(ink), connect="finite", antialias=True, **marks
                )
            values = np.array(list(margins.values()))
            scaled = values / max(float(np.abs(np.nan_to_num(values)).max()), 1e-12)
            self._curves[method].setData(np.arange(len(margins)), scaled)
            legend.append((_SYMBOLS[symbol], ink, method.replace("-", "&#8209;")))
        caption = self._swept.value.caption if self._swept.value else ""
        self.restyle(colours, [("", colours.muted, escape(caption)), *legend])


def _step_text(step: AxisValue) -> str:
    if step is None or isinstance(step, str):
        return step or "none"
    return f"{step:g}".replace("-", "−")
