import numpy as np
import parselmouth
import pytest
from parselmouth.praat import call

from workbench.engine.analysis.labels import Label, Tier, runs_as_tier
from workbench.engine.errors import WorkbenchError
from workbench.engine.storage.annotations import read_tiers
from workbench.engine.storage.label_lines import write_audacity_labels
from workbench.engine.storage.praat_files import read_pitch_tier, write_textgrid

LABELS = (Label(0.25, 0.5, "ə 话"), Label(0.5, 1.0, "007"))


def in_praat(path):
    """Each tier's name and non-empty labels, as the real Praat reads them."""
    grid, tiers = parselmouth.read(str(path)), []
    for tier in range(1, call(grid, "Get number of tiers") + 1):
        if call(grid, "Is interval tier", tier):
            queries, count = (
                ("start time of interval", "end time of interval", "label of interval"),
                "intervals",
            )
        else:
            queries, count = ("time of point", "time of point", "label of point"), "points"
        places = range(1, call(grid, f"Get number of {count}", tier) + 1)
        labels = (Label(*(call(grid, f"Get {query}", tier, place) for query in queries)) for place in places)
        tiers.append(Tier(call(grid, "Get tier name", tier), tuple(label for label in labels if label.text)))
    return tiers


@pytest.mark.parametrize("command", ["Save as text file", "Save as short text file"])
def test_a_textgrid_from_praat_is_read_as_praat_reads_it(tmp_path, command):
    grid = call("Create TextGrid", 0, 2, "phones bell", "bell")
    for time_s in (0.25, 0.5):
        call(grid, "Insert boundary", 1, time_s)
    call(grid, "Set interval text", 1, 2, 'ə "话"')
    call(grid, "Insert point", 2, 1.5, "ding")
    call(grid, command, str(tmp_path / "a.TEXTGRID"))
    assert read_tiers(tmp_path / "a.TEXTGRID") == in_praat(tmp_path / "a.TEXTGRID")


def test_praat_reads_an_exported_textgrid_with_quotes_overlaps_and_points(tmp_path):
    awkward = (Label(0.1, 0.6, 'say "a"\nagain'), Label(0.3, 0.3, "=1+1"), Label(0.5, 2.5, "past the end"))
    write_textgrid(
        tmp_path / "a.TextGrid", [Tier('my "tier"', awkward), Tier("plain", LABELS), Tier("none", ())], 2.0
    )
    tiers = in_praat(tmp_path / "a.TextGrid")
    assert [tier.labels for tier in tiers] == [awkward[:1], awkward[1:2], awkward[2:], LABELS, ()]
    assert tiers[0].name == 'my "tier"'
    assert read_tiers(tmp_path / "a.TextGrid") == tiers


def test_audacity_labels_read_back_equal(tmp_path):
    write_audacity_labels(tmp_path / "mine.txt", Tier("any", LABELS))
    assert read_tiers(tmp_path / "mine.txt") == [Tier("mine", LABELS)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "\ufeff0.25\t0.5\tə 话\r\n\\\t100.0\t900.0\r\n\r\n0.5\t1.0\t007"),
        ("a.txt", "My labels\nstart\tend\tlabel\n0,5\t1,0\t007\n0,25\t0,5\tə 话\n"),
        ("a.txt", '0,25;0,5;"ə 话"\n;;\n0,5;1;007\n'),
        ("a.txt", "0.25,0.5,ə 话\n0.5,1,007\n"),
        ("SA1.PHN", "4000 8000 ə 话\n8000 16000 007\n"),
        ("sa1.wrd", "4000\t8000\tə 话\n8000\t16000\t007\n"),
    ],
)
def test_labels_read_the_same_however_they_were_saved(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert read_tiers(tmp_path / name)[0].labels == LABELS


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"just a transcript\n", "holds no labels"),
        ("a.txt", b"0\t1\ta\nsoon\t2\tb\n", "line 2"),
        ("a.txt", b"2\t1\ta\n", "line 1.*end at or after"),
        ("a.txt", b"0\t1\t\xe9\n", "UTF-8"),
        ("a.TextGrid", b"just words\n", "not a TextGrid"),
        ("a.TextGrid", b"", "not a TextGrid"),
    ],
)
def test_a_bad_label_file_names_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(WorkbenchError, match=cause):
        read_tiers(tmp_path / name)


def test_runs_change_halfway_between_frames():
    tier = runs_as_tier("t", np.array([0, 0, 1, 1, 1, 0], bool), ("no", "yes"), 0.06)
    assert tier.labels == ((0, 0.015, "no"), (0.015, 0.045, "yes"), (0.045, 0.06, "no"))


def test_tiers_of_one_name_are_numbered(tmp_path):
    call(call("Create TextGrid", 0, 2, "a a a", ""), "Save as text file", str(tmp_path / "a.TextGrid"))
    assert [tier.name for tier in read_tiers(tmp_path / "a.TextGrid")] == ["a", "a_2", "a_3"]


@pytest.mark.parametrize("command", ["Save as text file", "Save as short text file"])
def test_a_textgrid_cut_short_at_any_line_is_refused(tmp_path, command):
    path = tmp_path / "a.TextGrid"
    write_textgrid(path, [Tier("one", (Label(0.1, 0.2, "two\nlines"),)), Tier("two", ())], 2.0)
    call(parselmouth.read(str(path)), command, str(path))
    lines = path.read_text().splitlines()
    for kept in range(2, len(lines)):
        path.write_text("\n".join(lines[:kept]))
        with pytest.raises(WorkbenchError, match="is damaged"):
            read_tiers(path)


PITCH_TIER = 'File type = "ooTextFile"\nObject class = "PitchTier"\n\n0\n1\n2\n0.5\n120\n0.25 ! 1st\n1.1e2'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_pitch_tier_is_read_in_order_of_time(tmp_path, encoding):
    (tmp_path / "a.PitchTier").write_text(PITCH_TIER, encoding, newline="\r\n")
    assert read_pitch_tier(tmp_path / "a.PitchTier") == [(0.25, 110), (0.5, 120)]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("PitchTier", "DurationTier", "not a PitchTier"),
        (PITCH_TIER, "", "not a PitchTier"),
        ("\n2\n", "\n999999999\n", "ends early"),
        ("\n2\n", "\n1\n", "line 9.*more than its stated"),
        ("0.5", "0,5", "line 7 should have a number"),
        ("120", "--undefined--", "line 8 should have a number"),
        ("120", "1e999", "too large"),
        ("120", "0", "above 0 Hz.* at 0.5 s"),
    ],
)
def test_a_bad_pitch_tier_names_the_cause(tmp_path, old, new, cause):
    (tmp_path / "a.PitchTier").write_text(PITCH_TIER.replace(old, new))
    with pytest.raises(WorkbenchError, match=cause):
        read_pitch_tier(tmp_path / "a.PitchTier")
