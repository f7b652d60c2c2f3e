"""The manual, as it was installed with the program."""

import re
from pathlib import Path
from typing import Any

from PySide6.QtCore import QModelIndex, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QTextCursor, QTextDocument, QTextTable
from PySide6.QtWidgets import QDialog, QHBoxLayout, QTextBrowser, QTreeWidgetItem, QWidget

from workbench.engine.files import DOCS
from workbench.gui.widgets.controls import TableWidget

_FIRST_PAGES = ("window.md", "microphone.md", "experiments.md")
_CONTENTS_WIDTH_PX = 240
_PICTURE_WIDTH_PX = 720


class Manual(QDialog):
    """A list of the pages beside the one on show. It does not block the window that it describes."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Manual")
        others = sorted(page for page in DOCS.glob("*.md") if page.name not in _FIRST_PAGES)
        self._pages = [*(DOCS / name for name in _FIRST_PAGES), *others]
        self.contents, self.text = TableWidget("Pages", columns=1), _Page(openLinks=False)
        self.contents.setFixedWidth(_CONTENTS_WIDTH_PX)
        self.contents.addTopLevelItems([QTreeWidgetItem([_title_of(page)]) for page in self._pages])
        self.text.setAccessibleName("Page")
        self.contents.currentItemChanged.connect(self._show_page)
        self.text.anchorClicked.connect(self.follow)
        row = QHBoxLayout(self)
        row.addWidget(self.contents)
        row.addWidget(self.text, 1)
        self.resize(_CONTENTS_WIDTH_PX + _PICTURE_WIDTH_PX + 100, 640)
        self.follow(QUrl(_FIRST_PAGES[0]))

    def follow(self, link: QUrl) -> None:
        """Show the page, heading or text file that it names. A link to the web opens in the browser."""
        if link.scheme() in ("http", "https"):
            QDesktopServices.openUrl(link)
        elif not link.path():
            self.text.scroll_to_heading(link.fragment())
        elif (page := DOCS / link.path()) in self._pages:
            self.contents.setCurrentIndex(self.contents.model().index(self._pages.index(page), 0))
            self.text.scroll_to_heading(link.fragment())
        else:
            self.contents.setCurrentIndex(QModelIndex())  # so that a click on any page leads back
            self.text.show_markdown(_as_markdown(page))

    def _show_page(self) -> None:
        if (row := self.contents.currentIndex().row()) >= 0:
            self.text.show_markdown(_as_markdown(self._pages[row]))


class _Page(QTextBrowser):
    def show_markdown(self, markdown: str) -> None:
        document = self.document()
        document.setMarkdown(markdown)
        document.setDocumentMargin(16)
        for table in document.rootFrame().childFrames():
            if isinstance(table, QTextTable):
                padded = table.format()
                padded.setCellPadding(4)
                table.setFormat(padded)
        self.moveCursor(QTextCursor.MoveOperation.Start)

    def scroll_to_heading(self, anchor: str) -> None:
        """Qt gives the headings of Markdown no anchors."""
        block = self.document().begin()
        while anchor and block.isValid():
            as_anchor = re.sub(r"[^\w -]", "", block.text().lower()).replace(" ", "-")
            if block.blockFormat().headingLevel() and as_anchor == anchor:
                top = self.document().documentLayout().blockBoundingRect(block).top()
                self.verticalScrollBar().setValue(round(top))
                return
            block = block.next()

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        """Pictures are made to fit the page."""
        picture = QImage(str(DOCS / QUrl(name).path()))
        if kind != QTextDocument.ResourceType.ImageResource or picture.isNull():
            return None
        width_px = round(min(picture.width(), _PICTURE_WIDTH_PX) * self.devicePixelRatioF())
        fitted = picture.scaledToWidth(width_px, Qt.TransformationMode.SmoothTransformation)
        fitted.setDevicePixelRatio(self.devicePixelRatioF())
        return fitted


def _as_markdown(file: Path) -> str:
    """Any other text, such as a script, is set as code under its name."""
    if not file.is_file():
        return f"`{file.name}` is in the program's source, and is not installed with it."
    text = file.read_text(encoding="utf-8", errors="replace")
    return text if file.suffix == ".md" else f"# {file.name}\n\n````\n{text}````"


def _title_of(page: Path) -> str:
    with page.open(encoding="utf-8") as lines:
        return next(lines).lstrip("# ").strip().replace("`", "")
