import csv

import pytest

from tests.engine.storage.test_annotations import in_praat
from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.turns.turn import Turn
from workbench.engine.storage.turn_files import TURN_FORMATS, read_turns, write_turns

ENROLLED = ("Zoë de Wit", "=1+1", "a b", "a_b")
TURNS = (
    Turn(0.5, 2.75, "Zoë de Wit", True),
    Turn(2.0, 4.0, "Voice 1"),
    Turn(4.0, 5.0, "=1+1", True),
    Turn(5.0, 6.0, "a b", True),
    Turn(6.0, 7.0, "SPEAKER_00"),
    Turn(7.0, 9.5, "Zoë de Wit", True),
)
LINES = "SPEAKER talk 1 0.50 1.25 <NA> <NA> Ada <NA> <NA>\nSPEAKER talk 1 2.00 1.00 <NA> <NA> 7 <NA> <NA>\n"


@pytest.fixture
def written(tmp_path):
    def write(suffix, turns=TURNS):
        write_turns(path := tmp_path / f"out{suffix}", turns, "my talk", 10, ENROLLED)
        return path

    return write


@pytest.mark.parametrize("suffix", TURN_FORMATS)
def test_turns_and_names_come_back_from_every_format(written, suffix):
    assert read_turns(written(suffix), "my talk", ENROLLED) == TURNS


def test_pyannote_reads_the_rttm(written):
    util = pytest.importorskip("pyannote.database.util")  # it is not installed beside the oldest libraries
    read = util.load_rttm(written(".rttm"))["my_talk"].itertracks(yield_label=True)
    spelt = ["Zoë_de_Wit", "Voice_1", "=1+1", "a_b_", "SPEAKER_00", "Zoë_de_Wit"]
    expected = [(turn.start_s, turn.stop_s, name) for turn, name in zip(TURNS, spelt, strict=True)]
    assert [(segment.start, segment.end, name) for segment, _, name in read] == expected


def test_praat_finds_a_tier_for_each_speaker_and_opens_a_grid_without_speech(written):
    tiers = in_praat(written(".TextGrid"))
    assert [tier.name for tier in tiers] == ["Zoë de Wit", "Voice 1", "=1+1", "a b", "SPEAKER_00"]
    assert tiers[0].labels == ((0.5, 2.75, "Zoë de Wit"), (7, 9.5, "Zoë de Wit"))
    assert [tier.labels for tier in in_praat(written(".TextGrid", ()))] == [()]


def test_a_name_stays_text_in_a_spreadsheet(written):
    with written(".csv").open(encoding="utf-8-sig") as file:
        row = list(csv.DictReader(file))[2]
    assert row == {"speaker": "'=1+1", "start_s": "4.0", "end_s": "5.0", "enrolled": "1"}


@pytest.mark.parametrize(
    "text",
    [
        LINES.replace(" ", "\t").replace("\n", "\t\t\r\n"),
        LINES.replace(" ", ";").replace(".", ","),
        LINES.replace(" ", ",").replace("<NA>", ""),
        LINES.replace(" <NA>\n", "\n"),
        LINES.replace(" ", "\N{NO-BREAK SPACE}", 9),
        LINES.replace(" <NA> <NA>\n", "\n"),
        LINES.replace("<NA> <NA>\n", "0.93 <NA>\n"),
        LINES.replace("talk", "take 2 1"),
        f"\ufeff;; today\nSpeaker turns\nSPKR-INFO talk 1 <NA> <NA> <NA> unknown Ada <NA> <NA>\n\n{LINES}",
        LINES + LINES + "SPEAKER talk 1 5 0 <NA> <NA> nobody <NA> <NA>",
        LINES.replace("talk", "C:\\audio\\Talk.wav") + "SPEAKER other 1 5 1 <NA> <NA> Eve <NA> <NA>",
    ],
)
def test_an_rttm_is_read_as_programs_and_spreadsheets_save_it(tmp_path, text):
    (tmp_path / "a.rttm").write_text(text, encoding="utf-8")
    assert read_turns(tmp_path / "a.rttm", "talk") == (Turn(0.5, 1.75, "Ada"), Turn(2, 3, "7"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no turns"),
        (LINES.replace("1.00", "-1"), "line 2: .* cannot be negative"),
        (LINES.replace("2.00", "soon"), "line 2: expected a line such as"),
        (LINES.replace("2.00", "900000"), "line 2: .* RTTM counts in seconds"),
        (LINES.replace("Ada", "<NA>"), "line 1: expected a speaker's name"),
        (f"{LINES}\x1b[32m{LINES}", "line 3: something stands before"),
        (LINES[:-22], "line 2: expected"),
        (LINES.replace("talk", "a", 1).replace("talk", "b"), r"2 recordings \('a', 'b'\)"),
        ("".join(LINES.replace("Ada", f"w{number}") for number in range(200)), "the limit is 200"),
    ],
    ids=range(9),
)
def test_a_bad_rttm_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "a.rttm").write_text(text)
    with pytest.raises(WorkbenchError, match=cause):
        read_turns(tmp_path / "a.rttm", "talk")
