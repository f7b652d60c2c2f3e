import csv
import shutil
from xml.etree import ElementTree

import pytest
from pyannote.database.util import load_rttm

import workbench as wb
from tests.conftest import SAMPLE
from tests.engine.storage.test_annotations import in_praat
from tests.meeting import meeting_of, reference_lines
from tests.test_docs import examples, run_commands


@pytest.fixture
def folder(tmp_path, wav, spoken, monkeypatch):
    samples, true_turns = meeting_of(spoken)
    wav("meeting.wav", samples)
    (tmp_path / "true.rttm").write_text(reference_lines(true_turns))
    shutil.copy(SAMPLE, tmp_path / "team.workbench")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_a_result_names_the_voices_prints_plots_and_scores_itself(folder, roster):
    result = wb.diarise("meeting.wav", roster)
    assert list(result.talking_times_s)[:2] == ["Alto", "Bass"]
    assert result.error("true.rttm").rate < 0.15
    assert [line.split()[0] for line in repr(result).splitlines() if "%" in line][:2] == ["Alto", "Bass"]
    assert result.to_pandas()["start_s"].tolist() == pytest.approx([turn.start_s for turn in result.turns])
    result.plot("turns.svg")
    assert {"Alto", "Bass"} <= set(ElementTree.parse("turns.svg").getroot().itertext())
    with pytest.raises(wb.WorkbenchError, match="must end in one of"):
        result.save("turns.doc")


def test_the_manuals_command_and_script_write_the_same_turns(folder, capsys):
    run_commands("docs/turns.md")
    assert capsys.readouterr().out.startswith("meeting.wav: Alto ")
    exec("".join(examples("docs/turns.md", "python")), {})
    assert (folder / "meeting.rttm").read_text() == (folder / "turns/meeting.rttm").read_text()
    with (folder / "turns/meeting.csv").open(encoding="utf-8-sig") as file:
        speakers = {row["speaker"] for row in csv.DictReader(file)}
    assert speakers == set(load_rttm("meeting.rttm")["meeting"].labels()) >= {"Alto", "Bass"}
    assert speakers == {tier.name for tier in in_praat(folder / "turns/meeting.TextGrid")}


def test_the_command_goes_on_after_a_bad_file_and_never_overwrites_a_reference(folder, capsys):
    common = ["--session", "team.workbench", "--reference", "true", "--out-dir"]
    (folder / "true").mkdir()
    shutil.copy("true.rttm", "true/meeting.rttm")
    assert wb.main(["diarise", "lost.wav", "meeting.wav", *common, "out"]) == 1
    printed = capsys.readouterr()
    assert "lost.wav" in printed.err
    assert "meeting.wav: Diarisation error" in printed.out
    assert wb.main(["diarise", "meeting.wav", *common, "true"]) == 1
    assert "also an input" in capsys.readouterr().err
    assert (folder / "true/meeting.rttm").read_text() == (folder / "true.rttm").read_text()
    (folder / "meeting.TextGrid").write_text("by hand")
    assert wb.main(["diarise", "meeting.wav", *common, "."]) == 1
    assert "your own annotation" in capsys.readouterr().err
    assert (folder / "meeting.TextGrid").read_text() == "by hand"


def test_with_neither_encoder_nor_roster_it_says_what_to_install(folder, capsys):
    with pytest.raises(wb.WorkbenchError, match="encoder install"):
        wb.diarise("meeting.wav")
    assert wb.main(["diarise", "meeting.wav", "--out-dir", "out"]) != 0
    assert "encoder install" in capsys.readouterr().err
    assert not (folder / "out").exists()
