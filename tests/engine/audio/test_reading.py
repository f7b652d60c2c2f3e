import av
import numpy as np
import pytest
import soxr

from tests.voices import voice
from workbench.engine.audio import reading
from workbench.engine.audio.reading import read_audio
from workbench.engine.audio.writing import audio_digest, decode_exactly, encode_losslessly
from workbench.engine.errors import WorkbenchError

SPEECH = np.rint(voice("middle", 1.0) * 32768).astype(np.float32) / 32768


@pytest.mark.parametrize(
    ("name", "container", "subtype"),
    [
        ("a.wav", "WAV", "PCM_16"),
        ("a.wav", "WAVEX", "PCM_24"),
        ("a.wav", "RF64", "DOUBLE"),
        ("Zoë 话者 1.FLAC", "FLAC", "PCM_16"),
        ("a.aiff", "AIFF", "PCM_16"),
        ("sphere named.WAV", "NIST", "PCM_16"),
        ("wav named.raw", "WAV", "PCM_16"),
    ],
)
def test_lossless_forms_give_the_same_samples(wav, name, container, subtype):
    assert np.array_equal(read_audio(wav(name, SPEECH, subtype=subtype, format=container)), SPEECH)


@pytest.mark.parametrize("rate", [22_050, 44_100, 192_000])
def test_other_rates_come_back_aligned(wav, rate):
    samples = read_audio(wav("a.wav", soxr.resample(SPEECH, 16_000, rate), rate))
    assert len(samples) == len(SPEECH)
    assert np.abs(samples - SPEECH).max() < 0.005


def test_a_phone_memo_opens(tmp_path):
    with av.open(tmp_path / "memo.m4a", "w") as container:
        stream = container.add_stream("aac", rate=16_000, layout="mono")
        frame = av.AudioFrame.from_ndarray(SPEECH[None], format="fltp", layout="mono")
        frame.rate, frame.pts = 16_000, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    assert np.corrcoef(read_audio(tmp_path / "memo.m4a")[: len(SPEECH)], SPEECH)[0, 1] > 0.95


def test_a_wav_whose_recorder_died_before_writing_its_sizes_opens(wav):
    path = wav("a.wav", SPEECH, subtype="PCM_16")
    damaged = bytearray(path.read_bytes())
    damaged[4:8] = damaged[40:44] = bytes(4)
    path.write_bytes(damaged)
    assert np.array_equal(read_audio(path), SPEECH)


@pytest.mark.parametrize("gains", [(1, 1), (1, -1), (1, 0), (0, 1)])
def test_stereo_neither_cancels_nor_loses_level(wav, gains):
    assert np.allclose(read_audio(wav("a.wav", np.outer(SPEECH, gains))), SPEECH)


def test_a_talker_on_each_channel_is_kept(wav):
    other = voice("high", 1.0)
    assert np.allclose(
        read_audio(wav("a.wav", np.stack([SPEECH, other], 1))), (SPEECH + other) / 2, atol=1e-7
    )


@pytest.mark.parametrize("rate", [16_000, 48_000])
@pytest.mark.parametrize(
    ("samples", "cause"),
    [
        (np.zeros(8000), "is silent"),
        (np.full(8000, 0.25), "is silent"),
        (SPEECH[:240], "too short"),
        (np.append(SPEECH, np.nan), "NaN"),
        (np.append(SPEECH, np.inf), "infinite"),
        (np.zeros(0), "no audio"),
    ],
)
def test_useless_samples_are_refused_by_cause(wav, samples, cause, rate):
    with pytest.raises(WorkbenchError, match=rf"bad\.wav.*{cause}"):
        read_audio(wav("bad.wav", samples, rate))


def test_a_playlist_is_not_followed(wav, tmp_path):
    wav("other.wav", SPEECH)
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(WorkbenchError, match="no audio"):
        read_audio(tmp_path / "list.wav")


def test_limits_are_named(wav, monkeypatch):
    with pytest.raises(WorkbenchError, match="sampled at 100 Hz"):
        read_audio(wav("slow.wav", SPEECH, 100))
    monkeypatch.setattr(reading, "LONGEST_HOURS", 0.5 / 3600)
    with pytest.raises(WorkbenchError, match="longer than the limit"):
        read_audio(wav("long.wav", SPEECH))


@pytest.mark.parametrize(
    ("samples", "magic"), [(SPEECH, b"fLaC"), (SPEECH / 3, b"RIFF"), (SPEECH * 64, b"RIFF")]
)
def test_stored_audio_is_bit_exact(samples, magic):
    encoded = encode_losslessly(samples)
    assert encoded.startswith(magic)
    assert np.array_equal(decode_exactly(encoded)[0], samples)
    assert audio_digest(decode_exactly(encoded)[0]) == audio_digest(samples)
