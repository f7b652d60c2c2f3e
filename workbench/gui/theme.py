"""Light and dark. The data colours are from Okabe and Ito's set, which colour-blind people can tell apart."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QPalette, QPen
from PySide6.QtWidgets import QApplication, QWidget

from workbench.gui.held_painting import HeldPainting

CHOICES = ("System", "Light", "Dark")


@dataclass(frozen=True)
class Colours:
    """A palette as "#rrggbb" texts, with the width of lines that goes with it."""

    window: str
    surface: str
    border: str
    text: str
    muted: str
    faint: str
    blue: str
    pale_blue: str
    orange: str
    pale_orange: str
    green: str
    purple: str
    line_px: int = 1
    type_scale: float = 1.0
    pixel_ratio: float = 1.0

    def pen(self, colour: str, width: int = 1, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
        """Thicker in presentation mode."""
        pen = QPen(QColor(colour), width * self.line_px * self.pixel_ratio, style)
        pen.setCosmetic(True)
        return pen

    def on_paper(self, pixel_ratio: float) -> "Colours":
        """The light colours with these lines and this type, for a figure."""
        return replace(LIGHT, line_px=self.line_px, type_scale=self.type_scale, pixel_ratio=pixel_ratio)


LIGHT = Colours(
    window="#f1f2f4",
    surface="#ffffff",
    border="#d3d7dc",
    text="#1b1f24",
    muted="#5a636e",
    faint="#b4bbc4",
    blue="#0072b2",
    pale_blue="#cfe5f3",
    orange="#d55e00",
    pale_orange="#fdebd9",
    green="#009e73",
    purple="#cc79a7",
)
DARK = Colours(
    window="#22262c",
    surface="#15181c",
    border="#3a414a",
    text="#e6e9ed",
    muted="#9ba5b1",
    faint="#555e69",
    blue="#56b4e9",
    pale_blue="#1f4258",
    orange="#f0a020",
    pale_orange="#45341a",
    green="#2fc79b",
    purple="#d98cb8",
)

_STYLE = """
QToolBar {{ border: none; border-bottom: 1px solid {c.border}; padding: 4px 6px; spacing: 6px; }}
QFrame[role="bar"] {{ border: none; border-bottom: 1px solid {c.border}; }}
QStatusBar {{ border-top: 1px solid {c.border}; }}
QStatusBar::item {{ border: none; }}
QSplitter::handle {{ background: {c.border}; }}
QTreeView {{ border: 1px solid {c.border}; border-radius: 3px; }}
QTreeView[role="plain"] {{ border: none; background: {c.window}; }}
QTreeView[role="bare"] {{ border: none; }}
QSlider::groove:horizontal {{ height: 4px; background: {c.faint}; border-radius: 2px; }}
QSlider::handle:horizontal {{ width: 12px; margin: -6px 0; border-radius: 8px; }}
QSlider::handle:horizontal {{ background: {c.blue}; border: 2px solid {c.window}; }}
QSlider::handle:horizontal:focus {{ border-color: {c.text}; }}
QSlider::handle:horizontal:disabled {{ background: {c.faint}; }}
QSlider:horizontal {{ min-height: 18px; }}
QCheckBox {{ padding: 2px 0; }}
QCheckBox::indicator:unchecked {{ border: 1px solid {c.faint}; background: {c.surface}; }}
QTreeView::item {{ padding: 2px 0; }}
QTreeView::item:selected {{ background: {c.pale_blue}; color: {c.text}; }}
QLabel[role="muted"] {{ color: {c.muted}; }}
QLabel[role="heading"], QLabel[role="scene"] {{ font-weight: bold; }}
QLabel[role="title"] {{ font-weight: bold; padding: 7px 8px 0 8px; }}
QLabel[role="headline"] {{ font-size: 15pt; font-weight: bold; }}
QLabel[role="prompt"] {{ font-size: 12pt; background: {c.surface}; border-radius: 3px; padding: 10px; }}
QLabel[role="verdict"] {{ font-size: 32pt; font-weight: bold; }}
QLabel[role="long_verdict"] {{ font-size: 21pt; font-weight: bold; }}
QLabel[role="advice"] {{ font-size: 13pt; }}
QPushButton[role="main"] {{ font-size: 15pt; font-weight: bold; padding: 12px; border-radius: 6px; }}
QPushButton[role="main"] {{ color: {c.surface}; background: {c.blue}; border: 2px solid {c.blue}; }}
QPushButton[role="main"]:focus {{ border-color: {c.text}; }}
QPushButton[role="primary"] {{ font-weight: bold; padding: 3px; border-radius: 3px; }}
QPushButton[role="primary"] {{ color: {c.surface}; background: {c.blue}; border: 1px solid {c.blue}; }}
QPushButton[role="primary"]:focus {{ border-color: {c.text}; }}
QTabBar::tab {{ color: {c.muted}; padding: 5px 6px; border-bottom: 2px solid {c.border}; }}
QTabBar::tab:selected {{ color: {c.text}; border-bottom-color: {c.blue}; }}
QTabBar::tab:selected:focus {{ background: {c.pale_blue}; }}
QToolButton[role="small"] {{ color: {c.muted}; padding: 0; margin: -2px 0; }}
QToolButton[role="small"] {{ border: 1px solid transparent; border-radius: 3px; }}
QToolButton[role="small"]:hover {{ border-color: {c.faint}; }}
QToolButton[role="small"]::menu-indicator {{ image: none; }}
QToolButton[role="small"]:focus {{ border-color: {c.blue}; }}
QToolButton:checked {{ background: {c.pale_blue}; border: 1px solid {c.blue}; border-radius: 3px; }}
QToolButton[role="workspace"] {{ background: {c.surface}; border: 1px solid {c.border}; border-radius: 0; }}
QToolButton[role="workspace"] {{ font-weight: bold; color: {c.muted}; padding: 3px 2px; }}
QToolButton[role="workspace"]:checked {{ background: {c.blue}; border-color: {c.blue}; color: {c.surface}; }}
QToolButton[role="workspace"]:focus {{ border-color: {c.text}; }}
QToolButton[role="fold"] {{ background: none; border: 1px solid transparent; font-weight: bold; }}
QToolButton[role="fold"]:focus {{ border-color: {c.blue}; }}
QToolButton[role="link"] {{ color: {c.text}; font-weight: bold; }}
QFrame[role="welcome"] {{ background: {c.pale_blue}; }}
QLabel[role="count"] {{ font-size: 17pt; font-weight: bold; }}
*[role="notice"] {{ background: {c.pale_orange}; border-radius: 3px; padding: 3px 6px; }}
"""

PAPER_STYLE = f"QWidget {{ color: {LIGHT.text}; background: {LIGHT.surface}; }}" + _STYLE.format(c=LIGHT)
"""Makes one part of a dark window light."""

LARGE_STAGE = """
QWidget { font-size: 13pt; }
QLabel[role="verdict"] { font-size: 50pt; }
QLabel[role="long_verdict"] { font-size: 33pt; }
QLabel[role="advice"] { font-size: 20pt; }
QPushButton[role="main"] { font-size: 22pt; padding: 18px; }
"""

_LARGE_TYPE = """
QWidget {{ font-size: {type}pt; }}
QLabel[role="headline"] {{ font-size: {headline}pt; }}
QLabel[role="caption"], QLabel[role="reason"] {{ font-size: {reading}pt; }}
QLabel[role="scene"] {{ font-size: {title}pt; }}
QTreeView[role="plain"]::item {{ padding: {padding_px}px 0; }}
"""
_LARGE_TYPE_PX = {"type": 12, "reading": 14, "title": 16, "headline": 25}  # before scaling


class Theme(QObject):
    """Styles a window and its dialogs. Views that paint for themselves read `colours` at each `changed`."""

    changed = Signal()

    def __init__(self, window: QWidget, choice: str) -> None:
        super().__init__(window)
        self.choice = choice
        self._window = window
        self._type_scale: float | None = None
        self.colours = self._chosen_colours()
        self._painting = HeldPainting(window)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply_in_steps)

    def choose(self, choice: str) -> None:
        """One of `CHOICES`."""
        self.choice = choice
        self._apply_in_steps()

    def present(self, type_scale: float | None) -> None:
        """Type of this many times the usual size, with thick lines. None goes back to the usual."""
        self._type_scale = type_scale
        self.apply()

    def apply(self) -> None:
        """The window calls this once it is built. Under a style sheet, each move of a widget restyles it."""
        self._style_widgets()
        self.changed.emit()

    def _apply_in_steps(self) -> None:
        self._painting.hold(self._style_widgets, self.changed.emit)

    def _style_widgets(self) -> None:
        self.colours, scale = self._chosen_colours(), self._type_scale
        style = _STYLE.format(c=self.colours) + (_large_type(scale) if scale else "")
        if style != self._window.styleSheet():
            QApplication.setPalette(_palette(self.colours))
            self._window.setStyleSheet(style)  # the application's would take six times as long to change

    def _chosen_colours(self) -> Colours:
        system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = self.choice == "Dark" or (self.choice == "System" and system_is_dark)
        pixel_ratio = QGuiApplication.primaryScreen().devicePixelRatio()
        colours = replace(DARK if dark else LIGHT, pixel_ratio=pixel_ratio)
        if scale := self._type_scale:
            return replace(colours, line_px=max(round(1.25 * scale), 2), type_scale=scale)
        return colours


def _large_type(scale: float) -> str:
    """Sizes follow the screen's pixels, however many it claims to the inch."""
    pt_per_px = 72 / QGuiApplication.primaryScreen().logicalDotsPerInch()
    sizes_pt = {name: round(px * scale * pt_per_px) for name, px in _LARGE_TYPE_PX.items()}
    return _LARGE_TYPE.format(**sizes_pt, padding_px=round(7 * scale))


def _palette(colours: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colours.window), QColor(colours.window))
    texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for colour, roles in (
        (colours.text, texts),
        (colours.surface, (role.Base, role.ToolTipBase, role.HighlightedText)),
        (colours.blue, (role.Highlight, role.Accent, role.Link)),
        (colours.muted, (role.PlaceholderText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (*texts, role.Highlight, role.Accent):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.faint))
    return palette
