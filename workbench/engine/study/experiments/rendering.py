"""Turning a plot into a file or into pixels, so that the command and the window show the same figure."""

import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from numpy.typing import NDArray

from workbench.engine.errors import WorkbenchError
from workbench.engine.files import replacing

FILE_KINDS = ("pdf", "svg", "png")

_WITHOUT_DATE = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}  # so a rerun gives the same bytes
_FILE_INCHES = (8.0, 5.5)
_FILE_DPI = 200
_SCREEN_DPI = 96
_ONE_AT_A_TIME = threading.Lock()  # matplotlib's settings are global


@dataclass(frozen=True)
class Ink:
    """The series are Okabe and Ito's colours, which colour-blind people can tell apart."""

    paper: str = "#ffffff"
    text: str = "#1b1f24"
    grid: str = "#d3d7dc"
    series: tuple[str, ...] = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#56b4e9", "#e69f00", "#777777")


class Mark(NamedTuple):
    """A point that stands for a `CellPlan`, or for a (speaker, leader) pair."""

    axes: Axes
    x: float
    y: float
    meaning: object


class RenderedPlot(NamedTuple):
    """A plot as (height, width, 4) device pixels, and the points in it that can be clicked."""

    rgba: NDArray[np.uint8]
    marks: list[tuple[float, float, object]]
    """In pixels from the top left."""


Plot = Callable[[Figure, Ink], list[Mark]]


def save_plot(plot: Plot, *paths: Path) -> None:
    """Draw it once, and write it as `save_figure` does to each of `paths`."""
    with _drawn(plot, Ink(), _FILE_INCHES, _FILE_DPI) as (figure, _):
        figure.draw_without_rendering()
        figure.set_layout_engine(None)  # or it would be laid out again for each file, which takes as long
        for path in paths:
            save_figure(figure, path)


def save_figure(figure: Figure, path: Path) -> None:
    """As PDF, SVG or PNG, by the name's ending. Call it within `plot_style`."""
    kind = path.suffix.lower().removeprefix(".")
    if kind not in FILE_KINDS:
        raise WorkbenchError(f"A plot is written as .pdf, .svg or .png, unlike {path}.")
    with replacing(path) as scratch:
        figure.savefig(scratch, format=kind, dpi=_FILE_DPI, metadata=_WITHOUT_DATE.get(kind))


def render_plot(plot: Plot, ink: Ink, size_px: tuple[int, int], scale: float) -> RenderedPlot:
    """`scale` is the screen's device pixels for each of `size_px`."""
    inches = size_px[0] / _SCREEN_DPI, size_px[1] / _SCREEN_DPI
    with _drawn(plot, ink, inches, _SCREEN_DPI * scale) as (figure, marks):
        canvas: Any = FigureCanvasAgg(figure)
        canvas.draw()
        places = (mark.axes.transData.transform((mark.x, mark.y)) / scale for mark in marks)
        return RenderedPlot(
            np.array(canvas.buffer_rgba()),
            [(x, size_px[1] - y, mark.meaning) for (x, y), mark in zip(places, marks, strict=True)],
        )


@contextmanager
def plot_style(ink: Ink) -> Iterator[None]:
    """Within this, new figures take `ink`'s colours, and no text in them is taken for a formula."""
    settings: Any = {
        **dict.fromkeys(("figure.facecolor", "axes.facecolor", "savefig.facecolor"), ink.paper),
        **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), ink.text),
        **dict.fromkeys(("axes.edgecolor", "grid.color"), ink.grid),
        **{"axes.grid": True, "axes.axisbelow": True, "grid.linewidth": 0.5, "lines.markersize": 5},
        **{"font.size": 9, "axes.titlesize": "medium", "legend.frameon": False, "hatch.linewidth": 0.6},
        "text.parse_math": False,  # a name such as `$5` stays text
        "text.usetex": False,
        "svg.fonttype": "none",  # so the reader's fonts draw any script, and labels can be edited
        "pdf.fonttype": 42,  # TrueType, since publishers refuse Type 3
        "svg.hashsalt": "workbench",
    }
    with _ONE_AT_A_TIME, matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|.*constrained_layout not applied")
        yield


@contextmanager
def _drawn(
    plot: Plot, ink: Ink, inches: tuple[float, float], dpi: float
) -> Iterator[tuple[Figure, list[Mark]]]:
    with plot_style(ink):
        figure = Figure(inches, dpi, layout="constrained")
        yield figure, plot(figure, ink)
