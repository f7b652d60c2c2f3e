import csv
import xml.etree.ElementTree as ElementTree

import numpy as np
import parselmouth
import pytest
from parselmouth.praat import call
from PySide6.QtGui import QImage

from tests.engine.storage.test_annotations import in_praat
from tests.gui.conftest import names_in, naming, picking
from tests.gui.test_sessions import drop
from workbench.engine.analysis.hearing import SOURCES
from workbench.gui.tracks.tiers import TiersTrack


def test_labels_are_imported_added_summarised_and_exported(sample, tmp_path):
    window, tracks = sample.window, sample.results.analysed.tracks
    (tmp_path / "a.PHN").write_text("0 8000 aa\n8000 16000 s\n16000 24000 aa\n")
    drop(sample, tmp_path / "a.PHN")
    sample.document.view.select(2, 2.5)
    sample.menu("Add Label…", naming("<b>mine"))
    sample.menu("Labels Panel")
    assert window.views.stack.tracks[TiersTrack].isVisible()
    row = window.views.labels.table.topLevelItem(names_in(window.views.labels.table).index("aa"))
    frames = np.r_[0:50, 100:150]
    expected = ["2", "1", str(round(100 * tracks.usable_knn[frames].mean()))]
    assert [row.text(column) for column in (1, 2, 3)] == expected
    assert float(row.text(6)) == pytest.approx(tracks.cm[frames].mean(), abs=0.005)

    sample.menu("Labels as TextGrid…", picking(tmp_path / "out"))
    phones, mine, knn, *_ = in_praat(tmp_path / "out.TextGrid")
    assert phones.labels == ((0, 0.5, "aa"), (0.5, 1, "s"), (1, 1.5, "aa"))
    assert mine.labels == ((2, 2.5, "<b>mine"),)
    for frame, usable in enumerate(tracks.usable_knn):
        assert next(each.text for each in knn.labels if each.stop_s > frame / 100) == (
            "usable" if usable else "unusable"
        )
    sample.menu("Labels for Audacity…", [naming("labels"), picking(tmp_path / "out")])
    assert (tmp_path / "out.txt").read_text() == "2.000000\t2.500000\t<b>mine\n"

    sample.document.view.select(0.6, 0.7)
    sample.answering(window.views.labels.remove_button.click)
    assert names_in(window.views.labels.table) == ["aa"]


def test_f0_frames_and_every_sound_are_exported(sample, tmp_path):
    analysed, tracks = sample.results.analysed, sample.results.analysed.tracks
    for entry in ("F0 as PitchTier…", "Frames as CSV…", "Frames as NPZ…"):
        sample.menu(entry, picking(tmp_path / "out"))
    tier, frame = parselmouth.read(str(tmp_path / "out.PitchTier")), tracks.voiced.nonzero()[0][40]
    assert call(tier, "Get number of points") == tracks.voiced.sum()
    assert call(tier, "Get value at time", frame / 100) == pytest.approx(tracks.f0_hz[frame])
    with (tmp_path / "out.csv").open() as file, np.load(tmp_path / "out.npz") as arrays:
        rows = list(csv.DictReader(file))
        for column in rows[0]:
            assert [float(row[column]) for row in rows] == pytest.approx(
                arrays[column].astype(float), abs=0.006
            )
        assert np.array_equal(arrays["cm"], tracks.cm)
        assert arrays["harmonic_amplitude"].shape == (len(rows), 20)
    for source, signal_of in SOURCES.items():
        sample.menu(f"{source} as WAV…", picking(tmp_path / source))
        heard = parselmouth.Sound(str(tmp_path / f"{source}.wav"))
        assert np.array_equal(heard.values[0], signal_of(analysed.clean, analysed.analysis)[:])


def test_the_view_is_exported_on_white_with_text_kept_as_text(sample, tmp_path):
    sample.menu("Dark")
    for kind in ("SVG", "PDF", "PNG"):
        sample.menu(f"View as {kind}…", picking(tmp_path / "figure"))
    texts = {
        "".join(each.itertext()) for each in ElementTree.parse(tmp_path / "figure.svg").iterfind(".//{*}text")
    }
    assert {"Spectrogram", "2 kHz", "200 Hz"} <= texts
    assert "Draw F0" not in texts
    assert b"/Font" in (tmp_path / "figure.pdf").read_bytes()
    image = QImage(str(tmp_path / "figure.png"))
    assert image.width() == 3 * sample.window.views.stack.width()
    assert image.pixelColor(2, 2).name() == "#ffffff"
    assert sample.window.services.theme.choice == "Dark"


def test_an_export_never_overwrites_what_was_opened(empty, wav, spoken):
    path = wav("talk.wav", spoken("Alto", new=True))
    before = path.read_bytes()
    drop(empty, path)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("workbench.gui.widgets.dialogs.choose_new_file", lambda *_: path)
        empty.menu("Harmonics as WAV…")
    assert "also an input" in empty.window.views.messages.message.text()
    assert path.read_bytes() == before


def test_dropped_labels_land_on_the_audio_of_their_name_or_nowhere(sample, wav, spoken, tmp_path):
    for stem in ("a", "b", "c", "bad"):
        (tmp_path / f"{stem}.txt").write_text(f"0\t1\t{stem}\n")
    pairs = (
        wav("a.wav", spoken("Alto")[0]),
        tmp_path / "a.txt",
        wav("b.wav", spoken("Bass")[0]),
        tmp_path / "b.txt",
    )
    drop(sample, *pairs, tmp_path / "c.txt")
    assert "c.txt was not imported" in sample.window.views.messages.message.text()
    drop(sample, wav("bad.wav", np.zeros(9000)), tmp_path / "bad.txt")
    drop(sample, wav("other/a.wav", spoken("Tenor")[0]))
    contents = sample.document.contents
    tiers = {
        each.name: [tier.name for tier in contents.notes[each.id].tiers] for each in contents.recordings[-3:]
    }
    assert tiers == {"a": ["a"], "b": ["b"], "other/a": []}


def test_edits_are_marked_in_a_textgrid(sample, tmp_path):
    sample.document.view.select(1, 2)
    sample.menu("Force Unusable")
    sample.menu("Labels as TextGrid…", picking(tmp_path / "out"))
    assert in_praat(tmp_path / "out.TextGrid")[-1].labels == ((0.995, 1.995, "edited"),)


def test_the_takes_go_out_as_a_folder_for_each_speaker(sample, tmp_path):
    (tmp_path / "takes").mkdir()
    sample.menu("Export All Takes…", picking(tmp_path / "takes"))
    folders = {each.name for each in (tmp_path / "takes").iterdir() if each.is_dir()}
    assert folders == {speaker.name for speaker in sample.document.contents.speakers}
