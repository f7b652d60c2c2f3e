"""What each caption of the Lesson says, checked against what the window computes in that scene."""

import numpy as np

from workbench.engine.analysis.grid import windows
from workbench.engine.analysis.tracks import compute_tracks
from workbench.engine.files import SAMPLE_SESSIONS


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
    says("someone else first", driver.document.settings.method == "gmm" and driver.ranking[0] != "Baritone")
    says("too weakly to give a name", driver.results.judge.verdict.identification.speaker is None)
    says("30 dB and watch Baritone come back", first_at(driver, 30) == "Baritone")


def pitch(driver, says):
    clean, noisy = clean_tracks(driver), driver.results.analysed.tracks
    near = np.abs(noisy.f0_hz / clean.f0_hz - 1) <= 0.2
    says("nine voiced frames of ten or more, the F0 line is within 20%", near[clean.voiced].mean() >= 0.9)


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
        "Baritone is first again",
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
    says("the mask", driver.results.picture.display.lower == "mask")
    says("It names Baritone", (driver.document.settings.method, driver.headline) == ("adaptive", "Baritone"))
    says("still ranks them first at 0 dB", first_at(driver, 0) == "Baritone")


def stranger(driver, says):
    says("Someone still comes first", len(driver.ranking) == 6)
    says("the outcome is unknown", driver.results.judge.verdict.identification.decision == "unknown")


def test_every_caption_is_true(start):
    driver = start(SAMPLE_SESSIONS / "Lesson.workbench")
    checks = (clean_speech, broken_baseline, pitch, harmonics, reliability, usable, adaptive, stranger)

    def says(words, is_true):
        assert words in driver.window.views.scenes.caption.text()
        assert is_true, words

    assert len(driver.document.contents.scenes) == len(checks)
    for check in checks:
        driver.menu("Next Scene")
        check(driver, says)
