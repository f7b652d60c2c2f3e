"""The frame inspector, the evidence, what-if edits, and the usable-speech views."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from tests.gui.conftest import names_in, picking
from tests.voices import harmonic_tone
from workbench.engine.analysis.detectors import DETECTORS
from workbench.engine.analysis.usable import TREE_QUESTIONS
from workbench.engine.speakers.registry import all_methods
from workbench.engine.speakers.usable_frames import usable_on_roster
from workbench.gui.tracks.evidence import EvidenceTrack
from workbench.gui.tracks.reliability import DetectorTrack, UsableTrack
from workbench.gui.tracks.spectral import SpectrogramTrack

LEFT = Qt.MouseButton.LeftButton


def choose(box, text):
    box.setCurrentText(text)
    box.activated.emit(box.currentIndex())
    box.textActivated.emit(text)


def scores(driver):
    return dict(driver.results.judge.verdict.identification.ranking)


def test_the_inspector_steps_by_frame_and_its_numbers_are_the_tracks(sample, qtbot):
    window = sample.window
    sample.menu("Frame Panel")
    sample.document.view.set_cursor(1.05)
    plot = window.views.stack.tracks[SpectrogramTrack].plot
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Right, Qt.Key.Key_Left):
        qtbot.keyClick(plot, key)
    sample.settle()
    detail, tracks = window.views.inspector.detail, sample.results.analysed.tracks
    assert detail.frame == 106
    odds = (
        np.exp(detail.speech_log_likelihood - detail.noise_log_likelihood)
        * detail.speech_prior
        / (1 - detail.speech_prior)
    )
    assert odds / (1 + odds) * detail.f0_weight == pytest.approx(tracks.cm[106], abs=1e-3)
    assert f"= {tracks.cm[106]:.3f}" in window.views.inspector.working.text()
    own = [detail.neighbour_distances[detail.neighbour_labels == label] for label in (True, False)]
    votes = [len(each) / each.mean() if len(each) else 0 for each in own]
    assert len(detail.neighbour_labels) == 9
    assert votes[0] / sum(votes) == pytest.approx(tracks.usable_knn_vote[106], abs=1e-3)
    evidence = sample.results.judge.verdict.identification.evidence
    assert names_in(window.views.inspector.scores)[0] == evidence.names[evidence.scores[106].argmax()]
    qtbot.keyClick(plot, Qt.Key.Key_Right, Qt.KeyboardModifier.ShiftModifier)
    assert sample.document.contents.view.selection_s == pytest.approx((1.06, 1.07))


def test_the_inspector_recovers_a_known_frame(empty, wav):
    empty.menu(
        "Open Audio…", picking(wav("tone.wav", harmonic_tone(200, 0.1 / np.arange(1, 11), np.zeros(10))))
    )
    empty.document.settings.set_mix(noise="white", snr_db=12)
    empty.document.view.set_cursor(0.5)
    empty.menu("Frame Panel")
    inspector = empty.window.views.inspector
    detail, fit = inspector.detail, inspector.detail.tone_fit
    assert detail.clean.snr_db == pytest.approx(12, abs=0.7)
    assert (detail.clean.f0_hz, fit.candidates_hz[fit.f0_pdf.argmax()]) == pytest.approx((200, 200), rel=0.02)
    assert fit.frequencies_hz[fit.fitted.argmax()] == pytest.approx(200, rel=0.03)
    picked_hz, picked_db = inspector.picked.getData()
    assert picked_db[:3] == pytest.approx(20 * np.log10(0.1 / np.arange(1, 4)), abs=1)
    assert (
        (detail.search_bands_hz[:, 0] - 0.01 <= picked_hz)
        & (picked_hz <= detail.search_bands_hz[:, 1] + 0.01)
    ).all()
    assert detail.extracted_envelope_db[-50:].mean() < detail.envelope_db[-50:].mean() - 3
    assert inspector.clean.isVisible()


@pytest.mark.parametrize(
    "method", ["fused", "neural", "adaptive", "harmonic-weighted", "vq-knn", "vq-oracle"]
)
def test_the_running_lead_ends_at_the_reported_margin_or_the_chosen_rivals(request, method):
    if method in ("fused", "neural"):
        request.getfixturevalue("real_encoder")
    sample = request.getfixturevalue("sample")
    choose(sample.window.views.identification.method, method)
    sample.document.view.select(0.5, 3.0)
    sample.settle()
    found, pairwise = sample.results.judge.verdict.identification, sample.results.judge.pairwise
    assert (found.method, pairwise.rival) == (method, found.ranking[1].speaker)
    assert pairwise.running_lead[-1] == pytest.approx(found.margin, abs=1e-4)
    running = sample.window.views.stack.tracks[EvidenceTrack].running
    assert (running.xData[0], running.xData[-1]) == (0.5, 2.99)
    assert running.yData == pytest.approx(pairwise.running_lead / np.abs(pairwise.running_lead).max())
    last = found.ranking[-1]
    choose(sample.window.views.why.rival, last.speaker)
    assert sample.results.judge.pairwise.running_lead[-1] == pytest.approx(
        found.ranking[0].score - last.score, abs=1e-4
    )


def test_misleading_frames_are_those_against_the_truth(sample):
    sample.menu("Next Misleading Frame")
    assert sample.document.view.cursor_frame == sample.results.judge.pairwise.gains.argmin()
    choose(sample.window.views.why.true_speaker, "Bass")
    sample.settle()
    assert (sample.results.judge.pairwise.winner, sample.results.judge.pairwise.rival) == ("Alto", "Bass")
    sample.menu("Next Misleading Frame")
    worst = sample.document.view.cursor_frame
    assert worst == sample.results.judge.pairwise.gains.argmax()
    sample.menu("Next Misleading Frame")
    assert abs(sample.document.view.cursor_frame - worst) > 5
    choose(sample.window.views.why.rival, "Tenor")
    sample.menu("Next Misleading Frame")
    assert sample.document.view.cursor_frame == sample.results.judge.pairwise.gains.argmax()


def test_methods_are_compared_and_swept_with_the_margins_that_each_reports(sample):
    why = sample.window.views.why
    sample.menu("Why Panel")
    why.compare_button.click()
    why.sweep_button.click()
    sample.settle()
    found = sample.results.judge.verdict.identification
    assert names_in(why.methods) == list(all_methods())
    assert not why.methods.findItems("waiting…", Qt.MatchFlag.MatchExactly, 1)
    assert why.methods.topLevelItem(list(all_methods()).index(found.method)).text(3) == f"{found.margin:.2f}"
    assert why.sweep.margins[found.method][10] == pytest.approx(found.margin, abs=1e-4)
    for margins in why.sweep.margins.values():
        assert list(margins) == list(range(30, -11, -5))
        assert margins[30] > np.fmax(margins[-10], 0)  # there is no margin where no frame is usable
    why.compare_button.click()
    sample.document.settings.set_mix(snr_db=3)
    assert why.sweep.margins
    sample.document.settings.set_mix(seed=3)
    assert not why.sweep.margins


def test_upper_bounds_are_offered_only_where_their_truth_is_known(sample):
    box = sample.window.views.identification.method

    def offered():
        return {name for row, name in enumerate(all_methods()) if box.model().item(row).isEnabled()}

    assert offered() == set(all_methods())
    choose(box, "harmonic-clean-f0")
    sample.document.settings.set_mix(noise=None)
    choose(sample.window.views.why.true_speaker, "not known")
    sample.settle()
    assert set(all_methods()) - offered() == {"harmonic-clean-f0", "vq-oracle"}
    assert sample.results.judge.verdict.identification.method == box.currentText() == "adaptive"


def test_a_drawn_f0_moves_harmonics_cm_and_ranking_and_is_undone_redone_and_saved(sample, start, qtbot):
    choose(sample.window.views.identification.method, "harmonic-weighted")
    sample.settle()
    track, before, scored = (
        sample.window.views.stack.tracks[SpectrogramTrack],
        sample.results.analysed.tracks,
        scores(sample),
    )
    track.pen_button.click()
    qtbot.mousePress(track.plot.viewport(), LEFT, pos=sample.pixel(track.plot, 1.7, 0.85))
    qtbot.mouseMove(track.plot.viewport(), sample.pixel(track.plot, 2.1, 0.85))
    qtbot.mouseRelease(track.plot.viewport(), LEFT, pos=sample.pixel(track.plot, 2.1, 0.85))
    sample.settle()
    after, drawn = sample.results.analysed.tracks, slice(172, 208)
    assert track.f0.yData[drawn] == pytest.approx(0.85, abs=0.02)
    harmonics = sample.results.analysed.analysis.harmonics(range(172, 208))
    assert harmonics.frequency_hz[:, 2] == pytest.approx(3 * after.f0_hz[drawn], rel=0.013)
    assert after.cm[drawn].mean() < before.cm[drawn].mean() / 3
    assert np.array_equal(after.cm[:160], before.cm[:160])
    assert scores(sample) != scored
    assert after.edited[drawn].all()
    assert track.edited_f0.isVisible()
    assert "as edited" in sample.window.views.identification.detail.text()
    sample.menu("Undo Edit")
    assert scores(sample) == scored
    sample.menu("Redo Edit")
    sample.window.close()
    assert np.array_equal(start().results.analysed.tracks.f0_hz, after.f0_hz)


def test_forced_frames_count_or_not_in_the_ranking(sample):
    sample.document.view.select(0, 2)
    sample.menu("Force Unusable")
    sample.document.view.select(3.6, 3.7)
    sample.menu("Force Usable")
    sample.document.view.select(3.6, 3.7)
    sample.menu("Halve F0")
    tracks, weights = (
        sample.results.analysed.tracks,
        sample.results.judge.verdict.identification.evidence.weights,
    )
    assert not (tracks.usable_knn[:200].any() or tracks.usable_tree[:200].any() or weights[:200].any())
    assert tracks.usable_knn[360:370].all()
    assert (weights[360:370] == 1).all()
    sample.menu("Undo All Edits")
    assert sample.results.analysed.tracks.f0_hz[360:370] == pytest.approx(2 * tracks.f0_hz[360:370], abs=0.02)
    assert not sample.results.analysed.tracks.edited.any()


def test_the_truth_the_detectors_and_the_trees_path_are_on_show(sample):
    window = sample.window
    choose(window.views.identification.method, "vq")
    sample.menu("Feature detectors")
    sample.menu("Usable Panel")
    tracks, evidence = sample.results.analysed.tracks, sample.results.judge.verdict.identification.evidence

    def queues(kind):
        return window.views.stack.tracks[kind].lanes.image[4::8][::-1] == 255

    def legend():
        return " ".join(each.text() for each in window.views.stack.tracks[UsableTrack].findChildren(QLabel))

    truth = evidence.scores.argmax(axis=1) == evidence.names.index("Alto")
    analysis, codebooks = sample.results.analysed.analysis, sample.results.truth.codebooks.value
    ours = usable_on_roster(analysis, codebooks, analysis.frames).usable
    assert np.array_equal(queues(UsableTrack), [tracks.usable_knn, tracks.usable_tree, ours, truth])
    assert "k-NN, tree: against one rival · ours, truth: against everyone" in legend()
    vowels = truth[tracks.detectors[:, DETECTORS.index("vowel")]]
    assert f" vowel {vowels.mean():.0%}" in window.views.usable.rates.text()
    assert np.array_equal(queues(DetectorTrack), tracks.detectors.T)
    assert window.views.usable.own.yData.sum() > 0.95 * len(truth)
    *asked, verdict = (
        window.views.usable.path.topLevelItem(row)
        for row in range(window.views.usable.path.topLevelItemCount())
    )
    answers = dict(
        zip(map(str.lower, TREE_QUESTIONS), analysis.tree_answers(range(100, 101))[0], strict=True)
    )
    assert asked
    for item in asked:
        assert (item.text(1) == "yes") == answers[item.text(0)[:-1].lower()]
    assert (verdict.text(1) == "usable") == tracks.usable_tree[100]
    choose(window.views.why.rival, "Bass")
    sample.settle()
    own, rival = (evidence.scores[:, evidence.names.index(name)] for name in ("Alto", "Bass"))
    assert np.array_equal(queues(UsableTrack)[3], own >= rival)
    assert "ours: against everyone · truth: against Bass" in legend()
    choose(window.views.why.true_speaker, "not known")
    sample.settle()
    assert np.array_equal(queues(UsableTrack), [tracks.usable_knn, tracks.usable_tree, ours])
    sample.menu("Usable speech")  # which hides the track
    assert sample.results.truth.prediction.value is None
