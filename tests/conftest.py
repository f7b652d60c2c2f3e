import os
import shutil
import sys
import tempfile
from functools import cache
from pathlib import Path

# As the command does, before NumPy loads.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")
if sys.platform == "linux" and not os.environ.get("DISPLAY"):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import pytest
import soundfile
from hypothesis import settings

from benchmarks.corpus import CORPUS, ENCODER_COPY
from benchmarks.room import Room
from workbench.engine.speakers.setup import load_setup
from workbench.engine.storage.locations import FIRST_SAMPLE as SAMPLE
from workbench.engine.storage.session import Session

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _shared_data_folder(tmp_path_factory):
    """Fixtures that outlive a test come before its `data_folder`, and must not find the user's encoder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WORKBENCH_DATA", str(tmp_path_factory.mktemp("shared-data")))
        patch.delenv("WORKBENCH_ENCODER", raising=False)
        yield


@pytest.fixture(autouse=True)
def data_folder(tmp_path_factory, monkeypatch):
    """No test touches the user's own sessions or preferences."""
    folder = tmp_path_factory.mktemp("data")
    monkeypatch.setenv("WORKBENCH_DATA", str(folder))
    monkeypatch.delenv("WORKBENCH_ENCODER", raising=False)
    return folder


@pytest.fixture
def real_encoder(data_folder, monkeypatch):
    """CAM++ itself serves as the installed encoder."""
    if not ENCODER_COPY.exists():
        pytest.skip("the encoder's weights are not beside the benchmark corpus")
    monkeypatch.setenv("WORKBENCH_ENCODER", str(ENCODER_COPY))
    return ENCODER_COPY


@pytest.fixture(scope="session")
def corpus():
    if not (CORPUS / "enrol.csv").exists():
        pytest.skip("the benchmark corpus is not here")
    return CORPUS


@pytest.fixture(scope="session")
def default_setup():
    return load_setup()


@pytest.fixture(scope="session")
def spoken():
    """`spoken("Alto")` gives a sample voice's takes, and `spoken("Alto", new=True)` another sentence."""
    session = Session(SAMPLE)
    contents = session.contents()

    @cache
    def samples(name, new=False):
        if new:
            return next(session.samples(each) for each in contents.recordings if each.name.startswith(name))
        return [
            session.samples(take) for each in contents.speakers if each.name == name for take in each.takes
        ]

    return samples


@pytest.fixture
def wav(tmp_path):
    """Writes samples under the test's folder, and gives the path."""

    def write(name, samples, rate=16_000, subtype="FLOAT", **options):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, samples, rate, subtype, **options)
        return path

    return write


@pytest.fixture
def people(tmp_path, wav, spoken):
    """A corpus folder of three speakers."""
    for name in ("Alto", "Bass", "Soprano"):
        for number, take in enumerate(spoken(name)):
            wav(f"people/{name}/{number}.wav", take)
    return tmp_path / "people"


@pytest.fixture(scope="session")
def _sound_server():
    if not shutil.which("pulseaudio"):
        pytest.skip("needs PulseAudio; scripts/test installs it")
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        server = Room(Path(folder))
        patch.setenv("PULSE_SERVER", server.address)
        yield server
        server.close()


@pytest.fixture
def room(_sound_server):
    """Real PortAudio on a virtual sound card, started again if a test stopped it."""
    _sound_server.open()
    return _sound_server
