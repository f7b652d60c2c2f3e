import tracemalloc

import numpy as np
import pytest
import soundfile
from scipy.io import wavfile

import workbench as wb
from tests.engine.audio.test_mixing import true_snr_db
from tests.voices import voice
from workbench.engine.speakers import setup

SPEECH = voice("low", 1.5)
STEREO = np.stack([SPEECH, 0.5 * voice("high", 1.5)], axis=1)


@pytest.mark.parametrize("rate", [8000, 16_000, 44_100])
@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE"])
def test_an_array_gives_just_what_its_file_does(wav, rate, subtype):
    path = wav("stereo.wav", STEREO, rate, subtype)
    from_file, second = wb.load(path).samples, wb.load(path, channel=2).samples
    pair = soundfile.read(path)
    arrays = [pair[0], pair[0].T, pair[0].T[None], pair[0].tolist()]
    if subtype.startswith("PCM"):
        arrays.append(wavfile.read(path)[1])
        assert np.array_equal(wb.load(wavfile.read(path)).samples, from_file)
    for array in arrays:
        assert np.array_equal(wb.load(array, rate=rate).samples, from_file)
        assert np.array_equal(wb.load(array, float(rate), channel=2).samples, second)
    assert np.array_equal(wb.load(pair).samples, from_file)


def test_sixteen_bit_samples_keep_their_level_in_any_type():
    samples = np.rint(SPEECH * 2**15).astype(np.int16)
    unsigned = (samples.astype(int) + 2**15).astype(np.uint16)
    for array in (
        samples.astype(">i2"),
        samples.astype(np.int32),
        samples.astype(int),
        samples.tolist(),
        unsigned,
    ):
        assert np.array_equal(wb.load(array, rate=16_000).samples, samples / 2**15)


def test_changing_an_array_afterwards_changes_no_result(roster, spoken):
    array = spoken("Bass", new=True).copy()
    loaded, mixed = wb.load(array, rate=16_000), wb.mix(array, "pink", 20, rate=16_000)
    found, heard = wb.identify(array, roster, rate=16_000), mixed.samples
    array[:] = np.resize(spoken("Alto", new=True), len(array))  # so it is still the caller's to change
    assert wb.identify(loaded, roster).ranking == found.ranking
    assert np.array_equal(mixed.samples, heard)
    assert (found.speaker, wb.identify(array, roster, rate=16_000).speaker) == ("Bass", "Alto")
    with pytest.raises(ValueError, match="read-only"):
        np.asarray(loaded)[0] = 1


def test_mixing_gives_what_the_command_writes(wav, tmp_path):
    path, out = wav("speech.wav", SPEECH), tmp_path / "noisy.wav"
    assert wb.main(["mix", path, "--noise", "babble", "--snr", -3, "--seed", 4, "--out", out]) == 0
    mixed = wb.mix(path, noise="babble", snr_db=-3, seed=4)
    assert np.array_equal(mixed.samples, wb.load(out).samples)
    assert true_snr_db(SPEECH, mixed.samples) == pytest.approx(-3, abs=0.01)
    mixed.save(tmp_path / "saved.wav")
    assert np.array_equal(wb.load(tmp_path / "saved.wav").samples, mixed.samples)
    with pytest.raises(wb.WorkbenchError, match="also an input"):
        mixed.between(0, 1).save(path)


def test_a_noise_can_be_given_in_every_way(wav):
    noise = voice("high", 0.7)
    path = wav("noise.wav", noise)
    ways = [path, str(path), wb.load(path), (noise, 16_000), noise]
    first, *others = (wb.mix(SPEECH, each, np.int64(5), rate=16_000).samples for each in ways)
    assert all(np.array_equal(each, first) for each in others)


def test_a_part_of_audio_has_its_samples_and_knows_that_it_was_enrolled(roster, spoken, bass):
    take = wb.load(spoken("Bass")[0], rate=16_000)
    assert np.array_equal(take.between(0.5, 1.25).samples, take.samples[8000:20_000])
    assert take.between(1, 999).duration_s == pytest.approx(take.duration_s - 1)
    heard = [take, take.between(1, 3), wb.mix(take.between(1), "pink", 20), bass]
    assert [wb.identify(each, roster).enrolled_audio for each in heard] == [True, True, True, False]


def test_no_call_or_command_copies_the_samples(roster, wav, people, tmp_path, monkeypatch):
    """`Setup.analyse` copies an array that could still be changed, which doubles an hour's memory."""
    path, session = wav("speech.wav", SPEECH), tmp_path / "team.workbench"
    copies = []
    monkeypatch.setattr(setup, "read_only", lambda samples: copies.append(len(samples)) or samples)
    wb.enrol(people)
    wb.Session(session, create=True).enrol(people)
    del copies[:]  # a session decodes its takes one person at a time
    for audio in (path, (SPEECH.copy(), 16_000)):
        wb.analyse(audio)
        wb.identify(audio, roster)
    assert wb.main(["analyse", path, "--out-dir", tmp_path]) == wb.main(["identify", session, path]) == 0
    assert copies == []


def test_loading_takes_the_memory_of_the_result_and_mixing_none():
    long = np.tile(np.rint(STEREO * 2**15).astype(np.int16), (800, 1))  # 20 minutes
    wb.mix(SPEECH, "pink", 0, rate=16_000)
    tracemalloc.start()
    try:
        loaded = wb.load(long, rate=16_000)
        wb.mix(loaded, "pink", 0)
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak_bytes < 1.3 * loaded.samples.nbytes
