"""Getting the encoder in the window, and looking into the methods that it brings."""

import hashlib
import threading

import pytest

from benchmarks.corpus import ENCODER_COPY
from tests.conftest import SAMPLE
from tests.encoders import stand_in_hub, tiny_encoder
from tests.gui.conftest import names_in, picking
from workbench.engine.speakers.scorers.encoder import installation, location, scorer
from workbench.engine.speakers.scorers.encoder.network import load_network
from workbench.engine.speakers.sweeps import AXES, Axis
from workbench.gui.compute import rosters


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A server on loopback publishes a tiny encoder. It installs, but can score no one."""
    path = tiny_encoder(tmp_path / "published.onnx")
    monkeypatch.setattr(location, "ENCODER_SIZE_BYTES", path.stat().st_size)
    monkeypatch.setattr(location, "ENCODER_SHA256", hashlib.sha256(path.read_bytes()).hexdigest())
    monkeypatch.setattr(installation, "shipped_fingerprint", lambda: load_network(path).fingerprint)
    with stand_in_hub(path.read_bytes()) as server:
        monkeypatch.setenv("HF_ENDPOINT", server.address)
        yield server


@pytest.fixture
def fused(real_encoder, start):
    return start(SAMPLE)


def listed(driver):
    box = driver.window.views.identification.method
    return [box.itemText(row) for row in range(box.count())]


def ticked(form):
    return [name for name, box in form.method_boxes.items() if box.isChecked()]


def test_one_click_downloads_it_and_every_list_gains_its_methods(hub, empty):
    views, form = empty.window.views, empty.window.experiments.view.form
    assert all(fact in views.encoder_offer.facts.text() for fact in ("28 MB", "Hugging Face", "Apache-2.0"))
    assert (listed(empty)[0], ticked(form), hub.requests) == ("adaptive", ["adaptive"], [])
    hub.breaks_after = 10_000
    views.encoder_offer.download_button.click()
    empty.settle()
    assert "broke off" in views.messages.message.text()
    assert views.encoder_offer.download_button.isVisible()
    hub.breaks_after = None
    views.encoder_offer.download_button.click()
    empty.settle()
    assert views.messages.message.text().startswith("The encoder is installed")
    assert listed(empty)[:3] == list(form.method_boxes)[:3] == ["fused", "neural", "adaptive"]
    assert (views.identification.method.currentText(), ticked(form)) == ("fused", ["fused"])
    assert not views.encoder_offer.isVisible()


def test_a_download_shows_progress_and_is_cancelled(hub, empty, qtbot, monkeypatch):
    offer, go_on, download = empty.window.views.encoder_offer, threading.Event(), installation.download

    def held_at_the_end(pinned, partial, progress):
        return download(pinned, partial, lambda share: (progress(share), share == 1 and go_on.wait(60)))

    monkeypatch.setattr(installation, "download", held_at_the_end)
    offer.download_button.click()
    qtbot.waitUntil(lambda: offer.progress.isVisible() and offer.progress.value() == 95)
    offer.cancel_button.click()
    go_on.set()
    empty.settle()
    assert location.installed_encoder() is None
    assert offer.download_button.isVisible()
    assert not empty.window.views.messages.isVisible()


def test_without_the_runtime_the_window_says_so(start, monkeypatch):
    monkeypatch.setattr(location, "find_spec", lambda name: None)
    offer = start(SAMPLE).window.views.encoder_offer
    assert (offer.note.isVisible(), offer.note.text()) == (True, location.NO_RUNTIME)
    assert not offer.download_button.isVisible()


def test_a_session_keeps_its_choice_while_the_encoder_is_absent(real_encoder, start, monkeypatch):
    first = start(SAMPLE)
    first.document.settings.set_method("neural")
    first.document.settings.set_mix(snr_db=20)
    first.window.close()
    monkeypatch.delenv("WORKBENCH_ENCODER")
    second = start()
    assert second.results.judge.verdict.identification.method == "adaptive"
    assert "This session chose neural" in second.window.views.encoder_offer.note.text()
    second.document.shown.show_recording(3)
    second.menu("Install the Encoder from a File…", picking(ENCODER_COPY))
    assert second.results.judge.verdict.identification.method == "neural"
    assert second.document.session.contents().view.method == "neural"


def test_the_tracks_are_drawn_while_the_encoder_is_still_loading(real_encoder, start, qtbot, monkeypatch):
    driver, go_on = start(SAMPLE), threading.Event()
    monkeypatch.setattr(scorer, "load_network", lambda path: go_on.wait(60) and load_network(path))
    driver.document.shown.show_recording(3)
    qtbot.waitUntil(lambda: bool(driver.results.analysed and driver.results.analysed.tracks))
    assert driver.results.picture.tracks.cm.any()
    assert driver.headline == "Working…"
    go_on.set()


def test_fused_is_compared_swept_edited_and_logged_on_models_loaded_once(fused, monkeypatch):
    views, document, loaded, load = fused.window.views, fused.document, [], rosters.load_roster
    monkeypatch.setattr(
        rosters,
        "load_roster",
        lambda *given, method, **rest: loaded.append(method.name) or load(*given, method=method, **rest),
    )
    monkeypatch.setitem(AXES, "snr_db", Axis("SNR", (10,)))
    found = fused.results.judge.verdict.identification
    assert (found.method, fused.ranking[0]) == ("fused", "Alto")
    views.why.compare_button.click()
    views.why.sweep_button.click()
    fused.settle()
    assert names_in(views.why.methods)[:3] == ["fused", "neural", "adaptive"]
    assert [views.why.methods.topLevelItem(row).text(2) for row in range(3)] == ["Alto ✓"] * 3
    assert views.why.sweep.margins["fused"][10] == pytest.approx(found.margin, abs=1e-3)
    assert views.why.sweep.margins["neural"][10] > 0
    assert loaded
    assert not {"encoder", "adaptive"} & set(loaded)
    views.why.compare_button.click()
    views.identification.log_button.click()
    fused.menu("Next Misleading Frame")
    assert document.contents.attempts[-1].method == "fused"
    assert document.view.cursor_frame == fused.results.judge.pairwise.gains.argmin()
    document.view.select(1, 2)
    fused.menu("Force Unusable")
    edited, pairwise = fused.results.judge.verdict.identification, fused.results.judge.pairwise
    assert not pairwise.gains[100:200].any()
    assert pairwise.running_lead[-1] == pytest.approx(edited.margin, abs=1e-3)
    assert edited.margin != pytest.approx(found.margin, abs=1e-3)


def test_fused_judges_live_input(fused, qtbot):
    def leader():
        verdict = fused.results.judge.verdict
        return fused.document.shown.live and verdict and (verdict.identification.method, fused.ranking[:1])

    fused.menu("Play Recording as if Live")
    qtbot.waitUntil(lambda: leader() == ("fused", ["Alto"]))


def test_a_change_of_screening_trains_the_speakers_again(sample):
    before = sample.results.judge.roster
    sample.document.settings.set_parameter("decision.strictness", 1)
    sample.settle()
    assert sample.results.judge.roster is before
    sample.document.settings.set_parameter("enrolment.screening", False)
    sample.settle()
    assert sample.results.judge.roster.people[0]["adaptive"] is not before.people[0]["adaptive"]
