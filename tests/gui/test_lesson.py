"""What each caption of the Lesson says, checked against what the window computes in that scene."""

import numpy as np
import pytest

from tests.gui.conftest import names_in
from workbench.engine.analysis.grid import windows
from workbench.engine.analysis.tracks import compute_tracks
from workbench.engine.files import SAMPLE_SESSIONS
from workbench.gui.tracks.interference import InterferenceTrack


def clean_tracks(driver):
    return compute_tracks(driver.document.settings.setup.analyse(driver.results.analysed.clean))


def error_power(driver, signal):
    """In each frame, of what is not the clean speech."""
    analysed = driver.results.analysed
    return windows(signal[:] - analysed.clean, analysed.analysis.frames, 400).var(axis=1)


def drowned(driver):
    analysed = driver.results.analysed
    return error_power(driver, analysed.analysis.signal) > windows(
        analysed.clean, analysed.analysis.frames, 400
    ).var(axis=1)


def first_at(driver, snr_db):
    driver.window.views.mix.snr.setValue(snr_db)
    driver.settle()
    return driver.ranking[0]


def clean_speech(driver, says):
    says("Six synthetic voices", len(driver.ranking) == 6)
    says("a new sentence", not driver.results.judge.verdict.enrolled_from)
    says("it names Baritone", (driver.document.settings.method, driver.headline) == ("gmm", "Baritone"))


def broken_baseline(driver, says):
    says("at 5 dB", round(driver.results.analysed.achieved_snr_db, 2) == 5)
    says(
        "another voice above Baritone",
        driver.document.settings.method == "gmm" and driver.ranking[0] != "Baritone",
    )
    says("it is not sure", driver.results.judge.verdict.identification.speaker is None)
    says("30 dB, and Baritone leads", first_at(driver, 30) == "Baritone")


def pitch(driver, says):
    clean, noisy = clean_tracks(driver), driver.results.analysed.tracks
    near = np.abs(noisy.f0_hz / clean.f0_hz - 1) <= 0.2
    says("how well each pitch does", driver.results.picture.display.lower == "salience")
    says("In most voiced frames it stays close", near[clean.voiced].mean() >= 0.9)


def harmonics(driver, says):
    analysis, voiced = driver.results.analysed.analysis, clean_tracks(driver).voiced
    says("the 20 peaks", analysis.parameters.harmonics.count == 20)
    says("Harmonics and Mixture", driver.window.views.transport.hear.currentText() == "Harmonics")
    left, added = (
        error_power(driver, each)[voiced].mean() for each in (analysis.resynthesis, analysis.signal)
    )
    says("less of the crowd is left", left < 0.8 * added)


def reliability(driver, says):
    cm = driver.results.analysed.tracks.cm
    says("falls where the crowd takes over", cm[drowned(driver)].mean() < cm[~drowned(driver)].mean() / 2)
    says(
        "Baritone leads the other voices again",
        (driver.document.settings.method, driver.ranking[0]) == ("harmonic-weighted", "Baritone"),
    )


def usable(driver, says):
    kept = driver.results.analysed.tracks.usable_knn
    says(
        "drops most of the frames that the bursts drown",
        kept[drowned(driver)].mean() < 0.5 < kept[~drowned(driver)].mean(),
    )
    says("hear what it keeps", driver.window.services.listening.source == "Usable")


def adaptive(driver, says):
    says("The mask", driver.results.picture.display.lower == "mask")
    says("It names Baritone", (driver.document.settings.method, driver.headline) == ("adaptive", "Baritone"))
    says("still leads the other voices if you drag the SNR down to 0 dB", first_at(driver, 0) == "Baritone")


def telephone(driver, says):
    settings, heard = driver.document.settings, driver.results.analysed.analysis.signal[:]
    powers, hz = np.abs(np.fft.rfft(heard)) ** 2, np.fft.rfftfreq(len(heard), 1 / 16_000)
    says("no noise here", settings.condition.noise is None)
    says("cuts off everything above about 3.5 kHz", powers[hz > 3600].sum() < 1e-4 * powers.sum())
    says("ranks another voice above Baritone", settings.method == "gmm" and driver.ranking[0] != "Baritone")
    driver.answering(lambda: driver.window.views.identification.method.textActivated.emit("adaptive"))
    says("adaptive, and Baritone leads again", driver.ranking[0] == "Baritone")


def second_talker(driver, says):
    views, results = driver.window.views, driver.results
    bar, evidence, tir_db = views.mix.surroundings, results.judge.pairwise, results.picture.tir_db
    says("Soprano now talks", bar.talker.currentText().startswith("Soprano"))
    says("5 dB more softly", round(results.analysed.mixture.stages.achieved_ratios_db()[1], 2) == 5)
    says("The True TIR track", views.stack.tracks[InterferenceTrack].isVisible())
    says(
        "evidence for Baritone comes from the frames above the line",
        evidence.winner == "Baritone" and evidence.gains[tir_db > 0].sum() > 0.9 * evidence.gains.sum(),
    )
    says("Drag the TIR slider", bar.tir.slider.isVisible())
    driver.answering(lambda: bar.tir.slider.setValue(-20))
    says("−10 dB, and Soprano takes the lead", (bar.tir.box.value(), driver.ranking[0]) == (-10, "Soprano"))


def stranger(driver, says):
    rows = names_in(driver.window.views.identification.ranking)
    says("One of the six is still the nearest", len(driver.ranking) == 6)
    found = driver.results.judge.verdict.identification
    says(
        "the bar for nobody enrolled is long",
        "nobody enrolled" in rows[:2] and found.nobody_probability > 0.3,
    )
    says("not identified", found.speaker is None)


CHECKS = (
    *(clean_speech, broken_baseline, pitch, harmonics, reliability, usable, adaptive),
    *(telephone, second_talker, stranger),
)


def check_scenes(driver, places):
    def says(words, is_true):
        assert words in driver.window.views.scenes.caption.text()
        assert is_true, words

    for place in places:
        driver.answering(lambda place=place: driver.window.views.scenes.go_to(place))
        CHECKS[place](driver, says)


def test_every_caption_is_true(start):
    driver = start(SAMPLE_SESSIONS / "Lesson.workbench")
    assert len(driver.document.contents.scenes) == len(CHECKS)
    check_scenes(driver, range(len(CHECKS)))


@pytest.mark.usefixtures("real_encoder")
def test_the_captions_are_true_with_the_encoder_too(start):
    """A scene that names its method cannot depend on the encoder."""
    driver = start(SAMPLE_SESSIONS / "Lesson.workbench")
    scenes = driver.document.contents.scenes
    check_scenes(driver, [place for place, scene in enumerate(scenes) if scene.view.method is None])
    assert driver.results.judge.verdict.identification.method == "fused"
