"""Corpora whose utterances are parts of files."""

import csv

import numpy as np
import pytest

from tests.small_corpus import CLIP_S, SMALL_MODELS, SPEAKERS, utterance
from workbench.engine.audio import reading
from workbench.engine.audio.reading import read_audio
from workbench.engine.errors import WorkbenchError
from workbench.engine.storage.takes import read_takes
from workbench.engine.study.corpus import list_corpus, read_corpus
from workbench.engine.study.experiments.export import export_all
from workbench.engine.study.experiments.material import Intake, clip_samples
from workbench.engine.study.experiments.planning import Request, describe
from workbench.engine.study.experiments.result import Result
from workbench.engine.study.experiments.running import evaluate
from workbench.engine.study.experiments.splits import Shape, split_corpus
from workbench.engine.study.training import background
from workbench.engine.study.training.vetting import vetted

NAMES = list(SPEAKERS)[:3]


@pytest.fixture
def meeting(wav):
    """Each of three people speaks in turn, three times."""
    return wav("meeting.wav", np.concatenate([utterance(name, turn) for turn in range(3) for name in NAMES]))


def manifest(path, turns, shift_s=0.0):
    starts = {
        (name, turn): CLIP_S * (3 * turn + n) + shift_s for turn in turns for n, name in enumerate(NAMES)
    }
    rows = (f"meeting.wav,{name},{start},{start + CLIP_S}\n" for (name, _), start in starts.items())
    path.write_text("path,speaker,start,end\n" + "".join(rows))
    return path


def heard(source):
    return {
        name: [read_audio(path).tolist() for path in paths] for name, paths in read_corpus(source).items()
    }


def first_turns():
    return {name: [np.float32(utterance(name, 0)).tolist()] for name in NAMES[:2]}


@pytest.mark.parametrize(
    ("header", "low", "middle"),
    [
        ("start,end", "0,2.5", "2.5,5"),
        ("Start Time (s),End Time (s)", ",0:02.5", "00:00:02.500,00:00:05"),
        ("stop_ms,begin_ms", "2500,0", "5000,2500"),
        ("offset,duration", "0,2.5", "2.5,2.5"),
        ("start_time,start,end", "14:30:00,0,2.5", "14:30:02,2.5,5"),
    ],
)
def test_the_documented_loop_reads_each_rows_own_stretch(tmp_path, meeting, header, low, middle):
    text = f"path,speaker,{header}\nmeeting.wav,low,{low}\nmeeting.wav,middle,{middle}\n"
    (tmp_path / "m.csv").write_text(text)
    assert heard(tmp_path / "m.csv") == first_turns()


def test_kaldis_segments_choose_a_stretch_and_a_channel(tmp_path, wav):
    low, middle = (utterance(name, 0) for name in NAMES[:2])
    wav("call.wav", np.c_[np.r_[low, low / 2], np.r_[middle / 2, middle]])
    (tmp_path / "wav.scp").write_text("call call.wav\nspare spare.wav\n")
    (tmp_path / "segments").write_text("u1 call 0.00 2.50 0\nu2 call 2.50 -1 1\n")
    (tmp_path / "utt2spk").write_text("u1 low\nu2 middle\n")
    assert [each.reason for each in list_corpus(tmp_path).skipped] == ["It is not in segments."]
    (tmp_path / "wav.scp").write_text("call call.wav\n")
    for source in ("", "wav.scp", "segments"):
        assert heard(tmp_path / source) == first_turns()

    (tmp_path / "segments").write_text("u1 call 0 2.5\nu2 gone 2.5 5\n")
    with pytest.raises(WorkbenchError, match=r"None of middle's audio.*gone, is not in wav\.scp"):
        list_corpus(tmp_path).to_enrol()
    (tmp_path / "segments").write_text("u1 call 2.5\n")
    with pytest.raises(WorkbenchError, match=r"segments, at 'u1': expected"):
        list_corpus(tmp_path)


def test_a_file_is_decoded_once_for_all_its_segments(tmp_path, meeting, monkeypatch):
    decoded, decode = [], reading.decode_audio
    monkeypatch.setattr(reading, "decode_audio", lambda *given: decoded.append(given[1]) or decode(*given))
    takes = read_takes(read_corpus(manifest(tmp_path / "m.csv", range(3))), jobs=2)
    assert [take.name for take in takes["middle"]][:2] == ["meeting 2.5–5 s", "meeting 10–12.5 s"]
    assert decoded == [str(meeting)]


def test_an_experiment_hears_and_records_each_segment(tmp_path, meeting):
    corpora = {"enrol": [manifest(tmp_path / "e.csv", (0, 1))], "test": [manifest(tmp_path / "t.csv", [2])]}
    path = evaluate(Request(**corpora, methods=["gmm"], changes=SMALL_MODELS), tmp_path / "r", jobs=1).path
    result = Result.open(path)
    for name, clip in zip(NAMES, result.experiment.tests, strict=True):
        assert np.array_equal(clip_samples(clip), np.float32(utterance(name, 2)))
    export_all(result, tmp_path / "out")
    with next((tmp_path / "out").glob("*trials.csv")).open(encoding="utf-8-sig") as file:
        rows = [(row["start_s"], row["end_s"], row["right"]) for row in csv.DictReader(file)]
    assert rows == [("15", "17.5", "1"), ("17.5", "20", "1"), ("20", "22.5", "1")]


def test_a_test_segment_that_overlaps_enrolment_is_refused(tmp_path, meeting):
    enrol, test = manifest(tmp_path / "e.csv", (0, 1)), manifest(tmp_path / "t.csv", [2], shift_s=-0.5)
    with pytest.raises(WorkbenchError, match=r"14\.5 s to 17 s is in both .*12\.5 s to 15 s"):
        describe(Request(enrol=[enrol], test=[test]))


def test_a_split_names_what_it_leaves_out(tmp_path, meeting):
    path = manifest(tmp_path / "m.csv", (0, 1))
    header, *rows = path.read_text().splitlines()
    path.write_text("\n".join([header, rows[0], "meeting.wav,low,1,3", *rows[1:], "meeting.wav,once,20,22"]))
    intake = Intake(lambda _: None)
    people = split_corpus(intake.entries([path]), Shape(speakers=3, takes=1, tests=1), 0, intake)
    assert {person.name: person.tests[0].start_s for person in people}["low"] == 7.5
    assert [each.reason.split()[1] for each in intake.skipped] == ["protocol", "overlaps"]
    assert "uses 6 of the corpus's 8 utterances, from 3 of its 4 speakers" in intake.notes[0]


def test_training_hears_each_segment_and_names_what_it_leaves_out(tmp_path, meeting, monkeypatch):
    monkeypatch.setattr(background, "FEWEST_VOICES", 3)
    path = manifest(tmp_path / "m.csv", (0, 1))
    path.write_text(path.read_text() + "meeting.wav,brief,20,21\nmeeting.wav,low,30,31\n")
    corpus, skipped = vetted(read_corpus(path))
    voices = list(background.load_voices(corpus, 20).values())
    assert np.array_equal(voices[1], np.float32(np.r_[utterance("middle", 0), utterance("middle", 1)]))
    assert list(map(str, skipped)) == [
        f"Skipped {meeting} from 30 s to 31 s. It is not in the file, which is 22.50 s long.",
        "Skipped speaker brief. Training needs 4 s of each.",
    ]
