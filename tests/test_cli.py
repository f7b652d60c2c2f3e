import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile

import workbench as wb
from tests.conftest import SAMPLE
from tests.small_corpus import write_grid
from tests.voices import harmonic_tone
from workbench.cli import main
from workbench.engine.speakers.registry import all_methods
from workbench.engine.speakers.setup import SHIPPED_MODELS
from workbench.engine.storage.session import Session
from workbench.engine.study.experiments.protocols import PROTOCOLS


@pytest.fixture
def run(capsys):
    def command(*arguments):
        assert main([str(argument) for argument in arguments]) == 0
        return capsys.readouterr().out

    return command


@pytest.fixture
def fail(capsys):
    """Runs a command that must fail with one line, and gives that line."""

    def command(*arguments):
        assert main([str(argument) for argument in arguments]) != 0
        (line,) = capsys.readouterr().err.splitlines()
        return line

    return command


def rows_of(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def test_mix_writes_unclipped_float_wav_at_the_snr(run, wav, spoken, tmp_path):
    speech, out = spoken("Alto", new=True), tmp_path / "new folder/mixed.wav"
    assert "SNR -25.00 dB" in run(
        "mix", wav("a.wav", speech), "--noise", "Pink", "--snr", "-25", "--out", out
    )
    mixed = soundfile.read(out)[0]
    assert np.abs(mixed).max() > 1
    assert 10 * np.log10(speech.var() / (mixed - speech).var()) == pytest.approx(-25, abs=0.01)


def test_mix_overwrites_no_input_and_refuses_a_silent_noise(fail, wav, spoken, tmp_path):
    speech, silence = wav("a.wav", spoken("Alto", new=True)), wav("quiet.wav", np.zeros(9000))
    assert "also an input" in fail("mix", speech, "--noise", "white", "--snr", 0, "--out", speech)
    assert "quiet.wav is silent" in fail(
        "mix", speech, "--noise", silence, "--snr", 0, "--out", tmp_path / "o.wav"
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.wav", "quiet.wav"]


def test_mix_applies_the_whole_chain_as_python_does(run, fail, wav, spoken, people, tmp_path):
    speech, out = wav("a.wav", spoken("Alto", new=True)), tmp_path / "mixed.wav"
    hall = wav("hall.wav", np.r_[0.5, np.zeros(900), 0.2])
    chain = (
        "--room",
        hall,
        "--talker",
        people,
        "--tir",
        3,
        "--noise",
        "babble",
        "--snr",
        9,
        "--codec",
        "MP3",
    )
    assert "SNR 9.00 dB, TIR 3.00 dB against " in run("mix", speech, *chain, "--out", out)
    in_python = wb.mix(speech, "babble", 9, room=hall, talker=people, tir_db=3, codec="mp3")
    assert np.array_equal(soundfile.read(out, dtype="float32")[0], in_python.samples)
    enrolled = ("--session", SAMPLE, "--talker")
    assert "TIR 0.00 dB against Bass" in run("mix", speech, *enrolled, "Bass", "--out", out)
    assert "nobody called 'Ada'" in fail("mix", speech, *enrolled, "Ada", "--out", out)
    assert "also an input" in fail("mix", speech, "--room", hall, "--out", hall)
    assert "give --noise, --room" in fail("mix", speech, "--out", out)
    assert "go together" in fail("mix", speech, "--noise", "pink", "--out", out)


def test_a_folder_of_mixtures_called_babble_does_not_hide_that_noise(run, wav, spoken, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    speech = wav("a.wav", spoken("Alto", new=True))
    for name in ("first", "second"):
        run("mix", speech, "--noise", "babble", "--snr", 5, "--codec", "none", "--out", f"babble/{name}.wav")
    assert np.array_equal(soundfile.read("babble/first.wav")[0], soundfile.read("babble/second.wav")[0])


def test_one_name_set_twice_is_refused(fail, tmp_path):
    twice = ("--set", "gmm.components=8", "--set", " gmm.components = 16")
    assert "--sweep gmm.components=8,16" in fail("evaluate", *twice, "--out", tmp_path / "a.csv")
    assert "given twice" in fail("evaluate", "--room", 1, "--sweep", "room=2", "--out", tmp_path / "a.csv")


def test_analyse_writes_a_row_for_each_frame_and_keeps_namesakes_apart(run, wav, tmp_path):
    f0s_hz = {"in/x/take.wav": 120, "in/y/take.wav": 180, "in/y/take.aiff": 210, "in/y/other.wav": 240}
    paths = [
        wav(name, harmonic_tone(f0, 0.1 / np.arange(1, 11), np.zeros(10))) for name, f0 in f0s_hz.items()
    ]
    run("analyse", *paths, "--out-dir", tmp_path / "out")
    for name, f0_hz in zip(("x/take", "y/take.wav", "y/take.aiff", "other"), f0s_hz.values(), strict=True):
        rows = rows_of(tmp_path / f"out/{name}.csv")
        assert [row["time_s"] for row in rows] == [f"{frame / 100:.2f}" for frame in range(100)]
        assert float(rows[50]["f0_hz"]) == pytest.approx(f0_hz, rel=0.005)
        assert rows[50]["voiced"] == "1"
        assert {row["usable_knn"] for row in rows} <= {"0", "1"}
        assert 0 <= float(rows[50]["cm"]) <= float(rows[50]["f0_weight"]) <= 1


def test_enrol_then_identify_by_every_method(run, people, wav, spoken, tmp_path):
    session, new = tmp_path / "new folder/s.workbench", wav("new.wav", spoken("Bass", new=True))
    assert "takes added: 15; speakers enrolled: 3" in run("enrol", session, people)
    assert "takes added: 0" in run("enrol", session, people)
    assert "identified as Bass" in run("identify", session, new)
    for method in (name for name, each in all_methods().items() if not each.needs):
        output = run("identify", session, new, people / "Alto/0.wav", "--method", method, "--json")
        fresh, enrolled = map(json.loads, output.splitlines())
        scores = [entry["score"] for entry in fresh["ranking"]]
        assert (fresh["file"], fresh["ranking"][0]["speaker"]) == (str(new), "Bass")
        assert len(scores) == 3
        assert scores == sorted(scores, reverse=True)
        assert (enrolled["decision"], enrolled["speaker"]) == ("identified", "Alto")
        assert (fresh["enrolled_audio"], enrolled["enrolled_audio"]) == (False, True)


@pytest.mark.parametrize("method", ["harmonic-clean-f0", "vq-oracle"])
def test_identify_refuses_an_upper_bound(run, fail, wav, spoken, tmp_path, method):
    take = wav("one/Alto/0.wav", spoken("Alto")[0])
    run("enrol", tmp_path / "s", tmp_path / "one", "--set", "gmm.components=4", "--set", "vq.codewords=8")
    assert "needs" in fail("identify", tmp_path / "s", take, "--method", method)


def test_a_session_keeps_the_tuning_that_it_was_enrolled_with(run, people, tmp_path):
    run("enrol", tmp_path / "s", people, "--preset", "paper", "--set", "vq.codewords=16")
    identify = ("identify", tmp_path / "s", people / "Alto/0.wav", "--method", "vq", "--json")
    assert run(*identify) == run(*identify, "--preset", "paper", "--set", "vq.codewords=16")
    assert run(*identify) != run(*identify, "--preset", "paper")


@pytest.fixture(params=["missing", "empty", "silent", "too short", "no audio", "NaN"])
def bad_audio(request, wav, spoken, tmp_path):
    path, speech = tmp_path / "bad.wav", spoken("Alto", new=True)
    samples = {"silent": speech * 0, "too short": speech[9000:9100], "NaN": np.r_[speech, np.nan]}
    if request.param in samples:
        wav(path.name, samples[request.param])
    elif request.param != "missing":
        path.write_text("some words\n" * 99 * (request.param == "no audio"))
    return path, request.param.replace("missing", "does not exist")


def test_bad_audio_gets_one_line_and_changes_nothing(fail, bad_audio, people, tmp_path):
    bad, cause = bad_audio
    manifest, kept, out = (
        tmp_path / "m.csv",
        Session(SAMPLE).copy_to(tmp_path / "kept").path,
        tmp_path / "out",
    )
    manifest.write_text("path,speaker\npeople/Bass/0.wav,new\nbad.wav,new\n")
    before = kept.read_bytes()
    for arguments in (
        ("mix", bad, "--noise", "white", "--snr", 0, "--out", out / "m.wav"),
        ("analyse", bad, "--out-dir", out),
        ("enrol", out, manifest),
        ("enrol", kept, manifest),
        ("identify", kept, bad),
    ):
        line = fail(*arguments)
        assert "bad.wav" in line
        assert cause in line.replace(str(tmp_path), "")
    assert not out.exists()
    assert kept.read_bytes() == before


@pytest.mark.parametrize("kind", ["a word", "hiss"])
def test_too_little_speech_is_not_enrolled(fail, wav, spoken, people, tmp_path, kind):
    hiss = np.random.default_rng(0).normal(0, 0.1, 160_000)
    wav("people/brief/0.wav", hiss if kind == "hiss" else spoken("Alto", new=True)[:8000])
    assert "Too little speech to enrol brief" in fail("enrol", tmp_path / "s", people)
    assert not (tmp_path / "s").exists()


def test_one_recording_is_no_corpus_and_the_advice_suits_a_command(fail, people, tmp_path):
    assert "in a folder named after them" in fail("enrol", tmp_path / "s", people / "Alto/0.wav")


def test_one_bad_file_does_not_stop_a_batch(fail, wav, spoken, tmp_path):
    fail("analyse", tmp_path / "gone.wav", wav("good.wav", spoken("Alto", new=True)), "--out-dir", tmp_path)
    assert (tmp_path / "good.csv").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--method", "magic"], "no method 'magic'"),
        (["--preset", "best"], "no preset 'best'"),
        (["--set", "harmonic.count=3"], "Did you mean harmonics.count?"),
        (
            ["--set", "harmonics.count=0"],
            "Cannot set harmonics.count: it should be greater than or equal to 1",
        ),
        (["--set", "harmonics.count"], "NAME=VALUE"),
        (["--models", "nowhere"], "nowhere holds no models"),
        (["--frobnicate"], "--frobnicate"),
    ],
)
def test_bad_options_name_the_cause(fail, options, cause):
    assert cause in fail("identify", SAMPLE, "a.wav", *options)


@pytest.fixture
def grid(tmp_path):
    write_grid(tmp_path)
    return "evaluate", "--enrol", tmp_path / "enrol", "--test", tmp_path / "test", "--jobs", 1


def test_evaluate_writes_a_row_for_each_cell_and_reruns_to_the_same_numbers(run, grid, tmp_path):
    out, cells = (
        tmp_path / "new/grid.csv",
        ("--noise", "white", "--noise", "hum", "--snr", "-5", "--snr", 7.5),
    )
    assert "95% interval" in run(*grid, *cells, "--out", out)
    assert [(row["method"], row["noise"], row["snr_db"], row["trials"]) for row in rows_of(out)] == [
        ("adaptive", noise, snr_db, "6") for noise in ("white", "hum") for snr_db in ("-5", "7.5")
    ]
    result, again = out.with_suffix(".experiment"), tmp_path / "again.csv"
    assert "All 24 trials" in run("evaluate", "--rerun", result, "--jobs", 1, "--out", again)
    assert again.read_bytes() == out.read_bytes()
    assert "Mean error over the noises: adaptive" in run("report", result)


def test_evaluate_lists_what_it_skips(grid, tmp_path, capsys):
    (tmp_path / "test/low/empty.wav").touch()
    assert main([*map(str, grid), "--out", str(tmp_path / "out.csv")]) == 0
    assert "empty.wav. It is empty." in capsys.readouterr().err
    (row,) = rows_of(tmp_path / "out.csv")
    assert (row["noise"], row["snr_db"], row["error_percent"]) == ("clean", "", "0")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--method", "magic"], "no method 'magic'"),
        (["--noise", "gone.wav"], "gone.wav does not exist"),
        (["--noise", "white", "--snr", "nan"], "SNR must lie"),
        (["--protocol", "table9"], "Choose from fujihara-table3"),
        (["--protocol", "iyer-table1"], "picks its own"),
        (["--test", "enrol"], "in both enrolment and test"),
        (["--strangers", "test"], "is enrolled"),
        (["--test", "more.csv", "--out", "more.csv"], "also an input"),
        (["--out", "table.txt"], "must end in .csv"),
        (["--test", "test/low/02.wav"], "is one recording, not a corpus"),
        (["--out", "more.csv/out.csv"], "more.csv is a file, not a folder"),
        (["--jobs", "0"], "At least one job"),
    ],
)
def test_evaluate_refuses_in_one_line_and_writes_nothing(fail, grid, tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    Path("more.csv").write_text("path,speaker\ntest/low/02.wav,low\n")
    before = sorted(tmp_path.iterdir())
    assert cause in fail(*grid, "--out", "out.csv", *options)
    assert sorted(tmp_path.iterdir()) == before


def test_the_help_names_every_protocol(run):
    help_text = "".join(run("evaluate", "-h").split())
    assert all(name in help_text for name in PROTOCOLS)


def test_a_session_keeps_the_models_that_it_was_enrolled_with(run, people, tmp_path):
    own = shutil.copytree(SHIPPED_MODELS, tmp_path / "own")
    shutil.copy(own / "default/speech.npz", own / "default/noise.npz")
    identify = ("identify", tmp_path / "s", people / "Alto/0.wav", "--method", "gmm-weighted", "--json")
    run("enrol", tmp_path / "s", people, "--models", own, "--set", "gmm.components=4")
    with_folder = run(*identify, "--models", own)
    shutil.rmtree(own)
    assert run(*identify) == with_folder != run(*identify, "--models", SHIPPED_MODELS)


def test_identify_loads_neither_qt_nor_the_slow_libraries(wav, spoken):
    script = (
        "import sys; from workbench.cli import main; main(sys.argv[1:]);"
        "print(sorted({'PySide6', 'sklearn', 'scipy.signal', 'av'} & set(sys.modules)))"
    )
    command = [sys.executable, "-c", script, "identify", SAMPLE, wav("a.wav", spoken("Tenor", new=True))]
    result, loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert "identified as Tenor" in result
    assert loaded == "[]"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_the_window_says_so():
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    ended = subprocess.run(
        [sys.executable, "-m", "workbench"], env=environment, capture_output=True, text=True
    )
    assert ended.returncode == 1
    (line,) = ended.stderr.splitlines()
    assert "no display" in line


def test_the_manuals_parameter_table_is_current(run):
    assert run("parameters") in (Path(__file__).parents[1] / "docs/parameters.md").read_text(encoding="utf-8")
