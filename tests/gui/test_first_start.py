"""What a new user meets: the welcome line, Help, and saving."""

import re

from PySide6.QtCore import QUrl

from tests.conftest import SAMPLE
from tests.gui.conftest import picking
from workbench.engine.files import DOCS
from workbench.engine.storage import rosters, sample_models
from workbench.engine.storage.locations import LESSON
from workbench.gui.shell.manual import Manual


def test_the_welcome_offers_the_lesson_once_and_the_samples_models_are_kept(start, data_folder, monkeypatch):
    monkeypatch.setattr(sample_models, "data_folder", lambda: data_folder)
    first, trained = start(), []
    welcome, found = first.window.arrangement.welcome, first.results.judge.verdict.identification
    assert welcome.isVisible()
    assert "SNR slider" in welcome.advice.text()
    welcome.buttons["Take the Lesson"].click()
    first.settle()
    assert (first.document.session.path, first.window.views.scenes.place) == (LESSON, 0)
    first.window.close()
    monkeypatch.setattr(rosters, "train_people", lambda takes, *_, **__: trained.extend(takes) or ())
    second = start(SAMPLE)
    assert not second.window.arrangement.welcome.isVisible()
    assert trained == []
    assert second.results.judge.verdict.identification.ranking == found.ranking


def test_the_manual_shows_each_page_and_follows_links(qtbot):
    manual = Manual(None)
    qtbot.addWidget(manual)
    manual.show()
    assert manual.text.toPlainText().startswith("The window")
    assert manual.contents.topLevelItemCount() == len(list(DOCS.glob("*.md")))
    manual.follow(QUrl("microphone.md#listening"))
    assert manual.text.cursorForPosition(manual.text.viewport().rect().center()).position() > 2000
    for picture in re.findall(r"!\[.*?\]\((.*?)\)", (DOCS / "window.md").read_text(encoding="utf-8")):
        assert manual.text.loadResource(2, QUrl(picture)).deviceIndependentSize().width() == 720
    for link, words in (
        ("../examples/decide.py", "import workbench"),
        ("../nowhere.py", "is not installed"),
        ("microphone.md", "Microphone and loudspeaker"),
    ):
        manual.follow(QUrl(link))
        assert words in manual.text.toPlainText()


def test_saving_names_an_untitled_session_and_recent_files_are_listed_once(start, tmp_path, wav, spoken):
    audio = wav("a/take.wav", spoken("Alto", new=True)[:8000])
    namesake = wav("b/take.wav", spoken("Bass", new=True)[:8000])
    driver = start(audio)
    driver.menu("Save Session", picking(tmp_path / "team"))
    driver.menu("Save Session")  # it has a name now, so nothing is asked
    assert "team.workbench" in driver.window.statusBar().currentMessage()
    driver.window.sessions.open_paths([namesake, tmp_path / "b" / ".." / "a" / "take.wav", audio])
    driver.settle()
    file_menu = driver.window.menuBar().actions()[0].menu()
    recent = next(each.menu() for each in file_menu.actions() if "Recent" in each.text())
    recent.aboutToShow.emit()
    titles = [each.text() for each in recent.actions() if each.text()]
    assert titles == ["team.workbench", f"take.wav – {audio.parent}", f"take.wav – {namesake.parent}"]

    (tmp_path / "notes.wav").write_text("no sound")
    driver.window.sessions.open_paths([tmp_path / "notes.wav"])
    driver.settle()
    assert driver.window.views.messages.isVisible()
    driver.window.sessions.open_paths([audio])
    driver.settle()
    assert not driver.window.views.messages.isVisible()
