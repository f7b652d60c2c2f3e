import csv
import json
import pickle
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib import pyplot

import workbench as wb
from tests.conftest import SAMPLE

AWKWARD = ("<b>Al & Co</b>", r"$\nosuch$ 5%", "_hidden")


@pytest.fixture(scope="module")
def results(roster, bass, evaluation):
    hush = wb.identify(np.random.default_rng(0).normal(0, 0.01, 16_000), roster, rate=16_000)
    alone = wb.identify(bass, roster.only(["Bass"]))
    plotted = [bass, wb.analyse(bass), roster, wb.identify(bass, roster), hush, alone]
    return [*plotted, evaluation, wb.Session(SAMPLE)]


def test_every_result_prints_briefly_shows_a_table_and_becomes_a_data_frame(results, evaluation):
    for result in [*results, evaluation.cells, evaluation.trials]:
        lines = repr(result).splitlines()
        assert 3 < len(lines) <= 13
        assert result is evaluation or max(map(len, lines)) <= 110  # its table is the command's
        assert ElementTree.fromstring(result._repr_html_()).find("table/tbody/tr/td") is not None
        assert len(result.to_pandas()) > 0


def test_every_result_plots_itself_to_a_file_or_for_pyplot(results, tmp_path):
    for result in results:
        assert result.plot(tmp_path / "plot.svg").axes
        assert "<text" in (tmp_path / "plot.svg").read_text(encoding="utf-8")
    assert not pyplot.get_fignums()
    figure = results[3].plot()
    assert pyplot.gcf() is figure
    pyplot.close(figure)


def test_names_stay_text_in_tables_and_plots(spoken, bass, tmp_path):
    voices = dict(zip(AWKWARD, ("Bass", "Alto", "Soprano"), strict=True))
    roster = wb.enrol({name: spoken(voice)[:2] for name, voice in voices.items()}, rate=16_000)
    for result in (roster, wb.identify(bass, roster)):
        table = ElementTree.fromstring(result._repr_html_())
        assert {row[0].text.strip() for row in table.iterfind("table/tbody/tr")} == set(AWKWARD)
        assert "mathjax_ignore" in table.get("class")
        result.plot(tmp_path / "plot.svg")
        assert set(AWKWARD) <= set(ElementTree.parse(tmp_path / "plot.svg").getroot().itertext())
        figure = result.plot()
        figure.savefig(tmp_path / "later.png")  # outside the settings that it was drawn under
        pyplot.close(figure)


def test_without_pandas_only_to_pandas_is_refused(roster, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    assert "Bass" in repr(roster)
    with pytest.raises(wb.WorkbenchError, match="pip install pandas"):
        roster.to_pandas()


def test_tracks_are_those_of_the_command(bass, tmp_path):
    bass.save(tmp_path / "new.wav")
    wb.main(["analyse", tmp_path / "new.wav", "--out-dir", tmp_path, "--set", "harmonics.count=12"])
    tracks = wb.analyse(tmp_path / "new.wav", changes={"harmonics.count": np.int64(12)})
    tracks.save(tmp_path / "ours.csv")
    assert (tmp_path / "ours.csv").read_bytes() == (tmp_path / "new.csv").read_bytes()
    rows = list(csv.DictReader((tmp_path / "new.csv").read_text(encoding="utf-8").splitlines()))
    assert list(tracks.to_pandas().columns) == list(rows[0])
    assert tracks.f0_hz == pytest.approx([float(row["f0_hz"]) for row in rows], abs=0.01)


def test_a_roster_a_session_and_the_command_agree(people, bass, tmp_path, capsys):
    session, clip = tmp_path / "team.workbench", tmp_path / "new.wav"
    bass.save(clip)
    wb.main(["enrol", session, people])
    wb.main(["identify", session, clip, "--json"])
    printed = json.loads(capsys.readouterr().out.splitlines()[-1])
    for roster in (wb.enrol(people), wb.Session(session).roster()):
        assert {"file": str(clip), **wb.identify(clip, roster).to_dict()} == printed
    assert (printed["speaker"], printed["reason"]) == ("Bass", None)


def test_a_roster_keeps_its_method_and_parameters_and_serves_the_methods_that_share_its_models(spoken, bass):
    people = {name: spoken(name)[:1] for name in ("Alto", "Bass")}
    roster = wb.enrol(
        people, rate=16_000, method="gmm", changes={"gmm.components": 2, "lpmcc.window_ms": 40}, jobs=1
    )
    found = wb.identify(bass, pickle.loads(pickle.dumps(roster)))
    assert (found.method, found.ranking[0].speaker) == ("gmm", "Bass")
    assert roster.setup.parameters.lpmcc.window_ms == 40
    assert wb.identify(bass, roster, method="gmm-weighted").ranking != found.ranking


def test_strictness_moves_the_decision(roster, bass):
    for snr_db in range(10, -16, -1):
        noisy = wb.mix(bass, "pink", snr_db)
        if abs(edge := wb.identify(noisy, roster).named_below) < 1.9:
            break
    assert wb.identify(noisy, roster, strictness=edge - 0.05).speaker == "Bass"
    refused = wb.identify(noisy, roster, strictness=edge + 0.05)
    assert (refused.speaker, bool(refused.reason)) == (None, True)


def test_people_can_be_given_in_every_way(people, spoken):
    files = sorted((people / "Bass").iterdir())
    given = {
        "folder": people / "Alto",
        "generator": (people / "Soprano").glob("[01].wav"),
        "path": str(files[0]),
        "mixed": [wb.load(files[1]), (spoken("Bass")[2], 16_000)],
        "pair": (spoken("Tenor")[0], 16_000),
        7: spoken("Mezzo")[0],
    }
    with pytest.warns(wb.EnrolmentWarning, match="path and mixed sound like one person"):
        roster = wb.enrol(given, rate=16_000)
    assert "one person" in repr(roster.only(["path", "mixed"]))
    assert "one person" not in repr(roster.only(["path", "folder"]))
    table = roster.to_pandas()
    assert list(table.speaker) == list(map(str, given))
    assert list(table.takes) == [5, 2, 1, 2, 1, 1]


def test_whatever_is_skipped_is_told_to_the_caller_and_kept_with_the_result(people, corpora, tmp_path):
    (people / "Alto/notes.docx").write_text("no sound")
    (people / "Bass/again.wav").write_bytes((people / "Bass/0.wav").read_bytes())
    calls = [
        lambda: wb.enrol(people),
        lambda: wb.enrol({"Alto": people / "Alto", "Bass": people / "Bass"}),
        lambda: wb.Session(tmp_path / "s.workbench", create=True).enrol(people),
        lambda: wb.evaluate(
            enrol=[*corpora["enrol"], {"A": people / "Alto", "B": people / "Bass"}],
            test=corpora["test"],
            jobs=1,
        ),
    ]
    for call in calls:
        with pytest.warns(wb.SkippedWarning, match=r"(?s)notes\.docx.*again\.wav") as heard:
            result = call()
        assert [each.filename for each in heard] == [__file__]
        assert len(result.skipped) == 2
        assert "notes.docx" in repr(result)


def test_progress_rises_and_can_cancel(people):
    shares = []
    wb.enrol(people, progress=shares.append, jobs=1)
    assert shares == sorted(shares)
    assert shares[-1] == pytest.approx(1)

    def cancel(_):
        raise wb.Cancelled

    with pytest.raises(wb.Cancelled):
        wb.enrol(people, progress=cancel)


def test_verify_takes_any_audio_and_shows_itself(wav, spoken, tmp_path):
    take = wav("take.wav", np.concatenate(spoken("Bass")[:2]))
    answer = wb.verify(take, spoken("Bass", new=True), rate=16_000)
    assert (answer.decision, wb.verify(take, (spoken("Alto")[0], 16_000)).decision) == ("same", "different")
    assert "Probably the same person" in repr(answer)
    assert answer.to_pandas().log_likelihood_ratio[0] == answer.log_likelihood_ratio
    assert answer.plot(tmp_path / "answer.png").axes[0].patches[-1].get_width() == answer.log_likelihood_ratio
