"""The tracks on show as a figure: black on white, without cursor or controls."""

from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QMarginsF, QPoint, QRect, QSize, QSizeF, Qt
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter, QPicture
from PySide6.QtSvg import QSvgGenerator

from workbench.engine.files import replacing
from workbench.gui.tracks.stack import TrackStack

_PNG_SCALE = 3


class RecordedFigure(NamedTuple):
    """The commands that paint it. Only the GUI thread can record them, but any thread can carry them out."""

    commands: QPicture
    size: QSize
    suffix: str


def record_figure(stack: TrackStack, suffix: str) -> RecordedFigure:
    """For a file of this kind. Lines and text stay vectors in ".svg" and ".pdf"."""
    commands = QPicture()
    with stack.as_figure(_PNG_SCALE if suffix == ".png" else 1) as widget, QPainter(commands) as painter:
        widget.render(painter, QPoint())
        return RecordedFigure(commands, widget.size(), suffix)


def save_figure(path: Path, figure: RecordedFigure) -> None:
    """It is slow, and so for the background."""
    encoded = QBuffer()
    encoded.open(QBuffer.OpenModeFlag.WriteOnly)
    {".svg": _write_svg, ".pdf": _write_pdf, ".png": _write_png}[figure.suffix](figure, encoded)
    with replacing(path) as scratch:
        scratch.write_bytes(encoded.data().data())


def _write_svg(figure: RecordedFigure, encoded: QBuffer) -> None:
    drawing = QSvgGenerator()
    drawing.setOutputDevice(encoded)
    drawing.setResolution(figure.commands.logicalDpiX())
    drawing.setSize(figure.size)
    drawing.setViewBox(QRect(QPoint(), figure.size))
    _paint(figure, drawing)


def _write_pdf(figure: RecordedFigure, encoded: QBuffer) -> None:
    page, dots_per_inch = QPdfWriter(encoded), figure.commands.logicalDpiX()
    page.setResolution(dots_per_inch)
    inches, exactly = QSizeF(figure.size) / dots_per_inch, QPageSize.SizeMatchPolicy.ExactMatch
    page.setPageSize(QPageSize(inches, QPageSize.Unit.Inch, "", exactly))
    page.setPageMargins(QMarginsF())
    _paint(figure, page)


def _write_png(figure: RecordedFigure, encoded: QBuffer) -> None:
    image = QImage(figure.size * _PNG_SCALE, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_PNG_SCALE)
    image.fill(Qt.GlobalColor.white)
    _paint(figure, image)
    image.save(encoded, "PNG")  # type: ignore[call-overload]


def _paint(figure: RecordedFigure, device: QPaintDevice) -> None:
    with QPainter(device) as painter:
        painter.drawPicture(0, 0, figure.commands)
