"""What the window says of a result, and of two recordings."""

import numpy as np
import pytest

from tests.gui.conftest import names_in, picking
from workbench.engine.speakers.verification import verify
from workbench.engine.speakers.wording import answer
from workbench.gui.formatting import number
from workbench.gui.panels.ranking import BAR, NOBODY


def bars(driver):
    table = driver.window.views.identification.ranking
    return {name: table.topLevelItem(row).data(1, BAR) for row, name in enumerate(names_in(table))}


def test_the_verdict_has_its_method_its_reason_and_a_bar_for_each_probability(sample):
    panel, recordings = sample.window.views.identification, sample.document.contents.recordings
    sample.document.settings.set_mix(noise=None)
    for voice in ("Stranger", "Alto"):
        sample.document.shown.show_recording(next(each.id for each in recordings if voice in each.name))
        sample.settle()
        found, shown = sample.results.judge.verdict.identification, bars(sample)
        assert panel.detail.text().startswith("In the whole recording")
        assert (sample.headline, panel.reason.text()) == (
            answer(found)[0],
            " ".join(answer(found)[1:]).strip(),
        )
        assert shown[NOBODY][0] == found.nobody_probability
        assert next(iter(shown.values()))[0] == max(found.confidence, found.nobody_probability)
        assert shown[found.ranking[0].speaker][0] == found.confidence
        assert sum(length for length, _ in shown.values()) == pytest.approx(1)
        assert next((name for name, (_, named) in shown.items() if named), None) == found.speaker
    assert sample.headline == "Alto"
    sample.document.view.select(1.0, 1.1)
    sample.settle()
    assert sample.headline == "Too little speech"
    assert set(bars(sample).values()) == {None}
    assert "%" not in panel.reason.text()
    assert "speak longer" in panel.reason.text()


def test_the_sound_on_show_is_verified_as_it_is_heard(sample, wav, spoken):
    dialog = sample.window.views.verification
    sample.document.view.select(0.5, 3.5)
    sample.menu("Are Two the Same Person?…")
    assert dialog.boxes[0].currentText().endswith("0.50–3.50 s, in babble at 10 dB")
    sample.answering(dialog.file_buttons[1].click, picking(wav("other.wav", spoken("Alto")[0])))
    dialog.compare_button.click()
    sample.settle()
    heard = sample.results.analysed.analysis.signal[8000:56_000]
    expected = verify(heard, spoken("Alto")[0], sample.document.settings.setup)
    assert dialog.answer.value.log_likelihood_ratio == pytest.approx(expected.log_likelihood_ratio, abs=1e-3)
    assert dialog.sentence.text() == expected.sentence
    assert (
        f"adaptive · log likelihood ratio {number(expected.log_likelihood_ratio, 1)}" in dialog.figures.text()
    )
    assert not dialog.overlap_notice.isVisible()
    upper, lower = dialog.views
    assert np.allclose(upper.sound.value.analysis.signal, heard, atol=1e-6)
    assert upper.geometry().bottom() < lower.geometry().top()
    assert upper.viewRange()[0] == pytest.approx([0, len(spoken("Alto")[0]) / 16_000], abs=0.02)
    assert all(view.image.isVisible() and view.f0.isVisible() for view in dialog.views)
    sample.document.settings.set_mix(snr_db=20)
    assert not dialog.sentence.isVisible()
    assert dialog.boxes[1].currentText() == "other.wav"


def test_two_recordings_are_told_apart_and_a_bad_file_is_named(sample, tmp_path):
    dialog = sample.window.views.verification
    sample.menu("Are Two the Same Person?…")
    for box, voice in zip(dialog.boxes, ("Soprano", "Bass"), strict=True):
        box.setCurrentIndex(next(row for row in range(box.count()) if box.itemText(row).startswith(voice)))
    dialog.compare_button.click()
    sample.settle()
    assert dialog.answer.value.log_likelihood_ratio < 0
    sample.document.settings.set_mix(snr_db=20)
    assert dialog.sentence.text() == dialog.answer.value.sentence
    (tmp_path / "notes.wav").write_text("no sound")
    sample.answering(dialog.file_buttons[0].click, picking(tmp_path / "notes.wav"))
    dialog.compare_button.click()
    sample.settle()
    assert dialog.failure.isVisible()
    assert "notes.wav" in dialog.failure.text()
    assert not dialog.sentence.isVisible()
