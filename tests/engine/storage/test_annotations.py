import numpy as np
import parselmouth
import pytest
from parselmouth.praat import call

from workbench.engine.analysis.labels import Label, Tier, runs_as_tier
from workbench.engine.errors import WorkbenchError
from workbench.engine.storage.annotations import read_tiers, write_audacity_labels, write_textgrid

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
