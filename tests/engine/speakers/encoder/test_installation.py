import hashlib
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.encoders import stand_in_hub, tiny_encoder
from workbench.cli import main
from workbench.engine.errors import Cancelled, WorkbenchError
from workbench.engine.speakers.scorers.encoder import download, installation, location
from workbench.engine.speakers.scorers.encoder.installation import install_encoder
from workbench.engine.speakers.scorers.encoder.location import encoder_path, installed_encoder
from workbench.engine.speakers.scorers.encoder.network import load_network


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    """A tiny encoder is the pinned one, and a server on loopback publishes it."""
    path = tiny_encoder(tmp_path / "published.onnx")
    contents, fingerprint = path.read_bytes(), load_network(path).fingerprint
    monkeypatch.setattr(location, "ENCODER_SIZE_BYTES", len(contents))
    monkeypatch.setattr(location, "ENCODER_SHA256", hashlib.sha256(contents).hexdigest())
    monkeypatch.setattr(installation, "shipped_fingerprint", lambda: fingerprint)
    monkeypatch.setattr(download, "_CHUNK_BYTES", 4096)
    with stand_in_hub(contents) as server:
        monkeypatch.setenv("HF_ENDPOINT", server.address)
        yield server


def files_kept():
    return sorted(path.name for path in encoder_path().parent.glob("*"))


def test_the_pinned_revision_is_downloaded_with_progress(hub):
    reports = []
    assert install_encoder(progress=reports.append) == installed_encoder()
    assert encoder_path().read_bytes() == hub.contents
    assert f"/resolve/{location.ENCODER_REVISION}/" in hub.requests[0][0]
    assert (reports[0], reports[-1], reports) == (0, 1, sorted(reports))
    assert len(reports) > 10
    assert files_kept() == ["campplus.onnx"]


@pytest.mark.parametrize("resumes", [True, False])
def test_a_broken_download_installs_nothing_and_goes_on_where_it_stopped(hub, resumes):
    hub.breaks_after = 10_000
    with pytest.raises(WorkbenchError, match="broke off"):
        install_encoder()
    assert installed_encoder() is None
    hub.breaks_after, hub.resumes = None, resumes
    assert install_encoder().read_bytes() == hub.contents
    assert [start for _, start in hub.requests] == [0, 10_000]


def test_a_cancelled_download_resumes(hub):
    def cancel(share_done):
        if share_done > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        install_encoder(progress=cancel)
    assert installed_encoder() is None
    assert install_encoder().read_bytes() == hub.contents
    assert hub.requests[1][1] > len(hub.contents) / 2


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda hub: setattr(hub, "contents", hub.contents[::-1]), "wrong checksum"),
        (lambda hub: setattr(hub, "contents", b"<html>Sign in</html>"), "wrong size"),
        (lambda hub: setattr(hub, "status", 403), "refused the download: 403"),
    ],
)
def test_a_failed_download_keeps_the_installed_encoder_and_spoils_no_later_try(hub, spoil, message):
    contents = install_encoder().read_bytes()
    spoil(hub)
    with pytest.raises(WorkbenchError, match=message):
        install_encoder()
    assert encoder_path().read_bytes() == contents
    hub.contents, hub.status = contents, None
    assert install_encoder().read_bytes() == contents


def test_a_server_that_cannot_be_trusted_is_named(hub, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", hub.address.replace("http:", "https:"))
    with pytest.raises(WorkbenchError, match=r"Cannot reach 127\.0\.0\.1"):
        install_encoder()


def test_a_data_folder_that_cannot_be_written_is_named(data_folder):
    (data_folder / "encoder").touch()
    with pytest.raises(WorkbenchError, match="Cannot write"):
        install_encoder()


def test_a_file_is_recognised_by_what_it_does(hub, tmp_path):
    with pytest.raises(WorkbenchError, match="is a speaker encoder, but not"):
        install_encoder(tiny_encoder(tmp_path / "another.onnx", seed=1))
    assert installed_encoder() is None
    exported_again = tmp_path / "same.onnx"
    exported_again.write_bytes(hub.contents.replace(b"dense", b"layer"))
    assert install_encoder(exported_again).read_bytes() == exported_again.read_bytes() != hub.contents
    assert hub.requests == []


def test_without_the_runtime_nothing_is_downloaded_or_used(hub, monkeypatch):
    install_encoder()
    monkeypatch.setattr(location, "find_spec", lambda name: None)
    assert installed_encoder() is None
    with pytest.raises(WorkbenchError, match="needs the package onnxruntime"):
        install_encoder()
    assert len(hub.requests) == 1


def test_the_command_shows_installs_mends_and_removes(hub, tmp_path, capsys, monkeypatch):
    def run(*arguments):
        status = main(["encoder", *map(str, arguments)])
        return status, "".join(capsys.readouterr())

    status, printed = run()
    assert status == 0
    assert all(fact in printed for fact in ("not installed", "Apache-2.0", "Hugging Face"))
    assert "is installed" in run("install")[1]
    assert "already installed" in run("install")[1]
    assert run() == (0, f"The encoder is installed: {encoder_path()}\n")
    assert len(hub.requests) == 1
    encoder_path().write_bytes(b"damaged")
    assert run()[0] == 1
    assert run("install")[0] == run()[0] == 0
    assert run("remove", tmp_path / "published.onnx")[0] == 2
    assert run("remove") == (0, "The encoder was removed.\n")
    assert files_kept() == []
    assert not location.prepared_folder().exists()
    assert run("install", tmp_path / "gone.onnx")[0] == 1
    monkeypatch.setenv("WORKBENCH_ENCODER", str(tmp_path / "published.onnx"))
    assert "named by WORKBENCH_ENCODER" in run()[1]


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_the_start_script_tries_once_and_goes_on_after_a_failure(hub, tmp_path):
    """The real script, in a checkout whose other scripts and whose command only say what they are asked."""
    for name in ("scripts/system-packages", "scripts/environment", ".venv/bin/workbench"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text('#!/bin/sh\n[ -z "$1" ] || echo "asked: $*"\n[ "$1" != encoder ]\n')
        (tmp_path / name).chmod(0o755)
    script = shutil.copy(Path(__file__).parents[4] / "scripts/run", tmp_path / "scripts")
    first, second = (subprocess.run([script, "methods"], capture_output=True, text=True) for _ in range(2))
    assert first.stdout == second.stdout == "asked: methods\n"
    assert "asked: encoder install\nGoing on without" in first.stderr
    assert (first.returncode, second.stderr) == (0, "")
