import csv

import numpy as np
import parselmouth
import pytest
from parselmouth.praat import call
from PySide6.QtGui import QGuiApplication

from tests.gui.conftest import naming, picking
from tests.gui.test_sessions import drop
from workbench.gui.tracks.evidence import EvidenceTrack
from workbench.gui.tracks.spectral import SpectrogramTrack
from workbench.gui.tracks.tiers import TiersTrack


def test_praats_zoom_keys_work_and_keep_their_other_use_where_there_is_nothing_to_zoom(sample):
    view, plot = sample.document.view, sample.window.views.stack.tracks[SpectrogramTrack].plot
    session, whole_s = sample.document.session, view.visible_s
    view.select(1, 2)
    assert plot.band.isVisible()
    sample.press(plot, "Ctrl+N")
    assert (view.visible_s, sample.document.session, plot.band.isVisible()) == ((1, 2), session, False)
    sample.press(plot, "Ctrl+B")
    assert view.visible_s == whole_s
    for keys, share in (("Ctrl+I", 0.5), ("Ctrl+I", 0.25), ("Ctrl+O", 0.5), ("Ctrl+A", 1)):
        sample.press(plot, keys)
        assert view.visible_s[1] - view.visible_s[0] == pytest.approx(share * whole_s[1])
    assert view.selection_s == (1, 2)

    label = sample.window.views.stack.tracks[EvidenceTrack].end_label
    line_s, line = sample.window.views.stack.tracks[EvidenceTrack].running.getData()
    assert (label.pos().x(), label.pos().y()) == pytest.approx((line_s[-1], line[-1]))

    sample.press(plot, "Ctrl+B", naming("mine"))
    sample.press(plot, "Ctrl+O", lambda file_dialog: file_dialog.reject())
    sample.press(plot, "Ctrl+A")
    assert (view.selection_s, sample.document.shown.notes.tiers[0].labels) == (whole_s, ((1, 2, "mine"),))


def test_the_overlays_and_the_selections_measurements_are_those_of_praat(sample):
    sample.document.settings.set_mix(noise=None)
    sample.menu("Formants")
    sample.menu("Intensity")
    sample.document.view.select(1, 2)
    sample.settle()
    sound = parselmouth.Sound(sample.results.analysed.clean[:].astype(float), 16_000)
    sample.menu("Copy Measurements")
    (copied,) = csv.DictReader(QGuiApplication.clipboard().text().splitlines(), delimiter="\t")
    praats_f0_hz = call(sound.to_pitch(), "Get mean", 1, 2, "Hertz")
    assert float(copied["mean_f0_hz"]) == pytest.approx(praats_f0_hz, rel=0.03)
    assert float(copied["level_db"]) + 93.98 == pytest.approx(
        call(sound.to_intensity(), "Get mean", 1, 2, "energy"), abs=0.3
    )
    assert (
        f"(1.000 s) · F0 {float(copied['mean_f0_hz']):.0f} Hz" in sample.window.views.status.selection.text()
    )

    overlays, formant = sample.window.views.stack.tracks[SpectrogramTrack].overlays, sound.to_formant_burg()
    times_s, heights = overlays.formants.getData()
    frames, lowest = np.unique(times_s.round(2), return_index=True)
    praats_f1_hz = [formant.get_value_at_time(1, time_s) for time_s in frames]
    assert np.nanmedian(np.abs(5000 * heights[lowest] / praats_f1_hz - 1)) < 0.05
    assert overlays.intensity.isVisible()


def test_a_pitch_tier_is_a_reference_until_it_is_asked_for_and_keeps_its_voicing(sample, tmp_path):
    own = sample.results.analysed.tracks
    pitch = parselmouth.Sound(sample.results.analysed.clean[:].astype(float), 16_000).to_pitch()
    tier = call(pitch, "Down to PitchTier")
    call(tier, "Multiply frequencies", 0, 1, 2)
    tier.save(str(tmp_path / "praat.PitchTier"))
    drop(sample, tmp_path / "praat.PitchTier")
    assert np.array_equal(sample.results.analysed.tracks.f0_hz, own.f0_hz)
    overlays = sample.window.views.stack.tracks[SpectrogramTrack].overlays
    assert overlays.reference.isVisible()
    for stretch_s, gross in (((0, 1), 1), ((1.1, 3.5), 0)):
        sample.document.view.select(*stretch_s)
        sample.settle()
        found = sample.results.measurer.value.f0_disagreement.gross
        assert found == pytest.approx(gross, abs=0.1)
        assert f"in {found:.1%} of frames" in overlays.note.text()

    sample.menu("Analyse with the Reference F0")
    tracks = sample.results.analysed.tracks
    praats_hz = np.array([pitch.get_value_at_time(time_s) for time_s in tracks.time_s])
    assert np.mean(tracks.voiced == (praats_hz > 0)) > 0.98
    assert np.nanmedian((tracks.f0_hz / praats_hz)[:100]) == pytest.approx(2, rel=0.01)
    sample.menu("Undo Edit")
    sample.menu("Undo Import F0")
    assert not overlays.note.isVisible()
    assert not overlays.reference.isVisible()


def test_labels_are_resized_moved_renamed_and_deleted_and_undone_in_order_with_edits(sample, tmp_path):
    def labels():
        return [(round(start, 1), round(stop, 1), text) for start, stop, text in notes().tiers[0].labels]

    def notes():
        return sample.document.shown.notes

    (tmp_path / "words.txt").write_text("0.5\t1\tone\n1\t1.5\ttwo\n2\t2.5\tthree\n")
    drop(sample, tmp_path / "words.txt")
    plot, first = sample.window.views.stack.tracks[TiersTrack].plot, labels()
    sample.drag(plot, 1, 1.2)
    assert labels()[:2] == [(0.5, 1.2, "one"), (1.2, 1.5, "two")]
    sample.drag(plot, 2.2, 2.8)  # it is not selected, so this selects as anywhere
    assert sample.document.view.selection_s == pytest.approx((2.2, 2.8), abs=0.02)
    sample.menu("Force Unusable")
    sample.click(plot, 2.2)
    sample.drag(plot, 2.2, 2.7)
    sample.press(plot, "F2", naming("<b>3"))
    sample.press(plot, "Alt+Left")
    sample.press(plot, "Del")
    assert labels() == [(0.5, 1.2, "one"), (2.5, 3, "<b>3")]
    for change in ("Delete Label", "Rename Label", "Move Label", "Edit", "Resize Label"):
        sample.menu(f"Undo {change}")
    assert (labels(), notes().edits) == (first, ())
    sample.menu("Redo Resize Label")
    assert labels()[0] == (0.5, 1.2, "one")
    sample.click(plot, 0.7)
    sample.press(plot, "E")
    assert labels()[0] == (0.7, 1.2, "one")
    sample.document.view.set_cursor(0.1)
    sample.press(plot, "M")
    assert labels()[:2] == [(0.1, 0.6, "one"), (1.2, 1.5, "two")]


def test_every_interval_of_a_tier_is_identified_in_one_go(sample, wav, spoken, tmp_path):
    voices = [spoken(name, new=True)[:56_000] for name in ("Tenor", "Soprano")]
    (tmp_path / "two.txt").write_text("0\t3.5\ta\n3.5\t7\t=b\n7\t7\tpoint\n7.2\t8\tpause\n")
    sample.document.settings.set_mix(noise=None)
    drop(sample, wav("two.wav", np.concatenate([*voices, np.zeros(16_000)])), tmp_path / "two.txt")
    sample.menu("Labels Panel")
    panel = sample.window.views.labels
    sample.answering(panel.identify_button.click)
    sample.answering(panel.identities.export_button.click, picking(tmp_path / "who"))
    with (tmp_path / "who.csv").open(encoding="utf-8-sig") as file:
        rows = [(row["label"], row["speaker"], row["reason"]) for row in csv.DictReader(file)]
    assert rows == [("a", "Tenor", ""), ("'=b", "Soprano", ""), ("pause", "", "no_speech")]
    sample.answering(panel.identities.tier_button.click)
    added = sample.document.shown.notes.tiers[1]
    assert [label.text for label in added.labels] == ["Tenor", "Soprano", "(too little speech)"]
    sample.document.shown.show_recording(1)
    sample.settle()
    assert panel.identities.table.topLevelItemCount() == 0
