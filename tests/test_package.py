"""The wheel is built from the sdist, as a release is, and is used away from the checkout."""

import os
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

OPEN_THE_WINDOW = """
import time
from PySide6.QtWidgets import QApplication
from workbench.cli import main

def look(application):
    (window,) = (each for each in application.topLevelWidgets() if hasattr(each, "services"))
    while window.services.results.analysed is None or window.services.results.busy:
        application.processEvents()
        time.sleep(0.02)  # a busy loop would starve the jobs
    print(window.document.session.path)
    print(window.views.identification.headline.text())
    print("icon" * (not window.windowIcon().pixmap(32).isNull()))
    window.close()
    return 0

QApplication.exec = look
raise SystemExit(main([]))
"""


def build(kind, source, out):
    command = [sys.executable, "-m", "hatchling", "build", "--target", kind, "--directory", out]
    subprocess.run(command, cwd=source, check=True)
    (built,) = out.iterdir()
    return built


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder).as_posix() for path in files}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    with tarfile.open(build("sdist", ROOT, tmp_path_factory.mktemp("sdist"))) as sdist:
        sdist.extraction_filter = getattr(tarfile, "data_filter", None)  # new in Python 3.11.4
        sdist.extractall(folder)
    return next(folder.iterdir())


@pytest.fixture(scope="module")
def installed(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    with zipfile.ZipFile(build("wheel", source, tmp_path_factory.mktemp("wheel"))) as wheel:
        wheel.extractall(folder)
    return folder


@pytest.fixture
def python(installed, tmp_path):
    def run(*arguments):
        environment = {**os.environ, "PYTHONPATH": str(installed), "QT_QPA_PLATFORM": "offscreen"}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # the second test need not compile it all again
        command = [sys.executable, *arguments]
        ended = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300
        )
        assert ended.returncode == 0, ended.stderr
        return ended.stdout

    return run


def test_the_wheel_holds_the_code_the_manual_the_resources_and_the_samples_and_nothing_else(installed):
    bundled = "docs", "examples", "resources", "sample_sessions"
    places = {"workbench": ""} | dict.fromkeys(bundled, "workbench/bundled/")
    wanted = {f"{place}{name}/{file}" for name, place in places.items() for file in files_in(ROOT / name)}
    held = {file for file in files_in(installed) if ".dist-info/" not in file}
    assert held == wanted
    assert {Path(file).suffix for file in held} == {
        ".py",
        ".pyi",
        ".typed",
        ".md",
        ".npz",
        ".png",
        ".svg",
        ".txt",
        ".workbench",
    }
    (entry_points,) = installed.glob("*.dist-info/entry_points.txt")
    assert "workbench = workbench.cli:main" in entry_points.read_text(encoding="utf-8")


def test_the_wheels_command_identifies_a_voice(python, installed, wav, spoken):
    sample = installed / "workbench/bundled/sample_sessions/Voices in babble.workbench"
    voice = wav("voice.wav", spoken("Tenor", new=True))
    assert "identified as Tenor" in python("-m", "workbench", "identify", sample, voice)


def test_the_wheels_window_opens_its_own_sample_and_names_the_voice(python, installed):
    session, headline, icon = python("-c", OPEN_THE_WINDOW).splitlines()
    assert Path(session).is_relative_to(installed)
    assert (headline, icon) == ("Alto", "icon")
