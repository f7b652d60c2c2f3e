"""What a user is told on a system that lacks a display, one of Qt's libraries, or PortAudio."""

import os
import subprocess
import sys

import pytest

from tests.conftest import SAMPLE
from workbench.engine.files import RESOURCES

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, the wheels bring all of these")

QT_PACKAGES = (RESOURCES / "qt-packages.txt").read_text(encoding="utf-8").split()


@pytest.fixture
def libraries(tmp_path):
    """The loader looks here first, and gives up on an empty file as it does on a missing one."""
    (tmp_path / "lib").mkdir()
    return tmp_path / "lib"


@pytest.fixture
def workbench(libraries):
    def run(*arguments, before="", **variables):
        hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM", "XDG_SESSION_TYPE")
        environment = {name: value for name, value in os.environ.items() if name not in hidden}
        environment |= {"LD_LIBRARY_PATH": str(libraries), **variables}
        script = f"import sys\n{before}\nfrom workbench.cli import main\nsys.exit(main())"
        command = [sys.executable, "-c", script, *arguments]
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)

    return run


@pytest.fixture
def dead_display(tmp_path):
    return str(tmp_path / "no socket")


def refusal(ended):
    assert ended.returncode == 1
    (line,) = ended.stderr.splitlines()
    return line


@pytest.mark.parametrize("library", ["libEGL.so.1", "libxcb-cursor.so.0"])
def test_a_missing_library_is_named_with_the_packages_to_install(workbench, libraries, dead_display, library):
    (libraries / library).touch()
    line = refusal(workbench(DISPLAY=dead_display))
    assert library in line
    assert line.partition("sudo apt install ")[2].split() == QT_PACKAGES


def test_a_dead_display_is_not_blamed_on_a_library(workbench, dead_display):
    line = refusal(workbench(DISPLAY=dead_display))
    assert f"The display '{dead_display}' cannot be reached" in line
    assert "install" not in line


def test_asking_for_x_with_no_display(workbench):
    assert "no display" in refusal(workbench(QT_QPA_PLATFORM="xcb"))


def test_an_unknown_platform_is_named(workbench):
    assert "QT_QPA_PLATFORM is 'slate'" in refusal(workbench(QT_QPA_PLATFORM="slate"))


def test_a_missing_pyside_is_for_pip_to_install(workbench, dead_display):
    assert "pip install" in refusal(workbench(before="sys.modules['PySide6'] = None", DISPLAY=dead_display))


def test_the_commands_need_no_display_no_qt_and_no_portaudio(workbench, wav, spoken, tmp_path):
    without = "sys.modules.update(PySide6=None, pyqtgraph=None, sounddevice=None)"
    voice, mixed = wav("voice.wav", spoken("Bass", new=True)), tmp_path / "mixed.wav"
    for arguments in (
        ("mix", voice, "--noise", "pink", "--snr", "20", "--out", mixed),
        ("analyse", mixed, "--out-dir", tmp_path),
        ("identify", SAMPLE, mixed),
    ):
        ended = workbench(*arguments, before=without)
        assert ended.returncode == 0, ended.stderr
    assert (tmp_path / "mixed.csv").exists()
    assert "identified as Bass" in ended.stdout
