"""Whatever is exported reads back equal."""

import csv
from dataclasses import fields
from types import SimpleNamespace

import numpy as np
import parselmouth
import pytest
import soundfile
from hypothesis import example, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from parselmouth.praat import call

from tests.engine.storage.conftest import outcome
from tests.engine.storage.test_annotations import in_praat
from tests.voices import voice
from workbench.engine.analysis.detectors import DETECTORS
from workbench.engine.analysis.labels import Label, Tier
from workbench.engine.analysis.tracks import compute_tracks
from workbench.engine.audio.writing import write_wav
from workbench.engine.storage.annotations import read_tiers
from workbench.engine.storage.attempts import export_log, log_attempt
from workbench.engine.storage.label_lines import write_audacity_labels
from workbench.engine.storage.praat_files import read_pitch_tier, write_pitch_tier, write_textgrid
from workbench.engine.storage.session import Session
from workbench.engine.storage.state import AttemptSettings, Mix, NewSound
from workbench.engine.storage.tables import write_frame_arrays, write_tracks
from workbench.engine.support.names import clean_name
from workbench.engine.support.progress import ignore_progress
from workbench.engine.support.spreadsheet import unguarded

PIECES = [
    '"',
    '""',
    "'",
    "\n",
    "\t",
    " ",
    "=",
    "-",
    ",",
    ";",
    "!",
    "\\",
    "1.5",
    "item [1]:",
    '"IntervalTier"',
]
TEXTS = (
    st.lists(st.sampled_from(PIECES) | st.characters(exclude_categories=["Cc", "Cs"]), min_size=1, max_size=6)
    .map(lambda pieces: "".join(pieces).strip())
    .filter(bool)
)
TIMES_S = st.integers(-(10**6), 10**10).map(lambda microseconds: microseconds / 1e6)


def labels(texts, times_s):
    spans = st.tuples(times_s, times_s).map(sorted) | times_s.map(lambda time_s: (time_s, time_s))
    label = st.builds(lambda span, text: Label(*span, text), spans, texts)
    return st.lists(label, min_size=1, max_size=5).map(lambda each: tuple(sorted(each)))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("exports")


@settings(max_examples=60)
@given(TEXTS, labels(TEXTS, TIMES_S | st.sampled_from([1e-9, 5e-5, 0.1 + 0.2, 0.3])))
@example("early", (Label(-0.5, 0.25, "a"), Label(-0.1, -0.1, "b")))
@example("exponent", (Label(5e-5, 1.0, "a"),))
@example("brief", (Label(1.0, 1.0 + 1e-9, "a"),))
@example("point", (Label(1.0, 1.0, 'say "a"'),))
@example("keywords", (Label(0.0, 1.0, "item [2]: ooTextFile short"),))
def test_a_textgrid_reads_back_here_and_in_praat(folder, name, written):
    write_textgrid(folder / "a.TextGrid", [Tier(name, written)], 2.0)
    tiers = read_tiers(folder / "a.TextGrid")
    assert tuple(sorted(label for tier in tiers for label in tier.labels)) == written
    assert [tier.name for tier in tiers] == [name + "+" * n for n in range(len(tiers))]
    assert in_praat(folder / "a.TextGrid") == tiers
    for command in ("Save as text file", "Save as short text file"):
        call(parselmouth.read(str(folder / "a.TextGrid")), command, str(folder / "b.TextGrid"))
        assert read_tiers(folder / "b.TextGrid") == tiers


@settings(max_examples=100)
@given(labels(TEXTS | st.just(""), TIMES_S))
@example((Label(0.0, 1.0, 'say "a"'), Label(1.0, 2.0, '"a"'), Label(2.0, 3.0, '"')))
def test_audacity_labels_read_back_each_on_one_line(folder, written):
    write_audacity_labels(folder / "a.txt", Tier("any", written))
    on_one_line = sorted(label._replace(text=" ".join(label.text.split())) for label in written)
    assert read_tiers(folder / "a.txt") == [Tier("a", tuple(on_one_line))]


@given(st.lists(st.tuples(st.floats(30, 2000, width=32), st.booleans()), min_size=1, max_size=30))
def test_a_pitch_tier_reads_back_here_and_in_praat(folder, frames):
    f0_hz, voiced = map(np.array, zip(*frames, strict=True))
    tracks = SimpleNamespace(time_s=np.arange(len(frames)) / 100, f0_hz=f0_hz, voiced=voiced)
    points = [(frame / 100, hz) for frame, (hz, is_voiced) in enumerate(frames) if is_voiced]
    write_pitch_tier(folder / "a.PitchTier", tracks, 1.0)
    assert read_pitch_tier(folder / "a.PitchTier") == points
    tier = parselmouth.read(str(folder / "a.PitchTier"))
    for command in ("Save as text file", "Save as short text file", "Save as PitchTier spreadsheet file"):
        call(tier, command, str(folder / "b.PitchTier"))
        assert read_pitch_tier(folder / "b.PitchTier") == points


@settings(max_examples=5)
@given(st.integers(400, 12_000), st.integers(0, 99), st.sampled_from([1e-4, 1.0, 300.0]))
@example(12_000, 0, 1.0)
def test_frames_read_back_from_csv_and_npz(folder, default_setup, length, seed, gain):
    analysis = default_setup.analyse(voice("middle", 0.75, seed)[:length] * np.float32(gain))
    tracks = compute_tracks(analysis)
    expected = {each.name: getattr(tracks, each.name) for each in fields(tracks) if each.name != "detectors"}
    expected |= {name.replace(" ", "_"): tracks.detectors[:, n] for n, name in enumerate(DETECTORS)}
    write_tracks(folder / "a.csv", tracks)
    write_frame_arrays(folder / "a.npz", analysis, tracks, ignore_progress)
    table = np.genfromtxt(folder / "a.csv", delimiter=",", names=True)
    assert table.dtype.names == tuple(expected)
    for name, values in expected.items():
        last_digit = 0.01 if name in ("level_db", "f0_hz") else 1e-5
        assert np.abs(table[name] - values).max() <= 0.51 * last_digit, name
    expected |= {
        name: getattr(analysis, name)(analysis.frames) for name in ("lpmcc", "harmonic_lpmcc", "lpcc")
    }
    for name in ("frequency_hz", "amplitude", "phase_rad"):
        expected[f"harmonic_{name}"] = getattr(analysis.harmonics(analysis.frames), name)
    with np.load(folder / "a.npz") as packed:
        for name, values in expected.items():
            np.testing.assert_array_equal(packed[name], values, name, strict=True)


@given(arrays(np.float32, st.integers(1, 600), elements=st.floats(-1e6, 1e6, width=32)))
def test_a_wav_reads_back_bit_for_bit(folder, samples):
    write_wav(folder / "话者 =1.wav", samples)
    read, rate_hz = soundfile.read(folder / "话者 =1.wav", dtype="float32")
    assert (read.tobytes(), rate_hz) == (samples.tobytes(), 16_000)


@given(TEXTS.map(clean_name), TEXTS, TEXTS, st.floats(-1e6, 1e6))
@example("=1+1", "'=1+1", "-\r\n@", -2.5)
def test_the_log_reads_back_and_holds_no_formula(tmp_path_factory, name, audio, noise, score):
    session = Session(tmp_path_factory.mktemp("log") / "a.workbench", create=True)
    sound, found = NewSound(audio, np.linspace(-1, 1, 800, dtype=np.float32)), outcome(name)
    found.ranking = [(name, score)]
    session.add_takes({name: [sound]})
    log_attempt(session, sound, found, AttemptSettings(Mix(noise=1, snr_db=-3), noise))
    export_log(session, session.path.with_suffix(".csv"))
    with session.path.with_suffix(".csv").open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    cells = [row[column] for column in ("speaker", "audio", "noise")]
    assert list(map(unguarded, cells)) == [name, audio, noise]
    assert not any(cell[0] in "=+-@" for cell in cells)
    assert (float(row[f"score {name}"]), float(row["snr_db"])) == (score, -3)
